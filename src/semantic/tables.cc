#include "semantic/tables.h"

#include "semantic/names.h"
#include "session/delta_tables.h"
#include "session/resolver.h"
#include "session/shortcut_actions.h"
#include "storage/location.h"

namespace sandur::semantic {
namespace {

bool isDelta(session::Context& context, const std::string& folder) {
  return context.store->folderExists(storage::child(folder, "_delta_log"));
}

dialect::PlanPtr planOf(session::Context& context, const sql::Query& query) {
  context.beginStatement();
  context.resolver().tellsOfLag = false;  // once is enough, when the model is made or loaded
  return dialect::analyze(query, context.analysis());
}

}  // namespace

delta::Log openSource(session::Context& context, const std::string& source) {
  const std::string location = context.locate(source);
  if (!isDelta(context, location)) {
    const auto meant = session::findDeltaTableMeantBy(context, location);
    if (meant) return {context.store, context.engine.checkpointIo(), meant->folder};
    storage::requireLakehouse(*context.store, context.root);
    std::vector<std::string> valid;
    for (const auto& [name, path] : listSources(context)) valid.push_back(path);
    failUnknown(fmt::format("Delta table in {} at", context.root), source, valid);
  }
  return {context.store, context.engine.checkpointIo(), location};
}

Properties listSources(session::Context& context) {
  Properties sources = session::shortcutDirectory(context).all(shortcut::Directory::Among::kDeltaTables);
  for (auto& [name, path] : sources) {
    if (path.starts_with(context.root + "/")) path.erase(0, context.root.size() + 1);
  }
  return sources;
}

sql::RelationPtr scanOf(const delta::Log& log, const std::string& alias, std::optional<int64_t> version) {
  sql::TableRef table{.name = {"delta", log.table()}};
  if (version) table.version = longLiteral(*version);
  return sql::makeRelation({.node = std::move(table), .alias = alias});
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

std::vector<Field> columnsOf(session::Context& context, const sql::Query& query) {
  return dialect::outputFields(*planOf(context, query));
}

Rows rowsOf(session::Context& context, const sql::Query& query) {
  const dialect::PlanPtr plan = planOf(context, query);
  return {dialect::outputFields(*plan), context.engine.collect(plan)};
}

}  // namespace sandur::semantic
