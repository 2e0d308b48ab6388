#include "dialect/functions/types.h"

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"
#include "dialect/functions/casts.h"
#include "dialect/functions/values/decimal.h"
#include "dialect/functions/values/variant_casts.h"

namespace sandur::dialect {
namespace {

using Widener = std::optional<Type> (*)(const sql::Modes&, const Type&, const Type&);

std::optional<Type> widenNested(const sql::Modes& modes, const Type& a, const Type& b, Widener widen) {
  if (a.kind != b.kind || a.fields.size() != b.fields.size()) return std::nullopt;
  Type result = Type::of(a.kind);
  for (size_t i = 0; i < a.fields.size(); ++i) {
    auto type = widen(modes, a.fields[i].type, b.fields[i].type);
    if (!type || !equalsIgnoreCase(a.fields[i].name, b.fields[i].name)) return std::nullopt;
    const bool isKey = a.is(TypeKind::kMap) && i == 0;
    if (isKey && (castMayGiveNull(a.key(), *type) || castMayGiveNull(b.key(), *type))) return std::nullopt;
    result.fields.push_back({.name = a.fields[i].name, .type = std::move(*type), .required = isKey});
  }
  return result;
}

std::optional<Type> widerWithoutStrings(const sql::Modes& modes, const Type& a, const Type& b) {
  if (a.isNested() && b.isNested()) return widenNested(modes, a, b, widerWithoutStrings);
  if (auto type = tightestType(modes, a, b)) return type;
  if (!a.isNumeric() || !b.isNumeric()) return std::nullopt;
  if (a.isFloating() || b.isFloating()) return Type::of(TypeKind::kDouble);
  const Type x = decimalTypeFor(a);
  const Type y = decimalTypeFor(b);
  const int whole = std::max(x.precision - x.scale, y.precision - y.scale);
  // Past 38 digits, those of the fraction go first.
  const int scale = std::min(std::max(x.scale, y.scale), kMaxDecimalDigits - whole);
  return Type::decimal(whole + scale, scale);
}

// With ANSI off the other type becomes a string. With it on, the string becomes the other type.
std::optional<Type> widerThanString(const sql::Modes& modes, const Type& text, const Type& other) {
  using enum TypeKind;
  const bool isMoment = isDatetime(other) || other.is(kTime);
  if (!modes.ansi) {
    const bool promotes = other.isNumeric() || isMoment || isAnsiInterval(other) || other.is(kVariant);
    return promotes ? std::optional(text) : std::nullopt;
  }
  if (other.isNumeric()) return Type::of(other.isIntegral() ? kLong : kDouble);
  if (other.is(kBinary) || other.is(kFixed)) return Type::of(kBinary);
  return isMoment || other.is(kBoolean) || other.is(kVariant) ? std::optional(other) : std::nullopt;
}

std::optional<Type> widerWithStrings(const sql::Modes& modes, const Type& a, const Type& b) {
  if (a.isNested() && b.isNested()) return widenNested(modes, a, b, widerWithStrings);
  if (auto type = widerWithoutStrings(modes, a, b)) return type;
  if (a.is(TypeKind::kString)) return widerThanString(modes, a, b);
  return b.is(TypeKind::kString) ? widerThanString(modes, b, a) : std::nullopt;
}

bool canAssignScalar(const Type& from, const Type& to) {
  using enum TypeKind;
  if (from.is(kString) && (to.is(kUuid) || to.is(kTime))) return true;
  if (from.is(kTime) && to.is(kTime)) return true;
  if (from.is(kBinary) || from.is(kFixed)) return to.is(kBinary) || to.is(kFixed) || to.is(kString);
  return (from.isNumeric() && to.isNumeric()) || (isDatetime(from) && isDatetime(to)) || to.is(kString);
}

bool canCastSpatial(const Type& from, const Type& to) {
  if (from.kind == to.kind) return to.precision == kAnySrid;
  return from.is(TypeKind::kGeography) && to.is(TypeKind::kGeometry) && from.precision == to.precision;
}

bool canCastScalar(const Type& from, const Type& to, bool lenient) {
  using enum TypeKind;
  const auto exact = [](const Type& type) { return type.isIntegral() || type.is(kDecimal); };
  const auto countable = [](const Type& type) { return type.isNumeric() || type.is(kBoolean); };
  if (from.is(kString)) return !to.isNested() && !to.is(kNull);
  if (canAssignScalar(from, to) || (countable(from) && countable(to))) return true;
  if ((exact(from) && isAnsiInterval(to)) || (isAnsiInterval(from) && exact(to))) return true;
  if ((from.isNumeric() && to.is(kTimestampTz)) || (from.is(kTimestampTz) && to.isNumeric())) return true;
  if (from.is(kTime) && exact(to)) return true;
  if ((isTimestamp(from) && to.is(kTime)) || (from.is(kUuid) && to.is(kBinary))) return true;
  if (!lenient) return false;
  return (from.is(kBoolean) && to.is(kTimestampTz)) ||
         ((from.is(kDate) || from.is(kTimestampTz)) && countable(to)) ||
         (from.isIntegral() && to.is(kBinary));
}

}  // namespace

Type listWithoutNulls(Type element) {
  Type list = Type::listOf(std::move(element));
  list.fields[0].required = true;
  return list;
}

bool holdsKind(const Type& type, TypeKind kind) {
  return type.is(kind) ||
         std::ranges::any_of(type.fields, [&](const Field& f) { return holdsKind(f.type, kind); });
}

void checkOrderable(const Type& type, std::string_view what) {
  using enum TypeKind;
  if (holdsKind(type, kMap) || holdsKind(type, kCalendarInterval) || holdsKind(type, kVariant) ||
      holdsKind(type, kGeometry) || holdsKind(type, kGeography)) {
    fail("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE"_class, "{} cannot compare values of type {}", what,
         sqlTypeName(type));
  }
}

Type decimalTypeFor(const Type& type) {
  switch (type.kind) {
    case TypeKind::kByte: return Type::decimal(3, 0);
    case TypeKind::kShort: return Type::decimal(5, 0);
    case TypeKind::kInt: return Type::decimal(10, 0);
    case TypeKind::kLong: return Type::decimal(20, 0);
    case TypeKind::kFloat: return Type::decimal(14, 7);
    case TypeKind::kDouble: return Type::decimal(30, 15);
    case TypeKind::kDecimal: return type;
    default: return Type::decimal(kMaxDecimalDigits, 18);
  }
}

Type boundedDecimal(int precision, int scale) {
  return Type::decimal(std::min(precision, kMaxDecimalDigits), std::min(scale, kMaxDecimalDigits));
}

std::optional<Type> tightestType(const sql::Modes& modes, const Type& a, const Type& b) {
  using enum TypeKind;
  if (a.isNested() && b.isNested()) return widenNested(modes, a, b, tightestType);
  if (b.is(kNull) || sameShape(a, b)) return a;
  if (a.is(kNull)) return b;
  if (a.kind > b.kind) return tightestType(modes, b, a);
  if (a.isIntegral() && b.is(kDecimal)) {
    return b.precision - b.scale >= decimalTypeFor(a).precision ? std::optional(b) : std::nullopt;
  }
  if (modes.ansi && a.isIntegral() && b.is(kFloat)) return Type::of(kDouble);
  if (a.isNumeric() && b.kind <= kDouble) return b;
  if (a.is(kTimestampTz) && b.is(kTimestampNtzNs)) return Type::of(kTimestampTzNs);
  if (isDatetime(a) && isDatetime(b)) return b;
  if (a.is(kTime) && b.is(kTime)) return a.precision > b.precision ? a : b;
  if (a.is(kString) && b.is(kUuid)) return a;
  if (a.isSpatial() && a.kind == b.kind) return Type::spatial(a.kind, kAnySrid);
  if (a.is(kFixed) && (b.is(kFixed) || b.is(kBinary))) return Type::of(kBinary);
  if (isAnsiInterval(a) && a.kind == b.kind) {
    return Type::interval(std::min(a.startUnit, b.startUnit), std::max(a.endUnit, b.endUnit));
  }
  return std::nullopt;
}

std::optional<Type> widerType(const sql::Modes& modes, const std::vector<Type>& types, bool promoteStrings) {
  // Strings go first, since two types that both widen to string may not widen to each other.
  std::vector<const Type*> ordered;
  for (const Type& type : types) ordered.push_back(&type);
  std::ranges::stable_partition(ordered, [&](const Type* type) {
    while (type->is(TypeKind::kList)) type = &type->element();
    return !modes.ansi && type->is(TypeKind::kString);
  });
  std::optional<Type> result = Type{};
  for (const Type* type : ordered) {
    if (result) result = (promoteStrings ? widerWithStrings : widerWithoutStrings)(modes, *result, *type);
  }
  return result;
}

bool castMayGiveNull(const Type& from, const Type& to) {
  using enum TypeKind;
  if (from.is(kNull) || sameShape(from, to)) return false;
  if (from.is(kVariant)) return true;
  if (to.is(kString)) return false;
  if (from.is(kString)) return !to.is(kBinary);
  if (from.isFloating()) return !to.isFloating() && !to.is(kBoolean);
  if (from.is(kTimestampTz) && (to.is(kDate) || to.isIntegral())) return to.kind < kLong;
  if (to.is(kDecimal)) {
    if (from.is(kBoolean)) return to.precision == to.scale;
    const int carry = to.scale < from.scale ? 1 : 0;
    return !from.isNumeric() || to.precision - to.scale < decimalTypeFor(from).precision - from.scale + carry;
  }
  return to.is(kDate) || (from.is(kDate) && !to.is(kTimestampTz)) || (from.is(kDecimal) && to.isIntegral());
}

bool canCast(const Type& from, const Type& to, CastRule rule) {
  using enum TypeKind;
  if (from.is(kNull)) return true;
  if (from.isNested() && to.isNested()) {
    if (from.kind != to.kind || from.fields.size() != to.fields.size()) return false;
    if (rule == CastRule::kTryCast) rule = CastRule::kCast;
    if (from.is(kMap) && rule == CastRule::kCast && castMayGiveNull(from.key(), to.key())) return false;
    return std::ranges::equal(from.fields, to.fields,
                              [&](const Field& a, const Field& b) { return canCast(a.type, b.type, rule); });
  }
  if (sameShape(from, to) || (isAnsiInterval(from) && from.kind == to.kind)) return true;
  if (from.isSpatial() || to.isSpatial()) return canCastSpatial(from, to);
  if ((from.is(kVariant) || to.is(kVariant)) && rule != CastRule::kAssignment)
    return from.is(kVariant) ? variantHolds(to, true) : variantHolds(from, false);
  if (rule == CastRule::kAssignment) return !from.isNested() && canAssignScalar(from, to);
  return canCastScalar(from, to, rule == CastRule::kCast);
}

bool sameLayout(const Type& a, const Type& b) {
  const auto kindOf = [](const Type& type) {
    return type.is(TypeKind::kFixed) ? TypeKind::kBinary : type.kind;
  };
  return kindOf(a) == kindOf(b) && a.precision == b.precision && a.scale == b.scale &&
         a.startUnit == b.startUnit && a.endUnit == b.endUnit &&
         std::ranges::equal(a.fields, b.fields, sameLayout, &Field::type, &Field::type);
}

}  // namespace sandur::dialect
