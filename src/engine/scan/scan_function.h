#pragma once

namespace duckdb {
class ExtensionLoader;
}

namespace sandur::engine {

// sandur_scan(number) reads a ScanRelation of the StatementCatalog: DuckDB's Parquet scan, over the files
// that the query's filters and join keys leave. Its columns are named c0, c1...
inline constexpr const char* kScanFunction = "sandur_scan";
void registerScanFunction(duckdb::ExtensionLoader& loader);

}  // namespace sandur::engine
