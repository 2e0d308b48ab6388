#include "dialect/analyze/aggregation.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/analyze/scope.h"
#include "dialect/batch_steps.h"
#include "dialect/functions/types.h"
#include "dialect/keys.h"
#include "dialect/operations.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

constexpr size_t kMaxGroupingBits = 63;

Type groupingType(bool isId) { return Type::of(isId ? TypeKind::kLong : TypeKind::kByte); }

bool sameCall(const Call& a, const Call& b) {
  return a.distinct == b.distinct && sameExpr(a.expr, b.expr) &&
         (a.filter && b.filter ? sameExpr(a.filter, b.filter) : a.filter == b.filter);
}

// Groups by a sorted copy of each key that holds maps. The calls still read the key as it is.
PlanPtr groupedByMaps(Plan plan) {
  const std::vector<Column> output = plan.output;
  std::vector<Column> copies;
  std::vector<ExprPtr> sorted;
  std::map<ColumnId, ColumnId> copyOf;
  for (size_t i = 0; i < plan.keys.size(); ++i) {
    if (!holdsKind(output[i].type, TypeKind::kMap)) continue;
    sorted.push_back(withSortedMaps(columnRef(output[i])));
    plan.keys[i] = plan.output[i].id = copyOf[output[i].id] = newColumnId();
    copies.push_back(plan.output[i]);
  }
  if (copies.empty()) return withBatchAggregates(std::move(plan));
  plan.inputs = {extend(plan.inputs[0], copies, sorted)};
  for (Call& call : plan.calls) {
    if (!call.expr->is(Op::kGrouping)) continue;
    call.expr = replaceNodes(call.expr, [&](const ExprPtr& node) {
      return copyOf.contains(node->column) ? columnRef(copyOf[node->column], node->type) : nullptr;
    });
  }
  std::vector<ExprPtr> results;
  for (const Column& column : plan.output) results.push_back(columnRef(column));
  return project(withBatchAggregates(std::move(plan)), output, std::move(results));
}

}  // namespace

void requireGroupable(const Type& type, sql::Position position) {
  if (!type.isNested())
    requireComparable(type, "grouped by", position, "GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE"_class);
  for (const Field& field : type.fields) requireGroupable(field.type, position);
}

Call countRows(ExprPtr filter) {
  return {.expr = operation(Op::kCountRows, {}, Type::of(TypeKind::kLong)), .filter = std::move(filter)};
}

ExprPtr Aggregation::addCall(Call call) {
  const auto same = std::ranges::find_if(calls_, [&](const Call& other) { return sameCall(call, other); });
  if (same != calls_.end()) return columnRef(same->id, call.expr->type);
  call.id = newColumnId();
  calls_.push_back(call);
  return columnRef(call.id, call.expr->type);
}

ExprPtr Aggregation::addGrouping(std::vector<ExprPtr> keys, bool isId, sql::Position position) {
  groupings_.push_back({newColumnId(), std::move(keys), isId, position});
  return columnRef(groupings_.back().id, groupingType(isId));
}

size_t Aggregation::addKey(ExprPtr key) {
  if (const Key* same = keyOf(key)) return same - keys_.data();
  const bool isInput =
      key->kind == Expr::Kind::kColumn && std::ranges::find(input_, key->column, &Column::id) != input_.end();
  keys_.push_back({key, {isInput ? key->column : newColumnId(), "", key->type}, freeColumns(key).empty()});
  return keys_.size() - 1;
}

std::vector<ExprPtr> Aggregation::keys() const {
  std::vector<ExprPtr> exprs;
  for (const Key& key : keys_) exprs.push_back(key.expr);
  return exprs;
}

std::set<ColumnId> Aggregation::columnsBehind(const ExprPtr& expr) const {
  std::set<ColumnId> read = freeColumns(expr);
  for (const Call& call : calls_) {
    if (read.contains(call.id)) read.merge(freeColumns(call.expr));
  }
  return read;
}

bool Aggregation::isCall(ColumnId id) const {
  return std::ranges::count(calls_, id, &Call::id) + std::ranges::count(groupings_, id, &Grouping::id) > 0;
}

const Aggregation::Key* Aggregation::keyOf(const ExprPtr& expr) const {
  const auto key = std::ranges::find_if(
      keys_, [&](const Key& key) { return key.expr == expr || forms_.equivalent(key.expr, expr); });
  return key == keys_.end() ? nullptr : &*key;
}

ExprPtr Aggregation::rewrite(const ExprPtr& expr, sql::Position position,
                             std::optional<ErrorClass> errorClass) const {
  const ExprPtr result = replaceNodes(expr, [&](const ExprPtr& node) -> ExprPtr {
    const Key* key = keyOf(node);
    // A constant inside an expression may be an argument that has to stay constant.
    return key && (!key->constant || node == expr) ? columnRef(key->column.id, node->type) : nullptr;
  });
  for (const ColumnId id : freeColumns(result)) {
    const auto column = std::ranges::find(input_, id, &Column::id);
    if (column == input_.end() || groupsBy(columnRef(*column))) continue;
    const bool global = keys_.empty() && sets_.empty();
    sql::failAt(
        errorClass.value_or(global ? "MISSING_GROUP_BY"_class : "MISSING_AGGREGATION"_class), position,
        fmt::format("The column {} is neither grouped by nor aggregated. Add it to GROUP BY, or wrap it "
                    "in any_value()",
                    sql::formatName({column->name})));
  }
  return result;
}

Call Aggregation::groupingCall(const Grouping& grouping) const {
  const auto refuse = [&](ErrorClass errorClass, std::string_view reason) {
    sql::failAt(errorClass, grouping.position, reason);
  };
  if (sets_.empty())
    refuse("UNSUPPORTED_GROUPING_EXPRESSION"_class,
           "grouping() and grouping_id() need ROLLUP, CUBE or GROUPING SETS");
  if (grouping.isId && keys_.size() > kMaxGroupingBits)
    refuse("GROUPING_SIZE_LIMIT_EXCEEDED"_class, "grouping_id() takes at most 63 grouping columns");
  std::vector<ExprPtr> keys;
  if (grouping.isId) {
    const auto same = [&](const ExprPtr& written, const Key& key) { return keyOf(written) == &key; };
    if (!grouping.keys.empty() && !std::ranges::equal(grouping.keys, keys_, same)) {
      refuse("GROUPING_ID_COLUMN_MISMATCH"_class,
             "grouping_id() takes all the grouping columns in their order, or none");
    }
    for (const Key& key : keys_) keys.push_back(columnRef(key.column));
  } else {
    const Key* key = grouping.keys.size() == 1 ? keyOf(grouping.keys[0]) : nullptr;
    if (!key) refuse("GROUPING_COLUMN_MISMATCH"_class, "grouping() takes one of the grouping columns");
    keys.push_back(columnRef(key->column));
  }
  return {.id = grouping.id, .expr = operation(Op::kGrouping, std::move(keys), groupingType(grouping.isId))};
}

PlanPtr Aggregation::apply(PlanPtr input, bool needsRows) {
  // Spark has no row for the empty grouping set of an empty input.
  const bool dropsEmpty = !sets_.empty() || (needsRows && keys_.empty());
  // A kAggregate needs a key or a call.
  const ExprPtr rows = dropsEmpty || (keys_.empty() && calls_.empty()) ? addCall(countRows()) : nullptr;
  Plan plan{.kind = Plan::Kind::kAggregate, .groupingSets = sets_, .calls = calls_};
  std::vector<Column> computed;
  std::vector<ExprPtr> exprs;
  for (const Key& key : keys_) {
    plan.keys.push_back(key.column.id);
    plan.output.push_back(key.column);
    if (key.column.id == key.expr->column) continue;
    computed.push_back(key.column);
    exprs.push_back(key.expr);
  }
  for (const Grouping& grouping : groupings_) plan.calls.push_back(groupingCall(grouping));
  for (const Call& call : plan.calls) plan.output.push_back({call.id, "", call.expr->type});
  plan.inputs = {extend(std::move(input), computed, exprs)};
  const PlanPtr groups = groupedByMaps(std::move(plan));
  PlanPtr result = withoutNegativeZeros(groups, keys_.size());
  if (result != groups && sets_.empty()) {
    // Spark does not group by a constant, which so keeps its sign.
    std::vector<ExprPtr> values = result->exprs;
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (keys_[i].constant) values[i] = columnRef(groups->output[i]);
    }
    result = project(groups, groups->output, std::move(values));
  }
  return dropsEmpty ? filter(result, testOf(Op::kGreater, {rows, wholeNumber(0)})) : result;
}

}  // namespace sandur::dialect
