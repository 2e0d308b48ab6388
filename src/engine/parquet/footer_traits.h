#pragma once

#include <duckdb/common/multi_file/multi_file_reader.hpp>

#include "table/parquet_io.h"

namespace sandur::engine {

// All of an opened Parquet file's footer but its columns.
ParquetFooter footerTraitsOf(const duckdb::BaseFileReader& reader);

// Spark stores an interval as a plain integer, a collated string as a plain one and a time without its
// precision, and says in the footer what it is.
void restoreIntervals(const duckdb::BaseFileReader& reader, std::vector<Field>& columns);

}  // namespace sandur::engine
