#pragma once

#include "dialect/plan.h"

namespace sandur::engine {

// DuckDB compares every pair of rows in a join that is not inner, unless all its conditions compare one side
// with the other. This gives a plan for the same columns that uses the join's keys, or null if there is no
// need or no way.
dialect::PlanPtr asHashJoin(const dialect::Plan& join);

// A left, right, semi or anti join as a lateral join or an EXISTS. DuckDB turns that into an inner join,
// which may have any condition, and joins its result back.
dialect::PlanPtr asCorrelation(const dialect::Plan& join);

}  // namespace sandur::engine
