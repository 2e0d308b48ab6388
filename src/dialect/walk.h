#pragma once

#include <functional>
#include <set>

#include "dialect/plan.h"

namespace sandur::dialect {

// Whether `test` holds for `expr` or a node below it. Does not enter the plans of subqueries.
bool anyNode(const ExprPtr& expr, const std::function<bool(const Expr&)>& test);
bool hasSubquery(const ExprPtr& expr);
bool isDeterministic(const ExprPtr& expr);

// The plans of the subqueries in the step's own expressions.
std::vector<PlanPtr> subqueriesOf(const Plan& step);
// Whether `test` holds for `plan` or a step below it, those of subqueries included.
bool anyStep(const Plan& plan, const std::function<bool(const Plan&)>& test);
bool isDeterministic(const Plan& plan);

// The columns that `expr` reads from around it, those that its subqueries read included.
std::set<ColumnId> freeColumns(const ExprPtr& expr);
std::set<ColumnId> freeColumns(const Plan& plan);

// The operands of a chain of ANDs; any other expression is its own only one.
std::vector<ExprPtr> conjunctsOf(const ExprPtr& condition);

// Whether both are deterministic and compute the same in the same way.
bool sameExpr(const ExprPtr& a, const ExprPtr& b);

// `expr` with every outermost node replaced for which `replacement` does not give null.
ExprPtr replaceNodes(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replacement);

// Calls `visit` with each expression of the call, and lets it put another in its place.
void forEachExpr(Call& call, const std::function<void(ExprPtr&)>& visit);
// The same for the step's own expressions.
void forEachOwnExpr(Plan& step, const std::function<void(ExprPtr&)>& visit);

}  // namespace sandur::dialect
