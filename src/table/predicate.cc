#include "table/predicate.h"

#include <algorithm>
#include <limits>

namespace sandur {
namespace {

using Op = Predicate::Op;

Predicate combine(Op op, Op neutral, Op decisive, std::vector<Predicate> parts) {
  std::erase_if(parts, [&](const Predicate& part) { return part.op == neutral; });
  if (parts.empty()) return {.op = neutral};
  if (std::ranges::find(parts, decisive, &Predicate::op) != parts.end()) return {.op = decisive};
  if (parts.size() == 1) return std::move(parts.front());
  return {.op = op, .children = std::move(parts)};
}

// Whether a value between the bounds, of which a NULL one is open, can meet the comparison.
bool rangeMayMatch(const Predicate& predicate, const Value& lower, const Value& upper) {
  return std::ranges::any_of(predicate.values, [&](const Value& value) {
    switch (predicate.op) {
      case Op::kIn: return (lower.isNull() || lower <= value) && (upper.isNull() || value <= upper);
      case Op::kLt: return lower.isNull() || lower < value;
      case Op::kLtEq: return lower.isNull() || lower <= value;
      case Op::kGt: return upper.isNull() || upper > value;
      case Op::kGtEq: return upper.isNull() || upper >= value;
      default: return lower != value || upper != value;
    }
  });
}

bool columnMayMatch(const Predicate& predicate, const ColumnStats& stats) {
  if (predicate.op == Op::kIsNull) return stats.nullCount != 0;
  if (stats.valueCount && stats.valueCount == stats.nullCount) return false;
  if (predicate.op == Op::kNotNull) return true;
  if (predicate.values.empty()) return false;
  if (std::holds_alternative<double>(predicate.values.front().data)) {
    // Old writers let NaN into the bounds, which then say nothing.
    if (stats.lower.isNan() || stats.upper.isNan()) return true;
    const Value nan = Value::ofDouble(std::numeric_limits<double>::quiet_NaN());
    if (stats.nanCount != 0 && rangeMayMatch(predicate, nan, nan)) return true;
  }
  return rangeMayMatch(predicate, stats.lower, stats.upper);
}

}  // namespace

Predicate Predicate::allOf(std::vector<Predicate> parts) {
  return combine(Op::kAnd, Op::kTrue, Op::kFalse, std::move(parts));
}

Predicate Predicate::anyOf(std::vector<Predicate> parts) {
  return combine(Op::kOr, Op::kFalse, Op::kTrue, std::move(parts));
}

std::set<int> Predicate::fieldIds() const {
  if (op >= Op::kIsNull) return {fieldId};
  std::set<int> ids;
  for (const Predicate& child : children) ids.merge(child.fieldIds());
  return ids;
}

ColumnStats ColumnStats::ofConstant(const Value& value) {
  const Value bound = value.isNan() ? Value{} : value;
  return {.lower = bound,
          .upper = bound,
          .valueCount = 1,
          .nullCount = value.isNull() ? 1 : 0,
          .nanCount = value.isNan() ? 1 : 0};
}

bool mayMatch(const Predicate& predicate, const std::function<ColumnStats(int)>& statsOf) {
  const auto childMayMatch = [&](const Predicate& child) { return mayMatch(child, statsOf); };
  switch (predicate.op) {
    case Op::kTrue: return true;
    case Op::kFalse: return false;
    case Op::kAnd: return std::ranges::all_of(predicate.children, childMayMatch);
    case Op::kOr: return std::ranges::any_of(predicate.children, childMayMatch);
    default: return columnMayMatch(predicate, statsOf(predicate.fieldId));
  }
}

}  // namespace sandur
