#pragma once

namespace duckdb {
class DatabaseInstance;
}

namespace sandur::dialect {

// Adds the functions that the code of resolved expressions calls.
void registerNativeFunctions(duckdb::DatabaseInstance& database);

}  // namespace sandur::dialect
