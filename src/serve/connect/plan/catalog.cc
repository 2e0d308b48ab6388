#include <algorithm>
#include <set>

#include "serve/connect/plan/planner.h"
#include "serve/connect/plan/types.h"
#include "session/cache.h"
#include "session/commands/schema_properties.h"
#include "session/names/resolver.h"
#include "session/views/global_views.h"
#include "session/views/view_records.h"
#include "session/views/views.h"
#include "sql/parser.h"

// spark.catalog. Clients read the columns of its answers by position.
namespace sandur::connect {
namespace {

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
Frame perform(session::StatementContext& context, Statement statement) {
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

Value::Items databaseRow(session::SessionState& session, const session::NamespaceName& name) {
  const Properties kept = session::schemaPropertiesOf(session, name);
  const bool stored = name.catalog->namespaceExists(name.space);
  const Properties properties = stored ? name.catalog->namespaceProperties(name.space) : Properties{};
  return {text(sql::formatName(name.space)), text(name.catalogName),
          kept.contains("comment") ? text(kept.at("comment")) : Value{},
          text(propertyOr(properties, "location", ""))};
}

Frame listDatabases(session::StatementContext& context, const std::string& pattern) {
  const std::string catalogName = context.session.catalogs().current()[0];
  session::NamespaceName name = context.session.catalogs().rootOf(catalogName);
  std::set<Namespace> spaces{context.session.catalogs().defaultNamespace(catalogName)};
  for (auto& space : name.catalog->listNamespaces({})) spaces.insert(std::move(space));
  std::vector<Value::Items> rows;
  for (const auto& space : spaces)
    rows.push_back(databaseRow(context.session, {catalogName, name.catalog, space}));
  for (const Namespace& space : context.session.catalogs().attachedNamespaces()) {
    if (catalogName == session::kSessionCatalog && !spaces.contains(space))
      rows.push_back({text(sql::formatName(space)), text(catalogName), {}, text("")});
  }
  return listing(kDatabaseColumns, std::move(rows), pattern);
}

session::NamespaceName existingNamespace(session::StatementContext& context, const std::string& text) {
  session::NamespaceName name = context.session.catalogs().resolveNamespace(nameIn(text, ""));
  if (!context.session.catalogs().exists(name))
    fail("SCHEMA_NOT_FOUND"_class, "namespace not found: {}", name.toString());
  return name;
}

constexpr std::string_view kTableColumns =
    "name string, catalog string, namespace array<string>, description string, tableType string, isTemporary "
    "boolean";

// A table that cannot be read is still listed.
Value commentOf(const session::TableName& name) {
  try {
    const Properties properties = name.load()->properties();
    return properties.contains("comment") ? text(properties.at("comment")) : Value{};
  } catch (const Error& error) {
    const ErrorCode code = error.code();
    if (code != ErrorCode::kCorrupt && code != ErrorCode::kUnsupported && code != ErrorCode::kNotFound) throw;
    return {};
  }
}

Value::Items tableRow(const session::TableName& name) {
  Value::Items space;
  for (const std::string& level : name.id.space) space.push_back(text(level));
  const std::optional<TableEntry> entry = name.entry();
  if (!entry)
    fail("TABLE_OR_VIEW_NOT_FOUND"_class, "Table {} not found{}", name.toString(), name.suggestion());
  return {text(name.id.name),
          text(name.catalogName),
          Value::ofItems(std::move(space)),
          commentOf(name),
          text(entry->external ? "EXTERNAL" : "MANAGED"),
          Value::ofBool(false)};
}

Value::Items temporaryViewRow(const std::string& name, bool isGlobal) {
  Value::Items space;
  if (isGlobal) space.push_back(text(std::string(session::kGlobalNamespace)));
  return {text(name), {}, Value::ofItems(std::move(space)), {}, text("TEMPORARY"), Value::ofBool(true)};
}

// A view that cannot be read is still listed.
Value::Items storedViewRow(session::SessionState& session, const session::TableName& name) {
  Value::Items space;
  for (const std::string& level : name.id.space) space.push_back(text(level));
  std::string comment;
  try {
    comment = session::findStoredView(session, name).value_or(session::View{}).comment;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt && error.code() != ErrorCode::kUnsupported) throw;
  }
  return {text(toLower(name.id.name)),
          text(name.catalogName),
          Value::ofItems(std::move(space)),
          comment.empty() ? Value{} : text(comment),
          text("VIEW"),
          Value::ofBool(false)};
}

Frame listTables(session::StatementContext& context, const proto::ListTables& call) {
  const sql::Name given = nameIn(call.db_name(), "");
  const session::NamespaceName name = session::isGlobalNamespace(given)
                                          ? context.session.catalogs().resolveNamespace(given)
                                          : existingNamespace(context, call.db_name());
  std::vector<Value::Items> rows;
  if (name.catalog->namespaceExists(name.space)) {
    for (const auto& id : name.catalog->listTables(name.space))
      rows.push_back(tableRow({name.catalogName, name.catalog, id}));
  }
  for (const auto& [kind, space, view] : session::viewsShownIn(context.session, name)) {
    if (kind == sql::ViewKind::kStored) {
      rows.push_back(storedViewRow(context.session, {name.catalogName, name.catalog, {space, view}}));
    } else {
      const bool isGlobal = kind == sql::ViewKind::kGlobal;
      rows.push_back(temporaryViewRow(isGlobal ? view : context.session.views.at(view).name, isGlobal));
    }
  }
  std::ranges::stable_sort(rows, {}, [](const Value::Items& row) {
    return std::pair(row.back().asBool(), row.back().asBool() ? "" : std::string(row[0].asString()));
  });
  return listing(kTableColumns, std::move(rows), call.pattern());
}

Frame listColumns(session::StatementContext& context, const sql::Name& name) {
  std::vector<Field> fields = relate(context, {.node = sql::TableRef{.name = name}}, {}).schema().fields;
  std::vector<PartitionTerm> partitioning;
  std::vector<sql::Name> clustering;
  if (const session::View* view = context.resolver().findView(name)) {
    for (size_t i = 0; i < view->fields.size(); ++i) fields.at(i).doc = view->fields[i].doc;
  } else {
    const TablePtr table = context.resolver().table(name);
    clustering = table->details().clustering;
    fields = engine::asSparkShows(Type::structOf(table->schema().fields)).fields;
    partitioning = table->partitioning();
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
                    Value::ofBool(std::ranges::count(clustering, sql::Name{field.name}) > 0)});
  }
  return listing(
      "name string, description string, dataType string, nullable boolean, isPartition boolean, isBucket "
      "boolean, isCluster boolean",
      std::move(rows));
}

bool tableExists(session::StatementContext& context, const sql::Name& name) {
  return session::isViewName(context.session, name) || context.resolver().targetExists(name);
}

Frame getTable(session::StatementContext& context, const sql::Name& name) {
  const session::View* view =
      session::isViewName(context.session, name) ? context.resolver().findView(name) : nullptr;
  if (view == nullptr) return listing(kTableColumns, {tableRow(context.resolver().nameOf(name))});
  return listing(
      kTableColumns,
      {view->isStored() ? storedViewRow(context.session, context.session.catalogs().resolveTable(name))
                        : temporaryViewRow(view->name, name.size() > 1)});
}

// Of createTable and createExternalTable.
template <typename Call>
sql::CreateTable creationOf(const Call& call) {
  sql::CreateTable create{.name = sql::parseName(call.table_name()), .provider = toLower(call.source())};
  if (call.has_schema()) create.columns = typeOf(call.schema()).fields;
  if (call.has_path()) create.location = call.path();
  for (const auto& [key, value] : call.options()) {
    if (equalsIgnoreCase(key, "path")) {
      create.location = value;
    } else {
      create.options[toLower(key)] = value;
      if (create.provider != "csv" && create.provider != "json") create.properties[key] = value;
    }
  }
  if (create.columns.empty() && !create.location)
    fail(ErrorCode::kInvalidArgument, "Give the table {} a schema, or the path of a Delta table or of files",
         call.table_name());
  return create;
}

Frame listCatalogs(session::StatementContext& context, const std::string& pattern) {
  std::vector<Value::Items> rows;
  for (std::string& name : context.session.catalogs().names()) rows.push_back({text(std::move(name)), {}});
  return listing("name string, description string", std::move(rows), pattern);
}

}  // namespace

Frame planStep(const Planner& planner, const proto::Catalog& call) {
  session::StatementContext& context = planner.context;
  switch (call.cat_type_case()) {
    case proto::Catalog::kCurrentCatalog: return answer(context.session.catalogs().current()[0]);
    case proto::Catalog::kCurrentDatabase: return answer(context.analysis().functions.currentNamespace);
    case proto::Catalog::kSetCurrentCatalog:
      return perform(context,
                     sql::Use{sql::Use::Kind::kCatalog, {call.set_current_catalog().catalog_name()}});
    case proto::Catalog::kSetCurrentDatabase:
      return perform(context, sql::Use{sql::Use::Kind::kNamespace,
                                       sql::parseName(call.set_current_database().db_name())});
    case proto::Catalog::kListCatalogs: return listCatalogs(context, call.list_catalogs().pattern());
    case proto::Catalog::kListDatabases: return listDatabases(context, call.list_databases().pattern());
    case proto::Catalog::kGetDatabase:
      return listing(
          kDatabaseColumns,
          {databaseRow(context.session, existingNamespace(context, call.get_database().db_name()))});
    case proto::Catalog::kDatabaseExists:
      return answer(context.session.catalogs().exists(
          context.session.catalogs().resolveNamespace(sql::parseName(call.database_exists().db_name()))));
    case proto::Catalog::kListTables: return listTables(context, call.list_tables());
    case proto::Catalog::kGetTable:
      return getTable(context, nameIn(call.get_table().db_name(), call.get_table().table_name()));
    case proto::Catalog::kTableExists:
      return answer(
          tableExists(context, nameIn(call.table_exists().db_name(), call.table_exists().table_name())));
    case proto::Catalog::kListColumns:
      return listColumns(context, nameIn(call.list_columns().db_name(), call.list_columns().table_name()));
    case proto::Catalog::kCreateExternalTable:
      return perform(context, creationOf(call.create_external_table()));
    case proto::Catalog::kCreateTable: {
      sql::CreateTable create = creationOf(call.create_table());
      if (!call.create_table().description().empty())
        create.properties["comment"] = call.create_table().description();
      return perform(context, std::move(create));
    }
    case proto::Catalog::kFunctionExists: return planStep(planner, call.function_exists());
    case proto::Catalog::kGetFunction: return planStep(planner, call.get_function());
    case proto::Catalog::kListFunctions: return planStep(planner, call.list_functions());
    case proto::Catalog::kDropTempView:
      return answer(context.session.views.erase(toLower(call.drop_temp_view().view_name())) > 0);
    case proto::Catalog::kDropGlobalTempView:
      return answer(session::dropTemporaryView(context.session, {std::string(session::kGlobalNamespace),
                                                                 call.drop_global_temp_view().view_name()}));
    case proto::Catalog::kIsCached:
      return answer(context.session.cache().isCached(context, sql::parseName(call.is_cached().table_name())));
    case proto::Catalog::kCacheTable:
      context.session.cache().cacheTable(context, sql::parseName(call.cache_table().table_name()), true);
      return noAnswer();
    case proto::Catalog::kUncacheTable:
      context.session.cache().uncacheTable(context, sql::parseName(call.uncache_table().table_name()));
      return noAnswer();
    case proto::Catalog::kRefreshTable:
      context.session.cache().refreshTable(context, sql::parseName(call.refresh_table().table_name()));
      return noAnswer();
    case proto::Catalog::kRecoverPartitions:
      return perform(context, sql::Refresh{sql::parseName(call.recover_partitions().table_name())});
    case proto::Catalog::kClearCache: context.session.cache().releaseAll(); return noAnswer();
    case proto::Catalog::kRefreshByPath:
      context.session.cache().refreshPath(call.refresh_by_path().path());
      return noAnswer();
    default: failUnsupported(call, call.cat_type_case());
  }
}

}  // namespace sandur::connect
