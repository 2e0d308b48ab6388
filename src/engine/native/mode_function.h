#pragma once

#include <duckdb/function/aggregate_function.hpp>

namespace sandur::engine {

// sandur_mode(value). DuckDB's own mode holds its counts outside the memory limit.
duckdb::AggregateFunction modeFunction();

}  // namespace sandur::engine
