// How the Resolver finds the table that a statement writes to.
#include "base/error.h"
#include "session/names/resolver.h"
#include "session/names/table_reading.h"
#include "session/views/materialized_views.h"

namespace sandur::session {

bool Resolver::targetExists(const sql::Name& name) { return nameOf(name).exists(); }

Resolver::Found Resolver::findTargetByFormat(const sql::Name& name) {
  if (!beginsWithFormat(session_, name)) failNoTable(name);
  if (!beginsWithDelta(session_, name)) {
    fail(ErrorCode::kUnsupported,
         "{} can only be read; write to a table by its name in a catalog, or to delta.`path`",
         sql::formatName(name));
  }
  TableName named = nameOf(name);
  const TablePtr table = named.load();
  TablePtr shared = byPath_.try_emplace({&session_.tablesFormat(), table->folder()}, table).first->second;
  return {std::move(named), std::move(shared), ""};
}

WriteTarget Resolver::target(const sql::Name& name) {
  WriteTarget found = targetOfUpkeep(name);
  if (!isMaterializedView(*found.table)) return found;
  fail(ErrorCode::kAnalysis,
       "{0} is a materialized lake view, which only REFRESH MATERIALIZED LAKE VIEW changes",
       sql::formatName(name));
}

WriteTarget Resolver::targetOfUpkeep(const sql::Name& name) {
  if (findView(name) != nullptr)
    fail(ErrorCode::kAnalysis, "EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE"_class,
         "{} is a view, which cannot be written to", sql::formatName(name));
  std::optional<Found> found = find(name);
  if (!found) found = findTargetByFormat(name);

  const std::optional<std::string> branch = branchOfSelector(found->selector);
  if (!found->selector.empty() && !branch) {
    fail(ErrorCode::kAnalysis, "{} can only be read; write to the table or to a branch",
         sql::formatName(name));
  }
  if (const std::string& folder = found->table->folder();
      found->table->format() == session_.tablesFormat().name() && !writable_.contains(folder)) {
    refuseShortcut(session_, folder, sql::formatName(name));
    writable_.insert(folder);
  }
  const TablePtr table = found->table->prepareWrite();
  const auto update = [&](auto& tables) {
    for (auto& [key, known] : tables) {
      if (known == found->table) known = table;
    }
  };
  update(byName_);
  update(byPath_);
  return {std::move(found->name), table, branch.value_or("")};
}

}  // namespace sandur::session
