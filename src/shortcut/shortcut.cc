#include "shortcut/shortcut.h"

#include "base/error.h"
#include "formats/iceberg/catalog/table_folder.h"
#include "shortcut/file_paths.h"
#include "storage/location.h"

namespace sandur::shortcut {

std::string Shortcut::source() const { return storage::resolve(folder, record.source); }

bool Shortcut::isPinned() const {
  const std::string location = source();
  return iceberg::isMetadataFileName(storage::nameOf(location)) ||
         (location.ends_with(".json") && storage::nameOf(storage::parentOf(location)) == "metadata");
}

std::string Shortcut::sourceFolder() const {
  return isPinned() ? storage::parentOf(storage::parentOf(source())) : source();
}

bool Shortcut::leadsTo(const std::string& tableFolder) const {
  return sourceFolder() == tableFolder || isSameFolder(sourceFolder(), tableFolder);
}

delta::Log Shortcut::log(const Services& services) const {
  return {services.store, services.parquet, folder};
}

iceberg::Table Shortcut::loadSource(const Services& services) const {
  iceberg::Table table;
  try {
    const bool outlived = isPinned() && !services.store->stat(source());
    table = iceberg::loadTableAt(services.store, outlived ? sourceFolder() : source());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    fail(ErrorCode::kNotFound,
         "The source of shortcut {} was dropped or moved: there is no Iceberg table at {}. Bring it back, or "
         "drop the shortcut.",
         name, source());
  }
  if (isPinned() && !record.tableUuid.empty() && !equalsIgnoreCase(table.metadata->uuid, record.tableUuid)) {
    fail(ErrorCode::kConflict,
         "The source of shortcut {} was dropped and recreated: the table at {} has the UUID {}, not {}. Drop "
         "the shortcut and create it again.",
         name, source(), table.metadata->uuid, record.tableUuid);
  }
  return table;
}

bool Shortcut::showsAnother(const Cursor& head, const iceberg::Table& table) const {
  const std::string& shown = head.successor.empty() ? record.tableUuid : head.successor;
  return !shown.empty() && !table.metadata->uuid.empty() && !equalsIgnoreCase(table.metadata->uuid, shown);
}

bool Shortcut::follows(const iceberg::Table& table) const {
  return !isPinned() || table.metadataLocation == source();
}

std::vector<Step> Shortcut::stepsDue(const std::optional<Cursor>& head, const iceberg::Table& table) const {
  if (!follows(table)) return {};
  const bool startsOver = !head || showsAnother(*head, table);
  return stepsAfter(*table.metadata, startsOver ? std::nullopt : std::optional(head->position));
}

Cursor cursorAt(const delta::Log& log, int64_t version) {
  return readCursor(log.readCommit(version).info, version, log.commitLocation(version));
}

std::optional<Cursor> latestCursor(const delta::Log& log) {
  const std::optional<int64_t> version = log.latestVersion();
  if (!version) return std::nullopt;
  return cursorAt(log, *version);
}

}  // namespace sandur::shortcut
