#pragma once

#include <duckdb/common/types/data_chunk.hpp>

#include "table/parquet_io.h"

namespace sandur::engine {

// Fills a new chunk with the next `count` of the rows. The chunk refers to their text.
void fillStructChunk(duckdb::DataChunk& chunk, const StructRows& rows, size_t count);

}  // namespace sandur::engine
