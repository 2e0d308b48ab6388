#pragma once

#include <duckdb/main/config.hpp>

namespace sandur::engine {

// Some of DuckDB's aggregates, such as max of a string, keep a copy of a value for each group outside the
// memory limit. This makes those copies count against it.
void countAggregateMemory(duckdb::DBConfig& config);

}  // namespace sandur::engine
