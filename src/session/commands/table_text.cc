#include "session/commands/table_text.h"

#include <algorithm>

#include <fmt/format.h>

#include "engine/catalog/relations.h"
#include "sql/ast.h"
#include "table/definition.h"
#include "table/plain_table.h"

namespace sandur::session {
namespace {

using TransformKind = Transform::Kind;

std::string commentClause(const Field& field) {
  return field.doc.empty() ? "" : " COMMENT " + quotedText(field.doc);
}

std::string columnDeclaration(const Field& field, const ColumnRule& rule) {
  std::string text = fmt::format("{} {}{}", sql::quoteIdentifier(field.name),
                                 rule.declaredType.empty() ? typeDeclaration(field.type) : rule.declaredType,
                                 field.required ? " NOT NULL" : "");
  if (!rule.defaultValue.empty()) text += " DEFAULT " + rule.defaultValue;
  if (!rule.generated.empty()) text += fmt::format(" GENERATED ALWAYS AS ({})", rule.generated);
  if (rule.identity) {
    text += fmt::format(" GENERATED {} AS IDENTITY (START WITH {} INCREMENT BY {})",
                        rule.identity->takesValues ? "BY DEFAULT" : "ALWAYS", rule.identity->start,
                        rule.identity->step);
  }
  return text + commentClause(field);
}

std::string quotedColumn(const Schema& schema, int fieldId) {
  sql::Name name;
  for (const Field* field : schema.pathTo(fieldId)) name.push_back(field->name);
  return sql::formatName(name);
}

// Spark spells a table's one bucket field in Hive's way.
std::string partitionClauses(const Table& table) {
  const std::vector<PartitionTerm> fields = shownPartitioning(table);
  const auto isBucket = [](const PartitionTerm& field) { return field.transform.is(TransformKind::kBucket); };
  std::vector<std::string> parts;
  std::string clustering;
  for (const PartitionTerm& field : fields) {
    if (isBucket(field) && std::ranges::count_if(fields, isBucket) == 1) {
      clustering = fmt::format("CLUSTERED BY ({})\nINTO {} BUCKETS\n",
                               quotedColumn(table.schema(), field.sourceId), field.transform.parameter);
    } else {
      parts.push_back(partitionText(table.schema(), field));
    }
  }
  return (parts.empty() ? "" : fmt::format("PARTITIONED BY ({})\n", join(parts, ", "))) + clustering;
}

std::string optionsClause(const Table& table) {
  const PlainTable* plain = asPlain(table);
  if (plain == nullptr || plain->files().options.empty()) return "";
  std::vector<std::string> options;
  for (const auto& [key, value] : redacted(plain->files().options))
    options.push_back(quotedText(key) + " = " + quotedText(value));
  return fmt::format("OPTIONS (\n  {})\n", join(options, ",\n  "));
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

std::string typeDeclaration(const Type& type) {
  if (!type.isNested()) return toUpper(sqlTypeName(engine::asSparkShows(type)));
  std::vector<std::string> parts;
  for (const Field& field : type.fields) {
    const std::string inner = typeDeclaration(field.type);
    parts.push_back(type.is(TypeKind::kStruct)
                        ? sql::quoteIdentifier(field.name) + ": " + inner +
                              (field.required ? " NOT NULL" : "") + commentClause(field)
                        : inner);
  }
  const char* name = type.is(TypeKind::kStruct) ? "STRUCT" : type.is(TypeKind::kList) ? "ARRAY" : "MAP";
  return fmt::format("{}<{}>", name, join(parts, ", "));
}

Properties redacted(Properties properties) {
  constexpr std::string_view kWords[] = {"secret", "password", "token", "accesskey", "access.key", "url"};
  for (auto& [key, value] : properties) {
    const std::string text = toLower(key + " " + value);
    if (std::ranges::any_of(kWords,
                            [&](std::string_view word) { return text.find(word) != std::string::npos; }))
      value = "*********(redacted)";
  }
  return properties;
}

std::string propertiesClause(const Properties& properties) {
  std::vector<std::string> items;
  for (const auto& [key, value] : redacted(properties))
    items.push_back(quotedText(key) + " = " + quotedText(value));
  return items.empty() ? "" : fmt::format("TBLPROPERTIES (\n  {})\n", join(items, ",\n  "));
}

std::vector<PartitionTerm> shownPartitioning(const Table& table) {
  std::vector<PartitionTerm> fields = table.partitioning();
  std::erase_if(fields, [](const auto& field) { return field.transform.is(TransformKind::kVoid); });
  return fields;
}

std::string partitionText(const Schema& schema, const PartitionTerm& field) {
  return transformText(field.transform, quotedColumn(schema, field.sourceId));
}

std::string createTableText(const Table& table, bool withLocation) {
  TableRules rules = table.rules();
  std::vector<std::string> columns;
  for (const Field& field : table.schema().fields)
    columns.push_back(columnDeclaration(field, rules.columns[field.name]));
  std::string text =
      fmt::format("CREATE TABLE {} (\n  {})\nUSING {}\n{}{}", table.name(), join(columns, ",\n  "),
                  table.format(), optionsClause(table), partitionClauses(table));
  const TableDetails details = table.details();
  std::vector<std::string> clustering;
  for (const sql::Name& column : details.clustering) clustering.push_back(sql::formatName(column));
  if (!clustering.empty()) text += fmt::format("CLUSTER BY ({})\n", join(clustering, ", "));
  if (const std::string comment = propertyOr(table.properties(), "comment", ""); !comment.empty())
    text += "COMMENT " + quotedText(comment) + "\n";
  if (withLocation) text += "LOCATION " + quotedText(details.location) + "\n";
  return text + propertiesClause(details.portable);
}

}  // namespace sandur::session
