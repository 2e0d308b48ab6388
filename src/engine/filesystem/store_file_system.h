#pragma once

#include <duckdb/common/file_system.hpp>
#include <memory>
#include <string>

#include "storage/object_store.h"

namespace sandur::engine {

// Leads DuckDB's I/O through the store, but for what it spills. Paths are literal, never patterns, and a
// written file appears when it is closed.
duckdb::unique_ptr<duckdb::FileSystem> makeStoreFileSystem(std::shared_ptr<storage::ObjectStore> store,
                                                           std::string spillFolder);

}  // namespace sandur::engine
