#pragma once

#include <string>
#include <vector>

#include "storage/object_store.h"
#include "table/type.h"

// DuckDB has no fixed[n] and no nanosecond instant. It stores the first as bytes of any length, which
// PyIceberg refuses, and the second without its mark of UTC. A file with such a column is written twice.
namespace sandur::engine {

bool needsRetyping(const std::vector<Field>& columns);

// Copies DuckDB's file, which is zstd-compressed, with the Parquet types of Iceberg's specification. Returns
// the size of the copy.
int64_t retypeParquet(storage::ObjectStore& store, const std::string& from, const std::string& to,
                      const std::vector<Field>& columns);

}  // namespace sandur::engine
