#include "dialect/plan.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "dialect/batch_calls.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

void addNewColumns(Plan& plan, const std::vector<Field>& fields, bool hidden) {
  for (const Field& field : fields)
    plan.output.push_back({newColumnId(), field.name, field.type, hidden, false, field.doc, field.metadata});
}

std::shared_ptr<Plan> passThrough(Plan::Kind kind, PlanPtr input) {
  return std::make_shared<Plan>(Plan{.kind = kind, .output = input->output, .inputs = {input}});
}

// A plan has no subquery in the condition of a join that is not inner, so one side computes each.
ExprPtr computeSubqueries(const ExprPtr& condition, PlanPtr& left, PlanPtr& right) {
  return replaceNodes(condition, [&](const ExprPtr& node) -> ExprPtr {
    if (!node->subquery) return nullptr;
    const std::set<ColumnId> read = freeColumns(node);
    const auto reads = [&](const PlanPtr& side) {
      return std::ranges::any_of(side->output,
                                 [&](const Column& column) { return read.contains(column.id); });
    };
    if (reads(left) && reads(right)) {
      fail(
          ErrorCode::kUnsupported,
          "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION"_class,
          "A subquery that reads both sides of a join is supported only in an inner join's condition");
    }
    PlanPtr& side = reads(left) ? left : right;
    const Column column{newColumnId(), "", node->type, true};
    side = extend(side, {column}, {node});
    return columnRef(column);
  });
}

}  // namespace

ExprPtr columnRef(const Column& column) { return columnRef(column.id, column.type); }

std::vector<Field> outputFields(const Plan& plan) {
  std::vector<Field> fields;
  for (const Column& column : plan.output) {
    if (column.hidden) continue;
    fields.push_back(
        {.name = column.name, .type = column.type, .doc = column.doc, .metadata = column.metadata});
  }
  return fields;
}

PlanPtr scan(RelationPtr relation) {
  auto plan = std::make_shared<Plan>(Plan{.kind = Plan::Kind::kScan, .relation = relation});
  addNewColumns(*plan, relation->columns, false);
  addNewColumns(*plan, relation->hiddenColumns, true);
  return plan;
}

PlanPtr values(const Rows& rows) {
  std::vector<std::vector<ExprPtr>> literals;
  for (const Value::Items& row : rows.rows) {
    auto& cells = literals.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) cells.push_back(literal(row[i], rows.columns[i].type));
  }
  return values(rows.columns, std::move(literals));
}

PlanPtr values(const std::vector<Field>& columns, std::vector<std::vector<ExprPtr>> rows) {
  auto plan = std::make_shared<Plan>(Plan{.kind = Plan::Kind::kValues, .rows = std::move(rows)});
  addNewColumns(*plan, columns, false);
  return plan;
}

PlanPtr oneRow() { return values({}, std::vector<std::vector<ExprPtr>>(1)); }

PlanPtr project(PlanPtr input, std::vector<NamedExpr> columns) {
  auto plan = std::make_shared<Plan>(Plan{.kind = Plan::Kind::kProject, .inputs = {std::move(input)}});
  for (NamedExpr& column : columns) {
    plan->output.push_back({newColumnId(), std::move(column.name), column.expr->type});
    inheritNotes(plan->output.back(), *column.expr, plan->inputs[0]->output);
    plan->exprs.push_back(std::move(column.expr));
  }
  return plan;
}

PlanPtr project(PlanPtr input, std::vector<Column> columns, std::vector<ExprPtr> exprs) {
  return std::make_shared<Plan>(Plan{.kind = Plan::Kind::kProject,
                                     .output = std::move(columns),
                                     .inputs = {std::move(input)},
                                     .exprs = std::move(exprs)});
}

PlanPtr extend(PlanPtr input, const std::vector<Column>& columns, const std::vector<ExprPtr>& exprs) {
  if (columns.empty()) return input;
  auto plan = passThrough(Plan::Kind::kProject, std::move(input));
  for (const Column& column : plan->output) plan->exprs.push_back(columnRef(column));
  plan->output.insert(plan->output.end(), columns.begin(), columns.end());
  plan->exprs.insert(plan->exprs.end(), exprs.begin(), exprs.end());
  return plan;
}

PlanPtr keep(PlanPtr input, std::vector<Column> columns) {
  std::vector<ExprPtr> exprs;
  for (const Column& column : columns) exprs.push_back(columnRef(column));
  return project(std::move(input), std::move(columns), std::move(exprs));
}

PlanPtr filter(PlanPtr input, ExprPtr condition) {
  // An optimizer may move a random test below a join, where it keeps or drops many rows at once. It moves no
  // column.
  if (!isDeterministic(condition)) {
    const std::vector<Column> output = input->output;
    for (const ExprPtr& part : conjunctsOf(condition)) {
      const Column drawn{newColumnId(), "", part->type, true};
      input = isDeterministic(part) ? filter(input, part)
                                    : filter(extend(input, {drawn}, {part}), columnRef(drawn));
    }
    return keep(input, output);
  }
  if (hasBatchCall(condition)) return filterByCalls(std::move(input), condition);
  auto plan = passThrough(Plan::Kind::kFilter, std::move(input));
  plan->condition = std::move(condition);
  return plan;
}

PlanPtr joinPlans(JoinKind kind, PlanPtr left, PlanPtr right, ExprPtr condition, bool lateral) {
  if (condition && hasBatchCall(condition)) return joinOnCalls(kind, left, right, condition);
  if (kind != JoinKind::kInner && condition && hasSubquery(condition)) {
    std::vector<Column> output = joinPlans(kind, left, right, nullptr)->output;
    condition = computeSubqueries(condition, left, right);
    return keep(joinPlans(kind, left, right, condition, lateral), std::move(output));
  }
  auto plan = passThrough(Plan::Kind::kJoin, std::move(left));
  if (kind != JoinKind::kSemi && kind != JoinKind::kAnti) {
    plan->output.insert(plan->output.end(), right->output.begin(), right->output.end());
  }
  plan->inputs.push_back(std::move(right));
  plan->join = kind;
  plan->condition = std::move(condition);
  plan->lateral = lateral;
  return plan;
}

PlanPtr distinct(PlanPtr input) { return passThrough(Plan::Kind::kDistinct, std::move(input)); }

PlanPtr sort(PlanPtr input, std::vector<SortKey> order) {
  if (order.empty()) return input;
  auto plan = passThrough(Plan::Kind::kSort, std::move(input));
  plan->order = std::move(order);
  return plan;
}

PlanPtr limit(PlanPtr input, std::optional<int64_t> count, int64_t offset) {
  auto plan = passThrough(Plan::Kind::kLimit, std::move(input));
  plan->limit = count;
  plan->offset = offset;
  return plan;
}

PlanPtr setOperation(SetKind kind, bool all, std::vector<PlanPtr> inputs) {
  auto plan = std::make_shared<Plan>(
      Plan{.kind = Plan::Kind::kSet, .inputs = std::move(inputs), .set = kind, .all = all});
  addNewColumns(*plan, outputFields(*plan->inputs.front()), false);
  return plan;
}

PlanPtr unionAll(std::vector<PlanPtr> inputs) {
  return inputs.size() == 1 ? inputs.front() : setOperation(SetKind::kUnion, true, std::move(inputs));
}

PlanPtr withCommonTable(ColumnId id, PlanPtr definition, PlanPtr body) {
  return std::make_shared<const Plan>(Plan{
      .kind = Plan::Kind::kWith, .output = body->output, .inputs = {std::move(definition), body}, .cte = id});
}

PlanPtr commonTableScan(ColumnId id, std::vector<Column> columns) {
  for (Column& column : columns) column.id = newColumnId();
  return std::make_shared<const Plan>(
      Plan{.kind = Plan::Kind::kCteScan, .output = std::move(columns), .cte = id});
}

}  // namespace sandur::dialect
