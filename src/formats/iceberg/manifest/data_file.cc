#include "formats/iceberg/manifest/data_file.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "formats/iceberg/manifest/bounds.h"

namespace sandur::iceberg {

std::string_view formatName(FileFormat format) {
  constexpr std::array<std::string_view, 4> kNames = {"PARQUET", "AVRO", "ORC", "PUFFIN"};
  return kNames.at(static_cast<size_t>(format));
}

bool DataFile::hasValueCounts() const {
  return std::ranges::any_of(metrics,
                             [](const ColumnMetrics& column) { return column.valueCount.has_value(); });
}

const ColumnMetrics* DataFile::metricsOf(int fieldId) const {
  const auto found = std::ranges::lower_bound(metrics, fieldId, {}, &ColumnMetrics::fieldId);
  return found != metrics.end() && found->fieldId == fieldId ? &*found : nullptr;
}

ColumnStats DataFile::statsOf(const Field& field) const {
  const ColumnMetrics* column = metricsOf(field.id);
  if (column == nullptr) return {};
  return {.lower = boundFromBytes(field.type, column->lowerBound),
          .upper = boundFromBytes(field.type, column->upperBound),
          .valueCount = column->valueCount,
          .nullCount = column->nullCount,
          .nanCount = column->nanCount,
          .sizeInBytes = column->sizeInBytes};
}

std::optional<std::string> DataFile::onlyDataFile() const {
  if (content != FileContent::kPositionDeletes) return std::nullopt;
  if (referencedDataFile) return referencedDataFile;
  const ColumnMetrics* paths = metricsOf(kDeletePathFieldId);
  return paths != nullptr && paths->lowerBound == paths->upperBound ? paths->lowerBound : std::nullopt;
}

std::string DataFile::identity() const {
  return contentOffset ? fmt::format("{}{}{}", path, '\0', *contentOffset) : path;
}

}  // namespace sandur::iceberg
