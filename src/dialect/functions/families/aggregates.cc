// The plain aggregates, and window functions.
#include "dialect/functions/definition.h"
#include "dialect/functions/values/arithmetic_errors.h"
#include "dialect/functions/values/decimal.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/value_cast.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

ExprPtr resolveCount(FunctionCall& call) {
  if (call.size() == 0 || (call.size() == 1 && isLiteral(call.args[0]) && !call.args[0]->value.isNull() &&
                           !call.options.distinct)) {
    return operation(Op::kCountRows, {}, call.result);
  }
  if (call.size() == 1) return call.apply(Op::kCount, call.result);
  const ExprPtr wholeRow = compose(call.args, [](Operands x) {
    std::vector<ExprPtr> present;
    std::vector<Field> fields;
    for (const ExprPtr& value : x) {
      present.push_back(testOf(Op::kIsNotNull, {value}));
      fields.push_back({.type = value->type});
    }
    return caseWhen(testOf(Op::kAnd, std::move(present)), makeStruct(x, Type::structOf(std::move(fields))));
  });
  return operation(Op::kCount, {wholeRow}, call.result);
}

// The sum as `type`, which on overflow does what the mode or a try_ function says.
ExprPtr sumAs(const FunctionCall& call, const Type& type) {
  const Type& input = call.type(0);
  if (call.name.starts_with("try_")) return call.apply(Op::kSumOrNull, type);
  if (isAnsiInterval(input)) {
    return kernelCall(call.context, "_interval_total",
                      {call.apply(Op::kSum, Type::decimal(kMaxDecimalDigits, 0))}, type);
  }
  if (input.is(kLong)) return call.apply(call.ansi() ? Op::kExactSum : Op::kWrappingSum, type);
  const bool mayOverflow = input.is(kDecimal) && input.precision + 10 > kMaxDecimalDigits;
  return call.apply(mayOverflow && call.ansi() ? Op::kExactSum : Op::kSum, type);
}

Value intervalTotal(Row& row) {
  const int64_t total = wrapInteger(row.unscaled(0), row.resultType().kind);
  if (total == row.unscaled(0)) return valueOf(total);
  fail(ErrorCode::kBadValue, "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION"_class,
       "a sum overflows the type {}; use try_sum or try_avg to get NULL instead",
       sqlTypeName(row.resultType()));
}

ExprPtr resolveTotal(FunctionCall& call) {
  if (call.type(0).is(kTimestampTz)) call.cast(0, Type::of(kDouble));
  const Type input = call.type(0);
  const Type type = input.isIntegral()   ? Type::of(kLong)
                    : input.isFloating() ? Type::of(kDouble)
                    : input.is(kDecimal) ? boundedDecimal(input.precision + 10, input.scale)
                                         : input;
  if (input.isFloating()) call.cast(0, type);
  return sumAs(call, type);
}

ExprPtr resolveAverage(FunctionCall& call) {
  if (call.type(0).is(kTimestampTz)) call.cast(0, Type::of(kDouble));
  const Type input = call.type(0);
  const ExprPtr count = call.apply(Op::kCount, Type::of(kLong));
  if (isAnsiInterval(input)) {
    const ExprPtr total = sumAs(call, input);
    const ExprPtr none = testOf(Op::kEqual, {count, wholeNumber(0)});
    return call.call("/", {total, caseWhen(none, literal({}, count->type), count)});
  }
  const Type real = Type::of(kDouble);
  if (input.isIntegral()) return operation(Op::kDivide, {call.apply(Op::kSum, real), count}, real);
  if (input.isFloating()) return operation(Op::kAverage, {plainCast(call.args[0], real)}, real);
  const ExprPtr total = sumAs(call, Type::decimal(kMaxDecimalDigits, input.scale));
  return kernelCall(withAnsi(call.context, call.ansi() && call.name != "try_avg"), "_decimal_average",
                    {total, count}, boundedDecimal(input.precision + 4, input.scale + 4));
}

Value decimalAverage(Row& row) {
  const Type& type = row.resultType();
  const int scale = row.type(0).scale;
  constexpr int kMaxDoubleDigits = 15;
  if (type.precision > kMaxDoubleDigits) {
    const auto mean = divideDecimals({row.unscaled(0), scale}, {row.integer(1)}, type);
    if (!mean && row.modes().ansi) failDecimalOverflow(type);
    return valueOf(mean);
  }
  // Spark averages short decimals as doubles, which can round a tie down.
  const double unscaled = static_cast<double>(row.unscaled(0)) / static_cast<double>(row.integer(1));
  return valueOf(Digits::of(unscaled / static_cast<double>(tenToThe(scale))).toDecimal(type));
}

// min, max, min_by and max_by
ExprPtr resolveBest(FunctionCall& call) {
  const bool least = call.name.starts_with("min");
  checkOrderable(call.args.back()->type, call.name);
  if (call.size() == 1 && !call.type(0).isNested())
    return call.apply(least ? Op::kMin : Op::kMax, call.result);
  call.args = {call.args[0], orderingKey(call.context, call.args.back())};
  return call.apply(least ? Op::kMinBy : Op::kMaxBy, call.result);
}

// The call as an operation that takes its value from one of the rows.
ExprPtr valueFromRow(const FunctionCall& call, Op op, bool ignoresNulls) {
  Expr node = *call.apply(op, call.result);
  node.ignoresNulls = ignoresNulls;
  return std::make_shared<const Expr>(std::move(node));
}

// first, last and any_value
ExprPtr resolveEnd(FunctionCall& call) {
  const bool ignoreNulls =
      call.options.ignoreNulls || (call.size() == 2 && call.constant(1) == valueOf(true));
  const bool last = call.name.starts_with("last");
  if (call.options.overWindow)
    return valueFromRow(call, last ? Op::kLastValue : Op::kFirstValue, ignoreNulls);
  return valueFromRow(call, last ? Op::kLast : Op::kFirst, ignoreNulls);
}

ExprPtr resolveCollect(FunctionCall& call) {
  const bool set = call.name == "collect_set";
  if (set && holdsKind(call.type(0), kMap)) call.mismatch("a set cannot hold maps");
  const Type type = Type::listOf(call.type(0));
  // A set has no order in Spark. Sorted, it is at least the same in each run.
  const ExprPtr items = set ? operation(Op::kSortArray, {call.apply(Op::kCollectDistinct, type)}, type)
                            : call.apply(Op::kCollect, type);
  return operation(Op::kCoalesce, {items, literal(Value::ofItems({}), type)}, type);
}

constexpr Definition kAggregates[] = {
    {"count", "any... -> bigint", resolveCount},
    {"count_if", "boolean -> bigint",
     [](FunctionCall& c) { return operation(Op::kCount, {caseWhen(c.args[0], wholeNumber(1))}, c.result); }},
    {"sum try_sum", "numeric|ym|dt|timestamp", resolveTotal},
    {"avg mean try_avg", "numeric|ym|dt|timestamp", resolveAverage},
    {"_interval_total", "", intervalTotal},
    {"_decimal_average", "", decimalAverage},
    {"product", "double -> double", Op::kProduct},
    {"min max", "any -> $1", resolveBest},
    {"min_by max_by", "any, any -> $1", resolveBest},
    {"first first_value last last_value any_value", "any, boolean? -> $1", resolveEnd},
    {"collect_list array_agg collect_set", "any", resolveCollect},
    {"bool_and every", "boolean -> boolean", Op::kAllTrue},
    {"bool_or any some", "boolean -> boolean", Op::kAnyTrue},
    {"bit_and", "integral -> $1", Op::kBitAndOfRows},
    {"bit_or", "integral -> $1", Op::kBitOrOfRows},
    {"bit_xor", "integral -> $1", Op::kBitXorOfRows},
};

int64_t positiveConstant(const FunctionCall& call, size_t index) {
  const Value value = call.constant(index);
  if (value <= valueOf(0)) {
    call.mismatch("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE"_class,
                  fmt::format("argument {} must be positive", index + 1));
  }
  return value.asInt();
}

// lag and lead
ExprPtr resolveNeighbour(FunctionCall& call) {
  const Value written = call.size() > 1 ? call.constant(1) : valueOf(1);
  if (written.isNull()) call.mismatch("the offset must not be NULL");
  const int64_t offset = call.name == "lead" ? written.asInt() : -written.asInt();
  if (call.size() == 3 && offset != 0) call.cast(2, call.result);
  call.args.resize(call.size() == 3 && offset != 0 ? 3 : 2);
  call.args[1] = wholeNumber(offset);
  return valueFromRow(call, Op::kLead, call.options.ignoreNulls);
}

constexpr Definition kWindows[] = {
    {"row_number", "-> int", Op::kRowNumber},
    {"rank", "any... -> int", Op::kRank},
    {"dense_rank", "any... -> int", Op::kDenseRank},
    {"percent_rank", "any... -> double", Op::kPercentRank},
    {"cume_dist", "-> double", Op::kCumulativeDistribution},
    {"ntile", "int? -> int",
     [](FunctionCall& c) {
       return operation(Op::kTile, {wholeNumber(c.size() == 0 ? 1 : positiveConstant(c, 0))}, c.result);
     }},
    {"lag lead", "any, int?, any? -> $1", resolveNeighbour},
    {"nth_value", "any, int -> $1",
     [](FunctionCall& c) {
       c.args[1] = wholeNumber(positiveConstant(c, 1));
       return valueFromRow(c, Op::kNthValue, c.options.ignoreNulls);
     }},
};

}  // namespace

Family aggregateFamily() { return kAggregates; }
Family windowFamily() { return kWindows; }

}  // namespace sandur::dialect
