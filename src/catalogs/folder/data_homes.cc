#include "catalogs/folder/data_homes.h"

#include <algorithm>

#include "base/error.h"
#include "base/letter_case.h"
#include "formats/iceberg/catalog/table_folder.h"
#include "storage/location.h"

namespace sandur::catalogs {

std::optional<TableIdentifier> findWriterTo(iceberg::Catalog& catalog, const std::string& data,
                                            const std::string& exceptFolder) {
  for (const Namespace& space : catalog.listNamespaces({})) {
    TableIdentifier id{space, storage::nameOf(storage::parentOf(data))};
    if (catalog.findFolder(id).value_or(exceptFolder) == exceptFolder) continue;
    try {
      const std::optional<iceberg::Table> table = catalog.findTable(id);
      if (table && foldCase(table->dataFolder().value_or("")) == foldCase(data)) return id;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCorrupt) throw;
      return id;
    }
  }
  return std::nullopt;
}

std::optional<iceberg::Table> loadLastSound(const std::shared_ptr<storage::ObjectStore>& store,
                                            const std::string& folder) {
  std::vector<storage::ObjectInfo> files = store->list(storage::child(folder, "metadata"));
  std::ranges::sort(files, std::greater<>(), &storage::ObjectInfo::modifiedMillis);
  for (const storage::ObjectInfo& file : files) {
    if (!iceberg::isMetadataFileName(storage::nameOf(file.location))) continue;
    try {
      return iceberg::loadTable(store, file.location);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCorrupt) throw;
    }
  }
  return std::nullopt;
}

}  // namespace sandur::catalogs
