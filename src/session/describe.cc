#include <algorithm>

#include "base/error.h"
#include "formats/iceberg/catalog/table_folder.h"
#include "session/catalogs.h"
#include "session/context.h"
#include "session/ddl.h"
#include "session/show_extended.h"
#include "session/table_text.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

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

struct NamedTable {
  std::string name;
  std::shared_ptr<const iceberg::TableMetadata> metadata;
};

// Nothing for a view, a metadata table or files of another format.
std::optional<NamedTable> findIcebergTable(Context& context, const sql::Name& name) {
  if (name.size() == 1 && context.views.contains(toLower(name.front()))) return std::nullopt;
  if (name.size() == 2 && equalsIgnoreCase(name.front(), "iceberg") &&
      name.back().find('/') != std::string::npos) {
    return NamedTable{sql::formatName(name),
                      iceberg::loadTableAt(context.store, context.locate(name.back())).metadata};
  }
  const TableName resolved = context.catalogs().resolveTable(name);
  const std::optional<iceberg::Table> table = resolved.catalog->findTable(resolved.id);
  return table ? std::optional(NamedTable{resolved.toString(), table->metadata}) : std::nullopt;
}

NamedTable requireIcebergTable(Context& context, const sql::Name& name) {
  std::optional<NamedTable> table = findIcebergTable(context, name);
  if (!table) {
    fail(ErrorCode::kNotFound, "Table {} not found{}. SHOW TABLES lists those that exist",
         sql::formatName(name), context.catalogs().resolveTable(name).suggestion());
  }
  return std::move(*table);
}

std::vector<Field> columnsOfQuery(Context& context, const sql::Query& query) {
  return dialect::outputFields(*dialect::analyze(query, context.analysis()));
}

std::vector<Field> columnsOfName(Context& context, const sql::Name& name,
                                 const std::optional<NamedTable>& table) {
  if (!table)
    return columnsOfQuery(context, *sql::selectAll(sql::makeRelation({.node = sql::TableRef{name}})));
  std::vector<Field> columns = table->metadata->schema().fields;
  for (Field& column : columns) column.type = engine::asSparkShows(column.type);
  return columns;
}

void addColumnRow(Rows& rows, const std::string& name, const Field& field) {
  addTextRow(rows, {name, sqlTypeName(engine::asSparkShows(field.type)), field.doc});
  if (field.doc.empty()) rows.rows.back().back() = {};
}

Rows describeColumns(const std::vector<Field>& columns) {
  Rows rows = textRows({"col_name", "data_type", "comment"});
  for (const Field& column : columns) addColumnRow(rows, column.name, column);
  return rows;
}

void addSection(Rows& rows, const std::string& title) {
  addTextRow(rows, {"", "", ""});
  addTextRow(rows, {"# " + title, "", ""});
}

void describePartitioning(Rows& rows, const iceberg::TableMetadata& metadata) {
  const std::vector<iceberg::PartitionField> fields = shownPartitioning(metadata);
  if (fields.empty()) return;
  const Schema& schema = metadata.schema();
  const bool allIdentity = std::ranges::all_of(fields, [&](const iceberg::PartitionField& field) {
    return field.transform.is(Transform::Kind::kIdentity) && schema.find(field.sourceId) != nullptr;
  });
  if (allIdentity) {
    addTextRow(rows, {"# Partition Information", "", ""});
    addTextRow(rows, {"# col_name", "data_type", "comment"});
    for (const auto& field : fields)
      addColumnRow(rows, partitionText(schema, field), *schema.find(field.sourceId));
    return;
  }
  addSection(rows, "Partitioning");
  for (size_t i = 0; i < fields.size(); ++i) {
    addTextRow(rows, {fmt::format("Part {}", i), partitionText(schema, fields[i]), ""});
  }
}

void describeDetails(Rows& rows, const NamedTable& table) {
  const iceberg::TableMetadata& metadata = *table.metadata;
  addSection(rows, "Metadata Columns");
  addTextRow(rows, {std::string(engine::kFileColumn), "string", ""});
  addTextRow(rows, {std::string(engine::kPositionColumn), "bigint", ""});
  if (metadata.formatVersion > 2) {
    addTextRow(rows, {std::string(engine::kRowIdColumn), "bigint", ""});
    addTextRow(rows, {std::string(engine::kLastUpdateColumn), "bigint", ""});
  }
  std::vector<std::string> properties;
  for (const auto& [key, value] : shownProperties(metadata)) properties.push_back(key + "=" + value);
  addSection(rows, "Detailed Table Information");
  const std::pair<std::string, std::string> details[] = {
      {"Name", table.name},
      {"Type", "MANAGED"},
      {"Comment", propertyOr(metadata.properties, "comment", "")},
      {"Location", metadata.location},
      {"Provider", "iceberg"},
      {"Owner", propertyOr(metadata.properties, "owner", "")},
      {"Table Properties", "[" + join(properties, ",") + "]"}};
  for (const auto& [label, value] : details) {
    if (!value.empty()) addTextRow(rows, {label, value, ""});
  }
}

Rows describeOneColumn(const std::vector<Field>& columns, const sql::Name& name) {
  const Field* column = name.size() == 1 ? findField(columns, name.front()) : nullptr;
  if (column == nullptr) {
    fail(ErrorCode::kAnalysis, "The table has no top-level column {}. DESCRIBE lists its columns",
         sql::formatName(name));
  }
  Rows rows = textRows({"info_name", "info_value"});
  addTextRow(rows, {"col_name", column->name});
  addTextRow(rows, {"data_type", sqlTypeName(column->type)});
  addTextRow(rows, {"comment", column->doc.empty() ? "NULL" : column->doc});
  return rows;
}

// The default namespace exists before its folder does.
bool isImplicit(Context& context, const NamespaceName& name) {
  return name.space == context.catalogs().defaultNamespace(name.catalogName) &&
         !name.catalog->namespaceExists(name.space);
}

Rows describeNamespace(Context& context, const sql::Describe& statement) {
  const NamespaceName name = context.catalogs().resolveNamespace(statement.name);
  Rows rows = textRows({"info_name", "info_value"});
  addTextRow(rows, {"Catalog Name", name.catalogName});
  addTextRow(rows, {"Namespace Name", sql::formatName(name.space)});
  if (!isImplicit(context, name)) {
    addTextRow(rows, {"Location", propertyOr(name.catalog->namespaceProperties(name.space), "location", "")});
  }
  if (statement.extended) addTextRow(rows, {"Properties", ""});
  return rows;
}

bool isShown(const sql::Show& statement, std::string_view name) {
  return !statement.pattern || sql::matchesPattern(name, *statement.pattern);
}

Rows showNamespaces(Context& context, const sql::Show& statement) {
  Catalogs& catalogs = context.catalogs();
  const NamespaceName parent = statement.name.empty() ? catalogs.rootOf(catalogs.current().front())
                                                      : catalogs.resolveNamespace(statement.name);
  Rows rows = textRows({"namespace"});
  if (isImplicit(context, parent)) return rows;
  for (const iceberg::Namespace& space : parent.catalog->listNamespaces(parent.space)) {
    if (isShown(statement, sql::formatName(space))) addTextRow(rows, {sql::formatName(space)});
  }
  return rows;
}

// As in Spark, a catalog's tables come without the temporary views.
Rows showTablesOrViews(Context& context, const sql::Show& statement) {
  const bool views = statement.kind == sql::Show::Kind::kViews;
  Rows rows = textRows({"namespace", views ? "viewName" : "tableName"});
  rows.columns.push_back({.name = "isTemporary", .type = Type::of(TypeKind::kBoolean)});
  const auto add = [&](const std::string& space, const std::string& name) {
    if (isShown(statement, name))
      rows.rows.push_back({Value::ofString(space), Value::ofString(name), Value::ofBool(views)});
  };
  if (views) {
    for (const auto& [name, view] : context.views) add("", name);
  } else if (const NamespaceName name = context.catalogs().resolveNamespace(statement.name);
             !isImplicit(context, name)) {
    for (const iceberg::TableIdentifier& id : name.catalog->listTables(name.space))
      add(sql::formatName(id.space), id.name);
  }
  return rows;
}

// An empty listing may come from a mistyped lakehouse.
Rows ofRealLakehouse(Context& context, const sql::Show& statement, Rows listing) {
  Catalogs& catalogs = context.catalogs();
  const std::string warehouse = catalogs.warehouseOf(catalogs.resolveNamespace(statement.name).catalogName);
  if (listing.rows.empty() && storage::isWithin(context.root, warehouse))
    storage::requireLakehouse(*context.store, context.root);
  return listing;
}

Rows showProperties(const NamedTable& table, const std::optional<std::string>& onlyKey) {
  const Properties properties = shownProperties(*table.metadata);
  Rows rows = textRows({"key", "value"});
  if (onlyKey) {
    const std::string missing = fmt::format("Table {} does not have property: {}", table.name, *onlyKey);
    addTextRow(rows, {*onlyKey, propertyOr(properties, *onlyKey, missing)});
  } else {
    for (const auto& [key, value] : properties) addTextRow(rows, {key, value});
  }
  return rows;
}

}  // namespace

Rows run(Context& context, const sql::Describe& statement) {
  using Kind = sql::Describe::Kind;
  if (statement.kind == Kind::kNamespace) return describeNamespace(context, statement);
  if (statement.kind == Kind::kQuery) return describeColumns(columnsOfQuery(context, *statement.query));
  const std::optional<NamedTable> table = findIcebergTable(context, statement.name);
  const std::vector<Field> columns = columnsOfName(context, statement.name, table);
  if (!statement.column.empty()) return describeOneColumn(columns, statement.column);
  Rows rows = describeColumns(columns);
  if (table) describePartitioning(rows, *table->metadata);
  if (table && statement.extended) describeDetails(rows, *table);
  return rows;
}

Rows run(Context& context, const sql::Show& statement) {
  using Kind = sql::Show::Kind;
  Rows rows;
  switch (statement.kind) {
    case Kind::kNamespaces: return ofRealLakehouse(context, statement, showNamespaces(context, statement));
    case Kind::kTables: return ofRealLakehouse(context, statement, showTablesOrViews(context, statement));
    case Kind::kViews: return showTablesOrViews(context, statement);
    case Kind::kTablesExtended:
      return ofRealLakehouse(context, statement, showTablesExtended(context, statement));
    case Kind::kProperties:
      return showProperties(requireIcebergTable(context, statement.name), statement.pattern);
    case Kind::kCatalogs:
      rows = textRows({"catalog"});
      for (const std::string& name : context.catalogs().names()) {
        if (isShown(statement, name)) addTextRow(rows, {name});
      }
      break;
    case Kind::kCurrentNamespace: {
      const sql::Name current = context.catalogs().current();
      rows = textRows({"catalog", "namespace"});
      addTextRow(rows, {current.front(), sql::formatName({current.begin() + 1, current.end()})});
      break;
    }
    case Kind::kColumns:
      rows = textRows({"col_name"});
      for (const Field& column :
           columnsOfName(context, statement.name, findIcebergTable(context, statement.name))) {
        addTextRow(rows, {column.name});
      }
      break;
    case Kind::kCreateTable: {
      const NamedTable table = requireIcebergTable(context, statement.name);
      rows = textRows({"createtab_stmt"});
      addTextRow(rows, {createTableText(table.name, *table.metadata)});
      break;
    }
    case Kind::kFunctions: fail(ErrorCode::kInternal, "SHOW FUNCTIONS is not about catalogs");
  }
  return rows;
}

}  // namespace sandur::session
