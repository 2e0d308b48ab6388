#pragma once

#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "table/predicate.h"
#include "table/type.h"

namespace sandur::iceberg {

inline constexpr size_t kWholeBounds = std::numeric_limits<size_t>::max();

// A lower and an upper bound that are true in the order of every reader, with strings and binaries cut to
// `length`. One is empty where no such bound exists, or the value is NULL or NaN.
std::pair<std::optional<std::string>, std::optional<std::string>> boundsToBytes(const Type& type,
                                                                                const Value& lower,
                                                                                const Value& upper,
                                                                                size_t length = kWholeBounds);

// NULL for a bound that is missing or cannot be relied on.
Value boundFromBytes(const Type& type, const std::optional<std::string>& bytes);

// Iceberg's Java library copies the bounds of an imported file's timestamps without looking at their unit.
// Taken for microseconds, milliseconds lie within nine years of 1970, and nanoseconds beyond the year 9999.
bool mayBeInAnotherUnit(const Type& type, const ColumnStats& stats);

}  // namespace sandur::iceberg
