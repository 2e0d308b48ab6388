#include "catalogs/folder/drop_table.h"

#include "base/error.h"
#include "base/letter_case.h"
#include "catalogs/folder/data_homes.h"
#include "catalogs/folder/dropped_tables.h"
#include "formats/iceberg/commit/properties.h"
#include "shortcut/tables_folder.h"
#include "storage/location.h"

namespace sandur::catalogs {
namespace {

// A table that is too damaged to load can still be dropped.
std::optional<iceberg::Table> loadIfSound(iceberg::Catalog& catalog, const TableIdentifier& id) {
  try {
    return catalog.findTable(id);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt) throw;
    return std::nullopt;
  }
}

// For a table of which no version is left to tell. A shortcut stands beside no `data` but its source's.
std::optional<std::string> homeByShortcut(const shortcut::Directory& directory,
                                          const std::string& tableFolder) {
  for (const auto& [name, folder] : directory.all()) {
    if (foldCase(storage::nameOf(folder)) != foldCase(storage::nameOf(tableFolder)) ||
        !directory.tables().placeOf(folder) || folder == tableFolder)
      continue;
    try {
      const shortcut::Shortcut found = directory.open(name, folder);
      if (found.leadsTo(tableFolder) && directory.isIndexed(found)) return folder;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCorrupt && error.code() != ErrorCode::kUnsupported) throw;
    }
  }
  return std::nullopt;
}

}  // namespace

void dropTable(const shortcut::Shortcuts& shortcuts, iceberg::Catalog& catalog, const TableIdentifier& id,
               bool purge, std::string_view shownName) {
  const shortcut::Services& services = shortcuts.services;
  storage::ObjectStore& store = *services.store;
  std::optional<iceberg::Table> table = loadIfSound(catalog, id);
  const std::optional<std::string> folder = table ? table->folder : catalog.findFolder(id);
  if (!folder)
    fail(ErrorCode::kNotFound, "TABLE_OR_VIEW_NOT_FOUND"_class,
         "Table {} not found. SHOW TABLES lists those that exist", id.toString());
  if (!table) table = loadLastSound(services.store, *folder);
  if (table && purge) iceberg::requireOwnFiles(*table->metadata, "purge the files");

  std::optional<std::string> home =
      table ? shortcuts.directory.tables().homeOf(*table) : homeByShortcut(shortcuts.directory, *folder);
  const std::string data = home ? storage::child(*home, "data") : "";
  if (const auto other = home ? findWriterTo(catalog, data, *folder) : std::nullopt) {
    services.notice(fmt::format("The data of {} stays in {}, where {} may write too.", shownName, data,
                                other->toString()));
    home.reset();
  }
  // In this order no reader meets a shortcut without its table, and an interrupted drop can be repeated.
  const std::vector<std::string> dropped = shortcuts.dropAllTo(*folder, table ? table->metadata->uuid : "");
  if (home && purge) store.removeFolder(data);
  const std::optional<std::string> kept = catalog.dropTable(id, purge);

  if (kept) {
    std::string wayBack = fmt::format("move that folder to {}", *folder);
    if (home && store.folderExists(data)) {
      constexpr std::string_view kKeptData = "data-in-Tables";
      try {
        store.moveFolder(data, storage::child(*kept, kKeptData));
        wayBack = fmt::format("move its {} to {}, and then that folder to {}", kKeptData, data, *folder);
      } catch (const Error& error) {
        services.notice(fmt::format("The data of {} stays in {}: {}", shownName, data, error.what()));
      }
    }
    services.notice(keptFilesNotice(shownName, *kept, wayBack));
  }
  if (home && !store.folderExists(data)) store.pruneFolder(*home);
  for (const std::string& name : dropped)
    services.notice(fmt::format("Shortcut {} went with its table.", name));
}

}  // namespace sandur::catalogs
