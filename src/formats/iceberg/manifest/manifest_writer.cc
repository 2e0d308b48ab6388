#include "formats/iceberg/manifest/manifest_writer.h"

#include <algorithm>

#include "base/error.h"
#include "formats/iceberg/avro/container.h"
#include "formats/iceberg/manifest/avro_schemas.h"
#include "formats/iceberg/manifest/bounds.h"
#include "formats/iceberg/model/metadata_json.h"
#include "formats/iceberg/model/single_value.h"

namespace sandur::iceberg {
namespace {

avro::Codec codecOfTable(const TableMetadata& metadata) {
  constexpr std::string_view kKey = "write.avro.compression-codec";
  const std::string name = toLower(propertyOr(metadata.properties, kKey, "gzip"));
  if (name == "gzip") return avro::Codec::kDeflate;
  if (name == "zstd") return avro::Codec::kZstandard;
  if (name == "snappy") return avro::Codec::kSnappy;
  if (name == "uncompressed") return avro::Codec::kNull;
  fail(ErrorCode::kInvalidArgument,
       "The table property {} is '{}'. Set it to gzip, zstd, snappy or uncompressed.", kKey, name);
}

// Readers bind the header's spec to the header's schema, which must therefore have the spec's sources.
const Schema& schemaForHeader(const TableMetadata& metadata, const PartitionSpec& spec) {
  const auto hasSources = [&](const Schema& schema) {
    return std::ranges::all_of(spec.fields,
                               [&](const PartitionField& f) { return schema.find(f.sourceId) != nullptr; });
  };
  if (hasSources(metadata.schema())) return metadata.schema();
  const auto older = std::find_if(metadata.schemas.rbegin(), metadata.schemas.rend(), hasSources);
  return older == metadata.schemas.rend() ? metadata.schema() : *older;
}

void writePartitionValue(avro::Encoder& out, const Field& field, const Value& value) {
  if (!out.writePresence(!value.isNull())) return;
  const Type& type = field.type;
  switch (type.kind) {
    case TypeKind::kNull:
      fail(ErrorCode::kUnsupported,
           "Cannot write a manifest with the partition field '{}', whose transform or source column is "
           "unknown.",
           field.name);
    case TypeKind::kDecimal:
      out.writeFixed(decimalToBytes(value.asDecimal(), decimalWidth(type.precision)));
      break;
    case TypeKind::kString:
    case TypeKind::kBinary: out.writeBytes(value.asString()); break;
    case TypeKind::kFixed:
      if (value.asString().size() != type.length) {
        fail(ErrorCode::kBadValue, "A value of the partition field '{}' is not {} bytes long.", field.name,
             type.length);
      }
      [[fallthrough]];
    case TypeKind::kBoolean:
    case TypeKind::kFloat:
    case TypeKind::kDouble:
    case TypeKind::kUuid: out.writeFixed(valueToBytes(type, value)); break;
    default: out.writeLong(value.asInt());
  }
}

template <typename T>
void writeMetricsMap(avro::Encoder& out, const DataFile& file, std::optional<T> ColumnMetrics::* metric) {
  const auto isKnown = [&](const ColumnMetrics& column) { return (column.*metric).has_value(); };
  out.writeOptionalArray(std::ranges::count_if(file.metrics, isKnown), !file.hasValueCounts(), [&] {
    for (const ColumnMetrics& column : file.metrics) {
      if (!isKnown(column)) continue;
      out.writeLong(column.fieldId);
      if constexpr (std::is_same_v<T, std::string>) {
        out.writeBytes(*(column.*metric));
      } else {
        out.writeLong(*(column.*metric));
      }
    }
  });
}

template <typename T>
void writeNumbers(avro::Encoder& out, const std::vector<T>& numbers) {
  out.writeOptionalArray(numbers.size(), /*nullIfEmpty=*/true, [&] {
    for (const T number : numbers) out.writeLong(number);
  });
}

void writeDataFile(avro::Encoder& out, int version, const std::vector<Field>& partitionFields,
                   const DataFile& file) {
  constexpr int64_t kDeprecatedBlockSize = 64 << 20;
  if (version > 1) out.writeLong(static_cast<int>(file.content));
  out.writeBytes(file.path);
  out.writeBytes(formatName(file.format));
  for (size_t i = 0; i < partitionFields.size(); ++i)
    writePartitionValue(out, partitionFields[i], file.partition[i]);
  out.writeLong(file.recordCount);
  out.writeLong(file.sizeInBytes);
  if (version == 1) out.writeLong(kDeprecatedBlockSize);
  writeMetricsMap(out, file, &ColumnMetrics::sizeInBytes);
  writeMetricsMap(out, file, &ColumnMetrics::valueCount);
  writeMetricsMap(out, file, &ColumnMetrics::nullCount);
  writeMetricsMap(out, file, &ColumnMetrics::nanCount);
  writeMetricsMap(out, file, &ColumnMetrics::lowerBound);
  writeMetricsMap(out, file, &ColumnMetrics::upperBound);
  out.writeOptional(file.keyMetadata);
  writeNumbers(out, file.splitOffsets);
  if (version > 1) writeNumbers(out, file.equalityIds);
  out.writeOptional(file.sortOrderId);
  if (version > 2) out.writeOptional(file.firstRowId);
  if (version > 1) out.writeOptional(file.referencedDataFile);
  if (version > 2) {
    out.writeOptional(file.contentOffset);
    out.writeOptional(file.contentSize);
  }
}

void writeEntryHead(avro::Encoder& out, int version, const ManifestEntry& entry, int64_t snapshotId) {
  out.writeLong(static_cast<int>(entry.status));
  if (version > 1) out.writePresence(true);
  out.writeLong(entry.status == EntryStatus::kExisting ? entry.snapshotId : snapshotId);
  if (version == 1) return;
  if (out.writePresence(entry.sequenceNumber != kUnassignedSequence)) out.writeLong(entry.sequenceNumber);
  out.writeOptional(entry.status == EntryStatus::kAdded ? std::nullopt : entry.fileSequenceNumber);
}

void checkFits(const ManifestEntry& entry, const ManifestFile& manifest, const TableMetadata& metadata) {
  const DataFile& file = entry.file;
  const bool isData = file.content == FileContent::kData;
  const int neededVersion = file.isDeletionVector() ? 3 : isData ? 1 : 2;
  const bool lacksSequence =
      entry.status != EntryStatus::kAdded && entry.sequenceNumber == kUnassignedSequence;
  if (file.specId != manifest.specId || file.partition.size() != metadata.spec(file.specId).fields.size() ||
      isData != (manifest.content == ManifestContent::kData) || metadata.formatVersion < neededVersion ||
      (lacksSequence && metadata.formatVersion > 1)) {
    fail(ErrorCode::kInternal, "The entry of {} does not fit the manifest {}.", file.path, manifest.path);
  }
}

// Empty when no bounds would be true for every reader.
std::optional<PartitionSummary> summarize(std::span<const ManifestEntry> entries, size_t slot,
                                          const Type& type) {
  PartitionSummary summary{.containsNan = false};
  const Value* lower = nullptr;
  const Value* upper = nullptr;
  for (const ManifestEntry& entry : entries) {
    const Value& value = entry.file.partition[slot];
    if (value.isNull()) {
      summary.containsNull = true;
    } else if (value.isNan()) {
      summary.containsNan = true;
    } else {
      if (lower == nullptr || value < *lower) lower = &value;
      if (upper == nullptr || value > *upper) upper = &value;
    }
  }
  if (lower == nullptr) return summary;
  auto [lowerBound, upperBound] = boundsToBytes(type, *lower, *upper);
  if (!lowerBound) return std::nullopt;
  summary.lowerBound = std::move(lowerBound);
  summary.upperBound = std::move(upperBound);
  return summary;
}

std::vector<PartitionSummary> summarizeAll(std::span<const ManifestEntry> entries,
                                           const std::vector<Field>& fields) {
  std::vector<PartitionSummary> summaries;
  for (size_t slot = 0; slot < fields.size(); ++slot) {
    auto summary = summarize(entries, slot, fields[slot].type);
    if (!summary) return {};
    summaries.push_back(std::move(*summary));
  }
  return summaries;
}

void writeSummaries(avro::Encoder& out, const PartitionSpec& spec,
                    const std::vector<PartitionSummary>& summaries) {
  // Null stands for unknown, and Spark's `manifests` table fails on it.
  out.writeOptionalArray(summaries.size(), /*nullIfEmpty=*/!spec.fields.empty(), [&] {
    for (const PartitionSummary& summary : summaries) {
      out.writeBoolean(summary.containsNull);
      if (out.writePresence(summary.containsNan.has_value())) out.writeBoolean(*summary.containsNan);
      out.writeOptional(summary.lowerBound);
      out.writeOptional(summary.upperBound);
    }
  });
}

void writeManifestFile(avro::Encoder& out, const TableMetadata& metadata, const ManifestFile& manifest) {
  const int version = metadata.formatVersion;
  out.writeBytes(manifest.path);
  out.writeLong(manifest.length);
  out.writeLong(manifest.specId);
  if (version > 1) {
    out.writeLong(static_cast<int>(manifest.content));
    out.writeLong(manifest.sequenceNumber);
    out.writeLong(manifest.minSequenceNumber);
  }
  out.writeLong(manifest.addedSnapshotId);
  for (const auto& count : {manifest.addedFiles, manifest.existingFiles, manifest.deletedFiles,
                            manifest.addedRows, manifest.existingRows, manifest.deletedRows}) {
    if (!count) fail(ErrorCode::kInternal, "The manifest {} lacks its counts.", manifest.path);
    if (version == 1) out.writePresence(true);
    out.writeLong(*count);
  }
  writeSummaries(out, metadata.spec(manifest.specId), manifest.partitions);
  out.writeOptional(manifest.keyMetadata);
  if (version > 2) out.writeOptional(manifest.firstRowId);
}

}  // namespace

ManifestFile writeManifest(storage::ObjectStore& store, const std::string& location,
                           const TableMetadata& metadata, int64_t snapshotId,
                           std::span<const ManifestEntry> entries) {
  if (entries.empty()) fail(ErrorCode::kInternal, "The manifest {} would have no entry.", location);
  const int version = metadata.formatVersion;
  const bool isData = entries.front().file.content == FileContent::kData;
  const PartitionSpec& spec = metadata.spec(entries.front().file.specId);
  const std::vector<Field> partitionFields = metadata.partitionFields(spec);
  const Schema& schema = schemaForHeader(metadata, spec);
  Properties header = {{"schema", toJson(schema)},
                       {"schema-id", std::to_string(schema.id)},
                       {"partition-spec", toJson(spec.fields)},
                       {"partition-spec-id", std::to_string(spec.id)},
                       {"format-version", std::to_string(version)}};
  if (version > 1) header["content"] = isData ? "data" : "deletes";
  avro::FileWriter file(manifestSchema(version, partitionFields), codecOfTable(metadata), std::move(header));

  ManifestFile manifest{.path = location,
                        .specId = spec.id,
                        .content = isData ? ManifestContent::kData : ManifestContent::kDeletes,
                        .sequenceNumber = kUnassignedSequence,
                        .minSequenceNumber = kUnassignedSequence,
                        .addedSnapshotId = snapshotId};
  manifest.resetCounts();
  for (const ManifestEntry& entry : entries) {
    checkFits(entry, manifest, metadata);
    avro::Encoder& out = file.next();
    writeEntryHead(out, version, entry, snapshotId);
    writeDataFile(out, version, partitionFields, entry.file);
    manifest.count(entry);
    if (entry.isLive() && entry.sequenceNumber != kUnassignedSequence &&
        (manifest.minSequenceNumber == kUnassignedSequence ||
         entry.sequenceNumber < manifest.minSequenceNumber)) {
      manifest.minSequenceNumber = entry.sequenceNumber;
    }
  }
  if (version == 1) manifest.sequenceNumber = manifest.minSequenceNumber = 0;
  manifest.partitions = summarizeAll(entries, partitionFields);
  const std::string bytes = std::move(file).finish();
  manifest.length = std::ssize(bytes);
  store.put(location, bytes);
  return manifest;
}

void writeManifestList(storage::ObjectStore& store, const TableMetadata& metadata, Snapshot& snapshot,
                       std::vector<ManifestFile> manifests) {
  const int version = metadata.formatVersion;
  Properties header = {
      {"snapshot-id", std::to_string(snapshot.id)},
      {"parent-snapshot-id", snapshot.parentId ? std::to_string(*snapshot.parentId) : "null"},
      {"format-version", std::to_string(version)}};
  if (version > 1) header["sequence-number"] = std::to_string(snapshot.sequenceNumber);
  if (version > 2) header["first-row-id"] = std::to_string(metadata.nextRowId);
  avro::FileWriter file(manifestListSchema(version), codecOfTable(metadata), std::move(header));

  int64_t nextRowId = metadata.nextRowId;
  for (ManifestFile& manifest : manifests) {
    if (manifest.sequenceNumber == kUnassignedSequence) manifest.sequenceNumber = snapshot.sequenceNumber;
    if (manifest.minSequenceNumber == kUnassignedSequence)
      manifest.minSequenceNumber = snapshot.sequenceNumber;
    if (version > 2 && manifest.content == ManifestContent::kData && !manifest.firstRowId) {
      manifest.firstRowId = nextRowId;
      nextRowId += manifest.addedRows.value_or(0) + manifest.existingRows.value_or(0);
    }
    writeManifestFile(file.next(), metadata, manifest);
  }
  store.put(snapshot.manifestList, std::move(file).finish());
  if (version > 2) {
    snapshot.firstRowId = metadata.nextRowId;
    snapshot.addedRows = nextRowId - metadata.nextRowId;
  }
}

}  // namespace sandur::iceberg
