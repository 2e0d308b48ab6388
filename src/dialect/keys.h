#pragma once

#include "dialect/plan.h"

// Where a plan's plain order and grouping of values are not Spark's.
namespace sandur::dialect {

// What to sort by in place of `value`. Spark has NULL first inside arrays and structs. And a sort may restore
// a column from its sort key, which loses the sign of -0.0.
ExprPtr sortableValue(const ExprPtr& value);

// What to group by in place of `value`. Maps with the same entries are one group, in whatever order they have
// them.
ExprPtr withSortedMaps(const ExprPtr& value);

// `groups`, whose first `keys` columns were grouped by. Spark names the group of 0.0 and -0.0 as 0.0.
PlanPtr withoutNegativeZeros(PlanPtr groups, size_t keys);

}  // namespace sandur::dialect
