#pragma once

#include <duckdb/function/aggregate_function.hpp>

namespace sandur::engine {

// sandur_sketch(mark, registers): the sketch of values/distinct_estimate.h, or NULL for no marks.
duckdb::AggregateFunction sketchFunction();

}  // namespace sandur::engine
