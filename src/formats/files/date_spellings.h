#pragma once

#include <cstdint>
#include <string_view>

#include "dialect/functions/values/time_zone.h"
#include "table/type.h"

// The dates and timestamps among the spellings.
namespace sandur::files {

enum class DateOrder : uint8_t {
  kYearFirst,   // 2024-01-31, 2024/1/31, 2024年1月31日, 2024.01.31
  kDayFirst,    // 31.01.2024
  kMonthFirst,  // 1/31/2024
  kMonthName,   // 31-Jan-2024, January 31, 2024
};

// For a timestamp, a time of day may follow. NULL where the text does not fit, or the type would cut digits.
Value readDate(std::string_view text, DateOrder order, const Type& type, const dialect::TimeZone& zone);

// Whether it is shaped like a date whose order or century is in doubt, such as 01/02/24.
bool looksLikeDate(std::string_view text, bool withTime);

}  // namespace sandur::files
