#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "formats/iceberg/manifest/bounds.h"
#include "formats/iceberg/manifest/data_file.h"

namespace sandur::iceberg {
namespace {

struct MetricsMode {
  bool counts = false;
  size_t boundLength = 0;  // 0 for no bounds
};

constexpr MetricsMode kFullMetrics{.counts = true, .boundLength = kWholeBounds};
constexpr MetricsMode kDefaultMetrics{.counts = true, .boundLength = 16};

std::optional<MetricsMode> metricsModeAt(const Properties& properties, std::string_view key) {
  const auto found = properties.find(key);
  if (found == properties.end()) return std::nullopt;
  const std::string mode = toLower(trim(found->second));
  if (mode == "none") return MetricsMode{};
  if (mode == "counts") return MetricsMode{.counts = true};
  if (mode == "full") return kFullMetrics;
  constexpr std::string_view kOpening = "truncate(";
  if (mode.starts_with(kOpening) && mode.ends_with(')')) {
    const auto length = parseNumber<size_t>(mode.substr(kOpening.size(), mode.size() - kOpening.size() - 1));
    if (length > 0U) return MetricsMode{.counts = true, .boundLength = *length};
  }
  fail(ErrorCode::kInvalidArgument,
       "The table property {} is '{}'. Set it to none, counts, truncate(N) or full.", key, found->second);
}

// Gives a mode to each primitive field, in the order of the schema.
class MetricsModes {
 public:
  explicit MetricsModes(const TableMetadata& metadata)
      : metadata_(metadata),
        stated_(metricsModeAt(metadata.properties, "write.metadata.metrics.default")),
        inferredLeft_(integerProperty(metadata.properties,
                                      "write.metadata.metrics.max-inferred-column-defaults", 100)) {}

  MetricsMode next(const Field& field, const std::string& dottedName) {
    MetricsMode mode = stated_.value_or(inferredLeft_-- > 0 ? kDefaultMetrics : MetricsMode{});
    const auto& sortFields = metadata_.sortOrder().fields;
    const bool sorted = std::ranges::find(sortFields, field.id, &SortField::sourceId) != sortFields.end();
    if (sorted && mode.boundLength == 0) mode = kDefaultMetrics;
    return metricsModeAt(metadata_.properties, "write.metadata.metrics.column." + dottedName).value_or(mode);
  }

 private:
  const TableMetadata& metadata_;
  std::optional<MetricsMode> stated_;
  int64_t inferredLeft_;
};

void addMetrics(DataFile& file, const Field& field, const WrittenFile& written, const MetricsMode& mode) {
  const auto found = written.stats.find(field.id);
  if (found == written.stats.end() || !mode.counts) return;
  const ColumnStats& stats = found->second;
  ColumnMetrics& metrics = file.metrics.emplace_back(ColumnMetrics{
      .fieldId = field.id,
      .sizeInBytes = stats.sizeInBytes,
      .valueCount = stats.valueCount,
      .nullCount = stats.nullCount,
      .nanCount = field.type.isFloating() ? stats.nanCount : std::nullopt,
  });
  if (mode.boundLength == 0) return;
  std::tie(metrics.lowerBound, metrics.upperBound) =
      boundsToBytes(field.type, stats.lower, stats.upper, mode.boundLength);
}

void addStructMetrics(DataFile& file, const std::vector<Field>& fields, const std::string& prefix,
                      const WrittenFile& written, MetricsModes& modes) {
  for (const Field& field : fields) {
    if (field.type.is(TypeKind::kStruct)) {
      addStructMetrics(file, field.type.fields, prefix + field.name + ".", written, modes);
    } else if (!field.type.isNested()) {
      addMetrics(file, field, written, modes.next(field, prefix + field.name));
    }
  }
}

DataFile fileWithoutMetrics(FileContent content, int specId, const WrittenFile& written) {
  return {.content = content,
          .path = written.path,
          .specId = specId,
          .partition = written.partition,
          .recordCount = written.rowCount,
          .sizeInBytes = written.sizeInBytes,
          .splitOffsets = written.splitOffsets};
}

}  // namespace

DataFile dataFileOf(const TableMetadata& metadata, int specId, const WrittenFile& written) {
  DataFile file = fileWithoutMetrics(FileContent::kData, specId, written);
  file.sortOrderId = 0;
  MetricsModes modes(metadata);
  addStructMetrics(file, metadata.schema().fields, "", written, modes);
  std::ranges::sort(file.metrics, {}, &ColumnMetrics::fieldId);
  return file;
}

DataFile positionDeleteFileOf(int specId, const WrittenFile& written) {
  DataFile file = fileWithoutMetrics(FileContent::kPositionDeletes, specId, written);
  addMetrics(file, {.id = kDeletePositionFieldId, .type = Type::of(TypeKind::kLong)}, written, kFullMetrics);
  addMetrics(file, {.id = kDeletePathFieldId, .type = Type::of(TypeKind::kString)}, written, kFullMetrics);
  return file;
}

}  // namespace sandur::iceberg
