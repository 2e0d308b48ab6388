#pragma once

#include <duckdb/common/types/data_chunk.hpp>
#include <map>
#include <vector>

#include "table/predicate.h"

namespace sandur::engine {

// Exact statistics by field id, taken from the values themselves: those that DuckDB's writer reports are
// text, cut without notice, and have no count of NaN.
using FileStats = std::map<int, ColumnStats>;

// The chunk has one column for each field.
void addChunk(FileStats& stats, const std::vector<Field>& columns, duckdb::DataChunk& chunk);
void mergeStats(FileStats& stats, const FileStats& more);

// Whether a float or double, at any depth, may be -0.0.
bool holdsNegativeZero(duckdb::Vector& column, duckdb::idx_t count);

}  // namespace sandur::engine
