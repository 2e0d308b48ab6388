// Moments, regressions, percentiles and the estimate of distinct values.
#include <cmath>
#include <cstring>

#include "dialect/functions/definition.h"
#include "dialect/functions/values/distinct_estimate.h"
#include "dialect/functions/values/moments.h"
#include "dialect/functions/values/quantiles.h"
#include "dialect/functions/values/value_cast.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

// The definition's kernel over the states that these aggregates leave.
ExprPtr finished(FunctionCall& call, std::vector<ExprPtr> states) {
  call.args = std::move(states);
  return call.kernel(Type::of(kDouble));
}

ExprPtr momentsOf(const ExprPtr& x) { return operation(Op::kMoments, {x}, Type::of(kBinary)); }
ExprPtr momentsOf(const ExprPtr& x, const ExprPtr& y) {
  return operation(Op::kPairMoments, {x, y}, Type::of(kBinary));
}

// Of regr_...(y, x), the x of the rows that have a y.
ExprPtr pairedX(const FunctionCall& call) { return unlessNull(call.args[0], call.args[1]); }

ExprPtr resolveMoments(FunctionCall& call) { return finished(call, {momentsOf(call.args[0])}); }
ExprPtr resolvePair(FunctionCall& call) { return finished(call, {momentsOf(call.args[0], call.args[1])}); }

// These take one aggregate over x alone, to which DISTINCT would mean something else.
void refuseDistinctPairs(const FunctionCall& call) {
  if (call.options.distinct) call.unsupported("with DISTINCT");
}

ExprPtr resolveLine(FunctionCall& call) {
  refuseDistinctPairs(call);
  return finished(call, {momentsOf(call.args[1], call.args[0]), momentsOf(pairedX(call))});
}

ExprPtr resolveSquares(FunctionCall& call) {
  refuseDistinctPairs(call);
  if (call.name == "regr_syy") std::swap(call.args[0], call.args[1]);
  return finished(call, {momentsOf(pairedX(call))});
}

ExprPtr resolvePairedAverage(FunctionCall& call) {
  refuseDistinctPairs(call);
  if (call.name == "regr_avgy") std::swap(call.args[0], call.args[1]);
  return call.call("avg", {pairedX(call)});
}

template <typename State>
State stateAt(const Row& row, size_t index = 0) {
  State state;
  std::memcpy(&state, row.text(index).data(), sizeof state);
  return state;
}

Value valueIf(bool defined, double value) { return defined ? valueOf(value) : Value{}; }

// kLost is 1 for a sample and 0 for a population.
template <int kLost, bool kRoot>
Value spread(Row& row) {
  const auto m = stateAt<Moments>(row);
  const double variance = m.squares / (m.count - kLost);
  return valueIf(m.count > kLost, kRoot ? std::sqrt(variance) : variance);
}

template <int kLost>
Value covariance(Row& row) {
  const auto m = stateAt<PairMoments>(row);
  return valueIf(m.count > kLost, m.products / (m.count - kLost));
}

Value skewness(Row& row) {
  const auto m = stateAt<Moments>(row);
  return valueIf(m.squares != 0, std::sqrt(m.count) * m.cubes / std::sqrt(m.squares * m.squares * m.squares));
}

Value kurtosis(Row& row) {
  const auto m = stateAt<Moments>(row);
  return valueIf(m.squares != 0, m.count * m.fourths / (m.squares * m.squares) - 3);
}

Value correlation(Row& row) {
  const auto m = stateAt<PairMoments>(row);
  const double scale = std::sqrt(m.squaresX * m.squaresY);
  if (row.modes().ansi && m.count > 1 && scale == 0)
    fail("DIVIDE_BY_ZERO"_class,
         "corr divides by zero where one side is constant; with spark.sql.ansi.enabled off it gives NULL");
  return valueIf(m.count > 1 && scale != 0, m.products / scale);
}

// Spark gives NULL when the first argument is constant and 1 when the second is, unlike the standard.
Value determination(Row& row) {
  const auto m = stateAt<PairMoments>(row);
  const double r = m.products / std::sqrt(m.squaresX * m.squaresY);
  return valueIf(m.squaresX != 0, m.squaresY == 0 ? 1 : r * r);
}

template <bool kIntercept>
Value fittedLine(Row& row) {
  const auto m = stateAt<PairMoments>(row);
  const double squares = stateAt<Moments>(row, 1).squares;
  return valueIf(squares != 0, kIntercept ? m.meanY - m.products / squares * m.meanX : m.products / squares);
}

std::vector<double> fractionsAt(const FunctionCall& call, size_t index) {
  const Value written = call.constant(index);
  std::vector<double> fractions;
  for (const Value& item :
       call.type(index).is(kList) && !written.isNull() ? written.items() : Value::Items{written}) {
    if (item.isNull())
      call.mismatch("DATATYPE_MISMATCH.UNEXPECTED_NULL"_class, "a percentage must not be NULL");
    if (!(item.asDouble() >= 0 && item.asDouble() <= 1))
      call.mismatch("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE"_class, "a percentage must be from 0 to 1");
    fractions.push_back(item.asDouble());
  }
  return fractions;
}

// Spark ranks every type as doubles, and turns those it finds into `type`.
ExprPtr quantilesOf(FunctionCall& call, QuantileRequest request, const ExprPtr& frequency, const Type& type) {
  const Type real = Type::of(kDouble);
  request.fractions = call.size() > 1 ? fractionsAt(call, 1) : std::vector{0.5};
  const Type result = call.size() > 1 && call.type(1).is(kList) ? listWithoutNulls(type) : type;
  const ExprPtr value = call.type(0).isNumeric() ? castTo(call.context, call.args[0], real)
                                                 : kernelCall(call.context, "_ticks", {call.args[0]}, real);
  call.args = {value, castTo(call.context, frequency, Type::of(kLong)), stringLiteral(request.encode())};
  return kernelCall(call.context, "_from_doubles", {call.apply(Op::kQuantiles, Type::listOf(real))}, result);
}

Value fromDoubles(Row& row) {
  const bool many = row.resultType().is(kList);
  const Type& type = many ? row.resultType().element() : row.resultType();
  Value::Items items = row.items(0);
  for (Value& item : items) {
    item = type.isNumeric() ? castValue(item, Type::of(kDouble), type, row.zone(), CastMode::kWrapping)
                            : valueOf(saturateToLong(item.asDouble()));
  }
  return many ? valueOf(std::move(items)) : items[0];
}

ExprPtr resolvePercentile(FunctionCall& call) {
  using enum IntervalUnit;
  using enum QuantileRequest::Method;
  const bool directed = call.size() == 3 && call.type(2).is(kBoolean);
  const bool descending = directed && call.constant(2).asBool();
  const Type type = call.type(0).is(kYearMonthInterval) ? Type::interval(kYear, kMonth)
                    : call.type(0).is(kDayTimeInterval) ? Type::interval(kDay, kSecond)
                                                        : Type::of(kDouble);
  const auto discrete = call.context.modes.legacyPercentileDisc ? kLowerNeighbour : kDiscrete;
  return quantilesOf(call, {call.name == "percentile_disc" ? discrete : kContinuous, descending},
                     call.size() == 3 && !directed ? call.args[2] : intLiteral(1), type);
}

ExprPtr resolveApproximatePercentile(FunctionCall& call) {
  const Value accuracy = call.size() > 2 ? call.constant(2) : valueOf(10'000);
  if (accuracy <= valueOf(0) || accuracy > valueOf(INT32_MAX))
    call.mismatch(accuracy.isNull() ? "DATATYPE_MISMATCH.UNEXPECTED_NULL"_class
                                    : "DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE"_class,
                  "the accuracy must be a positive int");
  return quantilesOf(call, {.method = QuantileRequest::Method::kApproximate, .accuracy = accuracy.asInt()},
                     intLiteral(1), Type(call.type(0)));
}

ExprPtr resolveDistinctEstimate(FunctionCall& call) {
  const Value deviation = call.size() > 1 ? call.constant(1) : valueOf(0.05);
  const double precision =
      deviation.isNull() ? 0 : std::ceil(2 * std::log(1.106 / deviation.asDouble()) / std::log(2));
  if (!(precision >= kLeastSketchPrecision)) call.mismatch("relativeSD must be above 0 and at most 0.39");
  if (precision > kGreatestSketchPrecision) call.unsupported("with a relativeSD below 0.0022");
  const ExprPtr mark = kernelCall(
      call.context, "_sketch_mark",
      {call.call("xxhash64", {call.args[0]}), intLiteral(static_cast<int>(precision))}, Type::of(kInt));
  const ExprPtr registers = wholeNumber(1 << static_cast<int>(precision));
  call.args = {operation(Op::kSketch, {unlessNull(call.args[0], mark), registers}, Type::of(kBinary))};
  return call.kernel(Type::of(kLong));
}

constexpr Definition kStatistics[] = {
    {"variance var_samp", "double", resolveMoments, spread<1, false>},
    {"var_pop", "double", resolveMoments, spread<0, false>},
    {"std stddev stddev_samp", "double", resolveMoments, spread<1, true>},
    {"stddev_pop", "double", resolveMoments, spread<0, true>},
    {"skewness", "double", resolveMoments, skewness},
    {"kurtosis", "double", resolveMoments, kurtosis},
    {"covar_samp", "double, double", resolvePair, covariance<1>},
    {"covar_pop", "double, double", resolvePair, covariance<0>},
    {"corr", "double, double", resolvePair, correlation},

    {"regr_count", "numeric, numeric -> bigint", [](FunctionCall& c) { return c.call("count", c.args); }},
    {"regr_avgx regr_avgy", "numeric, numeric", resolvePairedAverage},
    {"regr_r2", "double, double", resolvePair, determination},
    {"regr_slope", "double, double", resolveLine, fittedLine<false>},
    {"regr_intercept", "double, double", resolveLine, fittedLine<true>},
    {"regr_sxx regr_syy", "double, double", resolveSquares,
     [](Row& r) { return valueIf(stateAt<Moments>(r).count > 0, stateAt<Moments>(r).squares); }},
    {"regr_sxy", "double, double", resolvePair,
     [](Row& r) { return valueIf(stateAt<PairMoments>(r).count > 0, stateAt<PairMoments>(r).products); }},

    {"median", "numeric|ym|dt", resolvePercentile},
    {"percentile", "numeric|ym|dt, double|array<double>, integral?", resolvePercentile},
    {"percentile_cont percentile_disc", "numeric|ym|dt, double|array<double>, boolean?", resolvePercentile},
    {"percentile_approx approx_percentile",
     "numeric|date|timestamp|ntz|ym|dt, double|array<double>, integral?", resolveApproximatePercentile},
    {"_ticks", "", [](Row& r) { return valueOf(static_cast<double>(r.integer(0))); }},
    {"_from_doubles", "", fromDoubles},

    {"approx_count_distinct", "any, double?", resolveDistinctEstimate,
     [](Row& r) { return valueOf(r.isNull(0) ? 0 : estimateDistinct(r.text(0))); }, kTakesNulls},
    {"_sketch_mark", "",
     [](Row& r) { return valueOf(sketchMark(r.integer(0), static_cast<int>(r.integer(1)))); }},
};

}  // namespace

Family statisticsFamily() { return kStatistics; }

}  // namespace sandur::dialect
