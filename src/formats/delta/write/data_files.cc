#include "formats/delta/write/data_files.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/utf8.h"
#include "formats/delta/paths.h"
#include "formats/delta/table_details.h"
#include "formats/delta/write/file_statistics.h"
#include "formats/delta/write/partition_values.h"
#include "formats/delta/write/properties.h"
#include "formats/delta/write/row_tracking.h"
#include "formats/delta/write/statistics_columns.h"
#include "storage/location.h"
#include "table/parquet_codec.h"

namespace sandur::delta {
namespace {

// The one that Iceberg reserves for such a column, so far above those of the table's own.
constexpr int kChangeTypeField = 2147483543;

// "Void Type" in PROTOCOL.md. False if a file cannot do without what is left out.
bool omitVoids(std::vector<Field>& fields, bool inCollection) {
  const size_t omitted =
      std::erase_if(fields, [](const Field& field) { return field.type.is(TypeKind::kNull); });
  if (fields.empty() || (omitted > 0 && inCollection)) return false;
  for (Field& field : fields) {
    if (field.type.isNested() &&
        !omitVoids(field.type.fields, inCollection || !field.type.is(TypeKind::kStruct)))
      return false;
  }
  return true;
}

}  // namespace

DataFiles::DataFiles(OpenTable table)
    : table_(std::move(table)),
      schema_(table_.outline().readSchema(table_.name())),
      partitionColumns_(partitionColumnsOf(table_.outline().metadata(), schema_.schema, table_.name())),
      statisticsColumns_(statisticsColumns(table_.outline(), schema_)) {}

WriteLayout DataFiles::layoutIn(const std::string& folder, std::string_view prefix) const {
  const ParquetCodec codec = parquetCodecNamed(
      propertyOr(table_.services().settings, kParquetCodecSetting, "snappy"), kParquetCodecSetting);
  WriteLayout layout{
      .schema = schema_.schema,
      .storedColumns = schema_.physicalColumns(),
      // Without a mapping, ids go by the place of a column, and a reader that trusted them would go wrong.
      .storedIds = schema_.mapping == ColumnMapping::kNone ? StoredIds::kNone : StoredIds::kAll,
      .codec = std::string(codec.name),
      .targetFileBytes =
          targetFileSize(table_.outline().metadata().configuration).value_or(int64_t{512} << 20),
      .rowGroupBytes = int64_t{128} << 20};

  std::vector<Field> folders = partitionColumns_;
  for (Field& column : folders) {
    layout.partitioning.push_back({column.name, column.id});
    std::erase_if(layout.storedColumns, [&](const Field& stored) { return stored.id == column.id; });
    column.name = std::string(schema_.physicalName(column));
  }
  if (!omitVoids(layout.storedColumns, false)) {
    fail(
        ErrorCode::kAnalysis,
        "No rows can be written to {}. It needs a column that is neither void nor a partition column, such a "
        "field in each struct, and no void inside an array or a map. Cast the NULLs to a type",
        table_.name());
  }
  layout.nextPath = [folder, folders, prefix, codec](const std::vector<Value>& partition) {
    std::string path = folder;
    for (size_t i = 0; i < folders.size(); ++i)
      path = storage::child(path, partitionFolder(folders[i].name, partition.at(i), folders[i].type));
    return storage::child(path, fmt::format("{}-00000-{}.c000{}", prefix, randomUuid(), codec.ending));
  };
  return layout;
}

WriteLayout DataFiles::layout() const {
  WriteLayout layout = layoutIn(table_.log().table(), "part");
  layout.lineageColumns = lineageColumnsOf(table_.outline());
  return layout;
}

WriteLayout DataFiles::changeLayout() const {
  WriteLayout layout = layoutIn(storage::child(table_.log().table(), "_change_data"), "cdc");
  const Field type{
      .id = kChangeTypeField, .name = std::string(kChangeTypeColumn), .type = Type::of(TypeKind::kString)};
  layout.schema.fields.push_back(type);
  layout.storedColumns.push_back(type);
  return layout;
}

std::string DataFiles::uriOf(const std::string& location) const {
  const std::string normal = storage::normalize(location);
  const std::string& root = table_.log().table();
  if (!storage::isWithin(root, normal)) return encodePath(storage::recordedForm(normal));
  return encodePath(normal.substr(normal.find_first_not_of('/', root.size())));
}

StringMap DataFiles::partitionValuesOf(const WrittenFile& file) const {
  StringMap values;
  for (size_t i = 0; i < partitionColumns_.size(); ++i) {
    const Field& column = partitionColumns_[i];
    const std::string text = partitionValueText(file.partition.at(i), column.type);
    if (text.empty() && column.required) {
      fail(ErrorCode::kBadValue, "DELTA_NOT_NULL_CONSTRAINT_VIOLATED"_class,
           "The partition column {} is NOT NULL, and Delta keeps an empty value as NULL", column.name);
    }
    if (!isValidUtf8(text)) {
      fail(ErrorCode::kBadValue,
           "A value of the partition column {} is not UTF-8, so Delta's log cannot hold it. Partition by its "
           "hex()",
           column.name);
    }
    if (text.empty()) values.nonStrings.emplace_back(schema_.physicalName(column), "null");
    values[schema_.physicalName(column)] = text;
  }
  return values;
}

AddFile DataFiles::addOf(const WrittenFile& file, bool dataChange) const {
  AddFile add{.path = uriOf(file.path),
              .partitionValues = partitionValuesOf(file),
              .size = file.sizeInBytes,
              .modificationTime = nowMillis(),
              .dataChange = dataChange};
  if (file.rowCount < 0) return add;
  const auto statsOf = [&](const Field& column) {
    const auto found = file.stats.find(column.id);
    return found == file.stats.end() ? ColumnStats{} : found->second;
  };
  add.stats = formatStatistics(file.rowCount, statisticsColumns_, statsOf,
                               integerProperty(table_.outline().metadata().configuration,
                                               "delta.dataSkippingStringPrefixLength", kBoundCharacters));
  return add;
}

AddCdcFile DataFiles::changeFileOf(const WrittenFile& file) const {
  return {.path = uriOf(file.path), .partitionValues = partitionValuesOf(file), .size = file.sizeInBytes};
}

}  // namespace sandur::delta
