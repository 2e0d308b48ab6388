#pragma once

#include "dialect/plan.h"

namespace sandur::engine {

// DuckDB cannot bind the columns of an outer query in a window, in an aggregate or in the condition of an
// outer join, and cannot decorrelate a semi or anti join. This gives a plan for the same columns that it can,
// or null if there is no need.
dialect::PlanPtr withOuterColumnsBelow(const dialect::Plan& step);

}  // namespace sandur::engine
