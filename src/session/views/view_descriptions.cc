// What SHOW and DESCRIBE print of views.
#include "base/error.h"
#include "session/commands/describe.h"
#include "session/commands/table_text.h"
#include "session/views/global_views.h"
#include "session/views/view_records.h"
#include "session/views/views.h"

namespace sandur::session {

std::vector<ListedView> viewsShownIn(SessionState& session, const NamespaceName& space) {
  std::vector<ListedView> views;
  if (isGlobalNamespace(space.space)) {
    for (std::string& name : session.globalViews->names())
      views.push_back({sql::ViewKind::kGlobal, {std::string(kGlobalNamespace)}, std::move(name)});
  } else {
    for (std::string& name : storedViewsIn(session, space)) {
      // Another engine may have given its name to a table.
      if (!space.catalog->tableExists({space.space, name}))
        views.push_back({sql::ViewKind::kStored, space.space, std::move(name)});
    }
  }
  for (const auto& [key, view] : session.views) views.push_back({sql::ViewKind::kLocal, {}, key});
  return views;
}

void describeStoredView(Rows& rows, const TableName& name, const View& view) {
  std::vector<std::string> properties;
  for (const auto& [key, value] : redacted(view.properties)) properties.push_back(key + "=" + value);
  addTextRow(rows, {"", "", ""});
  addTextRow(rows, {"# Detailed Table Information", "", ""});
  const std::pair<std::string, std::string> details[] = {
      {"Catalog", name.catalogName},
      {"Database", sql::formatName(name.id.space)},
      {"Table", toLower(view.name)},
      {"Type", "VIEW"},
      {"Comment", view.comment},
      {"Collation", view.collation()},
      {"View Text", view.text},
      {"View Original Text", view.text},
      {"View Schema Mode", schemaModeText(view)},
      {"View Catalog and Namespace", sql::formatName(view.home)},
      {"View Query Output Columns", "[" + join(view.sourceColumns, ", ") + "]"},
      {"Table Properties", properties.empty() ? "" : "[" + join(properties, ", ") + "]"}};
  for (const auto& [label, value] : details) {
    if (!value.empty()) addTextRow(rows, {label, value, ""});
  }
}

std::string createViewText(const TableName& name, const View& view) {
  sql::Name shown = name.id.space;
  shown.push_back(toLower(view.name));
  std::vector<std::string> columns;
  for (const Field& field : view.fields)
    columns.push_back(sql::quoteIdentifier(field.name) +
                      (field.doc.empty() ? "" : " COMMENT " + quotedText(field.doc)));
  // A list of columns would end the evolution of their names.
  const bool listsColumns = view.schemaMode != sql::ViewSchemaMode::kEvolution;
  return fmt::format("CREATE VIEW {}{}\n{}{}{}WITH SCHEMA {}\nAS {}\n", sql::formatName(shown),
                     listsColumns ? fmt::format(" (\n  {})", join(columns, ",\n  ")) : "",
                     view.comment.empty() ? "" : "COMMENT " + quotedText(view.comment) + "\n",
                     view.collation().empty() ? "" : "DEFAULT COLLATION " + view.collation() + "\n",
                     propertiesClause(view.properties), schemaModeText(view), view.text);
}

}  // namespace sandur::session
