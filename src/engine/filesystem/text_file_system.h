#pragma once

#include <duckdb/common/file_system.hpp>
#include <memory>

#include "storage/object_store.h"

namespace sandur::engine {

// Serves the paths of decodedPath(). On its own, DuckDB knows no Shift_JIS, reads a gzip file that is cut
// short as if it were whole, and finds no rows in a CRLF file whose header has a line break in a cell.
duckdb::unique_ptr<duckdb::FileSystem> makeTextFileSystem(std::shared_ptr<storage::ObjectStore> store);

}  // namespace sandur::engine
