#include "connect/plan/planner.h"

#include <algorithm>

#include "engine/dialect/walk.h"
#include "lakehouse/catalogs.h"

namespace sandur::connect {
namespace {

using Relation = proto::Relation;

Frame planNode(const Planner& planner, const Relation& node) {
  switch (node.rel_type_case()) {
    case Relation::kRead: return planStep(planner, node.read());
    case Relation::kLocalRelation: return planStep(planner, node.local_relation());
    case Relation::kCachedLocalRelation: return planStep(planner, node.cached_local_relation());
    case Relation::kChunkedCachedLocalRelation:
      return planStep(planner, node.chunked_cached_local_relation());
    case Relation::kRange: return planStep(planner, node.range());
    case Relation::kSql: return planStep(planner, node.sql());
    case Relation::kWithRelations: return planStep(planner, node.with_relations());
    case Relation::kProject: return planStep(planner, node.project());
    case Relation::kWithColumns: return planStep(planner, node.with_columns());
    case Relation::kWithColumnsRenamed: return planStep(planner, node.with_columns_renamed());
    case Relation::kToDf: return planStep(planner, node.to_df());
    case Relation::kToSchema: return planStep(planner, node.to_schema());
    case Relation::kDrop: return planStep(planner, node.drop());
    case Relation::kSubqueryAlias: return planStep(planner, node.subquery_alias());
    case Relation::kFilter: return planStep(planner, node.filter());
    case Relation::kSort: return planStep(planner, node.sort());
    case Relation::kLimit: return planStep(planner, node.limit());
    case Relation::kOffset: return planStep(planner, node.offset());
    case Relation::kTail: return planStep(planner, node.tail());
    case Relation::kDeduplicate: return planStep(planner, node.deduplicate());
    case Relation::kJoin: return planStep(planner, node.join());
    case Relation::kSetOp: return planStep(planner, node.set_op());
    case Relation::kAggregate: return planStep(planner, node.aggregate());
    case Relation::kUnpivot: return planStep(planner, node.unpivot());
    case Relation::kFillNa: return planStep(planner, node.fill_na());
    case Relation::kDropNa: return planStep(planner, node.drop_na());
    case Relation::kReplace: return planStep(planner, node.replace());
    case Relation::kDescribe: return planStep(planner, node.describe());
    case Relation::kSummary: return planStep(planner, node.summary());
    case Relation::kCov: return planStep(planner, node.cov());
    case Relation::kCorr: return planStep(planner, node.corr());
    case Relation::kShowString: return planStep(planner, node.show_string());
    case Relation::kHtmlString: return planStep(planner, node.html_string());
    case Relation::kCatalog: return planStep(planner, node.catalog());
    // These say how to spread the work, not what the rows are.
    case Relation::kRepartition: return planner.plan(node.repartition().input());
    case Relation::kRepartitionByExpression: return planner.plan(node.repartition_by_expression().input());
    case Relation::kHint: return planner.plan(node.hint().input());
    default: failUnsupported(node, node.rel_type_case());
  }
}

bool isRandom(const dialect::PlanPtr& plan) {
  std::vector<dialect::ExprPtr> exprs = plan->exprs;
  exprs.push_back(plan->condition);
  for (const auto& row : plan->rows) exprs.insert(exprs.end(), row.begin(), row.end());
  for (const dialect::SortKey& key : plan->order) exprs.push_back(key.expr);
  for (dialect::Call call : plan->calls)
    dialect::forEachExpr(call, [&](dialect::ExprPtr& expr) { exprs.push_back(expr); });
  const auto varies = [](const dialect::Expr& node) {
    return !node.deterministic || (node.subquery && isRandom(node.subquery));
  };
  return std::ranges::any_of(exprs,
                             [&](const auto& expr) { return expr && dialect::anyNode(expr, varies); }) ||
         std::ranges::any_of(plan->inputs, isRandom);
}

// The columns keep their ids, so those of earlier steps can still be named.
void readFrom(const dialect::RelationPtr& rows, Frame& frame) {
  frame.columns = frame.visible();
  frame.dropped.clear();
  if (!std::ranges::equal(rows->columns, frame.columns, {}, &Field::name, &dialect::Column::name))
    fail(ErrorCode::kAnalysis, "The columns of a cached DataFrame have changed since; call unpersist()");
  const dialect::PlanPtr scan = dialect::scan(rows);
  std::vector<dialect::ExprPtr> values;
  for (dialect::ScopeColumn& column : frame.columns) {
    values.push_back(dialect::columnRef(scan->output[values.size()]));
    column.type = values.back()->type;
  }
  frame.plan = dialect::project(scan, {frame.columns.begin(), frame.columns.end()}, std::move(values));
}

}  // namespace

void Planner::cache(const Relation& relation) const {
  const dialect::PlanPtr rows = plan(relation).rows();
  if (relation.common().has_plan_id() && !rows->output.empty() && isRandom(rows))
    cached[relation.common().plan_id()] = context.engine.materialize(rows);
}

Frame Planner::plan(const Relation& relation) const {
  Frame frame = planNode(*this, relation);
  for (Frame::Origin& origin : frame.origins) ++origin.depth;
  if (relation.common().has_plan_id()) {
    if (const auto rows = cached.find(relation.common().plan_id()); rows != cached.end())
      readFrom(rows->second, frame);
    frame.origins.push_back({relation.common().plan_id(), 0, std::make_shared<const Columns>(frame.columns)});
  }
  return frame;
}

lakehouse::View Planner::viewOf(std::string name, const Relation& relation) const {
  const std::function<dialect::PlanPtr()> rows = [*this, kept = std::make_shared<const Relation>(relation)] {
    return plan(*kept).rows();
  };
  return {.name = std::move(name), .rows = rows, .home = context.catalogs().current()};
}

void PassingViews::add(lakehouse::View view) {
  const std::string key = toLower(view.name);
  const auto old = context_.views.find(key);
  hidden_.emplace(key, old == context_.views.end() ? std::nullopt : std::optional(old->second));
  context_.views[key] = std::move(view);
}

PassingViews::~PassingViews() {
  for (auto& [key, old] : hidden_) {
    context_.views.erase(key);
    if (old) context_.views.emplace(key, std::move(*old));
  }
}

Properties optionsOf(const google::protobuf::Map<std::string, std::string>& options) {
  Properties lowered;
  for (const auto& [key, value] : options) lowered[toLower(key)] = value;
  return lowered;
}

Frame frameOfValue(std::string name, Value value, TypeKind kind) {
  return frameOf(
      dialect::values({{{.name = std::move(name), .type = Type::of(kind)}}, {{std::move(value)}}}));
}

}  // namespace sandur::connect
