#pragma once

#include <vector>

#include "dialect/plan.h"

// The body of a SQL function in the place of its call. However often it reads a parameter, the argument has
// one value for each row.
namespace sandur::dialect {

// The body reads each of `values` as the column in `parameters`.
struct InlinedArguments {
  std::vector<ColumnId> parameters;
  std::vector<ExprPtr> values;
};

// For a body with a subquery or a batch call, this is a kScalarSubquery of the body alone, with `args` for
// its `parameters`.
ExprPtr inlinedValue(ExprPtr body, InlinedArguments arguments);
PlanPtr inlinedRows(PlanPtr body, InlinedArguments arguments);

// The step with the bodies of such subqueries in their places, over an input that computes their arguments.
// Null if it has none.
PlanPtr withArgumentsComputed(const Plan& step);

}  // namespace sandur::dialect
