#include <algorithm>

#include "base/error.h"
#include "session/commands/ddl.h"
#include "session/commands/show_extended.h"
#include "session/commands/table_text.h"
#include "session/names/resolver.h"
#include "session/statement_context.h"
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

// Null for a view, a metadata table, a Delta table or plain files, which have only columns to show.
TablePtr findDescribed(StatementContext& context, const sql::Name& name) {
  if (name.size() == 1 && context.session.views.contains(toLower(name.front()))) return nullptr;
  if (name.size() == 2 && equalsIgnoreCase(name.front(), "iceberg") &&
      name.back().find('/') != std::string::npos)
    return context.session.findFormat(name.front())
        ->open(context.session.locate(name.back()), sql::formatName(name));
  return context.session.catalogs().resolveTable(name).find();
}

TablePtr requireDescribed(StatementContext& context, const sql::Name& name) {
  TablePtr table = findDescribed(context, name);
  if (!table) {
    fail(ErrorCode::kNotFound, "Table {} not found{}. SHOW TABLES lists those that exist",
         sql::formatName(name), context.session.catalogs().resolveTable(name).suggestion());
  }
  return table;
}

Rows describeHistory(StatementContext& context, const sql::Describe& statement) {
  const TablePtr table = context.resolver().deltaTable(statement.name);
  const RowSource source = table->readMetadata("history", {}, statement.limit);
  Rows rows{source.columns};
  source.produce([&](Value::Items row) { rows.rows.push_back(std::move(row)); });
  return rows;
}

std::vector<Field> columnsOfQuery(StatementContext& context, const sql::Query& query) {
  return dialect::outputFields(*dialect::analyze(query, context.analysis()));
}

std::vector<Field> columnsOfName(StatementContext& context, const sql::Name& name, const TablePtr& table) {
  if (!table)
    return columnsOfQuery(context, *sql::selectAll(sql::makeRelation({.node = sql::TableRef{name}})));
  std::vector<Field> columns = table->schema().fields;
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
      addColumnRow(rows, partitionText(schema, field), *schema.find(field.sourceId));
    return;
  }
  addSection(rows, "Partitioning");
  for (size_t i = 0; i < fields.size(); ++i) {
    addTextRow(rows, {fmt::format("Part {}", i), partitionText(schema, fields[i]), ""});
  }
}

void describeDetails(Rows& rows, const Table& table) {
  const TableDetails extras = table.details();
  addSection(rows, "Metadata Columns");
  addTextRow(rows, {std::string(engine::kFileColumn), "string", ""});
  addTextRow(rows, {std::string(engine::kPositionColumn), "bigint", ""});
  if (extras.rowLineage) {
    addTextRow(rows, {std::string(engine::kRowIdColumn), "bigint", ""});
    addTextRow(rows, {std::string(engine::kLastUpdateColumn), "bigint", ""});
  }
  std::vector<std::string> properties;
  for (const auto& [key, value] : extras.shown) properties.push_back(key + "=" + value);
  addSection(rows, "Detailed Table Information");
  const std::pair<std::string, std::string> details[] = {
      {"Name", table.name()},
      {"Type", "MANAGED"},
      {"Comment", propertyOr(table.properties(), "comment", "")},
      {"Location", extras.location},
      {"Provider", std::string(table.format())},
      {"Owner", propertyOr(table.properties(), "owner", "")},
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
bool isImplicit(StatementContext& context, const NamespaceName& name) {
  return name.space == context.session.catalogs().defaultNamespace(name.catalogName) &&
         !name.catalog->namespaceExists(name.space);
}

Rows describeNamespace(StatementContext& context, const sql::Describe& statement) {
  const NamespaceName name = context.session.catalogs().resolveNamespace(statement.name);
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

Rows showNamespaces(StatementContext& context, const sql::Show& statement) {
  Catalogs& catalogs = context.session.catalogs();
  const NamespaceName parent = statement.name.empty() ? catalogs.rootOf(catalogs.current().front())
                                                      : catalogs.resolveNamespace(statement.name);
  Rows rows = textRows({"namespace"});
  if (isImplicit(context, parent)) return rows;
  for (const Namespace& space : parent.catalog->listNamespaces(parent.space)) {
    if (isShown(statement, sql::formatName(space))) addTextRow(rows, {sql::formatName(space)});
  }
  return rows;
}

// As in Spark, a catalog's tables come without the temporary views.
Rows showTablesOrViews(StatementContext& context, const sql::Show& statement) {
  const bool views = statement.kind == sql::Show::Kind::kViews;
  Rows rows = textRows({"namespace", views ? "viewName" : "tableName"});
  rows.columns.push_back({.name = "isTemporary", .type = Type::of(TypeKind::kBoolean)});
  const auto add = [&](const std::string& space, const std::string& name) {
    if (isShown(statement, name))
      rows.rows.push_back({Value::ofString(space), Value::ofString(name), Value::ofBool(views)});
  };
  if (views) {
    for (const auto& [name, view] : context.session.views) add("", name);
  } else if (const NamespaceName name = context.session.catalogs().resolveNamespace(statement.name);
             !isImplicit(context, name)) {
    for (const TableIdentifier& id : name.catalog->listTables(name.space))
      add(sql::formatName(id.space), id.name);
  }
  return rows;
}

// An empty listing may come from a mistyped lakehouse.
Rows ofRealLakehouse(StatementContext& context, const sql::Show& statement, Rows listing) {
  Catalogs& catalogs = context.session.catalogs();
  const std::string warehouse = catalogs.warehouseOf(catalogs.resolveNamespace(statement.name).catalogName);
  if (listing.rows.empty() && storage::isWithin(context.session.root, warehouse))
    storage::requireLakehouse(*context.session.store, context.session.root);
  return listing;
}

Rows showProperties(const Table& table, const std::optional<std::string>& onlyKey) {
  const Properties properties = table.details().shown;
  Rows rows = textRows({"key", "value"});
  if (onlyKey) {
    const std::string missing = fmt::format("Table {} does not have property: {}", table.name(), *onlyKey);
    addTextRow(rows, {*onlyKey, propertyOr(properties, *onlyKey, missing)});
  } else {
    for (const auto& [key, value] : properties) addTextRow(rows, {key, value});
  }
  return rows;
}

}  // namespace

Rows run(StatementContext& context, const sql::Describe& statement) {
  using Kind = sql::Describe::Kind;
  if (statement.kind == Kind::kNamespace) return describeNamespace(context, statement);
  if (statement.kind == Kind::kHistory) return describeHistory(context, statement);
  if (statement.kind == Kind::kQuery) return describeColumns(columnsOfQuery(context, *statement.query));
  const TablePtr table = findDescribed(context, statement.name);
  const std::vector<Field> columns = columnsOfName(context, statement.name, table);
  if (!statement.column.empty()) return describeOneColumn(columns, statement.column);
  Rows rows = describeColumns(columns);
  if (table) describePartitioning(rows, *table);
  if (table && statement.extended) describeDetails(rows, *table);
  return rows;
}

Rows run(StatementContext& context, const sql::Show& statement) {
  using Kind = sql::Show::Kind;
  Rows rows;
  switch (statement.kind) {
    case Kind::kNamespaces: return ofRealLakehouse(context, statement, showNamespaces(context, statement));
    case Kind::kTables: return ofRealLakehouse(context, statement, showTablesOrViews(context, statement));
    case Kind::kViews: return showTablesOrViews(context, statement);
    case Kind::kTablesExtended:
      return ofRealLakehouse(context, statement, showTablesExtended(context, statement));
    case Kind::kProperties:
      return showProperties(*requireDescribed(context, statement.name), statement.pattern);
    case Kind::kCatalogs:
      rows = textRows({"catalog"});
      for (const std::string& name : context.session.catalogs().names()) {
        if (isShown(statement, name)) addTextRow(rows, {name});
      }
      break;
    case Kind::kCurrentNamespace: {
      const sql::Name current = context.session.catalogs().current();
      rows = textRows({"catalog", "namespace"});
      addTextRow(rows, {current.front(), sql::formatName({current.begin() + 1, current.end()})});
      break;
    }
    case Kind::kColumns:
      rows = textRows({"col_name"});
      for (const Field& column :
           columnsOfName(context, statement.name, findDescribed(context, statement.name))) {
        addTextRow(rows, {column.name});
      }
      break;
    case Kind::kCreateTable: {
      rows = textRows({"createtab_stmt"});
      addTextRow(rows, {createTableText(*requireDescribed(context, statement.name))});
      break;
    }
    case Kind::kFunctions: fail(ErrorCode::kInternal, "SHOW FUNCTIONS is not about catalogs");
  }
  return rows;
}

}  // namespace sandur::session
