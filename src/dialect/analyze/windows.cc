#include "base/error.h"
#include "dialect/analyze/expressions.h"
#include "dialect/functions/casts.h"
#include "dialect/functions/values/time_zone.h"
#include "dialect/operations.h"

namespace sandur::dialect {
namespace {

using BoundKind = FrameBound::Kind;

ExprPtr bigintOffset(int64_t value) { return literal(Value::ofInt(value), Type::of(TypeKind::kLong)); }

// With a literal offset that is not negative.
FrameBound resolveBound(const sql::FrameBound& written, const Scope& scope) {
  FrameBound bound{static_cast<BoundKind>(written.kind)};
  if (!written.offset) return bound;
  bound.offset = resolveConstant(*written.offset, scope.environment, "The bound of a window frame");
  const Type& type = bound.offset->type;
  const bool measures =
      type.isNumeric() || type.is(TypeKind::kYearMonthInterval) || type.is(TypeKind::kDayTimeInterval);
  if (bound.offset->value.isNull() || !measures) {
    fail(ErrorCode::kAnalysis, "The bound of a window frame must be a number or an interval");
  }
  const Value opposite =
      *constantValue(scope.functions(), callFunction(scope.functions(), "negative", {bound.offset}));
  if (bound.offset->value < opposite) {
    bound.offset = literal(opposite, type);
    bound.kind = bound.kind == BoundKind::kPreceding ? BoundKind::kFollowing : BoundKind::kPreceding;
  }
  if (scope.notes)
    (*scope.notes)[written.offset.get()].resolved = resolveConstant(*written.offset, scope.environment, "");
  return bound;
}

// The offset of a RANGE frame, in a type that Op::kAdd adds to rangeKey() as Spark adds it to `key`.
ExprPtr rangeOffset(const ExprPtr& offset, const Type& key, const FunctionContext& context) {
  const Type& type = offset->type;
  const bool isMoment = key.is(TypeKind::kTimestampTz) || key.is(TypeKind::kTimestampNtz);
  if (key.isNumeric() && type.isNumeric()) {
    const ExprPtr cast = castTo(context, offset, key);
    if (constantValue(context, cast).value_or(Value{}).isNull()) {
      fail(ErrorCode::kUnsupported,
           "The bound of this RANGE frame does not fit {}. Cast the ORDER BY expression to a wider type",
           sqlTypeName(key));
    }
    return key.isIntegral() ? castTo(context, cast, Type::of(TypeKind::kLong)) : cast;
  }
  if (key.is(TypeKind::kDate) && type.isIntegral()) return castTo(context, offset, Type::of(TypeKind::kInt));
  if (key.kind == type.kind) return offset;
  const bool months = type.is(TypeKind::kYearMonthInterval) && (isMoment || key.is(TypeKind::kDate));
  if (!months && !(type.is(TypeKind::kDayTimeInterval) && isMoment)) {
    fail(ErrorCode::kAnalysis, "A RANGE frame that is ordered by {} cannot have a bound of the type {}",
         sqlTypeName(key), sqlTypeName(type));
  }
  // Spark counts days and months on the session's clock, and rangeKey() is on UTC's.
  const std::optional<int64_t> shift = TimeZone(context.timeZone).fixedOffset();
  const bool clocksAgree = months ? shift == 0 : shift || offset->value.asInt() < kDayMicros;
  if (key.is(TypeKind::kTimestampTz) && !clocksAgree) {
    fail(ErrorCode::kUnsupported,
         "A RANGE frame of days or months over a timestamp is not supported in the time zone {}. Order by a "
         "date or a timestamp_ntz",
         context.timeZone);
  }
  return operation(months ? Op::kMonthsInterval : Op::kMicrosInterval, {offset},
                   Type::of(TypeKind::kCalendarInterval));
}

ExprPtr rangeKey(const ExprPtr& key) {
  if (key->type.isIntegral()) return plainCast(key, Type::of(TypeKind::kLong));
  if (!key->type.is(TypeKind::kTimestampTz)) return key;
  return shiftedMicros(key, Type::of(TypeKind::kTimestampNtz));
}

bool startsAfterEnd(const FrameBound& start, const FrameBound& end) {
  if (start.kind == BoundKind::kUnboundedFollowing || end.kind == BoundKind::kUnboundedPreceding) return true;
  if (!start.offset || !end.offset || start.offset->type != end.offset->type) return false;
  if (start.kind != end.kind) return start.kind > end.kind && start.offset->value != Value::ofInt(0);
  return start.kind == BoundKind::kPreceding ? start.offset->value < end.offset->value
                                             : start.offset->value > end.offset->value;
}

void resolveFrame(const sql::Frame& frame, Window& window, const Scope& scope) {
  window.rows = !frame.range;
  window.start = resolveBound(frame.start, scope);
  window.end = resolveBound(frame.end, scope);
  if (startsAfterEnd(window.start, window.end))
    fail(ErrorCode::kAnalysis, "The window frame starts after its end");
  if (!window.start.offset && !window.end.offset) return;
  if (frame.range && window.order.size() != 1) {
    fail(ErrorCode::kAnalysis, "A RANGE frame with an offset needs exactly one ORDER BY expression");
  }
  for (ExprPtr* offset : {&window.start.offset, &window.end.offset}) {
    if (!*offset) continue;
    if (window.rows && !(*offset)->type.isIntegral())
      fail(ErrorCode::kAnalysis, "The bound of a ROWS frame must be an integer");
    *offset = window.rows ? bigintOffset((*offset)->value.asInt())
                          : rangeOffset(*offset, window.order[0].expr->type, scope.functions());
  }
  if (frame.range) window.order[0].expr = rangeKey(window.order[0].expr);
}

}  // namespace

Window resolveWindow(const sql::Expr& call, const Scope& scope) {
  Window window;
  for (const sql::ExprPtr& key : call.window->partitionBy) {
    window.partition.push_back(resolveExpr(*key, scope));
    requireComparable(window.partition.back()->type, "partitioned by", key->position);
  }
  for (const sql::SortItem& item : call.window->orderBy) {
    window.order.push_back({resolveExpr(*item.expr, scope), item.descending, item.nullsFirst});
    requireComparable(window.order.back().expr->type, "sorted", item.expr->position);
  }
  if (call.window->frame)
    withPosition(call.position, [&] { resolveFrame(*call.window->frame, window, scope); });
  return window;
}

}  // namespace sandur::dialect
