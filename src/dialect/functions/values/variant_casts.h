#pragma once

#include "dialect/functions/values/time_zone.h"
#include "dialect/functions/values/variant.h"

namespace sandur::dialect {

// Whether a variant can be read as this type, and hold one. CAST makes no objects; to_variant_object does.
bool variantHolds(const Type& type, bool objects);

// Where the value, or a part of it, does not fit, this throws INVALID_VARIANT_CAST if it is `strict`, and
// else gives NULL for that part. The variant's null is NULL in any type but variant.
Value castVariant(const Variant& variant, const Type& to, const TimeZone& zone, bool strict);

}  // namespace sandur::dialect
