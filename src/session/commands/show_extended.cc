#include "session/commands/show_extended.h"

#include "base/error.h"
#include "session/commands/procedures.h"
#include "session/commands/table_text.h"
#include "session/names/resolver.h"
#include "session/views/view_records.h"
#include "session/views/views.h"
#include "table/type_tree.h"

namespace sandur::session {
namespace {

std::string line(std::string_view label, const std::string& value) {
  return value.empty() ? "" : fmt::format("{}: {}\n", label, value);
}

std::string definitionText(const Table& table) {
  std::vector<std::string> properties;
  for (const auto& [key, value] : redacted(table.details().shown)) properties.push_back(key + "=" + value);
  std::vector<std::string> partitioning;
  for (const PartitionTerm& field : shownPartitioning(table))
    partitioning.push_back(partitionText(table.schema(), field));
  return line("Owner", propertyOr(table.properties(), "owner", "")) +
         line("Comment", propertyOr(table.properties(), "comment", "")) +
         line("Table Properties", "[" + join(properties, ", ") + "]") + line("Location", table.folder()) +
         line("Partition Columns", partitioning.empty() ? "" : "[" + join(partitioning, ", ") + "]") +
         line("Schema", typeTree(engine::asSparkShows(Type::structOf(table.schema().fields)).fields));
}

// The text of `describe`, or why there is none.
std::string orReason(const std::function<std::string()>& describe) {
  try {
    return describe();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    return line("Error", error.what());
  }
}

}  // namespace

Rows showTablesExtended(StatementContext& context, const sql::Show& statement) {
  const NamespaceName name = context.session.catalogs().resolveNamespace(statement.name);
  if (!context.session.catalogs().exists(name)) {
    fail("SCHEMA_NOT_FOUND"_class, "Namespace {} not found{}. SHOW NAMESPACES lists those that exist",
         name.toString(), name.suggestion());
  }
  // dbt looks its relations up under the name that it asked for.
  const std::string space = statement.name.size() == 1 ? statement.name.front() : sql::formatName(name.space);
  Rows rows{{requiredField("namespace", "string"), requiredField("tableName", "string"),
             requiredField("isTemporary", "boolean"), requiredField("information", "string")}};
  const auto add = [&](const std::string& parent, const std::string& table, const std::string& information) {
    rows.rows.push_back({Value::ofString(parent), Value::ofString(table), Value::ofBool(parent.empty()),
                         Value::ofString(information)});
  };
  if (name.catalog->namespaceExists(name.space)) {
    for (const TableIdentifier& id : name.catalog->listTables(name.space)) {
      if (!sql::matchesPattern(id.name, *statement.pattern)) continue;
      const TableName table{name.catalogName, name.catalog, id};
      add(space, id.name,
          line("Catalog", name.catalogName) + line("Database", space) + line("Table", id.name) +
              orReason([&] {
                const TableEntry entry = table.entry().value_or(TableEntry{});
                return line("Type", entry.external ? "EXTERNAL" : "MANAGED") + line("Provider", entry.format);
              }) +
              orReason([&] { return definitionText(*table.load()); }));
    }
  }
  for (const ListedView& listed : viewsShownIn(context.session, name)) {
    if (listed.kind != sql::ViewKind::kStored || !sql::matchesPattern(listed.name, *statement.pattern))
      continue;
    add(space, listed.name,
        line("Catalog", name.catalogName) + line("Database", space) + line("Table", listed.name) +
            line("Type", "VIEW") + orReason([&] {
              const View view =
                  findStoredView(context.session, {name.catalogName, name.catalog, {name.space, listed.name}})
                      .value_or(View{});
              return line("Comment", view.comment) + line("View Text", view.text) +
                     line("Schema", typeTree(view.fields));
            }));
  }
  for (const auto& [key, view] : context.session.views) {
    if (!sql::matchesPattern(key, *statement.pattern)) continue;
    add("", key, line("Table", key) + line("Type", "VIEW") + orReason([&] {
                   const auto all = sql::selectAll(sql::makeRelation({.node = sql::TableRef{{view.name}}}));
                   return line("Schema",
                               typeTree(dialect::outputFields(*dialect::analyze(*all, context.analysis()))));
                 }));
  }
  return rows;
}

}  // namespace sandur::session
