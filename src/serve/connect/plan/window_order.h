#pragma once

#include "dialect/plan.h"

namespace sandur::connect {

// Spark sorts rows by a window's keys, and a few rows reach the client in that order. So do these, if a
// window is the last step that moves them and they are not those of a table or file, which may be too many to
// sort.
dialect::PlanPtr inOrderOfLastWindow(const dialect::PlanPtr& plan);

}  // namespace sandur::connect
