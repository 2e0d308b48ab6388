#include "shortcut/lifecycle.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "iceberg/catalog/table_folder.h"
#include "shortcut/file_paths.h"
#include "shortcut/readers.h"
#include "shortcut/upkeep.h"
#include "storage/location.h"

namespace sandur::shortcut {
namespace {

Options optionsFor(const Properties& text, const std::string& usualFolder, const iceberg::Table& table) {
  const bool local = storage::isLocal(usualFolder) && storage::isLocal(table.folder);
  const Options options = parseOptions(text, {.layout = local ? Layout::kLinked : Layout::kAbsolute});
  if (options.layout == Layout::kLinked && !local) {
    fail(ErrorCode::kInvalidArgument,
         "The linked layout needs the lakehouse and the table on a local disk. Use absolute or in-place.");
  }
  return options;
}

// Dropping a shortcut removes its log, so it must not take over another table's.
void requireFreePlace(storage::ObjectStore& store, const Directory& directory, const Shortcut& shortcut,
                      const iceberg::Table& table) {
  const std::string usualFolder = directory.folderInTables(shortcut.name);
  const auto holdsFiles = [&](const std::string& folder) {
    return std::ranges::any_of(store.list(folder, {.recursive = true}), [](const storage::ObjectInfo& file) {
      const std::string name = storage::nameOf(file.location);
      return !name.starts_with('.') && !isLinkName(name);
    });
  };
  const bool inPlace = shortcut.record.options.layout == Layout::kInPlace;
  const bool taken = (usualFolder != table.folder || !inPlace) && holdsFiles(usualFolder);
  const bool logTaken = inPlace && holdsFiles(storage::child(table.folder, "_delta_log"));
  // A racing create may have filled the folder just now.
  if ((!taken && !logTaken) || store.stat(recordLocation(shortcut.folder))) return;
  if (taken) {
    fail(ErrorCode::kAlreadyExists, "{} holds other files already. Give the shortcut another name{}.",
         usualFolder,
         storage::isWithin(usualFolder, table.folder) && !inPlace ? ", or the in-place layout" : "");
  }
  fail(ErrorCode::kAlreadyExists, "{} has a _delta_log already that is not a shortcut's. Use another layout.",
       table.folder);
}

void requireSame(const Shortcut& wanted, const Shortcut& existing) {
  const bool sameTable =
      wanted.source() == existing.source() && wanted.record.tableUuid == existing.record.tableUuid;
  if (sameTable && wanted.record.options == existing.record.options) return;
  fail(ErrorCode::kAlreadyExists, "Shortcut {} exists already, {}. Drop it first, or choose another name.",
       existing.name,
       sameTable                              ? "with other options"
       : wanted.source() == existing.source() ? "for a table that was dropped and recreated since"
                                              : "for the table at " + existing.source());
}

// Returns whether the shortcut is new. Otherwise it takes the record that is there.
bool establish(storage::ObjectStore& store, const Directory& directory, Shortcut& shortcut,
               const iceberg::Table& table) {
  std::optional<std::string> existing = directory.find(shortcut.name);
  if (!existing) {
    for (const auto& [name, folder] : directory.indexedFor(table)) {
      if (folder != shortcut.folder || name == folder || !directory.find(name)) continue;
      if (name != shortcut.name)
        fail(ErrorCode::kAlreadyExists, "{} holds the shortcut {} already.", folder, name);
    }
    requireFreePlace(store, directory, shortcut, table);
    if (store.putIfAbsent(recordLocation(shortcut.folder), formatRecord(shortcut.record)) ==
        storage::PutOutcome::kCreated) {
      return true;
    }
  }
  Shortcut found = directory.open(shortcut.name, existing.value_or(shortcut.folder));
  requireSame(shortcut, found);
  shortcut = std::move(found);
  return false;
}

// The record goes last, so that an interrupted removal can be repeated. The log goes from its oldest file
// on, so that no reader takes an earlier version for the latest.
void removeShortcutFiles(storage::ObjectStore& store, const std::string& folder) {
  const std::string log = storage::child(folder, "_delta_log");
  for (const storage::ObjectInfo& file : store.list(log)) {
    if (!file.isFolder && file.location != recordLocation(folder)) store.remove(file.location);
  }
  store.removeFolder(storage::child(folder, kCopiesFolder));
  store.removeFolder(storage::child(folder, kVectorsFolder));

  const std::vector<storage::ObjectInfo> rest = store.list(folder);
  const bool holdsNothingElse = std::ranges::all_of(rest, [&](const storage::ObjectInfo& item) {
    return item.location == log || isLinkName(storage::nameOf(item.location));
  });
  store.removeFolder(holdsNothingElse ? folder : log);
}

}  // namespace

Synced create(const Services& services, const Directory& directory, const std::string& source,
              std::string name, const Properties& options) {
  const iceberg::Table table = iceberg::loadTableAt(services.store, source);
  Shortcut shortcut{.name = name.empty() ? storage::nameOf(table.folder) : std::move(name)};
  const std::string usualFolder = directory.folderInTables(shortcut.name);
  const Options chosen = optionsFor(options, usualFolder, table);
  shortcut.folder = chosen.layout == Layout::kInPlace ? table.folder : usualFolder;
  shortcut.record = {.id = randomUuid(),
                     .createdMillis = nowMillis(),
                     .source = directory.spelledFrom(shortcut.folder, storage::normalize(source)),
                     .tableUuid = table.metadata->uuid,
                     .options = chosen,
                     .swept = expiryMark(*table.metadata)};
  // Refuses a schema before anything is written.
  evolveShape(*table.metadata, table.metadata->schema(), chosen, nullptr);

  const bool isNew = establish(*services.store, directory, shortcut, table);
  SyncReport report;
  try {
    directory.enter(shortcut);
    report = sync(services, shortcut);
  } catch (const Error& failure) {
    if (!isNew) throw;
    try {
      removeShortcutFiles(*services.store, shortcut.folder);
      directory.forget(shortcut.name);
    } catch (const Error&) {
      fail(failure.code(), "{} Shortcut {} is left unfinished: sync it or drop it.", failure.what(),
           shortcut.name);
    }
    throw;
  }
  for (const std::string& limit : readerLimits(chosen, report.head.shape, table.metadata->schema())) {
    services.notice(fmt::format("Shortcut {} needs {}.", shortcut.name, limit));
  }
  return {std::move(shortcut), std::move(report)};
}

void drop(const Services& services, const Directory& directory, std::string_view name) {
  const std::string folder = directory.require(name);
  try {
    readRecord(*services.store, folder);  // a newer format may have files that this release does not know
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt) throw;
  }
  removeShortcutFiles(*services.store, folder);
  directory.forget(name);
}

}  // namespace sandur::shortcut
