#pragma once

#include <duckdb/common/multi_file/multi_file_reader.hpp>

#include "table/parquet_io.h"

namespace sandur::engine {

// All of an opened Parquet file's footer but its columns.
ParquetFooter footerTraitsOf(const duckdb::BaseFileReader& reader);

// Spark stores an interval as a plain integer, a collated string as a plain one and a time without its
// precision, and says in the footer what it is. Spark 4.0 does so for a variant too, which is a plain struct
// and stays one without `variants`.
void restoreIntervals(const duckdb::BaseFileReader& reader, std::vector<Field>& columns, bool variants);

}  // namespace sandur::engine
