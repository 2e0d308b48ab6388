#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/strings.h"
#include "table/type.h"

namespace sandur::delta {

enum class ColumnMapping { kNone, kName, kId };

// A schema with what Delta keeps beside it. A column's comment is its Field::doc.
struct TableSchema {
  Schema schema;
  ColumnMapping mapping = ColumnMapping::kNone;
  // By field id, for the fields of structs. Without a mapping it is empty when read, and not written.
  std::map<int, std::string> physicalNames;
  // By field id: the other keys of a field's metadata, such as delta.typeChanges, with JSON text as values.
  std::map<int, Properties> fieldMetadata;
  // By field id: the JSON of a type that says more than a Type can, such as Spark's user-defined types. It is
  // written in place of the field's type, so whoever changes that erases the entry.
  std::map<int, std::string> declaredTypes;

  // The name in data files, statistics and partition values: the field's own unless one is set above.
  const std::string& physicalName(const Field& field) const;
};

// Reads a schemaString. With a mapping, the fields of structs have their delta.columnMapping.id; all
// other fields are numbered after those. Throws kCorrupt or kUnsupported, naming `table`.
TableSchema parseSchema(std::string_view json, ColumnMapping mapping, std::string_view table);

// Writes a schemaString; with a mapping, each field's id and physical name too. Throws kUnsupported for
// a type that Delta lacks (time, uuid, fixed, nanosecond timestamps).
std::string formatSchema(const TableSchema& schema);

// Delta's name of a primitive type: "integer", "timestamp_ntz", "decimal(9,2)".
std::string primitiveTypeName(const Type& type);

}  // namespace sandur::delta
