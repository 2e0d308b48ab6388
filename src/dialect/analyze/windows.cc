#include "base/error.h"
#include "dialect/analyze/expressions.h"
#include "dialect/functions/casts.h"
#include "dialect/functions/values/time_zone.h"
#include "dialect/operations.h"

namespace sandur::dialect {
namespace {

using BoundKind = FrameBound::Kind;

constexpr ErrorClass kBadBoundType = "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE"_class;

ExprPtr bigintOffset(int64_t value) { return literal(Value::ofInt(value), Type::of(TypeKind::kLong)); }

ExprPtr folded(const ExprPtr& constant, const FunctionContext& context) {
  return literal(constantValue(context, constant).value_or(Value{}), constant->type);
}

// With a literal offset that is not negative. `key` is the type that a RANGE frame is ordered by.
FrameBound resolveBound(const sql::FrameBound& written, const Type& key, const Scope& scope) {
  FrameBound bound{static_cast<BoundKind>(written.kind)};
  if (!written.offset) return bound;
  const FunctionContext& context = scope.functions();
  bound.offset = resolveConstant(*written.offset, scope.environment, "The bound of a window frame");
  if (scope.notes) (*scope.notes)[written.offset.get()].resolved = bound.offset;
  if (bound.offset->type.is(TypeKind::kString) && key.isNumeric())
    bound.offset = folded(castTo(context, bound.offset, key), context);
  const Type type = bound.offset->type;
  if (bound.offset->value.isNull() || !(type.isNumeric() || isInterval(type)))
    fail(kBadBoundType, "The bound of a window frame must be a number or an interval");
  const ExprPtr opposite = folded(callFunction(context, "negative", {bound.offset}), context);
  if (bound.offset->value < opposite->value) {
    bound.offset = opposite;
    bound.kind = bound.kind == BoundKind::kPreceding ? BoundKind::kFollowing : BoundKind::kPreceding;
  }
  return bound;
}

// Spark counts days and months on the session's clock, and the engine on UTC's.
bool needsSessionClock(const ExprPtr& offset, const Type& key, const FunctionContext& context) {
  if (!offset || !isTimestamp(key)) return false;
  if (offset->type.is(TypeKind::kCalendarInterval)) return true;
  if (!key.is(TypeKind::kTimestampTz) || !isAnsiInterval(offset->type)) return false;
  const std::optional<int64_t> shift = TimeZone(context.timeZone).fixedOffset();
  return offset->type.is(TypeKind::kYearMonthInterval) ? shift != 0
                                                       : !shift && offset->value.asInt() >= kDayMicros;
}

ExprPtr microsOfMoment(const ExprPtr& moment) {
  return operation(Op::kToEpochMicros, {moment}, Type::of(TypeKind::kLong));
}

// How many microseconds the bound is from each row.
ExprPtr offsetOnSessionClock(const FrameBound& bound, const SortKey& key, const FunctionContext& context) {
  const bool later = (bound.kind == BoundKind::kFollowing) != key.descending;
  const ExprPtr here = microsOfMoment(key.expr);
  const ExprPtr there = microsOfMoment(callFunction(context, later ? "+" : "-", {key.expr, bound.offset}));
  return operation(Op::kSubtract, {later ? there : here, later ? here : there}, here->type);
}

void checkRangeBound(const Type& type, const Type& key) {
  const bool isMoment = key.is(TypeKind::kTimestampTz) || key.is(TypeKind::kTimestampNtz);
  const bool isDays = type.is(TypeKind::kDayTimeInterval) && type.endUnit == IntervalUnit::kDay;
  const bool fits =
      (key.isNumeric() && type.isNumeric()) || key.kind == type.kind || (isMoment && isInterval(type)) ||
      (key.is(TypeKind::kDate) && (type.isIntegral() || isDays || type.is(TypeKind::kYearMonthInterval)));
  if (fits) return;
  // Spark has cast the bound to these by then.
  const bool isCast = key.is(TypeKind::kString) || key.is(TypeKind::kBoolean);
  fail(isCast ? kBadBoundType : "DATATYPE_MISMATCH.RANGE_FRAME_INVALID_TYPE"_class,
       "A RANGE frame that is ordered by {} cannot have a bound of the type {}", sqlTypeName(key),
       sqlTypeName(type));
}

// The offset of a RANGE frame, in a type that Op::kAdd adds to rangeKey() as Spark adds it to `key`.
ExprPtr rangeOffset(const ExprPtr& offset, const Type& key, const FunctionContext& context) {
  const Type& type = offset->type;
  if (key.isNumeric()) {
    const ExprPtr cast = castTo(context, offset, key);
    if (constantValue(context, cast).value_or(Value{}).isNull()) {
      fail(ErrorCode::kUnsupported,
           "The bound of this RANGE frame does not fit {}. Cast the ORDER BY expression to a wider type",
           sqlTypeName(key));
    }
    return key.isIntegral() ? castTo(context, cast, Type::of(TypeKind::kLong)) : cast;
  }
  if (key.kind == type.kind) return offset;
  if (type.isIntegral()) return castTo(context, offset, Type::of(TypeKind::kInt));
  if (key.is(TypeKind::kDate) && type.is(TypeKind::kDayTimeInterval))
    return wholeNumber(offset->value.asInt() / kDayMicros);
  return operation(type.is(TypeKind::kYearMonthInterval) ? Op::kMonthsInterval : Op::kMicrosInterval,
                   {offset}, Type::of(TypeKind::kCalendarInterval));
}

ExprPtr rangeKey(const ExprPtr& key) {
  if (key->type.isIntegral()) return plainCast(key, Type::of(TypeKind::kLong));
  if (!key->type.is(TypeKind::kTimestampTz)) return key;
  return shiftedMicros(key, Type::of(TypeKind::kTimestampNtz));
}

void checkBoundOrder(const FrameBound& start, const FrameBound& end) {
  constexpr std::string_view kMessage = "The window frame starts after its end";
  if (start.kind == BoundKind::kUnboundedFollowing || end.kind == BoundKind::kUnboundedPreceding)
    throw errorOfClass("DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_INVALID_BOUND"_class, kMessage);
  if (!start.offset || !end.offset || start.offset->type != end.offset->type) return;
  const Value& first = start.offset->value;
  const bool reversed = start.kind != end.kind ? start.kind > end.kind && first != Value::ofInt(0)
                        : start.kind == BoundKind::kPreceding ? first < end.offset->value
                                                              : first > end.offset->value;
  if (reversed)
    throw errorOfClass("DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON"_class, kMessage);
}

void resolveRowOffsets(Window& window) {
  for (FrameBound* bound : {&window.start, &window.end}) {
    if (!bound->offset) continue;
    if (!bound->offset->type.isIntegral() ||
        bound->offset->value.asInt() > std::numeric_limits<int32_t>::max())
      fail(kBadBoundType, "The bound of a ROWS frame must be an integer that fits an int");
    bound->offset = bigintOffset(bound->offset->value.asInt());
  }
}

void resolveRangeOffsets(Window& window, const FunctionContext& context) {
  const bool whole = window.start.kind == BoundKind::kUnboundedPreceding &&
                     window.end.kind == BoundKind::kUnboundedFollowing;
  if (window.order.empty() && !whole)
    fail("DATATYPE_MISMATCH.RANGE_FRAME_WITHOUT_ORDER"_class, "A RANGE frame with a bound needs ORDER BY");
  if (!window.start.offset && !window.end.offset) return;
  if (window.order.size() > 1) {
    fail("DATATYPE_MISMATCH.RANGE_FRAME_MULTI_ORDER"_class,
         "A RANGE frame with an offset needs exactly one ORDER BY expression");
  }
  SortKey& key = window.order[0];
  const Type type = key.expr->type;
  const bool onClock = needsSessionClock(window.start.offset, type, context) ||
                       needsSessionClock(window.end.offset, type, context);
  for (FrameBound* bound : {&window.start, &window.end}) {
    if (!bound->offset) continue;
    checkRangeBound(bound->offset->type, type);
    bound->offset =
        onClock ? offsetOnSessionClock(*bound, key, context) : rangeOffset(bound->offset, type, context);
  }
  key.expr = onClock ? microsOfMoment(key.expr) : rangeKey(key.expr);
}

void resolveFrame(const sql::Frame& frame, Window& window, const Scope& scope) {
  window.rows = !frame.range;
  const Type key = frame.range && !window.order.empty() ? window.order[0].expr->type : Type{};
  window.start = resolveBound(frame.start, key, scope);
  window.end = resolveBound(frame.end, key, scope);
  checkBoundOrder(window.start, window.end);
  frame.range ? resolveRangeOffsets(window, scope.functions()) : resolveRowOffsets(window);
}

// These functions bring their own frame, which alone may be written out.
void checkOwnFrame(const std::string& function, const Window& window) {
  const bool running =
      window.start.kind == BoundKind::kUnboundedPreceding && window.end.kind == BoundKind::kCurrentRow;
  bool fits = true;
  if (function == "lag" || function == "lead") {
    fits = window.rows && window.start.offset && window.end.offset && window.start.kind == window.end.kind &&
           window.start.offset->value == window.end.offset->value;
  } else if (function == "cume_dist") {
    fits = running && !window.rows;
  } else if (function == "row_number" || function == "ntile" || function.ends_with("rank")) {
    fits = running && window.rows;
  }
  if (!fits) fail(ErrorCode::kAnalysis, "{} has a frame of its own. Leave out ROWS or RANGE", function);
}

}  // namespace

Window resolveWindow(const sql::Expr& call, const Scope& scope) {
  Window window;
  for (const sql::ExprPtr& key : call.window->partitionBy) {
    window.partition.push_back(resolveExpr(*key, scope));
    requireComparable(window.partition.back()->type, "partitioned by", key->position,
                      "EXPRESSION_TYPE_IS_NOT_ORDERABLE"_class);
  }
  for (const sql::SortItem& item : call.window->orderBy) {
    window.order.push_back({resolveExpr(*item.expr, scope), item.descending, item.nullsFirst});
    requireComparable(window.order.back().expr->type, "sorted", item.expr->position);
  }
  if (!call.window->frame) return window;
  withPosition(call.position, [&] {
    resolveFrame(*call.window->frame, window, scope);
    const std::string function = toLower(call.name.back());
    if (functionKind(function) == FunctionKind::kWindow) checkOwnFrame(function, window);
  });
  return window;
}

}  // namespace sandur::dialect
