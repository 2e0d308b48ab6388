#pragma once

#include <cstdint>
#include <string_view>

#include "dialect/functions/values/time_zone.h"
#include "table/type.h"

namespace sandur::dialect {

enum class CastMode {
  kWrapping,  // CAST: integers wrap, and text may have a fraction
  kChecked,   // try_cast and assignment: what does not fit is NULL
};

// Spark's cast of one value, between types that it allows. NULL where that fails.
Value castValue(const Value& value, const Type& from, const Type& to, const TimeZone& zone, CastMode mode);
Value castText(std::string_view text, const Type& to, const TimeZone& zone, CastMode mode);

// The cast under ANSI: kChecked, with Spark's error for its NULL. An error of kWrapping comes first.
Value castOrFail(const Value& value, const Type& from, const Type& to, const TimeZone& zone);

// The low bits of `value` that an integer of this kind holds.
int64_t wrapInteger(Int128 value, TypeKind kind);
// Java's cast: NaN is 0, and what is too large is the limit.
int64_t saturateToLong(double value);

}  // namespace sandur::dialect
