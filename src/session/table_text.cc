#include "session/table_text.h"

#include <algorithm>

#include <fmt/format.h>

#include "engine/catalog/relations.h"
#include "formats/iceberg/commit/properties.h"
#include "formats/iceberg/commit/validation.h"
#include "sql/ast.h"

namespace sandur::session {
namespace {

using TransformKind = Transform::Kind;

std::string commentClause(const Field& field) {
  return field.doc.empty() ? "" : " COMMENT " + quotedText(field.doc);
}

std::string typeDeclaration(const Type& type) {
  if (!type.isNested()) return toUpper(sqlTypeName(engine::asSparkShows(type)));
  std::vector<std::string> parts;
  for (const Field& field : type.fields) {
    const std::string inner = typeDeclaration(field.type);
    parts.push_back(type.is(TypeKind::kStruct)
                        ? sql::quoteIdentifier(field.name) + ": " + inner + commentClause(field)
                        : inner);
  }
  const char* name = type.is(TypeKind::kStruct) ? "STRUCT" : type.is(TypeKind::kList) ? "ARRAY" : "MAP";
  return fmt::format("{}<{}>", name, join(parts, ", "));
}

std::string transformText(const Transform& transform, const std::string& column) {
  switch (transform.kind) {
    case TransformKind::kIdentity: return column;
    case TransformKind::kBucket: return fmt::format("bucket({}, {})", transform.parameter, column);
    case TransformKind::kTruncate: return fmt::format("truncate({}, {})", transform.parameter, column);
    case TransformKind::kVoid:
    case TransformKind::kUnknown: return fmt::format("{}({})", transform.name(), column);
    default: return fmt::format("{}s({})", transform.name(), column);
  }
}

std::string sortFieldText(const Schema& schema, const iceberg::SortField& field) {
  const std::string column = iceberg::columnName(schema, field.sourceId);
  const std::string term = field.transform.is(TransformKind::kTruncate)
                               ? fmt::format("truncate({}, {})", column, field.transform.parameter)
                               : transformText(field.transform, column);
  return fmt::format("{} {} NULLS {}", term, field.descending ? "DESC" : "ASC",
                     field.nullsFirst ? "FIRST" : "LAST");
}

std::string quotedColumn(const Schema& schema, int fieldId) {
  sql::Name name;
  for (const Field* field : schema.pathTo(fieldId)) name.push_back(field->name);
  return sql::formatName(name);
}

// Spark spells a table's one bucket field in Hive's way.
std::string partitionClauses(const iceberg::TableMetadata& metadata) {
  const std::vector<iceberg::PartitionField> fields = shownPartitioning(metadata);
  const auto isBucket = [](const iceberg::PartitionField& field) {
    return field.transform.is(TransformKind::kBucket);
  };
  std::vector<std::string> parts;
  std::string clustering;
  for (const iceberg::PartitionField& field : fields) {
    if (isBucket(field) && std::ranges::count_if(fields, isBucket) == 1) {
      clustering = fmt::format("CLUSTERED BY ({})\nINTO {} BUCKETS\n",
                               quotedColumn(metadata.schema(), field.sourceId), field.transform.parameter);
    } else {
      parts.push_back(partitionText(metadata.schema(), field));
    }
  }
  return (parts.empty() ? "" : fmt::format("PARTITIONED BY ({})\n", join(parts, ", "))) + clustering;
}

}  // namespace

std::string quotedText(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) {
    if (c == '\'' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + "'";
}

bool isDerivedProperty(std::string_view key) {
  return key == "format" || key == "current-snapshot-id" || key == "sort-order" || key == "identifier-fields";
}

Properties shownProperties(const iceberg::TableMetadata& metadata) {
  Properties shown = metadata.properties;
  std::erase_if(shown, [](const auto& property) {
    const std::string& key = property.first;
    return isDerivedProperty(key) || key == "comment" || key == "owner" || key == "provider" ||
           key == "location";
  });
  const std::optional<int64_t> current = metadata.currentSnapshotId();
  shown["current-snapshot-id"] = current ? std::to_string(*current) : "none";
  shown["format"] = "iceberg/" + propertyOr(metadata.properties, "write.format.default", "parquet");
  shown["format-version"] = std::to_string(metadata.formatVersion);

  const Schema& schema = metadata.schema();
  std::vector<std::string> order;
  for (const iceberg::SortField& field : metadata.sortOrder().fields)
    order.push_back(sortFieldText(schema, field));
  if (!order.empty()) shown["sort-order"] = join(order, ", ");
  std::vector<std::string> identifiers;
  for (const int id : schema.identifierFieldIds) identifiers.push_back(iceberg::columnName(schema, id));
  if (!identifiers.empty()) shown["identifier-fields"] = "[" + join(identifiers, ",") + "]";
  return shown;
}

std::vector<iceberg::PartitionField> shownPartitioning(const iceberg::TableMetadata& metadata) {
  std::vector<iceberg::PartitionField> fields = metadata.defaultSpec().fields;
  std::erase_if(fields, [](const auto& field) { return field.transform.is(TransformKind::kVoid); });
  return fields;
}

std::string partitionText(const Schema& schema, const iceberg::PartitionField& field) {
  return transformText(field.transform, quotedColumn(schema, field.sourceId));
}

std::string createTableText(const std::string& name, const iceberg::TableMetadata& metadata) {
  std::vector<std::string> columns;
  for (const Field& field : metadata.schema().fields) {
    columns.push_back(fmt::format("{} {}{}{}", sql::quoteIdentifier(field.name), typeDeclaration(field.type),
                                  field.required ? " NOT NULL" : "", commentClause(field)));
  }
  std::vector<std::string> properties;
  for (const auto& [key, value] : shownProperties(metadata)) {
    // A table that is made from this text under another name must not share the folder.
    if (key == "write.data.path" && iceberg::isDataFolderInTables(metadata.location, value)) continue;
    properties.push_back(quotedText(key) + " = " + quotedText(value));
  }
  const std::string comment = propertyOr(metadata.properties, "comment", "");
  return fmt::format("CREATE TABLE {} (\n  {})\nUSING iceberg\n{}{}LOCATION {}\nTBLPROPERTIES (\n  {})\n",
                     name, join(columns, ",\n  "), partitionClauses(metadata),
                     comment.empty() ? "" : "COMMENT " + quotedText(comment) + "\n",
                     quotedText(metadata.location), join(properties, ",\n  "));
}

}  // namespace sandur::session
