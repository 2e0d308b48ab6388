#pragma once

#include <string>
#include <string_view>

#include "base/table/type.h"

// Iceberg's binary and JSON forms of one value.
namespace sandur::iceberg {

// The form of bounds. `value` is primitive and not NULL.
std::string valueToBytes(const Type& type, const Value& value);
// Also takes the form of a type that `type` can be promoted from. NULL when the bytes fit neither.
Value valueFromBytes(const Type& type, std::string_view bytes);

// The form of defaults, as JSON text.
std::string valueToJson(const Type& type, const Value& value);
// Fields that a struct's value leaves out take their initial defaults. Throws kCorrupt.
Value valueFromJson(const Type& type, std::string_view json);

// A value of type `from` as one of `to`, which it was promoted to. Only a date changes.
Value promoteValue(const Value& value, const Type& from, const Type& to);

// Big-endian two's complement, in the fewest bytes but no fewer than `atLeast`.
std::string decimalToBytes(Int128 unscaled, size_t atLeast = 1);

// 1 for a date; for a timestamp, its ticks in a day.
int64_t ticksPerDay(const Type& type);

}  // namespace sandur::iceberg
