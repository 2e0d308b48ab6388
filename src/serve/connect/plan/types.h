#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "serve/connect/protocol.h"
#include "sql/modes.h"
#include "table/type.h"

// The forms in which clients send and expect types.
namespace sandur::connect {

Type typeOf(const proto::DataType& type);
void describeType(const Type& type, proto::DataType& described);

// Sets the comment and the metadata of a Field or a Column from the JSON of Spark's metadata.
void readNotes(std::string_view json, std::string& doc, std::string& metadata);

// From DDL, or from the JSON of DataType.json().
Type parseSchema(std::string_view text, const sql::Modes& modes = {});
// A spelling that sql::parseType reads.
std::string ddlOf(const Type& type);

// What StructType.toDDL() gives.
std::string ddlOfColumns(const Type& schema);
// The Python class of a user-defined type; empty for any other.
std::string userClassOf(const Type& type);

// What printSchema() prints of a struct, down to `levels`.
std::string treeString(const Type& schema, std::optional<int> levels);

}  // namespace sandur::connect
