#include "lakehouse/shortcuts.h"

#include "base/error.h"
#include "lakehouse/shortcut_actions.h"
#include "shortcut/upkeep.h"
#include "storage/location.h"

namespace sandur::lakehouse {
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
      if (!record || record->tableUuid != table.metadata->uuid) continue;
      shortcut::Shortcut candidate{name, folder, *record};
      if (!record->tableUuid.empty() || candidate.source() == table.folder)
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

std::optional<std::string> findDeltaTable(Context& context, std::string_view name) {
  if (name.empty() || name.starts_with('.') || name.find('/') != std::string_view::npos) return std::nullopt;
  const std::string tables = storage::child(context.root, "Tables");
  const auto isDelta = [&](const std::string& folder) {
    return context.store->folderExists(storage::child(folder, "_delta_log"));
  };
  if (std::string folder = storage::child(tables, name); isDelta(folder)) return folder;
  const shortcut::Directory directory = shortcutDirectory(context);
  if (std::optional<std::string> folder = directory.find(name)) return folder;

  for (const storage::ObjectInfo& folder : context.store->list(tables)) {
    if (equalsIgnoreCase(storage::nameOf(folder.location), name) && isDelta(folder.location))
      return folder.location;
  }
  for (const auto& [known, folder] : directory.all()) {
    if (equalsIgnoreCase(known, name)) return folder;
  }
  return std::nullopt;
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

std::optional<std::string> shortcutsLeftByDrop(Context& context, const iceberg::Table& table) {
  std::vector<std::string> notices;
  for (const auto& [name, folder] : shortcutDirectory(context).indexedFor(table)) {
    if (!context.store->stat(shortcut::recordLocation(folder))) continue;
    notices.push_back(folder == table.folder
                          ? fmt::format("The in-place shortcut {} went with the table.", name)
                          : fmt::format("Shortcut {0} has lost its table and its data files. Remove it and "
                                        "its copies with `sandur shortcut drop {0}`.",
                                        name));
  }
  if (notices.empty()) return std::nullopt;
  return join(notices, " ");
}

}  // namespace sandur::lakehouse
