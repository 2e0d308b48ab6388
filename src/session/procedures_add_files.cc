#include <algorithm>
#include <set>

#include "base/error.h"
#include "formats/iceberg/commit/schema_change.h"
#include "formats/iceberg/commit/transaction.h"
#include "formats/iceberg/commit/validation.h"
#include "formats/iceberg/model/metadata_json.h"
#include "formats/iceberg/scan/iceberg_scan.h"
#include "session/context.h"
#include "session/procedures.h"
#include "session/relations.h"
#include "session/writable_table.h"
#include "sql/parser.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

std::string sourceFolderOf(Context& context, const Arguments& arguments) {
  const sql::Name source = sql::parseName(*arguments.text("source_table"));
  if (source.size() != 2 || !equalsIgnoreCase(source.front(), "parquet")) {
    fail(ErrorCode::kUnsupported,
         "source_table => '{}' is not supported. Name Parquet files as parquet.`folder`",
         sql::formatName(source));
  }
  return context.locate(source.back());
}

bool passesPartitionFilter(const FolderValues& values, const Properties& filter, const std::string& file) {
  return std::ranges::all_of(filter, [&](const auto& wanted) {
    const auto found = std::ranges::find_if(
        values, [&](const auto& each) { return equalsIgnoreCase(each.first, wanted.first); });
    if (found == values.end()) {
      fail(ErrorCode::kInvalidArgument, "partition_filter names {}, but {} lies in no such folder",
           wanted.first, file);
    }
    return found->second == Value::ofString(wanted.second);
  });
}

// The default spec if it has the identity of just these folders' columns, else another that does.
const iceberg::PartitionSpec& specOfFolders(const iceberg::TableMetadata& metadata,
                                            const FolderValues& values, const std::string& file) {
  const auto fits = [&](const iceberg::PartitionSpec& spec) {
    return std::ranges::equal(
        spec.fields, values, [&](const iceberg::PartitionField& field, const auto& value) {
          return field.transform.is(Transform::Kind::kIdentity) &&
                 equalsIgnoreCase(iceberg::columnName(metadata.schema(), field.sourceId), value.first);
        });
  };
  if (fits(metadata.defaultSpec())) return metadata.defaultSpec();
  const auto found = std::ranges::find_if(metadata.specs, fits);
  if (found == metadata.specs.end()) {
    fail(ErrorCode::kAnalysis,
         "The key=value folders of {} are not the table's partition columns. Use INSERT ... SELECT instead",
         file);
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
  return wanted.isNested() ? stored.is(wanted.kind) : iceberg::canWiden(physical(stored), physical(wanted));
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
iceberg::DataFile measuredFile(Context& context, const iceberg::Table& table, const iceberg::DataFile& file) {
  const iceberg::TableMetadata& metadata = *table.metadata;
  const Schema& schema = metadata.schema();
  shortcut::DataFiles& parquet = *context.engine.dataFiles();
  const std::vector<Field> stored = parquet.readColumns(file.path);
  if (std::ranges::none_of(
          stored, [&](const Field& column) { return findField(schema.fields, column.name) != nullptr; })) {
    fail(ErrorCode::kAnalysis, "{} has none of the table's columns", file.path);
  }
  requireSameColumns(stored, schema.fields, file.path);
  WrittenFile measured = parquet.measure(
      std::make_shared<FileListScan>(file.path, schema, ColumnMatching{.mapping = metadata.nameMapping()},
                                     std::vector{iceberg::scanFileOf(table, schema, {.file = file})}));
  for (const Field& field : schema.fields) {
    const auto stats = measured.stats.find(field.id);
    if (field.required && stats != measured.stats.end() && stats->second.nullCount > 0) {
      fail(ErrorCode::kBadValue, "{} holds NULL for the NOT NULL column {}", file.path, field.name);
    }
  }
  measured.path = file.path;
  measured.sizeInBytes = file.sizeInBytes;
  measured.partition = file.partition;
  return iceberg::dataFileOf(metadata, file.specId, measured);
}

void requireNewFiles(const iceberg::Table& table, const std::vector<iceberg::DataFile>& files) {
  std::set<std::string> locations;
  for (const iceberg::DataFile& file : files) locations.insert(table.resolvePath(file.path));
  const iceberg::IcebergScan scan(table, table.metadata->currentSnapshot(), table.metadata->schema(),
                                  nullptr);
  for (const iceberg::ScanTask& task : scan.tasks()) {
    if (!locations.contains(table.resolvePath(task.data.file.path))) continue;
    fail(ErrorCode::kAlreadyExists,
         "The table already has the file {}. To add it twice, give check_duplicate_files => false",
         task.data.file.path);
  }
}

std::vector<iceberg::DataFile> filesToAdd(Context& context, const Arguments& arguments,
                                          const iceberg::Table& table) {
  const iceberg::TableMetadata& metadata = *table.metadata;
  const std::string folder = sourceFolderOf(context, arguments);
  const Properties filter = arguments.properties("partition_filter");
  std::vector<iceberg::DataFile> files;
  for (const storage::ObjectInfo& object : findFiles(*context.store, folder)) {
    const FolderValues values = folderValues(folder, object.location);
    if (!passesPartitionFilter(values, filter, object.location)) continue;
    const iceberg::PartitionSpec& spec = specOfFolders(metadata, values, object.location);
    iceberg::DataFile file{.path = storage::recordedForm(object.location),
                           .specId = spec.id,
                           .recordCount = -1,
                           .sizeInBytes = object.size};
    for (const Field& field : metadata.partitionFields(spec)) {
      const Value& text = values[file.partition.size()].second;
      file.partition.push_back(
          context.constantAs(*sql::makeLiteral(text, Type::of(TypeKind::kString)), field.type));
      if (file.partition.back().isNull() != text.isNull()) {
        fail(ErrorCode::kBadValue, "The folder value '{}' of {} is no {}", text.asString(), file.path,
             sqlTypeName(field.type));
      }
    }
    files.push_back(std::move(file));
  }
  if (files.empty()) fail(ErrorCode::kNotFound, "No partition of {} passes the partition_filter", folder);
  for (iceberg::DataFile& file : files) {
    context.engine.checkInterrupt();
    file = measuredFile(context, table, file);
  }
  return files;
}

Rows callAddFiles(Context& context, const Arguments& arguments) {
  const TableName name = arguments.table(context);
  iceberg::Transaction transaction(name.catalog, name.id, writableTable(context, name));
  transaction.alter([](const iceberg::TableMetadata& metadata) {
    if (metadata.properties.contains(iceberg::kNameMappingProperty)) return iceberg::Updates{};
    return iceberg::setProperties(
        {{std::string(iceberg::kNameMappingProperty), iceberg::toJson(mappingOf(metadata.schema().fields))}});
  });
  const std::vector<iceberg::DataFile> files = filesToAdd(context, arguments, transaction.table());
  if (arguments.flag("check_duplicate_files") != false) {
    transaction.apply([&](const iceberg::Table& table, std::vector<std::string>& /*written*/) {
      requireNewFiles(table, files);
      return iceberg::Updates{};
    });
  }
  transaction.write({.added = files, .ownsAddedFiles = false});
  const iceberg::Table table = transaction.commit();
  context.committed(table);
  const int64_t partitions =
      integerProperty(table.metadata->currentSnapshot()->summary, "changed-partition-count", 0);
  return {{requiredField("added_files_count", "bigint"), optionalField("changed_partition_count", "bigint")},
          {{Value::ofInt(std::ssize(files)), Value::ofInt(partitions)}}};
}

}  // namespace

Procedure addFilesProcedure() {
  return {"add_files",
          {requiredField("table", "string"), requiredField("source_table", "string"),
           optionalField("partition_filter", "map<string,string>"),
           optionalField("check_duplicate_files", "boolean"), optionalField("parallelism", "int")},
          callAddFiles};
}

}  // namespace sandur::session
