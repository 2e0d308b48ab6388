// How DeltaCatalog drops and renames tables.
#include <filesystem>

#include "base/error.h"
#include "catalogs/folder/delta_catalog.h"
#include "catalogs/folder/dropped_tables.h"
#include "shortcut/file_paths.h"
#include "shortcut/lifecycle.h"
#include "shortcut/to_iceberg/lifecycle.h"
#include "storage/location.h"

namespace sandur::catalogs {
namespace {

bool isLocalLink(const std::string& location) {
  std::error_code ignored;
  return storage::isLocal(location) && std::filesystem::is_symlink(location, ignored);
}

// The store itself refuses the same below a OneLake shortcut.
void refuseLinkedSchema(const shortcut::TablesFolder& tables, const std::string& folder) {
  const std::string schema = storage::parentOf(folder);
  if (!tables.placeOf(schema) || !isLocalLink(schema)) return;
  fail(
      ErrorCode::kNotAllowed,
      "{} is a link, so this would take the table from its target. Use the target's own lakehouse, or remove "
      "the link",
      schema);
}

}  // namespace

std::string DeltaCatalog::usualWarehouse() const {
  return storage::child(names_->home().root, kDefaultWarehouse);
}

void DeltaCatalog::dropShortcutsTo(const std::string& folder) const {
  for (const std::string& name : names_->shortcuts().dropAllTo(folder, ""))
    services_->notice(fmt::format("Shortcut {} went with its table.", name));
}

// A managed table has one if it is, or was converted from, a table of plain files.
void DeltaCatalog::forgetRecordOf(const DeltaEntry& entry) const {
  const shortcut::Place place{*names_->schemaOf(entry.id.space), entry.id.name};
  if (names_->externals().find(place)) names_->externals().remove(place);
}

void DeltaCatalog::dropPlain(const DeltaEntry& entry, bool purge, const std::string& shownName) {
  if (entry.plain->external) {
    services_->notice(
        fmt::format("{} was an external table, so its files stay in {}.", shownName, entry.folder));
  } else if (services_->store->folderExists(entry.folder)) {
    for (const storage::ObjectInfo& file : services_->store->list(entry.folder, {.recursive = true})) {
      if (file.location.find("/_delta_log/", entry.folder.size()) == std::string::npos) continue;
      fail(ErrorCode::kAnalysis,
           "The folder of {} also holds another table's {}. Move or drop that one first", shownName,
           file.location);
    }
    dropManaged(entry, purge, shownName);
  }
  forgetRecordOf(entry);
}

void DeltaCatalog::drop(const TableIdentifier& id, bool purge, const std::string& shownName) {
  const DeltaEntry entry = require(id);
  if (entry.plain) {
    dropPlain(entry, purge, shownName);
  } else if (entry.kind == DeltaEntry::Kind::kManaged) {
    forgetRecordOf(entry);
    dropManaged(entry, purge, shownName);
  } else if (entry.kind == DeltaEntry::Kind::kShortcut) {
    const shortcut::Shortcuts shortcuts = names_->shortcuts();
    shortcut::drop(shortcuts.services, shortcuts.directory,
                   {names_->tables().placeOf(entry.folder)->name(), entry.folder});
    services_->notice(fmt::format("{} was a shortcut, and its source stays.", shownName));
  } else {
    if (entry.fault && entry.fault->code() != ErrorCode::kCorrupt) throw Error(*entry.fault);
    // A shortcut of its name would keep that alive. Others go by the files, which stay.
    if (const std::string shown = entry.fault ? "" : sourceShownAs(id);
        !shown.empty() && (shown == entry.folder || shortcut::isSameFolder(shown, entry.folder))) {
      const shortcut::Shortcuts shortcuts = names_->shortcuts();
      shortcut::to_iceberg::drop(shortcuts.services, shortcuts.directory, *warehouse_->findFolder(id));
      services_->notice(fmt::format("Shortcut {} went with its table.", entry.id.toString()));
    }
    names_->externals().remove({*names_->schemaOf(id.space), id.name});
    const bool isStillFound = tableExists(id);
    if (!entry.fault) {
      services_->notice(fmt::format("{} was an external table, so its files stay in {}.{}", shownName,
                                    entry.folder,
                                    isStillFound ? " The name now stands for its folder in Tables/." : ""));
    }
  }
  keepNamespace(entry.id.space);
}

// In this order no reader meets a shortcut without its table, and an interrupted drop can be repeated.
void DeltaCatalog::dropManaged(const DeltaEntry& entry, bool purge, const std::string& shownName) {
  storage::ObjectStore& store = *services_->store;
  refuseLinkedSchema(names_->tables(), entry.folder);
  dropShortcutsTo(entry.folder);
  if (isLocalLink(entry.folder)) {
    store.removeFolder(entry.folder);
    services_->notice(fmt::format("{} was a link, and the table that it led to stays.", shownName));
  } else if (purge) {
    purgeFolder(store, usualWarehouse(), entry.folder);
  } else {
    services_->notice(keptFilesNotice(
        shownName, setAside(store, usualWarehouse(), entry.folder),
        entry.plain ? "create it with that folder as its LOCATION" : "move that folder to " + entry.folder));
  }
}

void DeltaCatalog::purgeDropped(int64_t olderThanMillis) {
  purgeDroppedIn(*services_, usualWarehouse(), olderThanMillis);
}

void DeltaCatalog::rename(const TableIdentifier& from, const TableIdentifier& to) {
  const DeltaEntry entry = require(from);
  if (entry.fault) throw Error(*entry.fault);
  const shortcut::Place place = placeOfNew(to);
  requireFreeName(to, "");
  const auto refuse = [&](std::string_view why) {
    fail(ErrorCode::kUnsupported, "{} cannot be renamed: {}", shownNameOf(from), why);
  };
  if (entry.kind == DeltaEntry::Kind::kShortcut)
    refuse("it is a shortcut. Drop it, and create one of that name");

  if (entry.plain ? entry.plain->external : entry.kind == DeltaEntry::Kind::kExternal) {
    if (!names_->externals().add(place, entry.folder, entry.plain))
      fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
           "Table {} already exists. Use another name", to.toString());
    names_->externals().remove({*names_->schemaOf(from.space), from.name});
  } else {
    if (!storage::isLocal(entry.folder) && !storage::isOneLake(entry.folder))
      refuse(
          "its name is its folder, which this store cannot move in one step. Copy it with CREATE TABLE AS");
    if (isLocalLink(entry.folder)) refuse("it is a link. Make a link of that name");
    refuseLinkedSchema(names_->tables(), entry.folder);
    const std::string folder = entry.plain ? newPlainFolder(to) : newFolder(to);
    services_->store->pruneFolder(folder);
    if (!entry.plain) forgetRecordOf(entry);
    if (entry.plain && !names_->externals().add(place, folder, entry.plain))
      fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
           "Table {} already exists. Use another name", to.toString());
    if (!entry.plain || services_->store->folderExists(entry.folder))
      services_->store->moveFolder(entry.folder, folder);
    if (entry.plain) forgetRecordOf(entry);
  }
  keepNamespace(entry.id.space);
  keepNamespace(names_->idOf(place).space);
}

}  // namespace sandur::catalogs
