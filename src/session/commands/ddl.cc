#include "session/commands/ddl.h"

#include "base/error.h"
#include "dialect/functions/types.h"
#include "session/dml/rule_changes.h"
#include "session/files/plain_alteration.h"
#include "session/files/plain_tables.h"
#include "session/names/table_names.h"
#include "session/views/view_records.h"
#include "session/views/views.h"
#include "sql/column_definition.h"
#include "table/catalog.h"
#include "table/collation.h"

namespace sandur::session {
namespace {

// CREATE TABLE delta.NAME makes a namespace of that name, unless the table is to be Delta.
TableName nameToCreate(SessionState& session, const sql::Name& table, const std::string& provider) {
  TableName name = tableNameOf(session, table);
  if (!beginsWithFormat(session, table) || isSurelyPath(session, table) ||
      (provider.empty() && name.exists()))
    return name;
  TableName whole = session.catalogs().resolveTable(table);
  const bool isDelta = session.catalogs().formatOfNew(whole, provider) == session.tablesFormat().name();
  return isDelta && beginsWithDelta(session, table) ? name : whole;
}

void refuseIfShortcut(SessionState& session, const TableName& name) {
  const std::optional<TableEntry> entry = name.entry();
  if (entry && entry->format == session.tablesFormat().name() && !entry->folder.empty())
    refuseShortcut(session, entry->folder, name.toString());
}

std::vector<TableChange> underDefaultCollation(const Table& table, std::vector<TableChange> changes) {
  const std::string collation = propertyOr(table.properties(), kDefaultCollationKey, "");
  for (TableChange& change : changes) {
    auto* add = std::get_if<AddColumn>(&change);
    if (add != nullptr && !collation.empty() && dialect::holdsKind(add->field.type, TypeKind::kString))
      sql::applyDefaultCollation(parseCollation(collation).name, add->rule, add->field);
  }
  return changes;
}

}  // namespace

Rows run(StatementContext& context, const sql::Use& statement) {
  Catalogs& catalogs = context.session.catalogs();
  NamespaceName name = statement.kind == sql::Use::Kind::kCatalog ? catalogs.rootOf(join(statement.name, "."))
                                                                  : catalogs.resolveNamespace(statement.name);
  if (name.space.empty()) {
    if (name.catalogName == catalogs.current().front()) return {};
    name.space = catalogs.defaultNamespace(name.catalogName);
  }
  catalogs.use(name);
  return {};
}

TableDefinition definitionOf(const sql::CreateTable& statement) {
  return {statement.columns,  statement.partitioning, statement.properties, statement.provider,
          statement.location, statement.rules,        statement.clustering, statement.options};
}

std::unique_ptr<Write> beginCreate(SessionState& session, const sql::Name& table, TableDefinition definition,
                                   sql::CreateTable::Mode mode, WriteKind kind) {
  using Mode = sql::CreateTable::Mode;
  const TableName name = nameToCreate(session, table, definition.provider);
  if (mode == Mode::kIfNotExists && (name.exists() || hasStoredView(session, name))) return nullptr;
  requireNoViewCalled(session, name);
  if (definition.location) definition.location = session.locate(*definition.location);
  definePlainFiles(session, name, definition, kind);
  if (mode == Mode::kReplace || mode == Mode::kCreateOrReplace) {
    refuseIfShortcut(session, name);
    if (definition.location && kind != WriteKind::kDefine)
      refuseIfShortcut(
          session, tableNameOf(session, {std::string(session.tablesFormat().name()), *definition.location}));
  }
  try {
    return session.catalogs().stageCreate(name, definition,
                                          mode == Mode::kReplace           ? CreateMode::kReplace
                                          : mode == Mode::kCreateOrReplace ? CreateMode::kCreateOrReplace
                                                                           : CreateMode::kCreate,
                                          kind);
  } catch (const Error& error) {
    if (mode == Mode::kReplace && error.code() == ErrorCode::kNotFound) name.load();  // it suggests a name
    if (mode != Mode::kIfNotExists || error.code() != ErrorCode::kAlreadyExists) throw;
    return nullptr;
  }
}

Rows run(StatementContext& context, const sql::AlterTable& statement) {
  SessionState& session = context.session;
  const TableName name = tableNameOf(session, statement.table);
  const TablePtr table = name.load();
  const std::vector<TableChange> changes = underDefaultCollation(*table, statement.changes);
  if (const PlainTable* plain = asPlain(*table)) {
    alterPlainTable(context, *plain, changes);
    return {};
  }
  if (table->format() == session.tablesFormat().name())
    refuseShortcut(session, table->folder(), name.toString());
  const std::unique_ptr<Write> write = table->begin({WriteKind::kDefine});
  alterChecked(context, *write, changes);
  write->commit();
  return {};
}

Rows run(StatementContext& context, const sql::CreateTable& statement) {
  checkDefinition(context, definitionOf(statement));
  const std::unique_ptr<Write> write = beginCreate(context.session, statement.name, definitionOf(statement),
                                                   statement.mode, WriteKind::kDefine);
  try {
    if (write) write->commit();
  } catch (const Error& error) {
    if (statement.mode != sql::CreateTable::Mode::kIfNotExists || error.code() != ErrorCode::kAlreadyExists)
      throw;
  }
  return {};
}

Rows run(StatementContext& context, const sql::DropTable& statement) {
  const TableName name = tableNameOf(context.session, statement.name);
  if (statement.ifExists && !name.exists()) return {};
  if (name.format != nullptr) {
    const std::optional<TableEntry> entry = name.entry();
    if (!entry)
      fail(ErrorCode::kNotFound, "TABLE_OR_VIEW_NOT_FOUND"_class, "Table {} not found. Check the path",
           name.toString());
    refuseIfShortcut(context.session, name);
    // As in Spark, where such a table is external.
    context.session.notice(fmt::format("{} has no name to drop, and its files stay.", name.toString()));
    return {};
  }
  try {
    name.catalog->drop(name.id, statement.purge, name.toString());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    failReworded(error, "{}{}", error.what(), name.suggestion());
  }
  return {};
}

}  // namespace sandur::session
