#include "shortcut/to_iceberg/lifecycle.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/ids.h"
#include "formats/iceberg/catalog/table_folder.h"
#include "shortcut/file_paths.h"
#include "shortcut/to_iceberg/definition.h"
#include "shortcut/to_iceberg/index.h"
#include "shortcut/to_iceberg/sync.h"
#include "storage/location.h"

namespace sandur::shortcut::to_iceberg {
namespace {

void requireFitSource(const Services& services, const std::string& source) {
  if (const auto record = shortcut::readRecord(*services.store, source)) {
    fail(ErrorCode::kUnsupported,
         "{} is a shortcut itself, to the Iceberg table at {}, and can have none. Use that table.", source,
         storage::resolve(source, record->source));
  }
  const delta::Snapshot latest = delta::Log(services.store, services.parquet, source).snapshot();
  FieldIds ids;
  Definition definition = translateDefinition(latest.protocol(), latest.metadata(), source, ids);
  enterDefinition({.formatVersion = 3, .sortOrders = {iceberg::SortOrder{}}}, definition, definition.schema,
                  source);
}

// Dropping a shortcut empties its folder, so it must not take over another table's.
void requireFreeFolder(storage::ObjectStore& store, const Directory& directory, const Shortcut& wanted) {
  // OneLake converts any Iceberg table that it finds there, and VACUUM would take the files for the source's.
  if (storage::isWithin(storage::child(directory.root(), "Tables"), wanted.folder) ||
      storage::isWithin(wanted.source(), wanted.folder)) {
    fail(ErrorCode::kUnsupported,
         "Shortcut {} would lie at {}, but no Iceberg metadata may be in Tables/ or in a Delta table. Name "
         "it in "
         "a catalog whose warehouse is elsewhere.",
         wanted.name(), wanted.folder);
  }
  const bool holdsFiles = std::ranges::any_of(
      store.list(wanted.folder, {.recursive = true}),
      [](const storage::ObjectInfo& file) { return !storage::nameOf(file.location).starts_with('.'); });
  // A racing create may have filled the folder just now.
  if (holdsFiles && !store.stat(recordLocation(wanted.folder))) {
    fail(ErrorCode::kAlreadyExists,
         "{} holds a table or other files already. Give the shortcut another name than {}.", wanted.folder,
         wanted.name());
  }
}

void requireSameShortcut(const Shortcut& wanted, const Shortcut& existing) {
  const bool sameTable =
      wanted.source() == existing.source() || isSameFolder(wanted.source(), existing.source());
  if (sameTable && wanted.record.options == existing.record.options) return;
  fail(ErrorCode::kAlreadyExists, "Shortcut {} exists already, {}. Drop it first, or choose another name.",
       existing.name(), sameTable ? "with other options" : "for the table at " + existing.source());
}

// As when another engine created a table in the folder of a shortcut that was left unfinished.
bool holdsAnotherTable(const Services& services, const std::string& folder) {
  try {
    const Shortcut opened = Shortcut::open(*services.store, folder);
    const std::optional<iceberg::Table> table = iceberg::TableFolder(services.store, folder).load();
    return table && table->metadata->uuid != opened.record.id;
  } catch (const Error& error) {
    // A newer format may have files that this release does not know.
    if (error.code() != ErrorCode::kCorrupt) throw;
    return false;
  }
}

}  // namespace

SyncSummary create(const Services& services, const Directory& directory, const std::string& source,
                   const std::function<Target()>& findTarget, const Properties& options) {
  storage::ObjectStore& store = *services.store;
  const Options chosen = parseOptions(options);
  requireFitSource(services, source);
  const Target target = findTarget();
  const Index index(store, directory);
  Shortcut made{.folder = target.folder};
  made.record = {.id = randomUuid(),
                 .name = target.name,
                 .source = directory.spelledFrom(made.folder, source),
                 .options = chosen,
                 .timeZone = services.timeZone};
  bool isNew = !store.stat(recordLocation(made.folder));
  if (isNew) {
    requireFreeFolder(store, directory, made);
    // First, since only the index leads to a shortcut that has no metadata file yet.
    index.enter(made);
    isNew = store.putIfAbsent(recordLocation(made.folder), formatRecord(made.record)) ==
            storage::PutOutcome::kCreated;
  }
  if (!isNew) {
    Shortcut existing = Shortcut::open(store, made.folder);
    requireSameShortcut(made, existing);
    made = std::move(existing);
  }
  try {
    if (!isNew) index.enter(made);
    return sync(services, made);
  } catch (const Error& failure) {
    if (!isNew) throw;
    try {
      removeOwnFiles(store, made.folder);
      index.forget(made.folder);
    } catch (const Error&) {
      failReworded(failure, "{} Shortcut {} is left unfinished: sync it or drop it.", failure.what(),
                   made.name());
    }
    throw;
  }
}

void drop(const Services& services, const Directory& directory, const std::string& folder) {
  if (holdsAnotherTable(services, folder)) {
    services.store->remove(recordLocation(folder));
  } else {
    removeOwnFiles(*services.store, folder);
  }
  Index(*services.store, directory).forget(folder);
}

// The record goes last, so that an interrupted removal can be repeated. The metadata files go from the oldest
// on, so that no reader takes an earlier one for the latest.
void removeOwnFiles(storage::ObjectStore& store, const std::string& folder) {
  const std::string metadata = storage::child(folder, "metadata");
  std::map<int64_t, std::string> versions;
  for (storage::ObjectInfo& file : store.list(metadata, {.prefix = "v"})) {
    if (const auto number = iceberg::directoryVersionOf(storage::nameOf(file.location)))
      versions[*number] = std::move(file.location);
  }
  for (const auto& [number, location] : versions) store.remove(location);
  const Shortcut parts{.folder = folder};
  // Another engine puts its rows into data/ before its commit is refused.
  for (const std::string& part : {metadata, parts.copiesFolder(), parts.deletesFolder(),
                                  parts.rejectedFolder(), storage::child(folder, "data")}) {
    store.removeFolder(part);
  }
  store.remove(recordLocation(folder));
  store.pruneFolder(folder);
}

}  // namespace sandur::shortcut::to_iceberg
