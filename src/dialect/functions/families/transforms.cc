// Iceberg's partition transforms, as the functions of a catalog's `system` namespace.
#include "dialect/functions/definition.h"
#include "dialect/functions/values/decimal.h"
#include "dialect/functions/values/value_cast.h"
#include "table/transform.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;
using TransformKind = Transform::Kind;

template <TransformKind kKind>
ExprPtr resolvePartitionTransform(FunctionCall& call) {
  const Transform transform{.kind = kKind, .parameter = 1};
  if (call.size() == 2 && (!call.type(0).isIntegral() || call.type(0).is(kLong)))
    call.mismatch("the first argument must be an int");
  // Spark sees a uuid as a string, and hashes it as one.
  if (call.args.back()->type.is(kUuid)) call.cast(call.size() - 1, Type::of(kString));
  if (!transform.accepts(call.args.back()->type)) call.mismatch("the transform does not apply to this type");
  return call.kernel(transform.resultType(call.args.back()->type));
}

template <TransformKind kKind>
Value applyTransform(Row& row) {
  const size_t last = row.size() - 1;
  const Transform transform{.kind = kKind, .parameter = last == 0 ? 1 : static_cast<int>(row.integer(0))};
  if (transform.parameter <= 0)
    fail(ErrorCode::kBadValue, "a width or a number of buckets must be positive, not {}",
         transform.parameter);
  Value result = transform.apply(row.type(last), row.value(last));
  const Type& type = row.resultType();
  if (type.is(kDecimal)) return valueOf(fitDecimal({result.asDecimal(), type.scale}, type));
  return type.isIntegral() ? valueOf(wrapInteger(result.asInt(), type.kind)) : result;
}

template <TransformKind kKind>
constexpr Definition transformNamed(std::string_view name, std::string_view signature) {
  return {name, signature, resolvePartitionTransform<kKind>, applyTransform<kKind>};
}

constexpr Definition kTransforms[] = {
    transformNamed<TransformKind::kBucket>("system.bucket", "any, any"),
    transformNamed<TransformKind::kTruncate>("system.truncate", "any, any"),
    transformNamed<TransformKind::kYear>("system.years", "any"),
    transformNamed<TransformKind::kMonth>("system.months", "any"),
    transformNamed<TransformKind::kDay>("system.days", "any"),
    transformNamed<TransformKind::kHour>("system.hours", "any"),
};

}  // namespace

Family transformFamily() { return kTransforms; }

}  // namespace sandur::dialect
