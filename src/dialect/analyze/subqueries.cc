#include <algorithm>

#include "base/error.h"
#include "dialect/analyze/expressions.h"
#include "dialect/analyze/queries.h"
#include "dialect/functions/casts.h"
#include "dialect/functions/collation_ranks.h"
#include "dialect/operations.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

ExprPtr subqueryExpr(Expr::Kind kind, PlanPtr plan, std::vector<ExprPtr> args = {}) {
  Type type = kind == Expr::Kind::kScalarSubquery ? plan->output[0].type : Type::of(TypeKind::kBoolean);
  return std::make_shared<const Expr>(
      Expr{.kind = kind, .type = std::move(type), .args = std::move(args), .subquery = std::move(plan)});
}

ExprPtr anyIsNull(const std::vector<ExprPtr>& values) {
  std::vector<ExprPtr> tests;
  for (const ExprPtr& value : values) tests.push_back(testOf(Op::kIsNull, {value}));
  return testOf(Op::kOr, std::move(tests));
}

ExprPtr withNullAs(bool answer, const ExprPtr& test) {
  return testOf(Op::kCoalesce, {test, literal(Value::ofBool(answer), test->type)});
}

// The rows that are equal to `values`; with `nullMatches`, wherever neither is NULL.
PlanPtr matchingRows(PlanPtr rows, const std::vector<ExprPtr>& values, bool nullMatches) {
  for (size_t i = 0; i < values.size(); ++i) {
    const ExprPtr equal = testOf(Op::kEqual, {values[i], columnRef(rows->output[i])});
    rows = filter(rows, nullMatches ? withNullAs(true, equal) : equal);
  }
  return rows;
}

// The matches where NULL matches anything, in three parts, so that only rows with a NULL are compared with
// all rows of the other side. The rest is a hash join.
PlanPtr matchingRowsInParts(const PlanPtr& rows, const std::vector<ExprPtr>& values) {
  const ColumnId id = newColumnId();
  const auto scanRows = [&] { return commonTableScan(id, rows->output); };
  const PlanPtr all = scanRows();
  std::vector<ExprPtr> columns;
  for (const Column& column : all->output) columns.push_back(columnRef(column));
  const PlanPtr matches = unionAll({matchingRows(scanRows(), values, false),
                                    matchingRows(distinct(filter(all, anyIsNull(columns))), values, true),
                                    matchingRows(filter(scanRows(), anyIsNull(values)), values, true)});
  return withCommonTable(id, rows, matches);
}

ExprPtr resolveInSubquery(const sql::Expr& expr, PlanPtr plan, const Scope& scope, Polarity polarity) {
  std::vector<ExprPtr> values;
  std::vector<Type> types;
  for (const sql::ExprPtr& arg : expr.args) {
    ExprPtr value = resolveExpr(*arg, scope);
    ExprPtr candidate = columnRef(plan->output[values.size()]);
    unifyCollations({&value, &candidate});
    const Type& other = candidate->type;
    std::optional<Type> type = widerType(scope.functions().modes, {value->type, other});
    if (!type && other.isNested() && sameLayout(value->type, other)) type = value->type;
    if (!type) {
      sql::failAt("DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH"_class, expr.position,
                  fmt::format("IN cannot compare {} with {}", sqlTypeName(value->type), sqlTypeName(other)));
    }
    requireComparable(*type, "compared", expr.position);
    values.push_back(castTo(scope.functions(), value, *type));
    types.push_back(*type);
  }
  plan = castColumns(std::move(plan), types, scope.functions());
  // A kInSubquery of several columns need not tell NULL from false, and cannot be correlated.
  if (values.size() > 1 && !freeColumns(*plan).empty()) {
    return subqueryExpr(Expr::Kind::kExists, matchingRows(std::move(plan), values, polarity.negated));
  }
  if (values.size() > 1 && polarity.negated)
    return subqueryExpr(Expr::Kind::kExists, matchingRowsInParts(plan, values));
  const bool isNull =
      values.size() == 1 && values[0]->kind == Expr::Kind::kLiteral && values[0]->value.isNull();
  if (isNull && scope.functions().modes.nullInEmptyListIsNull())
    return literal({}, Type::of(TypeKind::kBoolean));
  // Spark finds a constant in the rows of a subquery by itself, and not by a join.
  const bool isLookup =
      (isNull || scope.clause == "ON") && freeColumns(*plan).empty() &&
      std::ranges::all_of(values, [](const ExprPtr& value) { return freeColumns(value).empty(); });
  ExprPtr in = subqueryExpr(Expr::Kind::kInSubquery, std::move(plan), std::move(values));
  if (polarity.inCondition || isLookup) return in;
  // Where the standard gives NULL, Spark gives false for both IN and NOT IN.
  return withNullAs(polarity.negated, in);
}

// Spark puts the item of a subquery without FROM in its place, so a random one is drawn for each row.
bool isBareRandomValue(const Plan& plan) {
  if (plan.kind != Plan::Kind::kProject || isDeterministic(plan.exprs[0])) return false;
  const Plan& input = *plan.inputs[0];
  return input.kind == Plan::Kind::kValues && input.output.empty() && input.rows.size() == 1;
}

// The outer columns that a subquery reads are a part of its column name, as often as it has `named` them.
std::string outerColumnNames(const PlanPtr& plan, const Scope& scope, const std::vector<ColumnId>& named) {
  std::vector<std::string> names;
  for (const ColumnId id : freeColumns(*plan)) {
    const auto column = std::ranges::find(scope.columns, id, &Column::id);
    if (column != scope.columns.end())
      names.insert(names.end(), std::max<size_t>(std::ranges::count(named, id), 1), column->name);
  }
  return join(names, ", ");
}

}  // namespace

ExprPtr resolveSubquery(const sql::Expr& expr, const Scope& scope, Polarity polarity) {
  std::vector<ColumnId> named;
  Scope around = scope;
  around.readFromInside = &named;
  Environment environment = around.inner();
  environment.inPredicate = expr.kind != sql::Expr::Kind::kScalarSubquery;
  PlanPtr plan = resolveQuery(*expr.query, environment);
  if (scope.notes) (*scope.notes)[&expr].text = outerColumnNames(plan, scope, named);
  if (expr.kind == sql::Expr::Kind::kExists) return subqueryExpr(Expr::Kind::kExists, std::move(plan));
  const size_t wanted = std::max<size_t>(expr.args.size(), 1);
  if (plan->output.size() != wanted) {
    sql::failAt(
        expr.args.empty()
            ? "INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN"_class
            : "DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH"_class,
        expr.position,
        fmt::format("The subquery has {} columns, but {} can be used here", plan->output.size(), wanted));
  }
  if (expr.kind == sql::Expr::Kind::kInSubquery)
    return resolveInSubquery(expr, std::move(plan), scope, polarity);
  if (isBareRandomValue(*plan)) return plan->exprs[0];
  return subqueryExpr(Expr::Kind::kScalarSubquery, std::move(plan));
}

}  // namespace sandur::dialect
