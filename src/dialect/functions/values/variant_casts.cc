#include "dialect/functions/values/variant_casts.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/functions/types.h"
#include "dialect/functions/values/value_cast.h"
#include "dialect/functions/values/value_of.h"
#include "dialect/functions/values/variant_builder.h"
#include "dialect/functions/values/variant_json.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

// As try_cast, but seconds that no timestamp holds are NULL.
Value castVariantScalar(Variant::Scalar scalar, const Type& to, const TimeZone& zone) {
  auto& [value, from] = scalar;
  if (from.kind == to.kind && !to.is(kDecimal) && !to.is(kTime)) return std::move(value);
  if (!canCast(from, to, CastRule::kTryCast) || (from.is(kUuid) && !to.is(kString))) return {};
  if (to.is(kTimestampTz) && from.isNumeric()) {
    const Value seconds = castValue(value, from, Type::of(kLong), zone, CastMode::kChecked);
    constexpr int64_t kMostSeconds = INT64_MAX / kSecondMicros;
    if (seconds.isNull() || seconds.asInt() > kMostSeconds || seconds.asInt() < -kMostSeconds) return {};
  }
  return castValue(value, from, to, zone, CastMode::kChecked);
}

Value castVariantMembers(const Variant& variant, const Type& to, const TimeZone& zone, bool strict) {
  Value::Items items;
  if (to.is(kStruct)) {
    for (const Field& field : to.fields) {
      const auto member = variant.field(field.name);
      items.push_back(member ? castVariant(*member, field.type, zone, strict) : Value{});
    }
    return valueOf(std::move(items));
  }
  std::optional<std::string_view> before;
  variant.forEach([&](std::string_view key, const Variant& member) {
    if (to.is(kMap) && std::exchange(before, key) == key)
      fail("MALFORMED_VARIANT"_class, "An object of a variant has the key '{}' twice", key);
    if (to.is(kMap)) items.push_back(valueOf(key));
    items.push_back(castVariant(member, to.fields.back().type, zone, strict));
  });
  return valueOf(std::move(items));
}

}  // namespace

bool variantHolds(const Type& type, bool objects) {
  if (type.is(kList)) return variantHolds(type.element(), objects);
  if (type.isNested()) {
    return objects && (!type.is(kMap) || type.key().is(kString)) &&
           std::ranges::all_of(type.fields,
                               [](const Field& field) { return variantHolds(field.type, true); });
  }
  // The encoding has more types, but Spark could not read them.
  return type.isNumeric() || type.is(kBoolean) || type.is(kString) || type.is(kBinary) || type.is(kFixed) ||
         type.is(kVariant) || (isDatetime(type) && !isNanoTimestamp(type));
}

Value castVariant(const Variant& variant, const Type& to, const TimeZone& zone, bool strict) {
  if (to.is(kVariant)) return variantOf(variant);
  const TypeKind kind = variant.kind();
  if (kind == kNull) return {};
  Value result;
  if (!variant.isContainer()) {
    if (!to.isNested()) result = castVariantScalar(variant.scalar(), to, zone);
  } else if (to.is(kString)) {
    result = valueOf(variantJson(variant, zone));
  } else if (to.isNested() && to.is(kList) == (kind == kList)) {
    result = castVariantMembers(variant, to, zone, strict);
  }
  if (result.isNull() && strict) {
    const std::string text = fmt::format("{:.200}", variantJson(variant, zone));
    throw errorOfClass(
        "INVALID_VARIANT_CAST"_class,
        fmt::format("The variant {} cannot be cast to {}; try_variant_get and try_cast give NULL for it",
                    text, sqlTypeName(to)))
        .withParameters({{"value", text}, {"dataType", fmt::format("\"{}\"", toUpper(sqlTypeName(to)))}});
  }
  return result;
}

}  // namespace sandur::dialect
