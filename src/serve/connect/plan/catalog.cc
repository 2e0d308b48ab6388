#include <algorithm>
#include <set>

#include "dialect/functions/functions.h"
#include "serve/connect/plan/planner.h"
#include "session/cache.h"
#include "session/resolver.h"
#include "sql/parser.h"

// spark.catalog. Clients read the columns of its answers by position.
namespace sandur::connect {
namespace {

using Catalog = proto::Catalog;
using session::Context;

Value text(std::string value) { return Value::ofString(std::move(value)); }
Frame answer(bool value) { return frameOfValue("value", Value::ofBool(value), TypeKind::kBoolean); }
Frame answer(std::string value) { return frameOfValue("value", text(std::move(value)), TypeKind::kString); }

// The rows whose first cell matches the pattern, if there is one.
Frame listing(std::string_view columns, std::vector<Value::Items> rows, const std::string& pattern = "") {
  std::erase_if(rows, [&](const auto& row) {
    return !pattern.empty() && !sql::matchesPattern(row[0].asString(), pattern);
  });
  return frameOf(dialect::values({sql::parseType(columns).fields, std::move(rows)}));
}

Frame noAnswer() { return frameOf(dialect::values(Rows{})); }

template <typename Statement>
Frame perform(Context& context, Statement statement) {
  session::execute(context, {std::move(statement)});
  return noAnswer();
}

sql::Name nameIn(const std::string& space, const std::string& name) {
  sql::Name parts = space.empty() ? sql::Name{} : sql::parseName(space);
  for (std::string& part : name.empty() ? sql::Name{} : sql::parseName(name))
    parts.push_back(std::move(part));
  return parts;
}

constexpr std::string_view kDatabaseColumns =
    "name string, catalog string, description string, locationUri string";

Value::Items databaseRow(const session::NamespaceName& name) {
  const bool stored = name.catalog->namespaceExists(name.space);
  const Properties properties = stored ? name.catalog->namespaceProperties(name.space) : Properties{};
  return {text(sql::formatName(name.space)),
          text(name.catalogName),
          {},
          text(propertyOr(properties, "location", ""))};
}

Frame listDatabases(Context& context, const std::string& pattern) {
  const std::string catalogName = context.catalogs().current()[0];
  session::NamespaceName name = context.catalogs().rootOf(catalogName);
  std::set<iceberg::Namespace> spaces{context.catalogs().defaultNamespace(catalogName)};
  for (auto& space : name.catalog->listNamespaces({})) spaces.insert(std::move(space));
  std::vector<Value::Items> rows;
  for (const auto& space : spaces) rows.push_back(databaseRow({catalogName, name.catalog, space}));
  return listing(kDatabaseColumns, std::move(rows), pattern);
}

session::NamespaceName existingNamespace(Context& context, const std::string& text) {
  session::NamespaceName name = context.catalogs().resolveNamespace(nameIn(text, ""));
  if (!context.catalogs().exists(name))
    fail(ErrorCode::kNotFound, "namespace not found: {}", name.toString());
  return name;
}

constexpr std::string_view kTableColumns =
    "name string, catalog string, namespace array<string>, description string, tableType string, isTemporary "
    "boolean";

Value::Items tableRow(const session::TableName& name) {
  Value::Items space;
  for (const std::string& level : name.id.space) space.push_back(text(level));
  const Properties properties = name.load().metadata->properties;
  return {text(name.id.name),
          text(name.catalogName),
          Value::ofItems(std::move(space)),
          properties.contains("comment") ? text(properties.at("comment")) : Value{},
          text("MANAGED"),
          Value::ofBool(false)};
}

Value::Items viewRow(const session::View& view) {
  return {text(view.name), {}, Value::ofItems({}), {}, text("TEMPORARY"), Value::ofBool(true)};
}

const session::View* findView(const Context& context, const sql::Name& name) {
  const auto found = name.size() == 1 ? context.views.find(toLower(name[0])) : context.views.end();
  return found == context.views.end() ? nullptr : &found->second;
}

Frame listTables(Context& context, const proto::ListTables& call) {
  const session::NamespaceName name = existingNamespace(context, call.db_name());
  std::vector<Value::Items> rows;
  if (name.catalog->namespaceExists(name.space)) {
    for (const auto& id : name.catalog->listTables(name.space))
      rows.push_back(tableRow({name.catalogName, name.catalog, id}));
  }
  for (const auto& [key, view] : context.views) rows.push_back(viewRow(view));
  return listing(kTableColumns, std::move(rows), call.pattern());
}

Frame listColumns(Context& context, const sql::Name& name) {
  std::vector<Field> fields = relate(context, {.node = sql::TableRef{.name = name}}, {}).schema().fields;
  std::vector<iceberg::PartitionField> partitioning;
  if (findView(context, name) == nullptr) {
    const iceberg::Table table = context.catalogs().resolveTable(name).load();
    fields = engine::asSparkShows(Type::structOf(table.metadata->schema().fields)).fields;
    partitioning = table.metadata->defaultSpec().fields;
  }
  std::vector<Value::Items> rows;
  for (const Field& field : fields) {
    const auto partitionsBy = [&](Transform::Kind kind) {
      return Value::ofBool(std::ranges::any_of(
          partitioning, [&](const auto& by) { return by.sourceId == field.id && by.transform.is(kind); }));
    };
    rows.push_back({text(field.name), field.doc.empty() ? Value{} : text(field.doc),
                    text(sqlTypeName(field.type)), Value::ofBool(!field.required),
                    partitionsBy(Transform::Kind::kIdentity), partitionsBy(Transform::Kind::kBucket),
                    Value::ofBool(false)});
  }
  return listing(
      "name string, description string, dataType string, nullable boolean, isPartition boolean, isBucket "
      "boolean, isCluster boolean",
      std::move(rows));
}

bool tableExists(Context& context, const sql::Name& name) {
  if (findView(context, name) != nullptr) return true;
  const session::TableName table = context.catalogs().resolveTable(name);
  return table.catalog->tableExists(table.id);
}

Frame getTable(Context& context, const sql::Name& name) {
  const session::View* view = findView(context, name);
  return listing(kTableColumns,
                 {view != nullptr ? viewRow(*view) : tableRow(context.catalogs().resolveTable(name))});
}

Frame listCatalogs(Context& context, const std::string& pattern) {
  std::vector<Value::Items> rows;
  for (std::string& name : context.catalogs().names()) rows.push_back({text(std::move(name)), {}});
  return listing("name string, description string", std::move(rows), pattern);
}

}  // namespace

Frame planStep(const Planner& planner, const Catalog& call) {
  Context& context = planner.context;
  switch (call.cat_type_case()) {
    case Catalog::kCurrentCatalog: return answer(context.catalogs().current()[0]);
    case Catalog::kCurrentDatabase: return answer(context.analysis().functions.currentNamespace);
    case Catalog::kSetCurrentCatalog:
      return perform(context,
                     sql::Use{sql::Use::Kind::kCatalog, {call.set_current_catalog().catalog_name()}});
    case Catalog::kSetCurrentDatabase:
      return perform(context, sql::Use{sql::Use::Kind::kNamespace,
                                       sql::parseName(call.set_current_database().db_name())});
    case Catalog::kListCatalogs: return listCatalogs(context, call.list_catalogs().pattern());
    case Catalog::kListDatabases: return listDatabases(context, call.list_databases().pattern());
    case Catalog::kGetDatabase:
      return listing(kDatabaseColumns,
                     {databaseRow(existingNamespace(context, call.get_database().db_name()))});
    case Catalog::kDatabaseExists:
      return answer(context.catalogs().exists(
          context.catalogs().resolveNamespace(sql::parseName(call.database_exists().db_name()))));
    case Catalog::kListTables: return listTables(context, call.list_tables());
    case Catalog::kGetTable:
      return getTable(context, nameIn(call.get_table().db_name(), call.get_table().table_name()));
    case Catalog::kTableExists:
      return answer(
          tableExists(context, nameIn(call.table_exists().db_name(), call.table_exists().table_name())));
    case Catalog::kListColumns:
      return listColumns(context, nameIn(call.list_columns().db_name(), call.list_columns().table_name()));
    case Catalog::kFunctionExists:
      return answer(
          std::ranges::count(dialect::functionNames(), toLower(call.function_exists().function_name())) > 0);
    case Catalog::kDropTempView:
      return answer(context.views.erase(toLower(call.drop_temp_view().view_name())) > 0);
    case Catalog::kIsCached:
      return answer(context.cache().isCached(sql::parseName(call.is_cached().table_name())));
    case Catalog::kCacheTable:
      context.cache().cacheTable(sql::parseName(call.cache_table().table_name()), true);
      return noAnswer();
    case Catalog::kUncacheTable:
      context.cache().uncacheTable(sql::parseName(call.uncache_table().table_name()));
      return noAnswer();
    case Catalog::kRefreshTable:
      context.cache().refreshTable(sql::parseName(call.refresh_table().table_name()));
      return noAnswer();
    case Catalog::kClearCache: context.cache().releaseAll(); return noAnswer();
    case Catalog::kRefreshByPath:
      context.cache().refreshPath(call.refresh_by_path().path());
      return noAnswer();
    default: failUnsupported(call, call.cat_type_case());
  }
}

}  // namespace sandur::connect
