#pragma once

#include <duckdb/function/copy_function.hpp>

#include "table/type.h"

namespace sandur::engine {

// DuckDB marks every int and bigint column with a converted type. Iceberg's reader for Spark fails on such a
// file once the column has been widened. Call this on DuckDB's Parquet writer just before it finishes.
void dropIntegerAnnotations(duckdb::GlobalFunctionData& writer);

// Makes the structs that hold variants the groups of VariantEncoding.md: annotated, and with required parts.
// Call it before the first rows, and after asking for statistics.
void markVariants(duckdb::GlobalFunctionData& writer, const std::vector<Field>& columns);

// Gives the columns of type void Parquet's mark for them, UNKNOWN. Call it just before the writer finishes.
void markVoids(duckdb::GlobalFunctionData& writer, const std::vector<Field>& columns);

// The row groups that this writer encodes from now on have no dictionaries.
void forbidDictionaries(duckdb::GlobalFunctionData& writer);

}  // namespace sandur::engine
