#include "formats/iceberg/manifest/manifest_reader.h"

#include <algorithm>
#include <thread>

#include "base/error.h"
#include "base/ids.h"
#include "base/parallel.h"
#include "formats/iceberg/avro/container.h"
#include "formats/iceberg/manifest/field_ids.h"
#include "formats/iceberg/model/single_value.h"
#include "storage/location.h"
#include "table/value_text.h"

namespace sandur::iceberg {
namespace {

using AvroType = avro::Schema;
using AvroKind = avro::Kind;

[[noreturn]] void failEntry(std::string_view reason) { fail(ErrorCode::kCorrupt, "an entry {}", reason); }

FileFormat formatNamed(std::string_view name) {
  for (const auto format : {FileFormat::kParquet, FileFormat::kPuffin, FileFormat::kAvro, FileFormat::kOrc}) {
    if (equalsIgnoreCase(name, formatName(format))) return format;
  }
  fail(ErrorCode::kUnsupported, "it lists a file of format {:?}, which Sandur does not read",
       name.substr(0, 40));
}

// For statuses and contents alike, of which there are three.
template <typename Enum>
Enum oneOfThree(int64_t number) {
  if (number < 0 || number > 2) failEntry("has an unknown status or content");
  return static_cast<Enum>(number);
}

// The values of an unknown transform are kept as they are stored, since they still tell partitions apart.
Value readUntypedValue(avro::Decoder& in, const AvroType& stored) {
  switch (stored.kind) {
    case AvroKind::kBoolean: return Value::ofBool(in.boolean(stored));
    case AvroKind::kInt:
    case AvroKind::kLong: return Value::ofInt(in.integer(stored));
    case AvroKind::kFloat:
    case AvroKind::kDouble: return Value::ofDouble(in.floating(stored));
    default: return Value::ofString(std::string(in.bytes(stored)));
  }
}

Value readPartitionValue(avro::Decoder& in, const AvroType& stored, const Type& type) {
  switch (type.kind) {
    case TypeKind::kNull: return readUntypedValue(in, stored);
    case TypeKind::kBoolean: return Value::ofBool(in.boolean(stored));
    case TypeKind::kInt:
    case TypeKind::kDate: return Value::ofInt(in.smallInteger(stored));
    case TypeKind::kFloat:
    case TypeKind::kDouble: return Value::ofDouble(in.floating(stored));
    case TypeKind::kTimestampNtz:
    case TypeKind::kTimestampNtzNs:
      if (stored.kind != AvroKind::kInt) break;
      return promoteValue(Value::ofInt(in.integer(stored)), Type::of(TypeKind::kDate), type);
    case TypeKind::kDecimal:
    case TypeKind::kString:
    case TypeKind::kUuid:
    case TypeKind::kFixed:
    case TypeKind::kBinary: {
      const std::string_view bytes = in.bytes(stored);
      const bool isUuidText = type.is(TypeKind::kUuid) && stored.kind == AvroKind::kString;
      Value value =
          isUuidText ? valueFromBytes(type, parseUuid(bytes).value_or("")) : valueFromBytes(type, bytes);
      if (value.isNull()) avro::Decoder::failType();
      return value;
    }
    default: break;
  }
  return Value::ofInt(in.integer(stored));
}

// Decodes the entries of one manifest, following the schema that it was written with.
class EntryDecoder {
 public:
  EntryDecoder(const TableMetadata& metadata, const ManifestFile& manifest, const MetricsChoice& metrics)
      : manifest_(manifest),
        spec_(metadata.spec(manifest.specId)),
        partitionFields_(metadata.partitionFields(spec_)),
        allMetrics_(metrics.everything || manifest.content == ManifestContent::kDeletes),
        wantedMetrics_(metrics.fieldIds.begin(), metrics.fieldIds.end()),
        nextRowId_(manifest.content == ManifestContent::kData ? manifest.firstRowId : std::nullopt) {
    for (int id = 0; id < 64; ++id) {
      if (allMetrics_ || metrics.fieldIds.contains(id)) wantedLowIds_ |= uint64_t{1} << id;
    }
  }

  void read(avro::Decoder& in, const AvroType& record, ManifestEntry& entry) {
    std::optional<EntryStatus> status;
    std::optional<int64_t> sequenceNumber;
    bool hasFile = false;
    entry.snapshotId = manifest_.addedSnapshotId;
    entry.fileSequenceNumber.reset();
    in.forEachField(record, [&](int id, const AvroType& type) {
      switch (id) {
        case field_id::kStatus: status = oneOfThree<EntryStatus>(in.integer(type)); break;
        case field_id::kSnapshotId: entry.snapshotId = in.integer(type); break;
        case field_id::kSequenceNumber: sequenceNumber = in.integer(type); break;
        case field_id::kFileSequenceNumber: entry.fileSequenceNumber = in.integer(type); break;
        case field_id::kDataFile:
          readFile(in, type, entry.file);
          hasFile = true;
          break;
        default: in.skip(type);
      }
    });
    if (!status || !hasFile) failEntry("lacks its status or its file");
    entry.status = *status;
    inherit(entry, sequenceNumber, record);
  }

 private:
  void inherit(ManifestEntry& entry, std::optional<int64_t> sequenceNumber, const AvroType& record) {
    const bool inherits = entry.status == EntryStatus::kAdded || manifest_.sequenceNumber == 0;
    if (!sequenceNumber && !inherits && entry.isLive() && positionOf(record, field_id::kSequenceNumber)) {
      failEntry("of an existing file lacks its sequence number");
    }
    entry.sequenceNumber = sequenceNumber.value_or(inherits ? manifest_.sequenceNumber : 0);
    if (!entry.fileSequenceNumber && inherits && manifest_.sequenceNumber != kUnassignedSequence) {
      entry.fileSequenceNumber = manifest_.sequenceNumber;
    }
    if (nextRowId_ && !entry.file.firstRowId && entry.isLive()) {
      entry.file.firstRowId = nextRowId_;
      if (__builtin_add_overflow(*nextRowId_, entry.file.recordCount, &*nextRowId_))
        failEntry("has too many rows");
    }
  }

  static std::optional<size_t> positionOf(const AvroType& record, int fieldId) {
    const auto found = std::ranges::find(record.members, fieldId, &AvroType::Member::fieldId);
    return found == record.members.end() ? std::nullopt
                                         : std::optional<size_t>(found - record.members.begin());
  }

  // Empties the file, but keeps the memory of what the last visitor left in it.
  void reset(DataFile& file) const {
    file = {.path = std::move(file.path),
            .specId = spec_.id,
            .partition = std::move(file.partition),
            .recordCount = -1,
            .sizeInBytes = -1,
            .metrics = std::move(file.metrics),
            .splitOffsets = std::move(file.splitOffsets)};
    file.path.clear();
    file.partition.clear();
    file.metrics.clear();
    file.splitOffsets.clear();
  }

  void readFile(avro::Decoder& in, const AvroType& record, DataFile& file) {
    reset(file);
    in.forEachField(record, [&](int id, const AvroType& type) {
      switch (id) {
        case field_id::kContent: file.content = oneOfThree<FileContent>(in.integer(type)); break;
        case field_id::kFilePath: file.path = in.bytes(type); break;
        case field_id::kFileFormat: file.format = formatNamed(in.bytes(type)); break;
        case field_id::kPartition: readPartition(in, type, file.partition); break;
        case field_id::kRecordCount: file.recordCount = in.integer(type); break;
        case field_id::kFileSize: file.sizeInBytes = in.integer(type); break;
        case field_id::kColumnSizes: readMetrics(in, type, file, &ColumnMetrics::sizeInBytes); break;
        case field_id::kValueCounts: readMetrics(in, type, file, &ColumnMetrics::valueCount); break;
        case field_id::kNullCounts: readMetrics(in, type, file, &ColumnMetrics::nullCount); break;
        case field_id::kNanCounts: readMetrics(in, type, file, &ColumnMetrics::nanCount); break;
        case field_id::kLowerBounds: readMetrics(in, type, file, &ColumnMetrics::lowerBound); break;
        case field_id::kUpperBounds: readMetrics(in, type, file, &ColumnMetrics::upperBound); break;
        case field_id::kKeyMetadata: file.keyMetadata = in.bytes(type); break;
        case field_id::kSplitOffsets:
          in.forEachItem(type, [&](const AvroType& item) { file.splitOffsets.push_back(in.integer(item)); });
          break;
        case field_id::kEqualityIds:
          in.forEachItem(type,
                         [&](const AvroType& item) { file.equalityIds.push_back(in.smallInteger(item)); });
          break;
        case field_id::kSortOrderId: file.sortOrderId = in.smallInteger(type); break;
        case field_id::kFirstRowId: file.firstRowId = in.integer(type); break;
        case field_id::kReferencedDataFile: file.referencedDataFile = in.bytes(type); break;
        case field_id::kContentOffset: file.contentOffset = in.integer(type); break;
        case field_id::kContentSize: file.contentSize = in.integer(type); break;
        default: in.skip(type);
      }
    });
    check(file);
  }

  void check(DataFile& file) const {
    // Imports of old marked an unknown number of rows with -1, so that is no fault.
    if (file.path.empty() || file.sizeInBytes < 0) failEntry("lacks the path or the size of its file");
    if ((file.content == FileContent::kData) != (manifest_.content == ManifestContent::kData)) {
      failEntry("is of another content than the manifest list says");
    }
    if (file.content == FileContent::kEqualityDeletes && file.equalityIds.empty()) {
      failEntry("of equality deletes names no column");
    }
    if (file.isDeletionVector() && (file.content != FileContent::kPositionDeletes ||
                                    !file.referencedDataFile || !file.contentOffset || !file.contentSize)) {
      failEntry("of a deletion vector lacks its data file, offset or size");
    }
    if (file.partition.size() == spec_.fields.size()) return;
    if (!spec_.isUnpartitioned()) failEntry("lacks its partition");
    file.partition.resize(spec_.fields.size());
  }

  // By field id. Version 1 did not fix those, so with other ids or none they go by position.
  void planPartition(const AvroType& record) {
    if (record.kind != AvroKind::kRecord) avro::Decoder::failType();
    plannedPartition_ = &record;
    slots_.assign(record.members.size(), std::nullopt);
    for (size_t slot = 0; slot < spec_.fields.size(); ++slot) {
      const PartitionField& field = spec_.fields[slot];
      if (const auto position = positionOf(record, field.fieldId)) {
        slots_[*position] = slot;
      } else if (slots_.size() == spec_.fields.size()) {
        for (size_t i = 0; i < slots_.size(); ++i) slots_[i] = i;
        return;
      } else if (!field.transform.is(Transform::Kind::kVoid) &&
                 !partitionFields_[slot].type.is(TypeKind::kNull)) {
        failEntry(fmt::format("lacks the partition field '{}'", field.name));
      }
    }
  }

  void readPartition(avro::Decoder& in, const AvroType& record, std::vector<Value>& partition) {
    if (plannedPartition_ != &record) planPartition(record);
    partition.resize(spec_.fields.size());
    for (size_t i = 0; i < slots_.size(); ++i) {
      const AvroType* stored = in.present(*record.members[i].type);
      if (stored == nullptr) continue;
      if (const auto slot = slots_[i]) {
        partition[*slot] = readPartitionValue(in, *stored, partitionFields_[*slot].type);
      } else {
        in.skip(*stored);
      }
    }
  }

  template <typename T>
  void readMetrics(avro::Decoder& in, const AvroType& map, DataFile& file,
                   std::optional<T> ColumnMetrics::* metric) {
    if (!allMetrics_ && wantedMetrics_.empty()) return in.skip(map);
    const auto isWanted = [&](int fieldId) {
      if (fieldId >= 0 && fieldId < 64) return (wantedLowIds_ >> fieldId & 1) != 0;
      return allMetrics_ || std::ranges::binary_search(wantedMetrics_, fieldId);
    };
    file.metrics.reserve(wantedMetrics_.size());
    in.forEachPair(map, isWanted, [&](int fieldId, const AvroType& value) {
      auto column = std::ranges::lower_bound(file.metrics, fieldId, {}, &ColumnMetrics::fieldId);
      if (column == file.metrics.end() || column->fieldId != fieldId) {
        column = file.metrics.insert(column, {.fieldId = fieldId});
      }
      if constexpr (std::is_same_v<T, std::string>) {
        (*column).*metric = in.bytes(value);
      } else if (const int64_t count = in.integer(value); count >= 0) {
        (*column).*metric = count;
      }
    });
  }

  const ManifestFile& manifest_;
  const PartitionSpec& spec_;
  std::vector<Field> partitionFields_;
  bool allMetrics_;
  std::vector<int> wantedMetrics_;
  uint64_t wantedLowIds_ = 0;  // a bit for each id below 64
  std::optional<int64_t> nextRowId_;
  const AvroType* plannedPartition_ = nullptr;
  std::vector<std::optional<size_t>> slots_;  // for each stored partition field, its place in the spec
};

// A file that is cut at the end of a block is valid Avro, so only the manifest list can tell.
void checkComplete(const ManifestFile& manifest, int64_t entries, size_t bytes) {
  if (manifest.addedFiles && manifest.existingFiles && manifest.deletedFiles) {
    const Int128 listed = Int128{*manifest.addedFiles} + *manifest.existingFiles + *manifest.deletedFiles;
    if (entries < listed)
      fail(ErrorCode::kCorrupt, "it is cut short, with {} of its {} entries", entries, listed);
  } else if (static_cast<int64_t>(bytes) < manifest.length) {
    fail(ErrorCode::kCorrupt, "it is cut short, with {} of its {} bytes", bytes, manifest.length);
  }
}

}  // namespace

std::string fetchTableFile(const Table& table, std::string_view what, std::string_view writtenPath) {
  const std::string location = table.resolvePath(writtenPath);
  std::optional<std::string> bytes = storage::getIfExists(*table.store, location);
  if (!bytes) {
    fail(ErrorCode::kCorrupt, "The {} {} is missing. Restore it, or read another snapshot.", what, location);
  }
  return std::move(*bytes);
}

void decodeManifest(const Table& table, const ManifestFile& manifest, std::string_view bytes,
                    const MetricsChoice& metrics, const std::function<void(ManifestEntry&)>& visit) {
  bool visiting = false;
  try {
    if (manifest.keyMetadata && !bytes.starts_with("Obj")) {
      fail(ErrorCode::kUnsupported, "it is encrypted, and Sandur does not read encrypted tables");
    }
    avro::FileReader file(bytes);
    EntryDecoder decoder(*table.metadata, manifest, metrics);
    ManifestEntry entry;
    int64_t entries = 0;
    for (; avro::Decoder* in = file.next(); ++entries) {
      decoder.read(*in, file.schema(), entry);
      visiting = true;
      visit(entry);
      visiting = false;
    }
    checkComplete(manifest, entries, bytes.size());
  } catch (const Error& error) {
    if (visiting) throw;
    failReworded(error, "Cannot read the manifest {}: {}.", table.resolvePath(manifest.path), error.what());
  }
}

std::vector<ManifestEntry> readManifest(const Table& table, const ManifestFile& manifest,
                                        const MetricsChoice& metrics) {
  std::vector<ManifestEntry> entries;
  decodeManifest(table, manifest, fetchTableFile(table, "manifest", manifest.path), metrics,
                 [&](ManifestEntry& entry) { entries.push_back(std::move(entry)); });
  return entries;
}

void forEachInParallel(const Table& table, size_t count, const std::function<void(size_t)>& work) {
  constexpr unsigned kRequestsInFlight = 64;
  const bool isLocal = storage::isLocal(table.folder);
  parallelFor(count, work, isLocal ? 0 : std::max(kRequestsInFlight, std::thread::hardware_concurrency()));
}

std::vector<std::vector<ManifestEntry>> readManifests(const Table& table,
                                                      const std::vector<ManifestFile>& manifests,
                                                      const MetricsChoice& metrics) {
  std::vector<std::vector<ManifestEntry>> entries(manifests.size());
  forEachInParallel(table, manifests.size(),
                    [&](size_t i) { entries[i] = readManifest(table, manifests[i], metrics); });
  return entries;
}

}  // namespace sandur::iceberg
