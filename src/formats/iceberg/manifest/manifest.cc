#include "formats/iceberg/manifest/manifest.h"

namespace sandur::iceberg {

void ManifestFile::count(const ManifestEntry& entry) {
  const auto add = [&](std::optional<int64_t>& files, std::optional<int64_t>& rows) {
    files = files.value_or(0) + 1;
    rows = static_cast<int64_t>(Int128{rows.value_or(0)} + entry.file.recordCount);
  };
  switch (entry.status) {
    case EntryStatus::kAdded: add(addedFiles, addedRows); break;
    case EntryStatus::kExisting: add(existingFiles, existingRows); break;
    case EntryStatus::kDeleted: add(deletedFiles, deletedRows); break;
  }
}

}  // namespace sandur::iceberg
