#include "lakehouse/drop_table.h"

#include "base/error.h"
#include "iceberg/commit/properties.h"
#include "lakehouse/shortcuts.h"
#include "storage/location.h"

namespace sandur::lakehouse {
namespace {

// A table that is too damaged to load can still be dropped.
std::optional<iceberg::Table> loadIfSound(iceberg::Catalog& catalog, const iceberg::TableIdentifier& id) {
  try {
    return catalog.findTable(id);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt) throw;
    return std::nullopt;
  }
}

}  // namespace

void dropTable(Context& context, iceberg::Catalog& catalog, const iceberg::TableIdentifier& id, bool purge,
               std::string_view shownName) {
  std::optional<std::string> shortcuts;
  std::string folder = "its old place";
  if (const std::optional<iceberg::Table> table = loadIfSound(catalog, id)) {
    if (purge) iceberg::requireOwnFiles(*table->metadata, "purge the files");
    shortcuts = shortcutsLeftByDrop(context, *table);
    folder = table->folder;
  }
  if (const std::optional<std::string> kept = catalog.dropTable(id, purge)) {
    context.notice(fmt::format(
        "The files of {} are kept in {}. To bring the table back, move that folder to {}; to free the space, "
        "delete it, or all of {}",
        shownName, *kept, folder, storage::parentOf(*kept)));
  }
  if (shortcuts) context.notice(*shortcuts);
}

}  // namespace sandur::lakehouse
