// The sketches of Apache DataSketches: hll_*, theta_* and kll_*.
#include <cmath>

#include "dialect/functions/families/accumulation.h"
#include "dialect/functions/values/collator.h"
#include "dialect/functions/values/hll_sketch.h"
#include "dialect/functions/values/kll_sketch.h"
#include "dialect/functions/values/theta_sketch.h"
#include "dialect/functions/values/value_cast.h"
#include "dialect/functions/values/variant_schema.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

constexpr int kUsualThetaLgK = 12;

// A value as the bytes that DataSketches hashes: a number is widened, but not inside an array.
Value accumulatedItem(Row& row) {
  const Type& type = row.type(0);
  if (type.is(kVariant)) return valueOf(variantItem(row.partText(0, 0), row.partText(0, 1)));
  if (type.isCollated()) {
    // One that equals the empty string is not counted.
    Value key = collationKeyOf(row.value(0), type);
    return key == collationKeyOf(valueOf(""), type) ? valueOf("") : key;
  }
  if (type.is(kString)) return valueOf(row.text(0));
  std::string bytes;
  const auto append = [&](auto number, size_t width) {
    bytes.append(reinterpret_cast<const char*>(&number), width);
  };
  if (type.is(kList)) {
    for (const Value& item : row.items(0))
      append(item.isNull() ? 0 : item.asInt(), integerBits(type.element()) / 8);
  } else if (type.isFloating()) {
    append(std::isnan(row.real(0)) ? std::nan("") : row.real(0) + 0.0, 8);
  } else {
    append(row.integer(0), 8);
  }
  return valueOf(std::move(bytes));
}

Value accumulatedOrEmpty(Row& row) {
  return row.isNull(0) ? valueOf(startAccumulator(row.integer(1))->finish()) : valueOf(row.text(0));
}

Value roundedEstimate(double estimate) { return valueOf(saturateToLong(std::floor(estimate + 0.5))); }

int checkedLgK(const Value& given, int least, int most, ErrorClass otherwise) {
  if (given < valueOf(least) || given > valueOf(most))
    fail(otherwise, "The logarithm of the sketch's size must be from {} to {}", least, most);
  return static_cast<int>(given.asInt());
}

int checkedThetaLgK(const Value& given) {
  return checkedLgK(given, 4, 26, "THETA_INVALID_LG_NOM_ENTRIES"_class);
}

ExprPtr resolveHllSketch(FunctionCall& call) {
  const Value lgK =
      call.size() > 1 ? call.constant(1, "HLL_K_MUST_BE_CONSTANT"_class) : valueOf(kUsualHllLgK);
  return accumulate(call, Accumulation::kHll,
                    checkedLgK(lgK, kLeastHllLgK, kMostHllLgK, "HLL_INVALID_LG_K"_class));
}

ExprPtr resolveHllUnionOfRows(FunctionCall& call) {
  return accumulate(call, Accumulation::kHllUnion,
                    call.size() > 1 && call.constant(1) == valueOf(true) ? 1 : 0);
}

template <Accumulation kWhat>
ExprPtr resolveThetaOfRows(FunctionCall& call) {
  const Value lgK = call.size() > 1 ? call.constant(1, "THETA_LG_NOM_ENTRIES_MUST_BE_CONSTANT"_class)
                                    : valueOf(kUsualThetaLgK);
  return accumulate(call, kWhat, checkedThetaLgK(lgK));
}

Value accumulatedPair(const Row& row, const std::unique_ptr<Accumulator>& both) {
  both->add(row.text(0));
  both->add(row.text(1));
  return valueOf(both->finish());
}

template <Accumulation kWhat>
ExprPtr resolveKllSketch(FunctionCall& call) {
  const Value k = call.size() > 1 ? call.constant(1) : valueOf(200);
  if (k.isNull()) call.mismatch("DATATYPE_MISMATCH.UNEXPECTED_NULL"_class, "k must not be NULL");
  if (k.asInt() < 8 || k.asInt() > UINT16_MAX)
    call.mismatch("DATATYPE_MISMATCH.TYPE_CHECK_FAILURE_WITH_HINT"_class, "k must be from 8 to 65535");
  return accumulate(call, kWhat, k.asInt());
}

TypeKind kllKindOf(std::string_view function) {
  return function.ends_with("bigint") ? kLong : function.ends_with("float") ? kFloat : kDouble;
}

// One answer for a constant, or an array of them for an array.
ExprPtr resolveKllQuestion(FunctionCall& call) {
  call.constant(1);
  const Type answer = Type::of(call.name.starts_with("kll_sketch_get_rank") ? kDouble : kllKindOf(call.name));
  return call.kernel(call.type(1).is(kList) ? listWithoutNulls(answer) : answer);
}

template <auto kAnswers>
Value kllAnswer(Row& row) {
  const bool many = row.type(1).is(kList);
  Value::Items answers =
      kAnswers(kllKindOf(row.name()), row.text(0), many ? row.items(1) : Value::Items{row.value(1)});
  return many ? valueOf(std::move(answers)) : answers[0];
}

constexpr Definition kSketches[] = {
    {"_accumulated_item", "", accumulatedItem},
    {"_accumulated", "", accumulatedOrEmpty, kTakesNulls},
    {"hll_sketch_estimate", "=binary -> bigint",
     [](Row& r) { return roundedEstimate(estimateHll(r.text(0))); }},
    {"hll_union", "=binary, =binary, =boolean? -> binary",
     [](Row& r) { return valueOf(uniteHll(r.text(0), r.text(1), r.size() > 2 && r.flag(2))); }},
    {"theta_sketch_estimate", "=binary -> bigint",
     [](Row& r) { return roundedEstimate(estimateTheta(r.text(0))); }},
    {"theta_union", "=binary, =binary, =int? -> binary",
     [](Row& r) {
       return accumulatedPair(r, startThetaUnion(checkedThetaLgK(valueOf(r.integerOr(2, kUsualThetaLgK)))));
     }},
    {"theta_intersection", "=binary, =binary -> binary",
     [](Row& r) { return accumulatedPair(r, startThetaIntersection()); }},
    {"theta_difference", "=binary, =binary -> binary",
     [](Row& r) { return valueOf(subtractTheta(r.text(0), r.text(1))); }},
    {"kll_sketch_to_string_bigint kll_sketch_to_string_float kll_sketch_to_string_double", "binary -> string",
     [](Row& r) { return valueOf(describeKll(kllKindOf(r.name()), r.text(0))); }},
    {"kll_sketch_get_n_bigint kll_sketch_get_n_float kll_sketch_get_n_double", "binary -> bigint",
     [](Row& r) { return valueOf(countKll(kllKindOf(r.name()), r.text(0))); }},
    {"kll_sketch_merge_bigint kll_sketch_merge_float kll_sketch_merge_double", "binary, binary -> binary",
     [](Row& r) { return valueOf(mergeKll(kllKindOf(r.name()), r.text(0), r.text(1))); }},
    {"kll_sketch_get_quantile_bigint kll_sketch_get_quantile_float kll_sketch_get_quantile_double",
     "binary, double|array<double>", resolveKllQuestion, kllAnswer<kllQuantiles>},
    {"kll_sketch_get_rank_bigint", "binary, bigint|array<bigint>", resolveKllQuestion, kllAnswer<kllRanks>},
    {"kll_sketch_get_rank_float", "binary, float|array<float>", resolveKllQuestion, kllAnswer<kllRanks>},
    {"kll_sketch_get_rank_double", "binary, double|array<double>", resolveKllQuestion, kllAnswer<kllRanks>},
};

constexpr Definition kSketchAggregates[] = {
    {"hll_sketch_agg", "=int|bigint|string|binary, =int? -> binary", resolveHllSketch},
    {"hll_union_agg", "=binary, =boolean? -> binary", resolveHllUnionOfRows},
    {"theta_sketch_agg", "=int|bigint|float|double|string|binary|array<int>|array<bigint>, =int? -> binary",
     resolveThetaOfRows<Accumulation::kTheta>},
    {"theta_union_agg", "=binary, =int? -> binary", resolveThetaOfRows<Accumulation::kThetaUnion>},
    {"theta_intersection_agg", "=binary -> binary",
     [](FunctionCall& c) { return accumulate(c, Accumulation::kThetaIntersection); }},
    {"kll_sketch_agg_bigint", "=integral, =int? -> binary", resolveKllSketch<Accumulation::kKllBigint>},
    {"kll_sketch_agg_float", "=float, =int? -> binary", resolveKllSketch<Accumulation::kKllFloat>},
    {"kll_sketch_agg_double", "=double|float, =int? -> binary", resolveKllSketch<Accumulation::kKllDouble>},
};

}  // namespace

ExprPtr accumulate(const FunctionCall& call, Accumulation what, int64_t parameter) {
  const Type bytes = Type::of(kBinary);
  ExprPtr item = call.args[0];
  if (!item->type.is(kBinary)) item = kernelCall(call.context, "_accumulated_item", {item}, bytes);
  const ExprPtr request = literal(valueOf(accumulationRequest(what, parameter)), Type::of(kLong));
  return kernelCall(call.context, "_accumulated",
                    {operation(Op::kAccumulate, {item, request}, bytes), request}, call.result);
}

Family sketchFamily() { return kSketches; }
Family sketchAggregateFamily() { return kSketchAggregates; }

}  // namespace sandur::dialect
