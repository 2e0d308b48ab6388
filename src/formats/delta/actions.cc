#include "formats/delta/actions.h"

namespace sandur::delta {

std::optional<std::string_view> StringMap::nonString(std::string_view key) const {
  for (const auto& [name, json] : nonStrings) {
    if (name != key) continue;
    const auto entry = find(key);
    if (entry != end() && entry->second == (json == "null" ? "" : json)) return json;
  }
  return std::nullopt;
}

bool sameUniqueId(const std::optional<DeletionVector>& a, const std::optional<DeletionVector>& b) {
  if (!a || !b) return !a && !b;
  return a->storageType == b->storageType && a->pathOrInlineDv == b->pathOrInlineDv && a->offset == b->offset;
}

RemoveFile RemoveFile::of(const AddFile& file, int64_t timestampMillis, bool dataChange) {
  return {.path = file.path,
          .deletionTimestamp = timestampMillis,
          .dataChange = dataChange,
          .extendedFileMetadata = true,
          .partitionValues = file.partitionValues,
          .size = file.size,
          .deletionVector = file.deletionVector,
          .baseRowId = file.baseRowId,
          .defaultRowCommitVersion = file.defaultRowCommitVersion};
}

}  // namespace sandur::delta
