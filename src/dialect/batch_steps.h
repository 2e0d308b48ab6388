#pragma once

#include "dialect/batch_function.h"
#include "dialect/plan.h"

// The steps of kind kMap, in which batch functions make rows from rows.
namespace sandur::dialect {

// The parts of a step's input and output, as BatchCall describes them. The expressions are over the input.
struct MapColumns {
  std::vector<ExprPtr> keys;
  std::vector<Column> kept;
  std::vector<ExprPtr> arguments;
  std::vector<Column> results;
  std::vector<SortKey> order;  // of the rows of a group; without one, they keep that in which they come
};

// It fills in the columns of `call`. The output is the kept columns and the results.
PlanPtr mapRows(PlanPtr input, BatchCall call, const MapColumns& columns);

// A new column for each field of the rows that the function gives.
std::vector<Column> resultColumns(const BatchFunction& function);

// A kAggregate or kWindow step, or what takes its place if it calls batch functions.
PlanPtr withBatchAggregates(Plan step);
PlanPtr withBatchWindows(Plan step);

}  // namespace sandur::dialect
