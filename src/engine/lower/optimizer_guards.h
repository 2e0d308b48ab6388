#pragma once

namespace duckdb {
struct DBConfig;
}

namespace sandur::engine {

// Keeps DuckDB 1.5.1's optimizer from the rewrites that are known to change answers. Call it on the
// configuration of a started database.
void guardOptimizer(duckdb::DBConfig& config);

}  // namespace sandur::engine
