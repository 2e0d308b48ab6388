#include "session/commands/describe.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/percent.h"
#include "session/commands/ddl.h"
#include "session/commands/schema_properties.h"
#include "session/commands/table_text.h"
#include "session/files/plain_partitions.h"
#include "session/names/resolver.h"
#include "session/views/views.h"
#include "storage/location.h"
#include "table/plain_table.h"

namespace sandur::session {

Rows textRows(const std::vector<std::string>& columns) {
  Rows rows;
  for (const std::string& name : columns)
    rows.columns.push_back({.name = name, .type = Type::of(TypeKind::kString)});
  return rows;
}

void addTextRow(Rows& rows, const std::vector<std::string>& cells) {
  Value::Items& row = rows.rows.emplace_back();
  for (const std::string& cell : cells) row.push_back(Value::ofString(cell));
}

bool isImplicit(StatementContext& context, const NamespaceName& name) {
  return name.space == context.session.catalogs().defaultNamespace(name.catalogName) &&
         !name.catalog->namespaceExists(name.space);
}

namespace {

// Null for a view, a metadata table or plain files, which have only columns to show.
TablePtr findDescribed(StatementContext& context, const sql::Name& name) {
  const std::optional<NamedTable> found = context.resolver().findTable(name);
  return found && found->selector.empty() ? found->table : nullptr;
}

std::vector<Field> columnsOfQuery(StatementContext& context, const sql::Query& query) {
  return dialect::outputFields(*dialect::analyze(query, context.analysis()));
}

std::vector<Field> columnsOfName(StatementContext& context, const sql::Name& name, const TablePtr& table) {
  if (!table) {
    const View* view = context.resolver().findView(name);
    if (view != nullptr && view->isStored() && !view->evolves()) return view->fields;
    std::vector<Field> columns =
        columnsOfQuery(context, *sql::selectAll(sql::makeRelation({.node = sql::TableRef{name}})));
    if (view == nullptr || view->schemaMode == sql::ViewSchemaMode::kEvolution) return columns;
    for (size_t i = 0; i < view->fields.size(); ++i) columns.at(i).doc = view->fields[i].doc;
    return columns;
  }
  std::vector<Field> columns = table->schema().fields;
  for (Field& column : columns) column.type = engine::asSparkShows(column.type);
  return columns;
}

// Of a table's columns, Spark shows the lengths of char and varchar only where its files are plain.
void addColumnRow(Rows& rows, const std::string& name, const Field& field, const Table* table) {
  const std::string declared =
      table != nullptr && asPlain(*table) != nullptr ? table->rules().columns[field.name].declaredType : "";
  addTextRow(rows,
             {name, declared.empty() ? sqlTypeName(engine::asSparkShows(field.type)) : declared, field.doc});
  if (field.doc.empty()) rows.rows.back().back() = {};
}

Rows describeColumns(const std::vector<Field>& columns, const Table* table = nullptr) {
  Rows rows = textRows({"col_name", "data_type", "comment"});
  for (const Field& column : columns) addColumnRow(rows, column.name, column, table);
  return rows;
}

void addSection(Rows& rows, const std::string& title) {
  addTextRow(rows, {"", "", ""});
  addTextRow(rows, {"# " + title, "", ""});
}

void describePartitioning(Rows& rows, const Table& table) {
  const std::vector<PartitionTerm> fields = shownPartitioning(table);
  if (fields.empty()) return;
  const Schema& schema = table.schema();
  const bool allIdentity = std::ranges::all_of(fields, [&](const PartitionTerm& field) {
    return field.transform.is(Transform::Kind::kIdentity) && schema.find(field.sourceId) != nullptr;
  });
  if (allIdentity) {
    addTextRow(rows, {"# Partition Information", "", ""});
    addTextRow(rows, {"# col_name", "data_type", "comment"});
    for (const auto& field : fields)
      addColumnRow(rows, partitionText(schema, field), *schema.find(field.sourceId), &table);
    return;
  }
  addSection(rows, "Partitioning");
  for (size_t i = 0; i < fields.size(); ++i) {
    addTextRow(rows, {fmt::format("Part {}", i), partitionText(schema, fields[i]), ""});
  }
}

void describeDefaults(Rows& rows, const Table& table) {
  TableRules rules = table.rules();
  bool isFirst = true;
  for (const Field& column : table.schema().fields) {
    const std::string value = rules.columns[column.name].defaultValue;
    if (value.empty()) continue;
    if (std::exchange(isFirst, false)) addSection(rows, "Column Default Values");
    addTextRow(rows, {column.name, sqlTypeName(column.type), value});
  }
}

void describeMetadataColumns(Rows& rows, const Table& table) {
  addSection(rows, "Metadata Columns");
  addTextRow(rows, {std::string(engine::kFileColumn), "string", ""});
  addTextRow(rows, {std::string(engine::kPositionColumn), "bigint", ""});
  if (table.details().rowLineage) {
    addTextRow(rows, {std::string(engine::kRowIdColumn), "bigint", ""});
    addTextRow(rows, {std::string(engine::kLastUpdateColumn), "bigint", ""});
  }
}

void describeDetails(Rows& rows, const Table& table, bool external) {
  const TableDetails extras = table.details();
  std::vector<std::string> properties;
  for (const auto& [key, value] : redacted(extras.shown)) properties.push_back(key + "=" + value);
  std::vector<std::string> options;
  if (const PlainTable* plain = asPlain(table)) {
    for (const auto& [key, value] : redacted(plain->files().options)) options.push_back(key + "=" + value);
  }
  addSection(rows, "Detailed Table Information");
  const std::pair<std::string, std::string> details[] = {
      {"Name", table.name()},
      {"Type", external ? "EXTERNAL" : "MANAGED"},
      {"Comment", propertyOr(table.properties(), "comment", "")},
      {"Location", extras.location},
      {"Provider", std::string(table.format())},
      {"Owner", propertyOr(table.properties(), "owner", "")},
      {"Table Properties", "[" + join(properties, ",") + "]"},
      {"Storage Properties", options.empty() ? "" : "[" + join(options, ", ") + "]"}};
  for (const auto& [label, value] : details) {
    if (!value.empty()) addTextRow(rows, {label, value, ""});
  }
}

void describePartition(Rows& rows, const Table& table, const std::string& folder) {
  addSection(rows, "Detailed Partition Information");
  std::vector<std::string> values;
  for (const std::string& level : split(folder, '/')) values.push_back(percentDecode(level));
  addTextRow(rows, {"Partition Values", "[" + join(values, ", ") + "]", ""});
  addTextRow(rows, {"Location", storage::child(table.folder(), folder), ""});
}

// Empty unless the statement names one.
std::string describedPartition(StatementContext& context, const sql::Describe& statement,
                               const Table* table) {
  if (statement.partition.empty()) return "";
  if (table == nullptr)
    fail("FORBIDDEN_OPERATION"_class, "{} is a view, which has no partitions",
         sql::formatName(statement.name));
  if (asPlain(*table) == nullptr) {
    fail(ErrorCode::kUnsupported,
         "DESCRIBE of a partition is not supported for {}; SHOW PARTITIONS lists them", table->name());
  }
  return requirePartition(context, *asPlain(*table), statement.partition);
}
Rows describeOneColumn(const std::vector<Field>& columns, const sql::Describe& statement,
                       const Table* table) {
  const sql::Name& name = statement.column;
  const Field* column = name.size() == 1 ? findField(columns, name.front()) : nullptr;
  if (column == nullptr) {
    fail(ErrorCode::kAnalysis, "UNRESOLVED_COLUMN.WITH_SUGGESTION"_class,
         "The table has no top-level column {}. DESCRIBE lists its columns", sql::formatName(name));
  }
  Rows rows = textRows({"info_name", "info_value"});
  addTextRow(rows, {"col_name", column->name});
  const std::string declared = table != nullptr ? table->rules().columns[column->name].declaredType : "";
  addTextRow(rows, {"data_type", declared.empty() ? sqlTypeName(column->type) : declared});
  addTextRow(rows, {"comment", column->doc.empty() ? "NULL" : column->doc});
  if (!statement.extended || (table != nullptr && asPlain(*table) == nullptr)) return rows;
  // As for a table that Spark has not analyzed.
  for (const char* statistic :
       {"min", "max", "num_nulls", "distinct_count", "avg_col_len", "max_col_len", "histogram"})
    addTextRow(rows, {statistic, "NULL"});
  return rows;
}

Rows describeNamespace(StatementContext& context, const sql::Describe& statement) {
  const NamespaceName name = context.session.catalogs().resolveNamespace(statement.name);
  Rows rows = textRows({"info_name", "info_value"});
  addTextRow(rows, {"Catalog Name", name.catalogName});
  addTextRow(rows, {"Namespace Name", sql::formatName(name.space)});
  Properties properties = schemaPropertiesOf(context.session, name);
  const auto comment = properties.extract("comment");
  if (comment || keepsProperties(context.session, name))
    addTextRow(rows, {"Comment", comment ? comment.mapped() : ""});
  if (!isImplicit(context, name)) {
    addTextRow(rows, {"Location", propertyOr(name.catalog->namespaceProperties(name.space), "location", "")});
  }
  std::vector<std::string> pairs;
  for (const auto& [key, value] : properties) pairs.push_back(fmt::format("({},{})", key, value));
  if (statement.extended)
    addTextRow(rows, {"Properties", pairs.empty() ? "" : "(" + join(pairs, ", ") + ")"});
  return rows;
}

}  // namespace

Rows run(StatementContext& context, const sql::Describe& statement) {
  using Kind = sql::Describe::Kind;
  if (statement.kind == Kind::kNamespace) return describeNamespace(context, statement);
  if (statement.kind == Kind::kQuery) return describeColumns(columnsOfQuery(context, *statement.query));
  const TablePtr table = findDescribed(context, statement.name);
  const std::vector<Field> columns = columnsOfName(context, statement.name, table);
  if (!statement.column.empty()) return describeOneColumn(columns, statement, table.get());
  const std::string partition = describedPartition(context, statement, table.get());
  if (statement.asJson) return describeAsJson(context, statement.name, columns, table.get(), partition);
  Rows rows = describeColumns(columns, table.get());
  if (!table) {
    const View* view = context.resolver().findView(statement.name);
    if (statement.extended && view != nullptr && view->isStored())
      describeStoredView(rows, context.session.catalogs().resolveTable(statement.name), *view);
    return rows;
  }
  describePartitioning(rows, *table);
  if (statement.extended) {
    if (isInWarehouse(context, *table)) describeMetadataColumns(rows, *table);
    if (!partition.empty()) describePartition(rows, *table, partition);
    describeDetails(rows, *table, isExternal(context, statement.name, *table));
  }
  if (statement.extended || asPlain(*table) != nullptr) describeDefaults(rows, *table);
  return rows;
}

bool isInWarehouse(StatementContext& context, const Table& table) {
  return asPlain(table) == nullptr && table.format() != context.session.tablesFormat().name();
}

bool isExternal(StatementContext& context, const sql::Name& name, const Table& table) {
  return !isInWarehouse(context, table) &&
         context.resolver().nameOf(name).entry().value_or(TableEntry{}).external;
}

std::vector<Field> describedColumns(StatementContext& context, const sql::Name& name) {
  return columnsOfName(context, name, findDescribed(context, name));
}

}  // namespace sandur::session
