#include "session/shortcuts.h"

#include "base/error.h"
#include "session/shortcut_actions.h"
#include "shortcut/upkeep.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

// Every shortcut to the table, also one that the index lacks. Throws for a record that cannot be read and
// that the index gives to this table, since files that it needs would otherwise be taken for unneeded.
std::vector<shortcut::Shortcut> shortcutsTo(Context& context, const iceberg::Table& table) {
  const shortcut::Directory directory = shortcutDirectory(context);
  const shortcut::Directory::Folders indexed = directory.indexedFor(table);
  shortcut::Directory::Folders folders = directory.all();
  folders.insert(indexed.begin(), indexed.end());

  std::vector<shortcut::Shortcut> found;
  for (const auto& [name, folder] : folders) {
    try {
      const std::optional<shortcut::Record> record = shortcut::readRecord(*context.store, folder);
      if (!record) continue;
      shortcut::Shortcut candidate{name, folder, *record};
      const bool sameUuid = !record->tableUuid.empty() && record->tableUuid == table.metadata->uuid;
      if (sameUuid || (candidate.leadsTo(table.folder) && directory.isIndexed(candidate)))
        found.push_back(std::move(candidate));
    } catch (const Error& error) {
      const bool unreadable = error.code() == ErrorCode::kCorrupt || error.code() == ErrorCode::kUnsupported;
      if (!unreadable || indexed.contains(name)) throw;
    }
  }
  return found;
}

void tellOfLag(const Context& context, std::string_view name, const std::exception& error) {
  context.notice(fmt::format("Shortcut {} could not follow its table: {}", name, error.what()));
}

}  // namespace

void syncShortcuts(Context& context, const iceberg::Table& table) noexcept {
  try {
    for (const auto& [name, folder] : shortcutDirectory(context).indexedFor(table)) {
      try {
        const std::optional<shortcut::Record> record = shortcut::readRecord(*context.store, folder);
        if (record) shortcut::sync(shortcutServices(context), {name, folder, *record});
      } catch (const std::exception& error) {
        tellOfLag(context, name, error);
      }
    }
  } catch (const std::exception& error) {
    context.notice(fmt::format(
        "The table's shortcuts could not be looked up, so run `sandur shortcut sync`: {}", error.what()));
  }
}

std::set<std::string> catchUpShortcuts(Context& context, const iceberg::Table& table) {
  const shortcut::Services services = shortcutServices(context);
  std::set<std::string> needed;
  for (const shortcut::Shortcut& found : shortcutsTo(context, table)) {
    // One that is pinned to a metadata file stays behind without any failure.
    bool behind = true;
    try {
      behind =
          shortcut::sync(services, found).head.position.snapshotId != table.metadata->currentSnapshotId();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) throw;
      tellOfLag(context, found.name, error);
    }
    if (behind) needed.merge(filesInUse(services, found, table));
  }
  return needed;
}

void removeExpiredShortcutFiles(Context& context, const iceberg::Table& table) {
  for (const shortcut::Shortcut& found : shortcutsTo(context, table)) {
    try {
      sweep(shortcutServices(context), found);
    } catch (const Error& error) {
      context.notice(
          fmt::format("Shortcut {} may still hold copies of expired data: {}", found.name, error.what()));
    }
  }
}

std::vector<std::string> dropShortcutsTo(Context& context, const std::string& tableFolder,
                                         const std::string& uuid) {
  const shortcut::Directory directory = shortcutDirectory(context);
  std::vector<std::string> names;
  for (const auto& [name, folder] : directory.all()) {
    try {
      const shortcut::Shortcut found = directory.open(name, folder);
      if (!found.leadsTo(tableFolder) || (found.record.tableUuid != uuid && !directory.isIndexed(found)))
        continue;
    } catch (const Error& error) {
      // A record that cannot be read may be any table's.
      const ErrorCode code = error.code();
      if (code != ErrorCode::kCorrupt && code != ErrorCode::kUnsupported && code != ErrorCode::kNotFound)
        throw;
      continue;
    }
    try {
      if (folder != tableFolder) shortcut::drop(shortcutServices(context), directory, {name, folder});
      names.push_back(name);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotAllowed) throw;
      context.notice(fmt::format("Shortcut {} stays without its table: {}", name, error.what()));
    }
  }
  return names;
}

}  // namespace sandur::session
