// Arrays taken as sets.
#include <algorithm>
#include <cmath>
#include <set>

#include "dialect/functions/families/collections.h"

namespace sandur::dialect {
namespace {

using Items = Value::Items;

ExprPtr withArrays(FunctionCall& call) {
  const auto common = widerType({}, {call.type(0), call.args.back()->type}, false);
  if (!common) call.mismatch("DATATYPE_MISMATCH.BINARY_ARRAY_DIFF_TYPES"_class, "they have no common type");
  const Type& array = *common;
  for (size_t i = 0; i < call.size(); ++i) call.cast(i, array);
  checkOrderable(array, call.name);
  return call.kernel(call.result.is(TypeKind::kNull) ? array : call.result);
}

// Spark's sets of numbers tell 0.0 from -0.0.
struct SetOrder {
  static bool isNegativeZero(const Value& value) {
    const auto* real = std::get_if<double>(&value.data);
    return real != nullptr && *real == 0 && std::signbit(*real);
  }
  bool operator()(const Value& a, const Value& b) const {
    const auto order = a <=> b;
    return order != 0 ? order < 0 : isNegativeZero(a) && !isNegativeZero(b);
  }
};

// The first of each value in `items` that `wanted` accepts.
template <typename Test>
Value distinctItems(const Items& items, Test wanted) {
  std::set<Value, SetOrder> seen;
  Items result;
  for (const Value& item : items) {
    if (wanted(item) && seen.insert(item).second) result.push_back(item);
  }
  return valueOf(std::move(result));
}

template <bool kShared>
Value filterByOther(Row& r) {
  const Items items = r.items(1);
  const std::set<Value, SetOrder> other(items.begin(), items.end());
  return distinctItems(r.items(0), [&](const Value& item) { return other.contains(item) == kShared; });
}

Value unionOf(Row& r) {
  Items items = r.items(0);
  if (r.size() > 1) std::ranges::move(r.items(1), std::back_inserter(items));
  return distinctItems(items, [](const Value&) { return true; });
}

Value arraysOverlap(Row& r) {
  const Items a = r.items(0);
  const Items b = r.items(1);
  if (std::ranges::any_of(a, [&](const Value& item) { return !item.isNull() && holdsItem(b, item); }))
    return valueOf(true);
  return !a.empty() && !b.empty() && (holdsItem(a, {}) || holdsItem(b, {})) ? Value{} : valueOf(false);
}

constexpr Definition kArraySets[] = {
    {"array_distinct", "array", withArrays, unionOf},
    {"array_union", "array, array", withArrays, unionOf},
    {"array_intersect", "array, array", withArrays, filterByOther<true>},
    {"array_except", "array, array", withArrays, filterByOther<false>},
    {"arrays_overlap", "array, array -> boolean", withArrays, arraysOverlap},
};

}  // namespace

Family arraySetFamily() { return kArraySets; }

}  // namespace sandur::dialect
