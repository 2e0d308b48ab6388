#pragma once

#include <string>
#include <string_view>

#include "table/type.h"

// The binary form of one value, from Appendix D of Iceberg's specification. Bounds and buckets use it.
namespace sandur {

// The form of bounds. `value` is primitive and not NULL.
std::string valueToBytes(const Type& type, const Value& value);
// Also takes the form of a type that `type` can be promoted from. NULL when the bytes fit neither.
Value valueFromBytes(const Type& type, std::string_view bytes);

// A value of type `from` as one of `to`, which it was promoted to. Only a date changes.
Value promoteValue(const Value& value, const Type& from, const Type& to);

// Big-endian two's complement, in the fewest bytes but no fewer than `atLeast`.
std::string decimalToBytes(Int128 unscaled, size_t atLeast = 1);

// 1 for a date; for a timestamp, its ticks in a day.
int64_t ticksPerDay(const Type& type);

}  // namespace sandur
