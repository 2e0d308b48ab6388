#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/iceberg/model/table_metadata.h"

// The JSON text of table metadata and its parts. Parsing throws kCorrupt for what the specification rules
// out, kUnsupported for a newer version or a type that Sandur lacks, and kLimit.
namespace sandur::iceberg {

inline constexpr size_t kMaxMetadataBytes = size_t{128} << 20;

TableMetadata parseTableMetadata(std::string_view json);
Schema parseSchema(std::string_view json);
PartitionSpec parsePartitionSpec(std::string_view json);
SortOrder parseSortOrder(std::string_view json);
Snapshot parseSnapshot(std::string_view json);
// A field that is mapped to no id has id 0.
std::vector<MappedField> parseNameMapping(std::string_view json);

// In the form that its format version asks for.
std::string toJson(const TableMetadata& metadata);
// Throws kUnsupported for a type that Iceberg lacks, such as tinyint.
std::string toJson(const Schema& schema);
std::string toJson(const PartitionSpec& spec);
std::string toJson(const std::vector<PartitionField>& fields);
std::string toJson(const SortOrder& order);
std::string toJson(const Snapshot& snapshot);
std::string toJson(const std::vector<MappedField>& mapping);

// Iceberg's name of a type: "long", "decimal(9, 2)", "timestamptz"; of a nested one only "struct" or so.
std::string typeName(const Type& type);

}  // namespace sandur::iceberg
