#pragma once

#include <vector>

#include "dialect/plan.h"

namespace sandur::session {

// Has every column of any input, and NULL where an input lacks it.
dialect::PlanPtr unionByName(const std::vector<dialect::PlanPtr>& inputs);

}  // namespace sandur::session
