#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "table/json.h"
#include "table/type.h"

// Columns as the JSON of Spark's StructType, with their comments. All are nullable.
namespace sandur {

// Where Spark keeps it in the footer of a Parquet file.
inline constexpr std::string_view kSparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata";

std::string formatSparkSchema(const std::vector<Field>& columns);
// A type that is unknown, such as a user's own, is void. Throws kCorrupt.
std::vector<Field> parseSparkSchema(const JsonValue& json);
Type parseSparkType(const JsonValue& json);
// Gives the field's strings the collations that its metadata names.
void readCollations(const JsonValue& metadata, Field& field);

}  // namespace sandur
