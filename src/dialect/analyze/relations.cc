#include <algorithm>

#include "base/error.h"
#include "dialect/analyze/common_tables.h"
#include "dialect/analyze/expressions.h"
#include "dialect/analyze/named_arguments.h"
#include "dialect/analyze/queries.h"
#include "dialect/analyze/routines.h"
#include "dialect/analyze/table_changes.h"
#include "dialect/analyze/user_calls.h"
#include "dialect/functions/casts.h"

namespace sandur::dialect {
namespace {

int64_t travelTime(const sql::Expr& expr, const Environment& environment) {
  const FunctionContext& functions = environment.functions();
  ExprPtr written = resolveExpr(expr, {.environment = {environment.context}, .clause = "TIMESTAMP AS OF"});
  std::optional<Value> time;
  withPosition(expr.position, [&] {
    time = constantValue(functions,
                         castTo(withAnsi(functions, false), written, Type::of(TypeKind::kTimestampTz)));
  });
  if (!time || time->isNull()) {
    sql::failAt(ErrorCode::kAnalysis, expr.position,
                "TIMESTAMP AS OF needs a constant timestamp, such as '2024-01-31 12:00:00'");
  }
  return time->asInt();
}

Source resolveTable(const sql::TableRef& ref, sql::Position position, const Environment& environment) {
  if (auto common = commonTableSource(ref, position, environment)) return std::move(*common);
  if (!environment.context.tables) {
    sql::failAt(ErrorCode::kAnalysis, position,
                fmt::format("The table {} cannot be read here", sql::formatName(ref.name)));
  }
  TableRequest request{ref, position};
  if (ref.version) request.version = resolveConstant(*ref.version, environment, "VERSION AS OF")->value;
  if (ref.timestamp) request.timestampMicros = travelTime(*ref.timestamp, environment);
  ResolvedTable table;
  withPosition(position, [&] { table = environment.context.tables->resolve(request); });
  if (auto* ready = std::get_if<Source>(&table.rows)) return std::move(*ready);
  PlanPtr plan;
  if (const auto* relation = std::get_if<RelationPtr>(&table.rows)) {
    plan = scan(*relation);
  } else if (const auto* view = std::get_if<sql::QueryPtr>(&table.rows)) {
    plan = resolveQuery(**view, {.context = environment.context, .depth = environment.depth});
  } else {
    plan = std::get<PlanPtr>(table.rows);
  }
  Source source = sourceOf(std::move(plan), table.qualifier);
  renameColumns(source.columns, table.columnNames, position);
  return source;
}

// range(end), or range(start, end[, step[, partitions]]).
PlanPtr resolveRange(const sql::Expr& call, const Environment& environment) {
  const Type bigint = Type::of(TypeKind::kLong);
  std::vector<ExprPtr> args;
  for (const sql::ExprPtr& arg : positionalArguments(call)) {
    const ExprPtr value = resolveExpr(*arg, {.environment = environment, .clause = "range()"});
    const bool fits = value->type.isNumeric() || value->type.is(TypeKind::kString);
    const std::optional<Value> number =
        fits ? constantValue(environment.functions(), castTo(environment.functions(), value, bigint))
             : Value{};
    if (!number)
      sql::failAt("NON_FOLDABLE_ARGUMENT"_class, arg->position, "An argument of range() must be constant");
    if (number->isNull()) sql::failAt("UNEXPECTED_INPUT_TYPE"_class, arg->position, "range() takes integers");
    args.push_back(literal(*number, bigint));
  }
  if (args.empty() || args.size() > 4)
    sql::failAt("WRONG_NUM_ARGS.WITHOUT_SUGGESTION"_class, call.position, "range() takes 1 to 4 arguments");
  if (args.size() == 1) args.insert(args.begin(), literal(Value::ofInt(0), bigint));
  args.resize(3, literal(Value::ofInt(1), bigint));
  if (args[2]->value.asInt() == 0)
    sql::failAt("FAILED_FUNCTION_CALL"_class, call.position, "The step of range() cannot be 0");
  return std::make_shared<const Plan>(
      Plan{.kind = Plan::Kind::kRange, .output = {{newColumnId(), "id", bigint}}, .exprs = std::move(args)});
}

Source resolveTableFunction(const sql::Expr& call, const Environment& environment) {
  if (const auto* rows = dynamic_cast<const PlannedRows*>(call.callee.get()))
    return sourceOf(rows->plan(environment.outer));
  if (userTableFunctionOf(call, environment.functions())) return resolveUserTable(call, environment);
  if (call.name == sql::Name{"range"}) return sourceOf(resolveRange(call, environment));
  if (const auto changes = changesAskedFor(call, environment))
    return resolveTable(*changes, call.position, environment);
  if (std::optional<Source> rows = trySqlTable(call, environment, isGenerator(call))) return std::move(*rows);
  return generate({oneRow()},
                  resolveGenerator(call, false, {}, {.environment = environment, .clause = "FROM"}), "");
}

Source resolveLateralView(const sql::LateralView& view, const Environment& environment) {
  Source input = view.input ? resolveRelation(*view.input, environment) : Source{oneRow()};
  const Generator generator = resolveGenerator(*view.generator, view.outer, view.columns,
                                               {environment, input.columns, "LATERAL VIEW"});
  return generate(std::move(input), generator, view.alias);
}

Source resolveUnaliased(const sql::Relation& relation, const Environment& environment) {
  const auto& node = relation.node;
  const sql::Position position = relation.position;
  if (const auto* ref = std::get_if<sql::TableRef>(&node)) return resolveTable(*ref, position, environment);
  if (const auto* subquery = std::get_if<sql::Subquery>(&node)) {
    return subquery->piped ? resolveRows(*subquery->query, environment, true)
                           : sourceOf(resolveQuery(*subquery->query, environment));
  }
  if (const auto* function = std::get_if<sql::TableFunction>(&node))
    return resolveTableFunction(*function->call, environment);
  if (const auto* join = std::get_if<sql::Join>(&node)) return resolveJoin(*join, position, environment);
  if (const auto* view = std::get_if<sql::LateralView>(&node)) return resolveLateralView(*view, environment);
  if (const auto* pivot = std::get_if<sql::Pivot>(&node)) return resolvePivot(*pivot, position, environment);
  return resolveUnpivot(std::get<sql::Unpivot>(node), position, environment);
}

}  // namespace

Source sourceOf(PlanPtr plan, const sql::Name& qualifier) {
  Source source{std::move(plan)};
  for (const Column& column : source.plan->output) source.columns.push_back({column, qualifier});
  return source;
}

void renameColumns(std::span<ScopeColumn> columns, const std::vector<std::string>& names,
                   sql::Position position, ErrorClass ifMiscounted) {
  if (names.empty()) return;
  const auto visible = std::ranges::count(columns, false, &Column::hidden);
  if (visible != std::ssize(names)) {
    sql::failAt(ifMiscounted, position,
                fmt::format("{} names were given for {} columns", names.size(), visible));
  }
  auto name = names.begin();
  for (ScopeColumn& column : columns) {
    if (column.hidden) continue;
    column.name = *name++;
    column.repeated = false;
  }
}

Source resolveRelation(const sql::Relation& relation, const Environment& environment) {
  Source source = resolveUnaliased(relation, environment.deeper(relation.position));
  const auto* subquery = std::get_if<sql::Subquery>(&relation.node);
  const bool isValues = subquery != nullptr && std::holds_alternative<sql::Values>(subquery->query->body);
  renameColumns(source.columns, relation.columnAliases, relation.position,
                isValues ? "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH"_class
                : std::holds_alternative<sql::TableFunction>(relation.node)
                    ? "NUM_TABLE_VALUE_ALIASES_MISMATCH"_class
                    : "ASSIGNMENT_ARITY_MISMATCH"_class);
  if (relation.alias.empty()) return source;
  std::erase_if(source.columns, [](const ScopeColumn& column) { return column.joinKey; });
  for (ScopeColumn& column : source.columns) column.qualifier = {relation.alias};
  return source;
}

Source analyzeRelation(const sql::Relation& relation, const AnalysisContext& context) {
  return resolveRelation(relation, {context});
}

}  // namespace sandur::dialect
