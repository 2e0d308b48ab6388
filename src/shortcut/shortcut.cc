#include "shortcut/shortcut.h"

#include "base/error.h"
#include "iceberg/catalog/table_folder.h"
#include "storage/location.h"

namespace sandur::shortcut {

std::string Shortcut::source() const { return storage::resolve(folder, record.source); }

delta::Log Shortcut::log(const Services& services) const {
  return {services.store, services.checkpoints, folder};
}

iceberg::Table Shortcut::loadSource(const Services& services) const {
  iceberg::Table table;
  try {
    table = iceberg::loadTableAt(services.store, source());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    fail(ErrorCode::kNotFound,
         "The source of shortcut {} was dropped or moved: there is no Iceberg table at {}. Bring it back, or "
         "drop the shortcut.",
         name, source());
  }
  if (!record.tableUuid.empty() && !equalsIgnoreCase(table.metadata->uuid, record.tableUuid)) {
    fail(ErrorCode::kConflict,
         "The source of shortcut {} was dropped and recreated: the table at {} has the UUID {}, not {}. Drop "
         "the shortcut and create it again.",
         name, source(), table.metadata->uuid, record.tableUuid);
  }
  return table;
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
