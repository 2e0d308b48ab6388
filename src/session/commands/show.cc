#include <algorithm>
#include <set>

#include "base/error.h"
#include "session/commands/ddl.h"
#include "session/commands/describe.h"
#include "session/commands/show_extended.h"
#include "session/commands/show_partitions.h"
#include "session/commands/table_text.h"
#include "session/names/resolver.h"
#include "session/views/global_views.h"
#include "session/views/views.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

bool isShown(const sql::Show& statement, std::string_view name) {
  return !statement.pattern || sql::matchesPattern(name, *statement.pattern);
}

Rows showNamespaces(StatementContext& context, const sql::Show& statement) {
  Catalogs& catalogs = context.session.catalogs();
  const NamespaceName parent = statement.name.empty() ? catalogs.rootOf(catalogs.current().front())
                                                      : catalogs.resolveNamespace(statement.name);
  Rows rows = textRows({"namespace"});
  std::vector<Namespace> spaces;
  if (catalogs.isLikeFabric(parent.catalogName) && parent.space.size() == 1 &&
      equalsIgnoreCase(parent.space[0], catalogs.lakehouseName())) {
    // As in Fabric, the lakehouse has the schemas.
    spaces.push_back({parent.space[0], "dbo"});
    for (const Namespace& schema : parent.catalog->listNamespaces({})) {
      if (!equalsIgnoreCase(schema[0], parent.space[0])) spaces.push_back({parent.space[0], schema[0]});
    }
  }
  if (!isImplicit(context, parent))
    std::ranges::move(parent.catalog->listNamespaces(parent.space), std::back_inserter(spaces));
  if (parent.space.empty() && parent.catalogName == kSessionCatalog)
    std::ranges::move(catalogs.attachedNamespaces(), std::back_inserter(spaces));
  for (const Namespace& space : std::set(spaces.begin(), spaces.end())) {
    if (isShown(statement, sql::formatName(space))) addTextRow(rows, {sql::formatName(space)});
  }
  return rows;
}

// As in Spark, the tables of an Iceberg catalog come without the temporary views.
Rows showTablesOrViews(StatementContext& context, const sql::Show& statement) {
  Catalogs& catalogs = context.session.catalogs();
  const bool onlyViews = statement.kind == sql::Show::Kind::kViews;
  const NamespaceName name = catalogs.resolveNamespace(statement.name);
  Rows rows = textRows({"namespace", onlyViews ? "viewName" : "tableName"});
  rows.columns.push_back({.name = "isTemporary", .type = Type::of(TypeKind::kBoolean)});
  const auto add = [&](const Namespace& space, const std::string& table, bool isTemporary) {
    if (isShown(statement, table))
      rows.rows.push_back(
          {Value::ofString(sql::formatName(space)), Value::ofString(table), Value::ofBool(isTemporary)});
  };
  const bool isGlobal = isGlobalNamespace(name.space);
  if (onlyViews && !isGlobal && !catalogs.exists(name))
    fail("SCHEMA_NOT_FOUND"_class, "Namespace {} not found{}", name.toString(), name.suggestion());
  if (!onlyViews && !isGlobal && !isImplicit(context, name)) {
    for (const TableIdentifier& id : name.catalog->listTables(name.space)) add(id.space, id.name, false);
  }
  const bool withTemporary = onlyViews || isGlobal || catalogs.isLikeFabric(name.catalogName);
  const std::vector<ListedView> views = viewsShownIn(context.session, name);
  for (const ListedView& view : views) {
    if (view.kind == sql::ViewKind::kStored) add(view.space, view.name, false);
  }
  std::ranges::stable_sort(rows.rows, {},
                           [](const Value::Items& row) { return std::string(row[1].asString()); });
  for (const ListedView& view : views) {
    if (view.kind != sql::ViewKind::kStored && withTemporary) add(view.space, view.name, true);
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

Rows showProperties(StatementContext& context, const sql::Name& name,
                    const std::optional<std::string>& onlyKey) {
  const View* view = context.resolver().findView(name);
  const TablePtr table = view != nullptr ? nullptr : context.resolver().table(name);
  const Properties properties = redacted(view != nullptr ? view->properties : table->details().shown);
  Rows rows = textRows({"key", "value"});
  if (onlyKey) {
    const std::string missing =
        fmt::format("Table {} does not have property: {}",
                    table              ? table->name()
                    : view->isStored() ? context.session.catalogs().resolveTable(name).toString()
                                       : sql::formatName(name),
                    *onlyKey);
    addTextRow(rows, {*onlyKey, propertyOr(properties, *onlyKey, missing)});
  } else {
    for (const auto& [key, value] : properties) addTextRow(rows, {key, value});
  }
  return rows;
}

}  // namespace

Rows run(StatementContext& context, const sql::Show& statement) {
  using Kind = sql::Show::Kind;
  Rows rows;
  switch (statement.kind) {
    case Kind::kNamespaces: return ofRealLakehouse(context, statement, showNamespaces(context, statement));
    case Kind::kTables: return ofRealLakehouse(context, statement, showTablesOrViews(context, statement));
    case Kind::kViews: return showTablesOrViews(context, statement);
    case Kind::kTablesExtended:
      return ofRealLakehouse(context, statement, showTablesExtended(context, statement));
    case Kind::kProperties: return showProperties(context, statement.name, statement.pattern);
    case Kind::kPartitions: return showPartitions(context, statement);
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
      for (const Field& column : describedColumns(context, statement.name)) {
        addTextRow(rows, {column.name});
      }
      break;
    case Kind::kCreateTable: {
      rows = textRows({"createtab_stmt"});
      if (const View* view = context.resolver().findView(statement.name);
          view != nullptr && view->isStored()) {
        addTextRow(rows, {createViewText(context.session.catalogs().resolveTable(statement.name), *view)});
        break;
      }
      const TablePtr table = context.resolver().table(statement.name);
      addTextRow(rows, {createTableText(*table, isInWarehouse(context, *table) ||
                                                    isExternal(context, statement.name, *table))});
      break;
    }
    case Kind::kFunctions: fail(ErrorCode::kInternal, "SHOW FUNCTIONS is not about catalogs");
  }
  return rows;
}

}  // namespace sandur::session
