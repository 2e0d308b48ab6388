#include "session/dml/store_assignment.h"

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "dialect/functions/casts.h"

namespace sandur::session {
namespace {

using PartRule = std::function<Type(const Type& from, const Type& to)>;

// `from`, with what `rule` gives for each primitive part that has a counterpart in `to`.
Type withParts(Type from, const Type& to, bool byName, const PartRule& rule) {
  using enum TypeKind;
  if (!from.isNested() && !to.isNested()) return from.is(kNull) ? from : rule(from, to);
  if (from.kind != to.kind) return from;
  for (size_t i = 0; i < from.fields.size(); ++i) {
    Field& part = from.fields[i];
    const Field* same = i < to.fields.size() ? &to.fields[i] : nullptr;
    if (byName && to.is(kStruct)) same = findField(to.fields, part.name);
    if (same != nullptr) part.type = withParts(part.type, same->type, byName, rule);
  }
  return from;
}

// Of an integer or a decimal.
int wholeDigits(const Type& type) {
  using enum TypeKind;
  switch (type.kind) {
    case kByte: return 3;
    case kShort: return 5;
    case kInt: return 10;
    case kLong: return 20;
    default: return type.precision - type.scale;
  }
}

// Spark's rule of up-casts, which takes a float for wider than any integer.
bool isUpCast(const Type& from, const Type& to) {
  using enum TypeKind;
  if (from.isNumeric() && to.isNumeric()) {
    if (!from.is(kDecimal) && !to.is(kDecimal)) return from.kind <= to.kind;
    if (from.isFloating() || to.isFloating()) return false;
    if (to.isIntegral()) return from.scale == 0 && wholeDigits(from) < wholeDigits(to);
    return wholeDigits(from) <= wholeDigits(to) && from.scale <= to.scale;
  }
  if (from.kind == to.kind || to.is(kString)) return true;
  const auto isTimestamp = [](const Type& type) {
    return type.is(kTimestampTz) || type.is(kTimestampNtz) || type.is(kTimestampTzNs) ||
           type.is(kTimestampNtzNs);
  };
  return isTimestamp(to) && (isTimestamp(from) || from.is(kDate));
}

}  // namespace

dialect::ExprPtr assignByPolicy(const dialect::FunctionContext& functions, dialect::ExprPtr value,
                                const Field& target, bool byName, const WriteManners& manners) {
  if (functions.storeAssignmentPolicy == "legacy") {
    const auto theirs = [](const Type& /*from*/, const Type& to) { return to; };
    value = dialect::castTo(dialect::withAnsi(functions, false), value,
                            withParts(value->type, target.type, byName, theirs));
  } else if (functions.storeAssignmentPolicy == "strict") {
    withParts(value->type, target.type, byName, [&](const Type& from, const Type& to) {
      if (isUpCast(from, to)) return to;
      fail(ErrorCode::kAnalysis, "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST"_class,
           "cannot safely write {} as {} to the column {} under spark.sql.storeAssignmentPolicy=STRICT; add "
           "a CAST",
           sqlTypeName(from), sqlTypeName(to), target.name);
    });
  }
  if (!manners.assignsByCast) return dialect::storeAssign(functions, std::move(value), target, byName);
  Field optional = target;
  optional.required = false;
  value = dialect::storeAssign(functions, std::move(value), optional, byName, dialect::CastRule::kTryCast);
  return target.required ? dialect::requiredFor(value, target, "DELTA_NOT_NULL_CONSTRAINT_VIOLATED"_class)
                         : value;
}

bool canUpCast(const Type& from, const Type& to) {
  using enum TypeKind;
  if (!from.isNested() && !to.isNested()) return from.is(kNull) || isUpCast(from, to);
  return from.is(kNull) || (from.kind == to.kind && std::ranges::equal(from.fields, to.fields, canUpCast,
                                                                       &Field::type, &Field::type));
}

}  // namespace sandur::session
