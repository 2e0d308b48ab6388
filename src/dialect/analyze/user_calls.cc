#include "dialect/analyze/user_calls.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/analyze/expressions.h"
#include "dialect/analyze/named_arguments.h"
#include "dialect/analyze/queries.h"
#include "dialect/batch_calls.h"
#include "dialect/batch_steps.h"

namespace sandur::dialect {
namespace {

using Registry = std::map<std::string, BatchFunctionPtr> UserFunctions::*;

// A call that was built by hand means Spark's own function.
BatchFunctionPtr calleeOf(const sql::Expr& call, const FunctionContext& context, Registry registry) {
  if (call.callee) return std::static_pointer_cast<const BatchFunction>(call.callee);
  if (context.userFunctions == nullptr || call.name.size() != 1 || call.position.line == 0) return nullptr;
  const auto& functions = context.userFunctions->*registry;
  const auto found = functions.find(call.name[0]);
  return found == functions.end() ? nullptr : found->second;
}

sql::ExprPtr withoutName(const sql::ExprPtr& argument) {
  return argument->kind == sql::Expr::Kind::kNamedArgument ? argument->args[0] : argument;
}

bool isTableArgument(const sql::ExprPtr& argument) {
  return withoutName(argument)->kind == sql::Expr::Kind::kCall && withoutName(argument)->query;
}

// Adds the names to `member`. A TABLE argument becomes the next of `tableRows`.
std::vector<ExprPtr> userArguments(const sql::Expr& call, const Scope& scope, BatchCall::Member& member,
                                   const std::vector<ExprPtr>& tableRows = {}) {
  checkNamedArguments(call, member.function->name);
  std::vector<ExprPtr> values;
  for (const sql::ExprPtr& written : call.args) {
    const bool isTable = !tableRows.empty() && isTableArgument(written);
    const std::vector<Argument> arguments =
        isTable ? std::vector<Argument>{{tableRows[member.tables.size()]}}
                : resolveArguments({.name = {""}, .args = {withoutName(written)}}, scope);
    if (isTable) member.tables.push_back(values.size());
    for (const Argument& argument : arguments) {
      if (!argument.value)
        sql::failAt(ErrorCode::kAnalysis, written->position, "A Python function takes no lambda");
      values.push_back(argument.value);
      member.arguments.push_back(written->kind == sql::Expr::Kind::kNamedArgument ? written->name[0] : "");
    }
  }
  return values;
}

ExprPtr rowOf(const std::vector<NamedExpr>& columns) {
  std::vector<Field> fields;
  std::vector<ExprPtr> values;
  for (const NamedExpr& column : columns) {
    fields.push_back({.name = column.name, .type = column.expr->type});
    values.push_back(column.expr);
  }
  return makeStruct(std::move(values), Type::structOf(std::move(fields)));
}

// The TABLE arguments of a call.
struct TableArguments {
  PlanPtr rows;                      // each of one with each of the others; null without any
  std::vector<ExprPtr> values;       // a struct for each
  std::vector<ScopeColumn> columns;  // of the one that has the partitioning, or else of the first
  std::shared_ptr<const sql::Window> partitioning;
};

// The keys may name the columns of TABLE(t) as t.key.
Source rowsOfTable(const sql::Expr& table, const Environment& environment) {
  if (table.value.isNull()) return sourceOf(resolveQuery(*table.query, environment));
  return resolveRelation(*std::get<sql::Select>(table.query->body).from, environment);
}

TableArguments tableArgumentsOf(const sql::Expr& call, const Environment& environment) {
  constexpr std::string_view kSeveralKey = "spark.sql.tvf.allowMultipleTableArguments.enabled";
  const Properties* settings = environment.functions().settings;
  TableArguments tables;
  for (const sql::ExprPtr& argument : call.args) {
    if (!isTableArgument(argument)) continue;
    if (tables.rows && (settings == nullptr || !booleanProperty(*settings, kSeveralKey, false))) {
      sql::failAt("TABLE_VALUED_FUNCTION_TOO_MANY_TABLE_ARGUMENTS"_class, call.position,
                  fmt::format("A function takes one TABLE argument, unless {} is set", kSeveralKey));
    }
    const sql::ExprPtr table = withoutName(argument);
    if (tables.partitioning && table->window) {
      sql::failAt(ErrorCode::kUnsupported, table->position,
                  "Partitions of more than one TABLE argument are not supported");
    }
    const Source source = rowsOfTable(*table, environment);
    std::vector<NamedExpr> visible;
    for (const ScopeColumn& column : source.columns) {
      if (!column.hidden) visible.push_back({column.name, columnRef(column)});
    }
    tables.values.push_back(rowOf(visible));
    if (!tables.rows || table->window) {
      tables.columns = source.columns;
      tables.partitioning = table->window;
    }
    tables.rows = tables.rows ? joinPlans(JoinKind::kInner, tables.rows, source.plan, nullptr) : source.plan;
  }
  return tables;
}

// Lets the function choose its result, and how it gets its TABLE argument.
void analyzeCall(const sql::Expr& call, const Scope& tableScope, BatchCall::Member& member,
                 std::vector<ExprPtr>& arguments, TableArguments& tables) {
  std::vector<ArgumentOutline> outlines;
  const bool needsValues = member.function->result.is(TypeKind::kNull);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool isTable = std::ranges::count(member.tables, i) > 0;
    outlines.push_back({member.arguments[i], arguments[i]->type, std::nullopt, isTable});
    if (needsValues && !isTable)
      outlines.back().constant = constantValue(tableScope.functions(), arguments[i]);
  }
  const std::optional<TableAnalysis> analysis = member.function->analyze(outlines, tableScope.functions());
  if (!analysis) return;
  member.function = analysis->function;
  const bool needsTable = analysis->partitioning || !analysis->columns.empty();
  if ((needsTable && !tables.rows) || (analysis->partitioning && tables.partitioning)) {
    sql::failAt("TABLE_VALUED_FUNCTION_REQUIRED_METADATA_INCOMPATIBLE_WITH_CALL"_class, call.position,
                fmt::format("The analyze method of {} chooses the partitions or the columns of its TABLE "
                            "argument, so the call must have one, without partitions of its own",
                            member.function->name));
  }
  if (analysis->partitioning) tables.partitioning = analysis->partitioning;
  std::vector<NamedExpr> chosen;
  for (const sql::ExprPtr& column : analysis->columns) {
    const bool isAlias = column->kind == sql::Expr::Kind::kAlias;
    chosen.push_back({column->name.back(), resolveExpr(isAlias ? *column->args[0] : *column, tableScope)});
  }
  if (!chosen.empty()) arguments[member.tables[0]] = rowOf(chosen);
}

// Without a TABLE argument, it is called for each row of `rows`, whose columns come first in the output.
PlanPtr callTableFunction(PlanPtr rows, const sql::Expr& call, const Scope& scope, bool outer) {
  BatchCall::Member member{userTableFunctionOf(call, scope.functions())};
  TableArguments tables = tableArgumentsOf(call, scope.environment);
  MapColumns columns{.arguments = userArguments(call, scope, member, tables.values)};
  const Scope tableScope{scope.environment, tables.columns, "a TABLE argument"};
  analyzeCall(call, tableScope, member, columns.arguments, tables);
  columns.results = resultColumns(*member.function);
  if (tables.rows) {
    rows = tables.rows;
  } else {
    columns.kept = rows->output;
  }
  BatchCall mapping = batchCallIn(scope.functions(), BatchCall::Form::kTable);
  mapping.members = {std::move(member)};
  mapping.outer = outer;
  if (const auto& partitioning = tables.partitioning) {
    for (const sql::ExprPtr& key : partitioning->partitionBy) {
      columns.keys.push_back(resolveExpr(*key, tableScope));
      requireComparable(columns.keys.back()->type, "partitioned by", key->position);
    }
    for (const sql::SortItem& key : partitioning->orderBy) {
      columns.order.push_back({resolveExpr(*key.expr, tableScope), key.descending, key.nullsFirst});
      requireComparable(columns.order.back().expr->type, "ordered by", key.expr->position);
    }
    if (!columns.keys.empty()) mapping.form = BatchCall::Form::kGroups;
    mapping.partitions = columns.keys.empty() ? 1 : 0;
  }
  PlanPtr plan;
  withPosition(call.position, [&] { plan = mapRows(rows, std::move(mapping), columns); });
  return plan;
}

bool hasAtMostOneRow(const Plan& plan) {
  switch (plan.kind) {
    case Plan::Kind::kValues: return plan.rows.size() <= 1;
    case Plan::Kind::kAggregate: return plan.keys.empty() && plan.groupingSets.empty();
    case Plan::Kind::kLimit: return plan.limit.value_or(2) <= 1 || hasAtMostOneRow(*plan.inputs[0]);
    case Plan::Kind::kProject:
    case Plan::Kind::kFilter:
    case Plan::Kind::kSort: return hasAtMostOneRow(*plan.inputs[0]);
    default: return false;
  }
}

// The left side's columns, and then the function's.
PlanPtr callLaterally(const sql::Expr& call, const Source& left, const Environment& environment, bool outer) {
  const Scope scope{environment, left.columns, "FROM"};
  const BatchFunctionPtr function = userTableFunctionOf(call, scope.functions());
  if (std::ranges::none_of(call.args, isTableArgument)) {
    if (!function->takesBatches) return callTableFunction(left.plan, call, scope, outer);
    sql::failAt("LATERAL_JOIN_WITH_ARROW_UDTF_UNSUPPORTED"_class, call.position,
                fmt::format("{} takes whole batches, so it cannot stand after LATERAL", function->name));
  }
  if (!function->deterministic && !hasAtMostOneRow(*left.plan)) {
    sql::failAt("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.NON_DETERMINISTIC_LATERAL_SUBQUERIES"_class,
                call.position,
                fmt::format("After LATERAL, {} takes a TABLE argument only if it is made asDeterministic()",
                            function->name));
  }
  const PlanPtr rows =
      callTableFunction(oneRow(), call, {.environment = scope.inner(), .clause = "FROM"}, false);
  return joinPlans(outer ? JoinKind::kLeft : JoinKind::kInner, left.plan, rows, nullptr);
}

}  // namespace

BatchFunctionPtr userFunctionOf(const sql::Expr& call, const FunctionContext& context) {
  return calleeOf(call, context, &UserFunctions::registered);
}

BatchFunctionPtr userTableFunctionOf(const sql::Expr& call, const FunctionContext& context) {
  return calleeOf(call, context, &UserFunctions::registeredTables);
}

ExprPtr resolveUserCall(BatchFunctionPtr function, const sql::Expr& call, const Scope& scope) {
  if (call.ignoreNulls || !call.withinGroup.empty()) {
    sql::failAt(ErrorCode::kAnalysis, call.position,
                fmt::format("{}() takes neither IGNORE NULLS nor WITHIN GROUP", function->name));
  }
  BatchCall::Member member{std::move(function)};
  std::vector<ExprPtr> arguments = userArguments(call, scope, member);
  return batchCall(std::move(member), std::move(arguments), scope.functions());
}

Source resolveUserTable(const sql::Expr& call, const Environment& environment) {
  return sourceOf(callTableFunction(oneRow(), call, {.environment = environment, .clause = "FROM"}, false));
}

Source resolveLateralUserTable(const sql::Join& join, Source left, const Environment& environment) {
  const sql::Relation& right = *join.right;
  const bool outer = join.kind == sql::Join::Kind::kLeft;
  const size_t kept = left.plan->output.size();
  const size_t named = left.columns.size();
  left.plan = callLaterally(*std::get<sql::TableFunction>(right.node).call, left, environment, outer);
  for (const Column& column : std::span(left.plan->output).subspan(kept))
    left.columns.push_back({column, right.alias.empty() ? sql::Name{} : sql::Name{right.alias}});
  renameColumns(std::span(left.columns).subspan(named), right.columnAliases, right.position);
  if (!join.condition) return left;
  const ExprPtr condition = resolveCondition(*join.condition, {environment, left.columns, "ON"});
  if (outer && constantValue(environment.functions(), condition) != Value::ofBool(true)) {
    sql::failAt(ErrorCode::kUnsupported, join.condition->position,
                "A condition is not supported in a left join with a Python table function");
  }
  left.plan = filter(left.plan, condition);
  return left;
}

}  // namespace sandur::dialect
