#include "engine/lower/correlated_steps.h"

#include <algorithm>
#include <map>

#include "dialect/walk.h"
#include "engine/lower/hash_joins.h"

namespace sandur::engine {

dialect::PlanPtr withOuterColumnsBelow(const dialect::Plan& step) {
  using dialect::JoinKind;
  using Kind = dialect::Plan::Kind;
  const bool joins = step.kind == Kind::kJoin && step.join != JoinKind::kInner && !step.lateral;
  if (!joins && step.kind != Kind::kWindow && step.kind != Kind::kAggregate) return nullptr;
  const std::set<dialect::ColumnId> outer = dialect::freeColumns(step);
  if (outer.empty()) return nullptr;
  if (joins && (step.join == JoinKind::kSemi || step.join == JoinKind::kAnti)) return asCorrelation(step);

  std::map<dialect::ColumnId, dialect::ExprPtr> copies;
  std::vector<dialect::Column> columns;
  std::vector<dialect::ExprPtr> values;
  const auto copyOf = [&](const dialect::ExprPtr& node) -> dialect::ExprPtr {
    if (node->kind != dialect::Expr::Kind::kColumn || !outer.contains(node->column)) return nullptr;
    dialect::ExprPtr& copy = copies[node->column];
    if (copy) return copy;
    columns.push_back({dialect::newColumnId(), "", node->type, true});
    values.push_back(node);
    return copy = dialect::columnRef(columns.back());
  };
  dialect::Plan result = step;
  dialect::forEachOwnExpr(result,
                          [&](dialect::ExprPtr& expr) { expr = dialect::replaceNodes(expr, copyOf); });
  if (columns.empty()) return nullptr;
  dialect::PlanPtr& input = result.inputs[joins && step.join == JoinKind::kRight ? 1 : 0];
  input = dialect::extend(input, columns, values);
  return std::make_shared<const dialect::Plan>(std::move(result));
}

}  // namespace sandur::engine
