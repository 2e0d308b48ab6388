#pragma once

#include <duckdb/common/types.hpp>
#include <duckdb/common/types/value.hpp>

#include "table/type.h"

namespace sandur::engine {

// How DuckDB holds a type inside a query:
//
//   void                 INTEGER                  year-month interval  INTEGER months
//   uuid                 UUID                     day-time interval    BIGINT microseconds
//   fixed, binary        BLOB                     calendar interval    INTERVAL
//   both Ns timestamps   TIMESTAMP_NS
//   struct               STRUCT with fields f0, f1..., since Spark's names may repeat or be empty
//   variant, spatial     the STRUCT of layoutOf(), with its names
duckdb::LogicalType toDuckType(const Type& type);

// The same, with the structs' real field names, as files and results have them.
duckdb::LogicalType toNamedDuckType(const Type& type);

// The type that Spark would read such a column of a file as. Throws kUnsupported when there is none.
Type fromDuckType(const duckdb::LogicalType& type);

// `duckType` is one of the two forms of `type`.
duckdb::Value toDuckValue(const Value& value, const Type& type, const duckdb::LogicalType& duckType);
Value fromDuckValue(const duckdb::Value& value, const Type& type);

}  // namespace sandur::engine
