#include "dialect/analyze/remembered_tables.h"

#include <algorithm>

namespace sandur::dialect {
namespace {

// Lowering carries sort keys past the top of a plan, where those of two uses would be confused.
bool sorts(const PlanPtr& plan) {
  return plan->kind == Plan::Kind::kSort || std::ranges::any_of(plan->inputs, sorts);
}

PlanPtr withNewIds(const PlanPtr& plan) {
  std::vector<Column> columns = plan->output;
  std::vector<ExprPtr> exprs;
  for (Column& column : columns) {
    exprs.push_back(columnRef(column));
    column.id = newColumnId();
  }
  return project(plan, std::move(columns), std::move(exprs));
}

}  // namespace

ResolvedTable RememberedTables::resolve(const TableRequest& request) {
  const sql::TableRef& ref = request.ref;
  if (ref.version || ref.timestamp || !ref.options.empty()) return tables_->resolve(request);
  const auto found = known_.find(ref.name);
  ResolvedTable table = found == known_.end() ? tables_->resolve(request) : found->second;
  auto* plan = std::get_if<PlanPtr>(&table.rows);
  if (plan == nullptr || !sorts(*plan)) known_.emplace(ref.name, table);
  if (plan != nullptr) *plan = withNewIds(*plan);
  return table;
}

}  // namespace sandur::dialect
