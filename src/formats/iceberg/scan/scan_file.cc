#include "base/error.h"
#include "formats/iceberg/model/single_value.h"
#include "formats/iceberg/scan/iceberg_scan.h"
#include "table/value_text.h"

namespace sandur::iceberg {
namespace {

// Partition values have their source's newest type, which may be a timestamp where `field` is still a date.
Value constantOf(const TableMetadata& metadata, const Field& field, const Value& partitionValue) {
  if (!field.type.is(TypeKind::kDate) || partitionValue.isNull()) return partitionValue;
  const Schema* newest = metadata.schemaWith(field.id);
  if (newest == nullptr) return partitionValue;
  return Value::ofInt(floorDiv(partitionValue.asInt(), ticksPerDay(newest->find(field.id)->type)));
}

}  // namespace

ScanFile scanFileOf(const Table& table, const Schema& schema, const ManifestEntry& entry) {
  const DataFile& file = entry.file;
  ScanFile result{.path = table.resolvePath(file.path),
                  .sizeInBytes = file.sizeInBytes,
                  .firstRowId = file.firstRowId,
                  .sequenceNumber = entry.sequenceNumber};
  if (file.format != FileFormat::kParquet) {
    fail(ErrorCode::kUnsupported,
         "The file {} is in the {} format, and Sandur reads only Parquet. Rewrite the table's files as "
         "Parquet.",
         result.path, formatName(file.format));
  }
  if (file.keyMetadata && !file.keyMetadata->empty()) {
    fail(ErrorCode::kUnsupported, "The file {} is encrypted, and Sandur does not read encrypted tables.",
         result.path);
  }
  if (file.recordCount >= 0) result.rowCount = file.recordCount;
  const std::vector<PartitionField>& fields = table.metadata->spec(file.specId).fields;
  for (size_t i = 0; i < fields.size(); ++i) {
    const Field* source =
        fields[i].transform.is(Transform::Kind::kIdentity) ? schema.find(fields[i].sourceId) : nullptr;
    if (source != nullptr && fields[i].transform.accepts(source->type)) {
      result.constants[source->id] = constantOf(*table.metadata, *source, file.partition.at(i));
    }
  }
  return result;
}

}  // namespace sandur::iceberg
