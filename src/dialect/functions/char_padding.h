#pragma once

#include <string_view>
#include <vector>

#include "dialect/functions/context.h"
#include "dialect/plan.h"

// Spark's char(n). It is a string column whose type has the length n. Renaming the column keeps that, and
// whatever is computed from it is a plain string.
namespace sandur::dialect {

// `rows` with its char(n) values padded, at any depth. For each of its first columns, `lengths` has an n for
// each string in it, or zero for one that is no char(n).
PlanPtr withCharColumns(const PlanPtr& rows, const std::vector<std::vector<int>>& lengths);

// The expression as a plain string, if it is a char(n) column.
ExprPtr withoutCharLength(ExprPtr expr);

// Makes plain strings of a function's arguments. In a comparison of a char(n) column with constants or with
// another such column, all are first padded to the longest.
void resolveCharArguments(const FunctionContext& context, std::string_view function,
                          std::vector<ExprPtr>& args);

}  // namespace sandur::dialect
