#include "session/commands/rename.h"

#include "base/error.h"
#include "formats/files/reader.h"
#include "session/cache.h"
#include "session/commands/shortcut_names.h"
#include "session/names/table_names.h"
#include "session/upkeep/clone_index.h"
#include "session/views/views.h"
#include "shortcut/shortcuts.h"
#include "shortcut/to_iceberg/following.h"

namespace sandur::session {
namespace {

// Its metadata has absolute paths, so it is made anew. Its snapshots keep their ids.
void remakeShortcut(SessionState& session, const shortcut::to_iceberg::Shortcut& old,
                    const std::string& source,
                    const std::function<shortcut::to_iceberg::Target()>& findTarget) {
  shortcut::Shortcuts all = session.shortcuts();
  all.services.timeZone = old.record.timeZone;
  try {
    session.cache().refresh(old.folder);
    shortcut::to_iceberg::drop(all.services, all.directory, old.folder);
    shortcut::to_iceberg::create(all.services, all.directory, source, findTarget,
                                 shortcut::to_iceberg::formatOptions(old.record.options));
  } catch (const Error& error) {
    session.notice(fmt::format("The table is renamed, but shortcut {} must be created again: {}", old.name(),
                               error.what()));
  }
}

void renameDeltaTable(SessionState& session, const TableName& from, const TableEntry& entry,
                      const TableName& to) {
  const shortcut::Shortcuts all = session.shortcuts();
  const auto shortcuts = shortcut::to_iceberg::shortcutsOf(all.services, all.directory, entry.folder);
  if (const std::string& root = session.catalogs().lakehouseOf(from); root != session.root) {
    const shortcut::Shortcuts own = session.shortcutsIn(root);
    if (!shortcut::to_iceberg::shortcutsOf(own.services, own.directory, entry.folder).empty()) {
      fail(ErrorCode::kUnsupported, "{} has shortcuts. Rename it in a session whose default lakehouse is {}",
           from.toString(), root);
    }
  }
  const std::string folder = entry.external ? entry.folder : session.catalogs().newDeltaFolder(to.id);
  if (!entry.external) {
    if (const std::vector<std::string> clones = clonesReading(session, entry.folder); !clones.empty()) {
      fail(ErrorCode::kUnsupported,
           "{} cannot be renamed: that moves its files, which the shallow clone at {} reads. Drop the clone, "
           "or "
           "replace it by a copy with CREATE OR REPLACE TABLE AS",
           from.toString(), clones.front());
    }
    recordCloneMove(session, entry.folder, folder);
  }
  from.catalog->rename(from.id, to.id);

  for (const shortcut::to_iceberg::Shortcut& each : shortcuts) {
    if (each.folder == session.catalogs().icebergFolderOf(from)) {
      remakeShortcut(session, each, folder,
                     [&] { return icebergTargetOf(session, folder, sql::formatName(to.parts())); });
    } else if (!entry.external) {
      remakeShortcut(session, each, folder,
                     [&] { return shortcut::to_iceberg::Target{each.name(), each.folder}; });
    }
  }
}

}  // namespace

void renameTable(SessionState& session, const sql::Name& table, const sql::Name& to) {
  const TableName from = tableNameOf(session, table);
  if (from.format != nullptr)
    fail(ErrorCode::kAnalysis, "{} has no name in a catalog, and cannot be renamed", from.toString());
  const std::optional<TableEntry> entry = from.entry();
  if (!entry) from.load();  // it suggests a name
  sql::Name home = from.parts();
  home.pop_back();
  TableName target = session.catalogs().resolveTable(to, home);
  if (target.catalogName != from.catalogName) {
    fail(ErrorCode::kUnsupported, "{} cannot move to the catalog {}. Copy it with CREATE TABLE AS",
         from.toString(), target.catalogName);
  }
  if (session.catalogs().lakehouseOf(target) != session.catalogs().lakehouseOf(from)) {
    fail(ErrorCode::kUnsupported,
         "{} cannot move to another lakehouse. Name its own, or copy it with CREATE TABLE AS",
         from.toString());
  }
  requireNoViewCalled(session, target);
  if (const auto taken = target.entry(); taken && files::isFileFormat(taken->format))
    fail("TABLE_OR_VIEW_ALREADY_EXISTS"_class, "Table {} already exists. Use another name",
         target.toString());
  session.cache().releaseAllOf(table);
  // The two may call their lakehouse by different names.
  if (session.catalogs().lakehouseOf(from) != session.root)
    target.id.space = session.catalogs().spelledLike(target.id.space, from.id.space);
  if (entry && entry->format == session.tablesFormat().name() && !entry->folder.empty())
    return renameDeltaTable(session, from, *entry, target);
  from.catalog->rename(from.id, target.id);
}

}  // namespace sandur::session
