#pragma once

#include <functional>

#include "dialect/plan.h"

// Runs the kRecursion steps of a plan as Spark does: a statement for each level, over the stored rows of the
// level before. So a LIMIT ends an endless one, and the limits of levels and rows hold exactly.
namespace sandur::dialect {

struct StoredRows {
  RelationPtr relation;
  int64_t count = 0;
};
// Runs a plan without a kRecursion, and keeps its rows in their order.
using RowStore = std::function<StoredRows(const PlanPtr&)>;

// `plan` with stored rows in the place of each recursion that it reads. Throws where one passes its limits.
PlanPtr withRecursionsRun(const PlanPtr& plan, const RowStore& store);

}  // namespace sandur::dialect
