#pragma once

namespace duckdb {
struct DBConfig;
}

namespace sandur::engine {

// Adds the steps that help DuckDB's optimizer to a quicker plan.
void aidOptimizer(duckdb::DBConfig& config);

}  // namespace sandur::engine
