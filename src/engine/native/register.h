#pragma once

namespace duckdb {
class DatabaseInstance;
}

// This folder has the functions that Sandur adds to DuckDB: the one that runs kernels over vectors
// (kernel_function.h), the scalar functions that are too hot for a call for each row, and aggregates.
// register.cc lists them all.
namespace sandur::engine {

// Adds the functions that lower/spellings.cc names.
void registerNativeFunctions(duckdb::DatabaseInstance& database);

}  // namespace sandur::engine
