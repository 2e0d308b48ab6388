#include "table/scan.h"

namespace sandur {

std::vector<MappedField> mappingOf(const std::vector<Field>& fields) {
  std::vector<MappedField> mapping;
  for (const Field& field : fields) mapping.push_back({field.id, {field.name}, mappingOf(field.type.fields)});
  return mapping;
}

std::optional<int64_t> FileListScan::estimatedRows() const {
  int64_t rows = 0;
  for (const ScanFile& file : files_) {
    if (!file.rowCount) return std::nullopt;
    rows += *file.rowCount;
  }
  return rows;
}

}  // namespace sandur
