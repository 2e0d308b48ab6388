#include "formats/iceberg/table/adoption.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "formats/iceberg/commit/validation.h"
#include "formats/iceberg/model/metadata_json.h"
#include "formats/iceberg/scan/iceberg_scan.h"
#include "storage/location.h"

namespace sandur::iceberg {
namespace {

// The default spec if it has the identity of just these folders' columns, else another that does.
const PartitionSpec& specOfFolders(const TableMetadata& metadata, const ForeignFile& file) {
  const auto fits = [&](const PartitionSpec& spec) {
    return std::ranges::equal(spec.fields, file.folders, [&](const PartitionField& field, const auto& value) {
      return field.transform.is(Transform::Kind::kIdentity) &&
             equalsIgnoreCase(columnName(metadata.schema(), field.sourceId), value.first);
    });
  };
  if (fits(metadata.defaultSpec())) return metadata.defaultSpec();
  const auto found = std::ranges::find_if(metadata.specs, fits);
  if (found == metadata.specs.end()) {
    fail(ErrorCode::kAnalysis,
         "The key=value folders of {} are not the table's partition columns. Use INSERT ... SELECT instead",
         file.location);
  }
  return *found;
}

// Other engines convert nothing but Iceberg's promotions. Types that Parquet stores alike count as one.
bool isReadableAs(const Type& stored, const Type& wanted) {
  const auto physical = [](const Type& type) {
    switch (type.kind) {
      case TypeKind::kByte:
      case TypeKind::kShort: return Type::of(TypeKind::kInt);
      case TypeKind::kTimestampTz: return Type::of(TypeKind::kTimestampNtz);
      case TypeKind::kTimestampTzNs: return Type::of(TypeKind::kTimestampNtzNs);
      case TypeKind::kString:
      case TypeKind::kUuid:
      case TypeKind::kFixed: return Type::of(TypeKind::kBinary);
      default: return type;
    }
  };
  return wanted.isNested() ? stored.is(wanted.kind) : canWiden(physical(stored), physical(wanted));
}

// Readers go by a file's field ids if it has any, and else by its exact names.
void requireSameColumns(const std::vector<Field>& stored, const std::vector<Field>& fields,
                        const std::string& file) {
  for (const Field& column : stored) {
    const Field* field = findField(fields, column.name);
    const bool hasStrangeId =
        field != nullptr ? column.id != field->id : std::ranges::count(fields, column.id, &Field::id) > 0;
    if (column.id != 0 ? hasStrangeId : field != nullptr && field->name != column.name) {
      fail(ErrorCode::kAnalysis,
           "Column {} of {} has another field id or letter case than the table's, and would be misread. Use "
           "INSERT ... SELECT instead",
           column.name, file);
    }
    if (field == nullptr) continue;
    if (!isReadableAs(column.type, field->type)) {
      fail(ErrorCode::kAnalysis,
           "Column {} of {} is of type {}, and the table's of type {}. Use INSERT ... SELECT instead",
           column.name, file, sqlTypeName(column.type), sqlTypeName(field->type));
    }
    requireSameColumns(column.type.fields, field->type.fields, file);
  }
}

// Reads the file as the table would, so one whose types or NULLs do not fit is refused here.
DataFile measuredFile(ParquetIo& parquet, const Table& table, const DataFile& file) {
  const TableMetadata& metadata = *table.metadata;
  const Schema& schema = metadata.schema();
  const std::vector<Field> stored = parquet.readFooter(file.path).columns;
  if (std::ranges::none_of(
          stored, [&](const Field& column) { return findField(schema.fields, column.name) != nullptr; })) {
    fail(ErrorCode::kAnalysis, "{} has none of the table's columns", file.path);
  }
  requireSameColumns(stored, schema.fields, file.path);
  WrittenFile measured = parquet.measure(
      std::make_shared<FileListScan>(file.path, schema, ColumnMatching{.mapping = metadata.nameMapping()},
                                     std::vector{scanFileOf(table, schema, {.file = file})}));
  for (const Field& field : schema.fields) {
    const auto stats = measured.stats.find(field.id);
    if (field.required && stats != measured.stats.end() && stats->second.nullCount > 0) {
      fail(ErrorCode::kBadValue, "{} holds NULL for the NOT NULL column {}", file.path, field.name);
    }
  }
  measured.path = file.path;
  measured.sizeInBytes = file.sizeInBytes;
  measured.partition = file.partition;
  return dataFileOf(metadata, file.specId, measured);
}

void requireNewFiles(const Table& table, const std::vector<DataFile>& files) {
  std::set<std::string> locations;
  for (const DataFile& file : files) locations.insert(table.resolvePath(file.path));
  const IcebergScan scan(table, table.metadata->currentSnapshot(), table.metadata->schema(), nullptr);
  for (const ScanTask& task : scan.tasks()) {
    if (!locations.contains(table.resolvePath(task.data.file.path))) continue;
    fail(ErrorCode::kAlreadyExists,
         "The table already has the file {}. To add it twice, give check_duplicate_files => false",
         task.data.file.path);
  }
}

std::vector<DataFile> filesToAdd(const TableServices& services, const Table& table,
                                 const FileAdoption& adoption) {
  const TableMetadata& metadata = *table.metadata;
  std::vector<DataFile> files;
  for (const ForeignFile& foreign : adoption.files) {
    const PartitionSpec& spec = specOfFolders(metadata, foreign);
    DataFile file{.path = storage::recordedForm(foreign.location),
                  .specId = spec.id,
                  .recordCount = -1,
                  .sizeInBytes = foreign.sizeInBytes};
    for (const Field& field : metadata.partitionFields(spec)) {
      const Value& text = foreign.folders[file.partition.size()].second;
      file.partition.push_back(adoption.cast(text, field.type));
      if (file.partition.back().isNull() != text.isNull()) {
        fail(ErrorCode::kBadValue, "The folder value '{}' of {} is no {}", text.asString(), file.path,
             sqlTypeName(field.type));
      }
    }
    files.push_back(std::move(file));
  }
  for (DataFile& file : files) {
    services.checkInterrupt();
    file = measuredFile(*services.parquet, table, file);
  }
  return files;
}

}  // namespace

int64_t adoptFiles(const OpenTable& table, const FileAdoption& adoption) {
  Transaction transaction = table.beginTransaction();
  transaction.alter([](const TableMetadata& metadata) {
    if (metadata.properties.contains(kNameMappingProperty)) return Updates{};
    return setProperties({{std::string(kNameMappingProperty), toJson(mappingOf(metadata.schema().fields))}});
  });
  const std::vector<DataFile> files = filesToAdd(*table.services, transaction.table(), adoption);
  if (adoption.refusesDuplicates) {
    transaction.apply([&](const Table& newest, std::vector<std::string>& /*written*/) {
      requireNewFiles(newest, files);
      return Updates{};
    });
  }
  transaction.write({.added = files, .ownsAddedFiles = false});
  return integerProperty(table.commit(transaction).metadata->currentSnapshot()->summary,
                         "changed-partition-count", 0);
}

}  // namespace sandur::iceberg
