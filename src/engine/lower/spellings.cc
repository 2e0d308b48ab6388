#include "engine/lower/spellings.h"

#include <cstdlib>

#include "base/error.h"
#include "dialect/batch_calls.h"
#include "dialect/operations.h"
#include "engine/duck_types.h"
#include "engine/native/batch_functions.h"

namespace sandur::engine {
namespace {

std::string placeholders(const dialect::Expr& node, std::string_view separator, size_t first = 1) {
  std::string text;
  for (size_t i = first; i <= node.args.size(); ++i)
    text += fmt::format("{}${}", i > first ? separator : "", i);
  return text;
}

std::string numberTypeOf(const dialect::Expr& node) { return toDuckType(node.type).ToString(); }

std::string spellCase(const dialect::Expr& node) {
  std::string text = "CASE";
  for (size_t i = 1; i <= node.args.size(); ++i)
    text += fmt::format(" {} ${}", i % 2 == 0 ? "THEN" : i < node.args.size() ? "WHEN" : "ELSE", i);
  return text + " END";
}

// DuckDB keeps shorter ones in 32 bits, and sums them as quickly.
bool sumsLongDecimals(const dialect::Expr& node) {
  const Type& input = node.args[0]->type;
  return input.is(TypeKind::kDecimal) && input.precision >= 10;
}

std::string filtered(std::string_view aggregate, bool dropsNulls) {
  return fmt::format("{}{}", aggregate, dropsNulls ? " FILTER (WHERE $1 IS NOT NULL)" : "");
}

std::string valueOverWindow(const dialect::Expr& node, std::string_view function,
                            std::string_view arguments) {
  return fmt::format("{}({}{}) OVER ()", function, arguments, node.ignoresNulls ? " IGNORE NULLS" : "");
}

std::string spellLead(const dialect::Expr& node) {
  const int64_t offset = node.args[1]->value.asInt();
  if (offset == 0) return "CASE WHEN row_number() OVER () > 0 THEN $1 END";
  return valueOverWindow(node, offset > 0 ? "lead" : "lag",
                         fmt::format("$1, {}{}", std::abs(offset), node.args.size() == 3 ? ", $3" : ""));
}

}  // namespace

// The switch has no default, so the compiler finds an operation without a spelling.
std::string spellOperation(const dialect::Expr& node) {
  using enum dialect::Op;
  const auto call = [&](std::string_view function) {
    return fmt::format("{}({})", function, placeholders(node, ", "));
  };
  switch (node.op) {
    case kIdentity: return "$1";
    case kAnd: return placeholders(node, " AND ");
    case kOr: return placeholders(node, " OR ");
    case kNot: return "NOT $1";
    case kIsNull: return "$1 IS NULL";
    case kIsNotNull: return "$1 IS NOT NULL";
    case kEqual: return "$1 = $2";
    case kNotEqual: return "$1 <> $2";
    case kLess: return "$1 < $2";
    case kLessOrEqual: return "$1 <= $2";
    case kGreater: return "$1 > $2";
    case kGreaterOrEqual: return "$1 >= $2";
    case kDistinct: return "$1 IS DISTINCT FROM $2";
    case kNotDistinct: return "$1 IS NOT DISTINCT FROM $2";
    case kIn: return fmt::format("$1 IN ({})", placeholders(node, ", ", 2));
    case kCase: return spellCase(node);
    case kCoalesce: return call("coalesce");
    case kGreatest: return call("greatest");
    case kLeast: return call("least");
    case kTry: return "sandur_try($1)";
    case kRequireValue: return "sandur_not_null($1, $2, $3)";

    case kAdd: return "$1 + $2";
    case kSubtract: return "$1 - $2";
    case kMultiply: return "$1 * $2";
    case kNegate: return "-($1)";
    case kAbsolute: return "abs($1)";
    case kWrappingAdd: return "sandur_plus($1, $2)";
    case kWrappingSubtract: return "sandur_minus($1, $2)";
    case kWrappingMultiply: return "sandur_times($1, $2)";
    case kWideMultiply: return fmt::format("sandur_multiply($1, $2, CAST(NULL AS {}))", numberTypeOf(node));
    case kDivide: return "$1 / $2";
    case kDivideOrNull: return "sandur_divide($1, $2)";
    case kExactAdd: return "sandur_exact_plus($1, $2)";
    case kExactSubtract: return "sandur_exact_minus($1, $2)";
    case kExactMultiply: return "sandur_exact_times($1, $2)";
    case kExactWideMultiply:
      return fmt::format("sandur_exact_multiply($1, $2, CAST(NULL AS {}))", numberTypeOf(node));
    case kExactDivide: return "sandur_exact_divide($1, $2)";
    case kQuotient: return "$1 // $2";
    case kRemainder: return "$1 % $2";
    case kBitAnd: return "$1 & $2";
    case kBitOr: return "$1 | $2";
    case kBitXor: return "xor($1, $2)";
    case kBitNot: return "~($1)";
    case kBitCount: return "bit_count($1)";
    case kFactorial: return "factorial($1)";
    case kIsNan: return "isnan($1)";
    case kIsNegativeZero: return "$1 = 0 AND signbit($1)";
    case kHash: return call("hash") + " >> 1";

    case kYear: return "year($1)";
    case kQuarter: return "quarter($1)";
    case kMonth: return "month($1)";
    case kDay: return "day($1)";
    case kDayOfYear: return "dayofyear($1)";
    case kDaysSinceSunday: return "dayofweek($1)";
    case kIsoDayOfWeek: return "isodow($1)";
    case kIsoWeek: return "weekofyear($1)";
    case kIsoYear: return "isoyear($1)";
    case kHour: return "hour($1)";
    case kMinute: return "minute($1)";
    case kSecond: return "second($1)";
    case kMicrosOfMinute: return "microsecond($1)";
    case kLastDayOfMonth: return "last_day($1)";
    case kToEpochMicros: return "epoch_us($1)";
    case kFromEpochMicros:
      return node.type.is(TypeKind::kTimestampTz) ? "make_timestamptz($1)" : "make_timestamp($1)";
    case kMonthsInterval: return "to_months($1)";
    case kMicrosInterval: return "to_microseconds($1)";

    case kLength: return "length($1)";
    case kByteLength: return node.args[0]->type.is(TypeKind::kString) ? "strlen($1)" : "octet_length($1)";
    case kConcat: return placeholders(node, " || ");
    case kSubstring: return call("substring");
    case kRepeat: return "repeat($1, $2)";
    case kReplace: return "replace($1, $2, $3)";
    case kContains: return "contains($1, $2)";
    case kStartsWith: return "prefix($1, $2)";
    case kEndsWith: return "suffix($1, $2)";
    case kPosition: return "instr($1, $2)";
    case kLike: return node.args.size() == 2 ? "$1 LIKE $2" : "like_escape($1, $2, $3)";
    case kSplit: return "string_split($1, $2)";
    case kCodePoint: return "ascii($1)";
    case kCharacter: return "chr($1)";
    case kMd5: return "md5($1)";

    case kArray: return call("list_value");
    case kArraySize: return "len($1)";
    case kElement: return "list_extract($1, $2)";
    case kElements: return "list_select($1, $2)";
    case kConcatArrays: return "list_concat($1, $2)";
    case kSortArray: return "list_sort($1)";
    case kTransform: return "list_transform($1, $2)";
    case kFilter: return "list_filter($1, $2)";
    case kReduce: return "list_reduce($1, $2)";
    case kMap: return "map($1, $2)";
    case kMapSize: return "cardinality($1)";
    case kMapKeys: return "map_keys($1)";
    case kMapValues: return "map_values($1)";
    case kMapEntries:
      return "list_transform(map_entries($1), lambda e: "
             "struct_pack(f0 := struct_extract(e, 'key'), f1 := struct_extract(e, 'value')))";
    case kMapValue: return "map_extract_value($1, $2)";

    case kPartitionValue: return "sandur_transform($1, $2, $3)";
    case kGrouping: return node.args.empty() ? "0" : call("GROUPING");

    case kRandomUniform: return "random()";
    case kRandomNormal: return "sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())";
    case kRandomUuid: return "uuid()";
    case kRandomText: break;
    case kShuffle: return "list_select($1, list_grade_up(list_transform($1, lambda x: random())))";

    case kCountRows: return "count_star()";
    case kCount: return "count($1)";
    case kSum: return sumsLongDecimals(node) ? "sandur_sum($1)" : "sum($1)";
    case kSumOrNull:
      return sumsLongDecimals(node) ? "sandur_sum($1)"
                                    : fmt::format("TRY_CAST(sum($1) AS {})", numberTypeOf(node));
    case kWrappingSum: return "sandur_total(sum($1))";
    case kExactSum: return sumsLongDecimals(node) ? "sandur_exact_sum($1)" : "sandur_exact_total(sum($1))";
    case kAverage: return "avg($1)";
    case kProduct: return "product($1)";
    case kMin: return "min($1)";
    case kMax: return "max($1)";
    case kMinBy: return "arg_min_null($1, $2)";
    case kMaxBy: return "arg_max_null($1, $2)";
    case kFirst: return filtered("first($1)", node.ignoresNulls);
    case kLast: return filtered("last($1)", node.ignoresNulls);
    case kCollect: return filtered("list($1)", true);
    case kCollectDistinct: return filtered("list(DISTINCT $1)", true);
    case kCountEach: return "histogram($1)";
    case kAllTrue: return "bool_and($1)";
    case kAnyTrue: return "bool_or($1)";
    case kBitAndOfRows: return "bit_and($1)";
    case kBitOrOfRows: return "bit_or($1)";
    case kBitXorOfRows: return "bit_xor($1)";
    case kMode: return "sandur_mode($1)";
    case kMoments: return "sandur_moments($1)";
    case kPairMoments: return "sandur_pair_moments($1, $2)";
    case kQuantiles: return "sandur_quantiles($1, $2, $3)";
    case kSketch: return "sandur_sketch($1, $2)";
    case kAccumulate: return "sandur_accumulate($1, $2)";

    case kRowNumber: return "row_number() OVER ()";
    case kRowPosition: return "row_number() OVER () - 1";
    case kRank: return "rank() OVER ()";
    case kDenseRank: return "dense_rank() OVER ()";
    case kPercentRank: return "percent_rank() OVER ()";
    case kCumulativeDistribution: return "cume_dist() OVER ()";
    case kTile: return "ntile($1) OVER ()";
    case kLead: return spellLead(node);
    case kFirstValue: return valueOverWindow(node, "first_value", "$1");
    case kLastValue: return valueOverWindow(node, "last_value", "$1");
    case kNthValue: return valueOverWindow(node, "nth_value", "$1, $2");
  }
  fail(ErrorCode::kInternal, "The plan has an unknown operation");
}

std::string spellKernel(const dialect::Expr& node, std::string_view label) {
  std::string text =
      fmt::format("{}('{}'", dialect::isBatchCall(node) ? kBatchFunction : "sandur_call", label);
  for (size_t i = 1; i <= node.args.size(); ++i) text += fmt::format(", ${}", i);
  return text + ")";
}

}  // namespace sandur::engine
