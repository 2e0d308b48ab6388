#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "table/type.h"

namespace sandur::dialect {

// In months for years and months, and otherwise in microseconds.
int64_t unitSize(IntervalUnit unit);

// For all three kinds of interval: "INTERVAL '1-2' YEAR TO MONTH", "1 months 2 days".
std::string intervalToText(const Value& value, const Type& type);

// A year-month or day-time interval from "1-2", or from what intervalToText gives.
std::optional<int64_t> intervalFromText(std::string_view text, const Type& type);

}  // namespace sandur::dialect
