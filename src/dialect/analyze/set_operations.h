#pragma once

#include "dialect/analyze/scope.h"

// UNION, INTERSECT and EXCEPT.
namespace sandur::dialect {

PlanPtr resolveSetOperation(const sql::SetOperation& operation, const Environment& environment);
// The operation over `inputs`, which the `operands` were resolved to.
PlanPtr combineRows(const sql::SetOperation& operation, const std::vector<PlanPtr>& inputs,
                    const std::vector<const sql::Query*>& operands, const FunctionContext& context);

void requireSameWidth(const Plan& left, const Plan& right, sql::Position position);
bool sameButForNames(const Type& a, const Type& b);

}  // namespace sandur::dialect
