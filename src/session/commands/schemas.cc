// CREATE, ALTER and DROP of a namespace.
#include "base/error.h"
#include "session/cache.h"
#include "session/commands/ddl.h"
#include "session/commands/schema_properties.h"
#include "session/routines/function_records.h"
#include "session/views/global_views.h"
#include "session/views/view_records.h"

namespace sandur::session {
namespace {

// As DROP TABLE does it, so their files are kept.
void dropTablesIn(SessionState& session, const NamespaceName& name) {
  // A name may hide others: an Iceberg table an external one, and that a folder of Tables/.
  constexpr int kTablesOfOneName = 3;
  for (int pass = 0; pass < kTablesOfOneName; ++pass) {
    for (const TableIdentifier& id : name.catalog->listTables(name.space)) {
      const TableName table{name.catalogName, name.catalog, id};
      session.engine.checkInterrupt();
      session.cache().releaseAllOf(table.parts());
      name.catalog->drop(id, false, table.toString());
    }
  }
}

}  // namespace

Rows run(StatementContext& context, const sql::CreateNamespace& statement) {
  SessionState& session = context.session;
  const NamespaceName name = session.catalogs().resolveNewNamespace(statement.name);
  if (name.catalogName == kSessionCatalog && isGlobalNamespace(name.space))
    fail(ErrorCode::kAnalysis, "{} is kept for global temporary views. Use another name", kGlobalNamespace);
  if (statement.ifNotExists && name.catalog->namespaceExists(name.space)) return {};
  Properties ofFolder = statement.properties;
  if (ofFolder.contains("location")) ofFolder["location"] = session.locate(ofFolder["location"]);
  const bool keeps = keepsProperties(session, name);
  Properties kept;
  if (keeps) {
    std::swap(kept, ofFolder);
    ofFolder.insert(kept.extract("location"));
  }
  try {
    name.catalog->createNamespace(name.space, ofFolder);
    if (keeps) setSchemaProperties(session, name, kept);
  } catch (const Error& error) {
    if (!statement.ifNotExists || error.code() != ErrorCode::kAlreadyExists) throw;
  }
  return {};
}

Rows run(StatementContext& context, const sql::AlterNamespace& statement) {
  SessionState& session = context.session;
  const NamespaceName name = session.catalogs().resolveNamespace(statement.name);
  if (!session.catalogs().exists(name)) {
    fail("SCHEMA_NOT_FOUND"_class, "Namespace {} not found{}. SHOW NAMESPACES lists those that exist",
         name.toString(), name.suggestion());
  }
  if (statement.set.contains("location"))
    fail(ErrorCode::kUnsupported, "A schema is its folder, and its location cannot change");
  Properties properties = schemaPropertiesOf(session, name);
  for (const auto& [key, value] : statement.set) properties[key] = value;
  for (const std::string& key : statement.unset) properties.erase(key);
  setSchemaProperties(session, name, properties);
  return {};
}

Rows run(StatementContext& context, const sql::DropNamespace& statement) {
  SessionState& session = context.session;
  const NamespaceName name = session.catalogs().resolveNamespace(statement.name);
  const std::vector<std::string> views = storedViewsIn(session, name);
  const std::vector<std::string> functions = storedFunctionsIn(session, name);
  const bool hasRecords = !views.empty() || !functions.empty();
  if (statement.ifExists && !hasRecords && !name.catalog->namespaceExists(name.space)) return {};
  // In Iceberg's directory catalog Spark, too, drops only an empty namespace, whatever CASCADE says.
  if (statement.cascade && !name.space.empty() && !session.catalogs().isIcebergCatalog(name.catalogName) &&
      name.catalog->listNamespaces(name.space).empty()) {
    dropTablesIn(session, name);
    for (const std::string& view : views)
      removeStoredView(session, {name.catalogName, name.catalog, {name.space, view}});
    for (const std::string& function : functions)
      removeStoredFunction(session, {name.catalogName, name.catalog, {name.space, function}});
  } else if (hasRecords) {
    fail(ErrorCode::kAnalysis, "SCHEMA_NOT_EMPTY"_class,
         "Namespace {} is not empty: it holds the {}. Drop what it holds first", name.toString(),
         views.empty() ? "function " + functions.front() : "view " + views.front());
  }
  name.catalog->dropNamespace(name.space);
  setSchemaProperties(session, name, {});
  return {};
}

}  // namespace sandur::session
