#include "base/error.h"
#include "engine/dialect/analyze/expressions.h"
#include "engine/dialect/analyze/queries.h"
#include "engine/dialect/functions/casts.h"
#include "engine/dialect/walk.h"

namespace sandur::dialect {
namespace {

ExprPtr subqueryExpr(Expr::Kind kind, PlanPtr plan, std::vector<ExprPtr> args = {}) {
  Type type = kind == Expr::Kind::kScalarSubquery ? plan->output[0].type : Type::of(TypeKind::kBoolean);
  return std::make_shared<const Expr>(
      Expr{.kind = kind, .type = std::move(type), .args = std::move(args), .subquery = std::move(plan)});
}

// Whether a row of `plan` is equal to `values`; with `nullMatches`, wherever neither is NULL.
ExprPtr hasMatch(PlanPtr plan, const std::vector<ExprPtr>& values, bool nullMatches) {
  for (size_t i = 0; i < values.size(); ++i) {
    plan = filter(plan, native(nullMatches ? "coalesce($1 = $2, true)" : "$1 = $2",
                               {values[i], columnRef(plan->output[i])}, Type::of(TypeKind::kBoolean)));
  }
  return subqueryExpr(Expr::Kind::kExists, std::move(plan));
}

ExprPtr resolveIn(const sql::Expr& expr, PlanPtr plan, const Scope& scope, Polarity polarity) {
  std::vector<ExprPtr> values;
  std::vector<Type> types;
  for (const sql::ExprPtr& arg : expr.args) {
    const ExprPtr value = resolveExpr(*arg, scope);
    const Type& other = plan->output[values.size()].type;
    const std::optional<Type> type = widerType({value->type, other});
    if (!type) {
      sql::failAt(ErrorCode::kAnalysis, expr.position,
                  fmt::format("IN cannot compare {} with {}", sqlTypeName(value->type), sqlTypeName(other)));
    }
    requireComparable(*type, "compared", expr.position);
    values.push_back(castTo(scope.functions(), value, *type));
    types.push_back(*type);
  }
  plan = castColumns(std::move(plan), types, scope.functions());
  // DuckDB's IN of several columns gets NULLs wrong, and cannot be correlated.
  if (values.size() > 1 && (polarity.negated || !freeColumns(*plan).empty())) {
    return hasMatch(std::move(plan), values, polarity.negated);
  }
  const bool isNull =
      values.size() == 1 && values[0]->kind == Expr::Kind::kLiteral && values[0]->value.isNull();
  if (isNull) return literal({}, Type::of(TypeKind::kBoolean));
  ExprPtr in = subqueryExpr(Expr::Kind::kInSubquery, std::move(plan), std::move(values));
  if (polarity.inCondition) return in;
  // Where the standard gives NULL, Spark gives false for both IN and NOT IN.
  return native(polarity.negated ? "coalesce($1, true)" : "coalesce($1, false)", {in}, in->type);
}

// The outer columns that a subquery reads are a part of its column name.
std::string outerColumnNames(const PlanPtr& plan, const Scope& scope) {
  std::vector<std::string> names;
  for (const ColumnId id : freeColumns(*plan)) {
    const auto column = std::ranges::find(scope.columns, id, &Column::id);
    if (column != scope.columns.end()) names.push_back(column->name);
  }
  return join(names, ", ");
}

}  // namespace

ExprPtr resolveSubquery(const sql::Expr& expr, const Scope& scope, Polarity polarity) {
  Environment environment = scope.inner();
  environment.inPredicate = expr.kind != sql::Expr::Kind::kScalarSubquery;
  PlanPtr plan = resolveQuery(*expr.query, environment);
  if (scope.notes) (*scope.notes)[&expr].text = outerColumnNames(plan, scope);
  if (expr.kind == sql::Expr::Kind::kExists) return subqueryExpr(Expr::Kind::kExists, std::move(plan));
  const size_t wanted = std::max<size_t>(expr.args.size(), 1);
  if (plan->output.size() != wanted) {
    sql::failAt(
        ErrorCode::kAnalysis, expr.position,
        fmt::format("The subquery has {} columns, but {} can be used here", plan->output.size(), wanted));
  }
  if (expr.kind == sql::Expr::Kind::kInSubquery) return resolveIn(expr, std::move(plan), scope, polarity);
  return subqueryExpr(Expr::Kind::kScalarSubquery, std::move(plan));
}

}  // namespace sandur::dialect
