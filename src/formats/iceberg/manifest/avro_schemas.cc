#include "formats/iceberg/manifest/avro_schemas.h"

#include <set>

#include "base/error.h"
#include "base/strings.h"
#include "formats/iceberg/manifest/field_ids.h"
#include "formats/iceberg/model/metadata_json.h"
#include "formats/iceberg/model/single_value.h"

namespace sandur::iceberg {
namespace {

constexpr std::string_view kAvroBoolean = R"("boolean")";
constexpr std::string_view kAvroInt = R"("int")";
constexpr std::string_view kAvroLong = R"("long")";
constexpr std::string_view kAvroString = R"("string")";
constexpr std::string_view kAvroBytes = R"("bytes")";

class RecordSchema {
 public:
  explicit RecordSchema(std::string name) : name_(std::move(name)) {}

  RecordSchema& required(int id, std::string_view name, std::string_view type) {
    fields_.push_back(fmt::format(R"({{"name":"{}","type":{},"field-id":{}}})", name, type, id));
    return *this;
  }

  RecordSchema& optional(int id, std::string_view name, std::string_view type) {
    fields_.push_back(
        fmt::format(R"({{"name":"{}","type":["null",{}],"default":null,"field-id":{}}})", name, type, id));
    return *this;
  }

  RecordSchema& requiredIf(bool isRequired, int id, std::string_view name, std::string_view type) {
    return isRequired ? required(id, name, type) : optional(id, name, type);
  }

  std::string json() const {
    return fmt::format(R"({{"type":"record","name":"{}","fields":[{}]}})", name_, join(fields_, ","));
  }

 private:
  std::string name_;
  std::vector<std::string> fields_;
};

std::string avroList(int elementId, std::string_view type) {
  return fmt::format(R"({{"type":"array","items":{},"element-id":{}}})", type, elementId);
}

// A map from field ids. The id of its value follows that of its key.
std::string avroMetricsMap(int keyId, std::string_view valueType) {
  RecordSchema pair(fmt::format("k{}_v{}", keyId, keyId + 1));
  pair.required(keyId, "key", kAvroInt).required(keyId + 1, "value", valueType);
  return fmt::format(R"({{"type":"array","items":{},"logicalType":"map"}})", pair.json());
}

std::string avroPartitionType(const Field& field) {
  const Type& type = field.type;
  const auto fixed = [&](size_t size, std::string_view more) {
    return fmt::format(R"({{"type":"fixed","name":"fixed_{}","size":{}{}}})", field.id, size, more);
  };
  const auto timestamp = [](std::string_view unit, bool isInstant) {
    return fmt::format(R"({{"type":"long","logicalType":"timestamp-{}","adjust-to-utc":{}}})", unit,
                       isInstant);
  };
  switch (type.kind) {
    case TypeKind::kNull: return std::string(kAvroInt);
    case TypeKind::kDate: return R"({"type":"int","logicalType":"date"})";
    case TypeKind::kTime: return R"({"type":"long","logicalType":"time-micros"})";
    case TypeKind::kTimestampNtz: return timestamp("micros", false);
    case TypeKind::kTimestampTz: return timestamp("micros", true);
    case TypeKind::kTimestampNtzNs: return timestamp("nanos", false);
    case TypeKind::kTimestampTzNs: return timestamp("nanos", true);
    case TypeKind::kUuid: return fixed(16, R"(,"logicalType":"uuid")");
    case TypeKind::kFixed: return fixed(type.length, "");
    case TypeKind::kBinary: return std::string(kAvroBytes);
    case TypeKind::kDecimal:
      return fixed(
          decimalWidth(type.precision),
          fmt::format(R"(,"logicalType":"decimal","precision":{},"scale":{})", type.precision, type.scale));
    default: return fmt::format(R"("{}")", typeName(type));
  }
}

// Avro's names hold only ASCII letters, digits and underscores. Readers find the field by its id.
std::string avroName(std::string_view name) {
  std::string result = name.empty() || (name[0] >= '0' && name[0] <= '9') ? "_" : "";
  for (const char c : name) {
    const bool plain = c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    result += plain ? std::string(1, c) : fmt::format("_x{:X}", static_cast<uint8_t>(c));
  }
  return result;
}

std::string partitionSchema(const std::vector<Field>& fields) {
  RecordSchema record("r102");
  std::set<std::string> names;
  for (const Field& field : fields) {
    std::string name = avroName(field.name);
    while (!names.insert(name).second) name += '_';
    record.optional(field.id, name, avroPartitionType(field));
  }
  return record.json();
}

std::string dataFileSchema(int version, const std::vector<Field>& partitionFields) {
  using namespace field_id;
  RecordSchema file("r2");
  if (version > 1) file.required(kContent, "content", kAvroInt);
  file.required(kFilePath, "file_path", kAvroString)
      .required(kFileFormat, "file_format", kAvroString)
      .required(kPartition, "partition", partitionSchema(partitionFields))
      .required(kRecordCount, "record_count", kAvroLong)
      .required(kFileSize, "file_size_in_bytes", kAvroLong);
  if (version == 1) file.required(kBlockSize, "block_size_in_bytes", kAvroLong);
  file.optional(kColumnSizes, "column_sizes", avroMetricsMap(117, kAvroLong))
      .optional(kValueCounts, "value_counts", avroMetricsMap(119, kAvroLong))
      .optional(kNullCounts, "null_value_counts", avroMetricsMap(121, kAvroLong))
      .optional(kNanCounts, "nan_value_counts", avroMetricsMap(138, kAvroLong))
      .optional(kLowerBounds, "lower_bounds", avroMetricsMap(126, kAvroBytes))
      .optional(kUpperBounds, "upper_bounds", avroMetricsMap(129, kAvroBytes))
      .optional(kKeyMetadata, "key_metadata", kAvroBytes)
      .optional(kSplitOffsets, "split_offsets", avroList(133, kAvroLong));
  if (version > 1) file.optional(kEqualityIds, "equality_ids", avroList(136, kAvroInt));
  file.optional(kSortOrderId, "sort_order_id", kAvroInt);
  if (version > 2) file.optional(kFirstRowId, "first_row_id", kAvroLong);
  if (version > 1) file.optional(kReferencedDataFile, "referenced_data_file", kAvroString);
  if (version > 2) {
    file.optional(kContentOffset, "content_offset", kAvroLong)
        .optional(kContentSize, "content_size_in_bytes", kAvroLong);
  }
  return file.json();
}

}  // namespace

size_t decimalWidth(int precision) {
  Int128 largest = 0;
  for (int digit = 0; digit < precision; ++digit) largest = largest * 10 + 9;
  return decimalToBytes(largest).size();
}

std::string manifestSchema(int formatVersion, const std::vector<Field>& partitionFields) {
  using namespace field_id;
  RecordSchema entry("manifest_entry");
  entry.required(kStatus, "status", kAvroInt)
      .requiredIf(formatVersion == 1, kSnapshotId, "snapshot_id", kAvroLong);
  if (formatVersion > 1) {
    entry.optional(kSequenceNumber, "sequence_number", kAvroLong)
        .optional(kFileSequenceNumber, "file_sequence_number", kAvroLong);
  }
  return entry.required(kDataFile, "data_file", dataFileSchema(formatVersion, partitionFields)).json();
}

std::string manifestListSchema(int formatVersion) {
  using namespace field_id;
  RecordSchema summary("r508");
  summary.required(kContainsNull, "contains_null", kAvroBoolean)
      .optional(kContainsNan, "contains_nan", kAvroBoolean)
      .optional(kLowerBound, "lower_bound", kAvroBytes)
      .optional(kUpperBound, "upper_bound", kAvroBytes);

  const bool later = formatVersion > 1;
  RecordSchema manifest("manifest_file");
  manifest.required(kManifestPath, "manifest_path", kAvroString)
      .required(kManifestLength, "manifest_length", kAvroLong)
      .required(kSpecId, "partition_spec_id", kAvroInt);
  if (later) {
    manifest.required(kManifestContent, "content", kAvroInt)
        .required(kManifestSequenceNumber, "sequence_number", kAvroLong)
        .required(kMinSequenceNumber, "min_sequence_number", kAvroLong);
  }
  manifest.required(kAddedSnapshotId, "added_snapshot_id", kAvroLong)
      .requiredIf(later, kAddedFiles, "added_files_count", kAvroInt)
      .requiredIf(later, kExistingFiles, "existing_files_count", kAvroInt)
      .requiredIf(later, kDeletedFiles, "deleted_files_count", kAvroInt)
      .requiredIf(later, kAddedRows, "added_rows_count", kAvroLong)
      .requiredIf(later, kExistingRows, "existing_rows_count", kAvroLong)
      .requiredIf(later, kDeletedRows, "deleted_rows_count", kAvroLong)
      .optional(kPartitions, "partitions", avroList(508, summary.json()))
      .optional(kManifestKeyMetadata, "key_metadata", kAvroBytes);
  if (formatVersion > 2) manifest.optional(kManifestFirstRowId, "first_row_id", kAvroLong);
  return manifest.json();
}

}  // namespace sandur::iceberg
