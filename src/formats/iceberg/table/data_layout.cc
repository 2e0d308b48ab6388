#include "formats/iceberg/table/data_layout.h"

#include <algorithm>

#include "base/error.h"
#include "base/ids.h"
#include "base/percent.h"
#include "formats/iceberg/manifest/data_file.h"
#include "formats/iceberg/model/partition_text.h"
#include "formats/iceberg/model/physical_names.h"
#include "storage/location.h"

namespace sandur::iceberg {
namespace {

// As Java's URLEncoder, and cut to what any file system takes. Readers go by the manifests, not by folders.
std::string folderPart(std::string_view text) {
  constexpr size_t kMostBytes = 100;
  std::string part;
  for (size_t i = 0; i < text.size() && part.size() < kMostBytes; ++i)
    part += text[i] == ' ' ? "+" : percentEncode(text.substr(i, 1), ".-_");
  return part;
}

}  // namespace

std::vector<PartitionTerm> termsOf(const PartitionSpec& spec) {
  std::vector<PartitionTerm> terms;
  for (const PartitionField& field : spec.fields)
    terms.push_back({field.name, field.sourceId, field.transform});
  return terms;
}

WriteLayout layoutOf(const TableMetadata& metadata, int specId, const SortOrder& order,
                     std::optional<int64_t> targetFileBytes) {
  dataFileOf(metadata, specId, {});  // a wrong metrics mode fails before any file is written
  const Properties& properties = metadata.properties;
  WriteLayout layout{
      .schema = metadata.schema(),
      .storedColumns = withPhysicalNames(metadata, metadata.schema()).fields,
      .partitioning = termsOf(metadata.spec(specId)),
      .codec = toLower(propertyOr(properties, "write.parquet.compression-codec", "zstd")),
      .targetFileBytes = targetFileBytes.value_or(
          integerProperty(properties, "write.target-file-size-bytes", int64_t{512} << 20)),
      .rowGroupBytes = integerProperty(properties, "write.parquet.row-group-size-bytes", int64_t{128} << 20),
      .nextPath = [&metadata, specId](const auto& partition) {
        return newDataPath(metadata, specId, partition, ".parquet");
      }};
  for (const SortField& field : order.fields)
    layout.order.push_back({field.sourceId, field.transform, field.descending, field.nullsFirst});
  if (layout.codec == "zstd" && properties.contains("write.parquet.compression-level"))
    layout.compressionLevel = integerProperty(properties, "write.parquet.compression-level", 0);
  if (layout.targetFileBytes <= 0 || layout.rowGroupBytes <= 0) {
    fail(ErrorCode::kInvalidArgument,
         "write.target-file-size-bytes and write.parquet.row-group-size-bytes must be above 0");
  }
  return layout;
}

std::string newDataPath(const TableMetadata& metadata, int specId, const std::vector<Value>& partition,
                        std::string_view suffix) {
  std::string folder =
      propertyOr(metadata.properties, "write.data.path", storage::child(metadata.location, "data"));
  if (!storage::isAbsolute(folder))
    fail(ErrorCode::kInvalidArgument, "write.data.path must be absolute, not '{}'", folder);
  const PartitionSpec& spec = metadata.spec(specId);
  for (size_t i = 0; i < std::min(partition.size(), spec.fields.size()); ++i) {
    const PartitionField& field = spec.fields[i];
    const Schema* schema = metadata.schemaWith(field.sourceId);
    const std::string text =
        schema == nullptr
            ? "null"
            : partitionValueText(field.transform, schema->find(field.sourceId)->type, partition[i]);
    folder = storage::child(folder, folderPart(field.name) + "=" + folderPart(text));
  }
  return storage::child(folder, randomUuid() + std::string(suffix));
}

}  // namespace sandur::iceberg
