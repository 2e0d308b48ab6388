// Aggregates that DuckDB's own compute, and window functions.
#include "dialect/functions/definition.h"
#include "dialect/functions/values/decimal.h"
#include "dialect/functions/values/number_text.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

ExprPtr resolveCount(FunctionCall& call) {
  if (call.size() == 0 || (call.size() == 1 && isLiteral(call.args[0]) && !call.args[0]->value.isNull() &&
                           !call.options.distinct)) {
    return call.code("count_star()", call.result);
  }
  if (call.size() == 1) return call.code("count($1)", call.result);
  std::string present = "$1 IS NOT NULL";
  for (size_t i = 2; i <= call.size(); ++i) present += fmt::format(" AND ${} IS NOT NULL", i);
  return call.code(fmt::format("count(CASE WHEN {} THEN row({}) END)", present, placeholders(1, call.size())),
                   call.result);
}

// DuckDB keeps shorter ones in 32 bits, and sums them as quickly.
bool isLongDecimal(const Type& type) { return type.is(kDecimal) && type.precision >= 10; }

ExprPtr resolveTotal(FunctionCall& call) {
  if (call.type(0).is(kTimestampTz)) call.cast(0, Type::of(kDouble));
  const Type input = call.type(0);
  const Type type = input.isIntegral()   ? Type::of(kLong)
                    : input.isFloating() ? Type::of(kDouble)
                    : input.is(kDecimal) ? boundedDecimal(input.precision + 10, input.scale)
                                         : input;
  if (input.isFloating()) call.cast(0, type);
  if (isLongDecimal(input)) return call.code("sandur_sum($1)", type);
  return call.code(
      call.name == "sum" ? "sum($1)" : fmt::format("TRY_CAST(sum($1) AS {})", duckTypeText(type)), type);
}

ExprPtr resolveAverage(FunctionCall& call) {
  if (call.type(0).is(kTimestampTz)) call.cast(0, Type::of(kDouble));
  const Type input = call.type(0);
  const ExprPtr count = call.code("count($1)", Type::of(kLong));
  if (isAnsiInterval(input)) {
    const ExprPtr total = call.code(
        fmt::format("{}CAST(sum($1) AS {})", call.name == "try_avg" ? "TRY_" : "", duckTypeText(input)),
        input);
    return call.call("/", {total, native("nullif($1, 0)", {count}, count->type)});
  }
  if (!input.is(kDecimal)) {
    return call.code(input.isIntegral() ? "CAST(sum($1) AS DOUBLE) / count($1)" : "avg(CAST($1 AS DOUBLE))",
                     Type::of(kDouble));
  }
  const ExprPtr total = call.code(isLongDecimal(input) ? "sandur_sum($1)" : "sum($1)",
                                  Type::decimal(kMaxDecimalDigits, input.scale));
  return kernelCall(call.context, "_decimal_average", {total, count},
                    boundedDecimal(input.precision + 4, input.scale + 4));
}

Value decimalAverage(Row& row) {
  const Type& type = row.resultType();
  const int scale = row.type(0).scale;
  constexpr int kMaxDoubleDigits = 15;
  if (type.precision > kMaxDoubleDigits)
    return valueOf(divideDecimals({row.unscaled(0), scale}, {row.integer(1)}, type));
  // Spark averages short decimals as doubles, which can round a tie down.
  const double unscaled = static_cast<double>(row.unscaled(0)) / static_cast<double>(row.integer(1));
  return valueOf(Digits::of(unscaled / static_cast<double>(tenToThe(scale))).toDecimal(type));
}

// min, max, min_by and max_by
ExprPtr resolveBest(FunctionCall& call) {
  const std::string_view which = call.name.substr(0, 3);
  checkOrderable(call.args.back()->type, call.name);
  if (call.size() == 1 && !call.type(0).isNested())
    return call.code(fmt::format("{}($1)", which), call.result);
  call.args = {call.args[0], orderingKey(call.context, call.args.back())};
  return call.code(fmt::format("arg_{}_null($1, $2)", which), call.result);
}

// first, last and any_value
ExprPtr resolveEnd(FunctionCall& call) {
  const bool ignoreNulls =
      call.options.ignoreNulls || (call.size() == 2 && call.constant(1) == valueOf(true));
  const std::string_view end = call.name.starts_with("last") ? "last" : "first";
  if (call.options.overWindow) {
    return call.code(fmt::format("{}_value($1{}) OVER ()", end, ignoreNulls ? " IGNORE NULLS" : ""),
                     call.result);
  }
  return call.code(fmt::format("{}($1){}", end, ignoreNulls ? " FILTER (WHERE $1 IS NOT NULL)" : ""),
                   call.result);
}

ExprPtr resolveCollect(FunctionCall& call) {
  const bool set = call.name == "collect_set";
  if (set && holdsKind(call.type(0), kMap)) call.mismatch("a set cannot hold maps");
  // A set has no order in Spark. Sorted, it is at least the same in each run.
  return call.code(set ? "coalesce(list_sort(list(DISTINCT $1) FILTER (WHERE $1 IS NOT NULL)), [])"
                       : "coalesce(list($1) FILTER (WHERE $1 IS NOT NULL), [])",
                   Type::listOf(call.type(0)));
}

constexpr Definition kAggregates[] = {
    {"count", "any... -> bigint", resolveCount},
    {"count_if", "boolean -> bigint", "count(CASE WHEN $1 THEN 1 END)"},
    {"sum try_sum", "numeric|ym|dt|timestamp", resolveTotal},
    {"avg mean try_avg", "numeric|ym|dt|timestamp", resolveAverage},
    {"_decimal_average", "", decimalAverage},
    {"min max", "any -> $1", resolveBest},
    {"min_by max_by", "any, any -> $1", resolveBest},
    {"first first_value last last_value any_value", "any, boolean? -> $1", resolveEnd},
    {"collect_list array_agg collect_set", "any", resolveCollect},
    {"bool_and every", "boolean -> boolean", "bool_and($1)"},
    {"bool_or any some", "boolean -> boolean", "bool_or($1)"},
    {"bit_and", "integral -> $1", "bit_and($1)"},
    {"bit_or", "integral -> $1", "bit_or($1)"},
    {"bit_xor", "integral -> $1", "bit_xor($1)"},
    {"mode", "any -> $1", "sandur_mode($1)"},
};

int64_t positiveConstant(const FunctionCall& call, size_t index) {
  const Value value = call.constant(index);
  if (value <= valueOf(0)) call.mismatch(fmt::format("argument {} must be positive", index + 1));
  return value.asInt();
}

// lag and lead
ExprPtr resolveNeighbour(FunctionCall& call) {
  const Value written = call.size() > 1 ? call.constant(1) : valueOf(1);
  if (written.isNull()) call.mismatch("the offset must not be NULL");
  const int64_t offset = call.name == "lead" ? written.asInt() : -written.asInt();
  if (offset == 0) return call.code("CASE WHEN row_number() OVER () > 0 THEN $1 END", call.result);
  if (call.size() == 3) call.cast(2, call.result);
  return call.code(
      fmt::format("{}($1, {}{}{}) OVER ()", offset > 0 ? "lead" : "lag", std::abs(offset),
                  call.size() == 3 ? ", $3" : "", call.options.ignoreNulls ? " IGNORE NULLS" : ""),
      call.result);
}

constexpr Definition kWindows[] = {
    {"row_number", "-> int", "row_number() OVER ()"},
    {"rank", "any... -> int", "rank() OVER ()"},
    {"dense_rank", "any... -> int", "dense_rank() OVER ()"},
    {"percent_rank", "any... -> double", "percent_rank() OVER ()"},
    {"cume_dist", "-> double", "cume_dist() OVER ()"},
    {"ntile", "int? -> int",
     [](FunctionCall& c) {
       return c.code(fmt::format("ntile({}) OVER ()", c.size() == 0 ? 1 : positiveConstant(c, 0)), c.result);
     }},
    {"lag lead", "any, int?, any? -> $1", resolveNeighbour},
    {"nth_value", "any, int -> $1",
     [](FunctionCall& c) {
       return c.code(fmt::format("nth_value($1, {}{}) OVER ()", positiveConstant(c, 1),
                                 c.options.ignoreNulls ? " IGNORE NULLS" : ""),
                     c.result);
     }},
};

}  // namespace

Family aggregateFamily() { return kAggregates; }
Family windowFamily() { return kWindows; }

}  // namespace sandur::dialect
