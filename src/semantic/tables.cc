#include "semantic/tables.h"

#include <algorithm>

#include "semantic/names.h"
#include "session/names/resolver.h"
#include "session/names/tables_folder.h"
#include "shortcut/shortcuts.h"
#include "storage/location.h"

namespace sandur::semantic {
namespace {

bool isDelta(session::SessionState& session, const std::string& folder) {
  return session.store->folderExists(storage::child(folder, "_delta_log"));
}

dialect::PlanPtr planOf(session::SessionState& session, const sql::Query& query) {
  session::StatementContext statement(session);
  statement.resolver().onLag =
      ReadOptions::OnLag::kIgnore;  // once is enough, when the model is made or loaded
  // A model means the same in every session, and to Power BI: a ratio over zero is blank.
  dialect::AnalysisContext analysis = statement.analysis();
  analysis.functions.modes.ansi = false;
  return dialect::analyze(query, analysis);
}

}  // namespace

TablePtr deltaTableAt(session::SessionState& session, const std::string& folder) {
  return session.tablesFormat().open(folder, folder);
}

TablePtr openSource(session::SessionState& session, const std::string& source) {
  const std::string location = session.locate(source);
  if (!isDelta(session, location)) {
    const auto meant = session::findDeltaTableMeantBy(session, location);
    if (meant) return deltaTableAt(session, meant->folder);
    storage::requireLakehouse(*session.store, session.root);
    std::vector<std::string> valid;
    for (const auto& [name, path] : listSources(session)) valid.push_back(path);
    failUnknown(fmt::format("Delta table in {} at", session.root), source, valid);
  }
  return deltaTableAt(session, location);
}

Properties listSources(session::SessionState& session) {
  Properties sources = session.shortcuts().directory.all(shortcut::Directory::Among::kDeltaTables);
  for (const auto& [name, folder] : session.catalogs().externalTables(session.root)) {
    const auto isSame = [&](const auto& source) { return source.second == folder; };
    if (std::ranges::none_of(sources, isSame) && isDelta(session, folder)) sources.emplace(name, folder);
  }
  for (auto& [name, path] : sources) {
    if (path.starts_with(session.root + "/")) path.erase(0, session.root.size() + 1);
  }
  return sources;
}

sql::RelationPtr scanOf(const Table& table, const std::string& alias, std::optional<int64_t> version) {
  sql::TableRef ref{.name = {std::string(table.format()), table.folder()}};
  if (version) ref.version = longLiteral(*version);
  return sql::makeRelation({.node = std::move(ref), .alias = alias});
}

sql::RelationPtr subqueryOf(sql::QueryPtr query, const std::string& alias) {
  return sql::makeRelation({.node = sql::Subquery{std::move(query)}, .alias = alias});
}

sql::ExprPtr textLiteral(std::string text) {
  return sql::makeLiteral(Value::ofString(std::move(text)), Type::of(TypeKind::kString));
}

sql::ExprPtr longLiteral(int64_t number) {
  return sql::makeLiteral(Value::ofInt(number), Type::of(TypeKind::kLong));
}

sql::ExprPtr countRows() {
  return sql::makeCall("count", {sql::makeLiteral(Value::ofInt(1), Type::of(TypeKind::kInt))});
}

sql::ExprPtr both(sql::ExprPtr a, sql::ExprPtr b) {
  if (!a || !b) return a ? a : b;
  return sql::makeCall("and", {std::move(a), std::move(b)});
}

std::vector<Field> columnsOf(session::SessionState& session, const sql::Query& query) {
  return dialect::outputFields(*planOf(session, query));
}

Rows rowsOf(session::SessionState& session, const sql::Query& query) {
  const dialect::PlanPtr plan = planOf(session, query);
  return {dialect::outputFields(*plan), session.engine.collect(plan)};
}

}  // namespace sandur::semantic
