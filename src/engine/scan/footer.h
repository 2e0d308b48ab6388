#pragma once

#include <duckdb/common/multi_file/multi_file_reader.hpp>

#include "table/scan.h"

// What an opened Parquet file's footer says that DuckDB misreads or passes over.
namespace sandur::engine {

// Corrects the footer for this table. That may replace the reader.
void correctFooter(duckdb::ClientContext& context, const TableScan& scan, duckdb::MultiFileReaderData& data);

// The type of one of a corrected reader's columns, at any depth. Unlike DuckDB's, it keeps names that differ
// only in case, and tells an instant with nanoseconds. A part that DuckDB holds in another form is void.
Type exactTypeOf(const duckdb::BaseFileReader& reader, const duckdb::MultiFileColumnDefinition& column);

// The file's timestamp columns, at any depth outside variants and in order, as Spark takes them. DuckDB's
// types hide that INT96 and the old annotations are instants, and that an instant may have nanoseconds.
std::vector<TypeKind> timestampKindsOf(const duckdb::BaseFileReader& reader);

// Spark before 3.0, and in its legacy mode since, counts old days in the Julian calendar.
struct JulianValues {
  bool dates = false;  // and timestamps stored as INT64
  bool int96 = false;
  bool inUtc = false;  // whether that was the writer's time zone
};
JulianValues julianValuesOf(const duckdb::BaseFileReader& reader, const TableScan& scan);

}  // namespace sandur::engine
