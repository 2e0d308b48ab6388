#include "dialect/analyze/queries.h"

#include <algorithm>
#include <list>

#include "base/error.h"
#include "dialect/analyze/expressions.h"
#include "dialect/analyze/remembered_tables.h"
#include "dialect/functions/casts.h"
#include "dialect/keys.h"

namespace sandur::dialect {
namespace {

constexpr size_t kLongestUnbalancedUnion = 64;  // the parser's

std::vector<Type> columnTypes(const Plan& plan) {
  std::vector<Type> types;
  for (const Column& column : plan.output) types.push_back(column.type);
  return types;
}

PlanPtr resolveValues(const sql::Values& written, sql::Position position, const Environment& environment) {
  const Scope scope{.environment = environment, .clause = "VALUES"};
  std::vector<std::vector<ExprPtr>> rows;
  for (const auto& row : written.rows) {
    auto& cells = rows.emplace_back();
    for (const sql::ExprPtr& cell : row) cells.push_back(resolveExpr(*cell, scope));
  }
  std::vector<Field> columns;
  for (size_t i = 0; i < rows[0].size(); ++i) {
    std::vector<Type> types;
    for (const auto& row : rows) {
      if (std::ranges::find(types, row[i]->type) == types.end()) types.push_back(row[i]->type);
    }
    const std::optional<Type> type = widerType(environment.functions().modes, types, false);
    if (!type) {
      std::vector<std::string> names;
      for (const Type& each : types) names.push_back(sqlTypeName(each));
      sql::failAt(
          ErrorCode::kAnalysis, position,
          fmt::format("Column {} of VALUES mixes the types {}. Cast them to one", i + 1, join(names, ", ")));
    }
    for (auto& row : rows) row[i] = castTo(environment.functions(), row[i], *type);
    const sql::Expr& first = *written.rows[0][i];
    columns.push_back(
        {.name = first.kind == sql::Expr::Kind::kAlias ? first.name[0] : fmt::format("col{}", i + 1),
         .type = *type});
  }
  return values(columns, std::move(rows));
}

// The parser balances a long chain of UNIONs. Only in that is a union on the right one that was not written
// in parentheses, which widen their types first.
void collectOperands(const sql::SetOperation& operation, std::vector<const sql::Query*>& operands,
                     bool balanced) {
  for (const sql::Query* side : {operation.left.get(), operation.right.get()}) {
    const auto* inner = std::get_if<sql::SetOperation>(&side->body);
    const bool bare = side->with.empty() && side->orderBy.empty() && !side->limit && !side->offset;
    if (inner && bare && operation.kind == sql::SetOperation::Kind::kUnion && inner->kind == operation.kind &&
        inner->all == operation.all && (balanced || side == operation.left.get())) {
      collectOperands(*inner, operands, balanced);
    } else {
      operands.push_back(side);
    }
  }
}

bool sameButForNames(const Type& a, const Type& b) {
  if (!a.isNested()) return sameShape(a, b);
  return a.kind == b.kind &&
         std::ranges::equal(a.fields, b.fields, sameButForNames, &Field::type, &Field::type);
}

std::vector<Type> widerColumns(const sql::Modes& modes, const Plan& left, const Plan& right,
                               sql::Position position) {
  if (left.output.size() != right.output.size()) {
    sql::failAt(ErrorCode::kAnalysis, position,
                fmt::format("The two sides of a set operation have {} and {} columns", left.output.size(),
                            right.output.size()));
  }
  std::vector<Type> types = columnTypes(left);
  for (size_t i = 0; i < types.size(); ++i) {
    if (sameButForNames(types[i], right.output[i].type)) continue;
    const std::optional<Type> type = widerType(modes, {types[i], right.output[i].type});
    if (!type) {
      sql::failAt(ErrorCode::kAnalysis, position,
                  fmt::format("Column {} is {} on one side of a set operation and {} on the other", i + 1,
                              sqlTypeName(types[i]), sqlTypeName(right.output[i].type)));
    }
    types[i] = *type;
  }
  return types;
}

// Types widen from left to right, so 1 UNION 2.5 UNION 'a' has '1.0'.
PlanPtr resolveSetOperation(const sql::SetOperation& operation, const Environment& environment) {
  std::vector<const sql::Query*> operands;
  collectOperands(operation, operands, true);
  if (operands.size() <= kLongestUnbalancedUnion) {
    operands.clear();
    collectOperands(operation, operands, false);
  }
  const bool compares = operation.kind != sql::SetOperation::Kind::kUnion || !operation.all;
  const auto combine = [&](std::vector<PlanPtr> inputs) {
    if (inputs.size() == 1) return inputs[0];
    const PlanPtr rows = setOperation(static_cast<SetKind>(operation.kind), operation.all, std::move(inputs));
    return withoutNegativeZeros(rows, compares ? rows->output.size() : 0);
  };
  std::vector<PlanPtr> inputs{resolveQuery(*operands[0], environment)};
  for (const sql::Query* operand : std::span(operands).subspan(1)) {
    const PlanPtr next = resolveQuery(*operand, environment);
    const std::vector<Type> types =
        widerColumns(environment.functions().modes, *inputs[0], *next, operand->position);
    if (compares) {
      for (const Type& type : types)
        requireComparable(type, "compared in a set operation", operand->position);
    }
    if (!std::ranges::equal(types, columnTypes(*inputs[0]), sameShape)) {
      inputs = {castColumns(combine(std::move(inputs)), types, environment.functions())};
    }
    inputs.push_back(castColumns(next, types, environment.functions()));
  }
  return combine(std::move(inputs));
}

PlanPtr resolveBody(const sql::Query& query, const Environment& environment) {
  if (const auto* select = std::get_if<sql::Select>(&query.body))
    return resolveSelect(*select, query, environment);
  PlanPtr plan;
  if (const auto* operation = std::get_if<sql::SetOperation>(&query.body)) {
    plan = resolveSetOperation(*operation, environment);
  } else if (const auto* written = std::get_if<sql::Values>(&query.body)) {
    plan = resolveValues(*written, query.position, environment);
  } else {
    plan = resolveQuery(*std::get<sql::QueryPtr>(query.body), environment);
  }
  const Source source = sourceOf(plan);
  std::vector<SelectItem> items;
  for (const Column& column : plan->output) items.push_back({column, columnRef(column)});
  return sort(plan, resolveOrder(query, {environment, source.columns, "this ORDER BY", &items}));
}

int64_t rowCount(const sql::Expr& expr, std::string_view clause, const Environment& environment) {
  const ExprPtr count = resolveConstant(expr, environment, clause);
  if (!count->type.isIntegral() || count->value.isNull() || count->value.asInt() < 0 ||
      count->value.asInt() > std::numeric_limits<int32_t>::max()) {
    sql::failAt(ErrorCode::kAnalysis, expr.position,
                fmt::format("{} must be an int that is not negative", clause));
  }
  return count->value.asInt();
}

}  // namespace

PlanPtr castColumns(PlanPtr plan, const std::vector<Type>& types, const FunctionContext& context) {
  if (std::ranges::equal(types, columnTypes(*plan), sameShape)) return plan;
  std::vector<NamedExpr> columns;
  for (const Column& column : plan->output) {
    columns.push_back({column.name, castTo(context, columnRef(column), types[columns.size()])});
  }
  return project(std::move(plan), std::move(columns));
}

const SelectItem* itemAtPosition(const sql::Expr& key, const std::vector<SelectItem>& items) {
  if (key.kind != sql::Expr::Kind::kLiteral || !key.type.is(TypeKind::kInt) || key.value.isNull())
    return nullptr;
  const int64_t position = key.value.asInt();
  if (position < 1 || position > std::ssize(items)) {
    sql::failAt(
        ErrorCode::kAnalysis, key.position,
        fmt::format("Position {} is not in the select list, which has {} items", position, items.size()));
  }
  return &items[position - 1];
}

bool meansAll(const sql::Expr& key, const Scope& scope) {
  const auto isAll = [](const Column& column) { return equalsIgnoreCase(column.name, "all"); };
  return key.kind == sql::Expr::Kind::kName && key.name.size() == 1 && equalsIgnoreCase(key.name[0], "all") &&
         std::ranges::none_of(scope.columns, isAll) &&
         std::ranges::none_of(*scope.items, isAll, &SelectItem::column);
}

std::vector<SortKey> resolveOrder(const sql::Query& query, const Scope& scope) {
  for (const sql::ExprPtr& key : query.distributeBy) resolveExpr(*key, scope);
  std::vector<SortKey> order;
  for (const sql::SortItem& key : query.orderBy) {
    const auto add = [&](ExprPtr expr) {
      requireComparable(expr->type, "sorted", key.expr->position);
      order.push_back({std::move(expr), key.descending, key.nullsFirst});
    };
    if (query.orderBy.size() == 1 && meansAll(*key.expr, scope)) {
      for (const SelectItem& item : *scope.items) add(columnRef(item.column));
    } else {
      const SelectItem* item = itemAtPosition(*key.expr, *scope.items);
      add(item ? columnRef(item->column) : resolveExpr(*key.expr, scope));
    }
  }
  return order;
}

PlanPtr resolveQuery(const sql::Query& query, const Environment& around) {
  Environment environment = around.deeper(query.position);
  std::list<CommonTable> tables;
  std::vector<PlanPtr> definitions;
  for (const sql::CommonTable& written : query.with) {
    if (std::ranges::any_of(
            tables, [&](const CommonTable& table) { return equalsIgnoreCase(table.name, written.name); })) {
      sql::failAt(ErrorCode::kAnalysis, written.position, fmt::format("WITH defines {} twice", written.name));
    }
    Source source = sourceOf(resolveQuery(*written.query, environment));
    renameColumns(source.columns, written.columns, written.position);
    definitions.push_back(source.plan);
    tables.push_back({written.name,
                      newColumnId(),
                      {source.columns.begin(), source.columns.end()},
                      environment.commonTables});
    // Each definition nests the plan one level deeper.
    environment.depth = environment.deeper(written.position).depth;
    environment.commonTables = &tables.back();
  }
  PlanPtr plan = resolveBody(query, environment);
  if (query.limit || query.offset) {
    plan =
        limit(plan, query.limit ? std::optional(rowCount(*query.limit, "LIMIT", environment)) : std::nullopt,
              query.offset ? rowCount(*query.offset, "OFFSET", environment) : 0);
  }
  for (auto table = tables.rbegin(); table != tables.rend(); ++table, definitions.pop_back()) {
    plan = std::make_shared<const Plan>(Plan{.kind = Plan::Kind::kWith,
                                             .output = plan->output,
                                             .inputs = {definitions.back(), plan},
                                             .cte = table->id});
  }
  return plan;
}

PlanPtr analyze(const sql::Query& query, const AnalysisContext& context) {
  RememberedTables tables(context.tables);
  AnalysisContext remembering = context;
  if (context.tables) remembering.tables = &tables;
  return resolveQuery(query, {remembering});
}

}  // namespace sandur::dialect
