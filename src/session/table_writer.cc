#include "session/table_writer.h"

#include <algorithm>

#include "base/error.h"
#include "base/ids.h"
#include "base/percent.h"
#include "dialect/functions/casts.h"
#include "formats/iceberg/model/partition_text.h"
#include "shortcut/physical_names.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

// As Java's URLEncoder, and cut to what any file system takes. Readers go by the manifests, not by folders.
std::string folderPart(std::string_view text) {
  constexpr size_t kMostBytes = 100;
  std::string part;
  for (size_t i = 0; i < text.size() && part.size() < kMostBytes; ++i)
    part += text[i] == ' ' ? "+" : percentEncode(text.substr(i, 1), ".-_");
  return part;
}

bool endsInSort(const dialect::Plan& plan) {
  using Kind = dialect::Plan::Kind;
  if (plan.kind == Kind::kProject || plan.kind == Kind::kFilter || plan.kind == Kind::kLimit ||
      plan.kind == Kind::kWith) {
    return endsInSort(*plan.inputs.back());
  }
  return plan.kind == Kind::kSort;
}

std::vector<Field> lineageColumns() {
  const Type type = Type::of(TypeKind::kLong);
  return {{.id = engine::kRowIdFieldId, .name = std::string(engine::kRowIdColumn), .type = type},
          {.id = engine::kLastUpdateFieldId, .name = std::string(engine::kLastUpdateColumn), .type = type}};
}

dialect::PlanPtr assignToColumns(Context& context, const dialect::PlanPtr& rows,
                                 const std::vector<Field>& fields) {
  const dialect::FunctionContext functions = context.analysis().functions;
  std::vector<dialect::NamedExpr> columns;
  for (const Field& field : fields) {
    columns.push_back(
        {field.name,
         dialect::storeAssign(functions, dialect::columnRef(rows->output.at(columns.size())), field)});
  }
  return dialect::project(rows, std::move(columns));
}

dialect::ExprPtr transformedField(const Schema& schema, const dialect::Plan& rows, int sourceId,
                                  const Transform& transform) {
  return engine::applyTransform(transform, engine::fieldById(schema, rows, sourceId));
}

engine::WriteSpec specFromProperties(const Properties& properties, const DataWriteOptions& options) {
  engine::WriteSpec spec{.codec = toLower(propertyOr(properties, "write.parquet.compression-codec", "zstd"))};
  if (spec.codec == "zstd" && properties.contains("write.parquet.compression-level")) {
    spec.compressionLevel = integerProperty(properties, "write.parquet.compression-level", 0);
  }
  spec.targetFileBytes = options.targetFileBytes.value_or(
      integerProperty(properties, "write.target-file-size-bytes", int64_t{512} << 20));
  spec.rowGroupBytes = integerProperty(properties, "write.parquet.row-group-size-bytes", spec.rowGroupBytes);
  if (spec.targetFileBytes <= 0 || spec.rowGroupBytes <= 0) {
    fail(ErrorCode::kInvalidArgument,
         "write.target-file-size-bytes and write.parquet.row-group-size-bytes must be above 0");
  }
  return spec;
}

}  // namespace

std::string newDataPath(const iceberg::TableMetadata& metadata, int specId,
                        const std::vector<Value>& partition, std::string_view suffix) {
  std::string folder =
      propertyOr(metadata.properties, "write.data.path", storage::child(metadata.location, "data"));
  if (!storage::isAbsolute(folder))
    fail(ErrorCode::kInvalidArgument, "write.data.path must be absolute, not '{}'", folder);
  const iceberg::PartitionSpec& spec = metadata.spec(specId);
  for (size_t i = 0; i < std::min(partition.size(), spec.fields.size()); ++i) {
    const iceberg::PartitionField& field = spec.fields[i];
    const Schema* schema = metadata.schemaWith(field.sourceId);
    const std::string text =
        schema == nullptr
            ? "null"
            : iceberg::partitionValueText(field.transform, schema->find(field.sourceId)->type, partition[i]);
    folder = storage::child(folder, folderPart(field.name) + "=" + folderPart(text));
  }
  return storage::child(folder, randomUuid() + std::string(suffix));
}

std::vector<iceberg::DataFile> writeDataFiles(Context& context, const iceberg::Table& table,
                                              dialect::PlanPtr rows, const DataWriteOptions& options) {
  const iceberg::TableMetadata& metadata = *table.metadata;
  const iceberg::PartitionSpec& partitioning = metadata.spec(options.specId.value_or(metadata.defaultSpecId));
  const iceberg::SortOrder order = options.sortOrder.value_or(metadata.sortOrder());
  iceberg::dataFileOf(metadata, partitioning.id,
                      {});  // a wrong metrics mode fails before any file is written

  Schema schema = metadata.schema();
  engine::WriteSpec spec = specFromProperties(metadata.properties, options);
  spec.columns = shortcut::withPhysicalNames(metadata, schema).fields;
  for (const Field& column : options.rowLineage ? lineageColumns() : std::vector<Field>{}) {
    schema.fields.push_back(column);
    spec.columns.push_back(column);
  }
  spec.ordered = endsInSort(*rows) || !order.fields.empty();
  spec.nextPath = [&](const auto& partition) {
    return newDataPath(metadata, partitioning.id, partition, ".parquet");
  };
  rows = assignToColumns(context, rows, schema.fields);

  // Sorting by partition brings each one's rows together, in as little memory as there is.
  std::vector<dialect::Column> partitionColumns;
  std::vector<dialect::ExprPtr> partitionValues;
  std::vector<dialect::SortKey> keys;
  for (const iceberg::PartitionField& field : partitioning.fields) {
    const bool isVoid = field.transform.is(Transform::Kind::kVoid);
    partitionValues.push_back(isVoid ? dialect::literal({}, {})
                                     : transformedField(schema, *rows, field.sourceId, field.transform));
    spec.partitionTypes.push_back(partitionValues.back()->type);
    partitionColumns.push_back({dialect::newColumnId(), field.name, spec.partitionTypes.back()});
    if (!isVoid) keys.push_back({dialect::columnRef(partitionColumns.back())});
  }
  // -0.0 and 0.0 sort as one value, but are two partitions.
  for (size_t i = 0; i < partitioning.fields.size(); ++i) {
    if (!spec.partitionTypes[i].isFloating()) continue;
    spec.partitionTypes.push_back(Type::of(TypeKind::kBoolean));
    partitionValues.push_back(
        dialect::native("$1 = 0 AND signbit($1)", {partitionValues[i]}, spec.partitionTypes.back()));
    partitionColumns.push_back({dialect::newColumnId(), "negative", spec.partitionTypes.back()});
    keys.push_back({dialect::columnRef(partitionColumns.back())});
  }
  for (const iceberg::SortField& field : order.fields) {
    keys.push_back({transformedField(schema, *rows, field.sourceId, field.transform), field.descending,
                    field.nullsFirst});
  }
  if (!partitionColumns.empty()) rows = dialect::extend(rows, partitionColumns, partitionValues);
  if (!keys.empty()) rows = dialect::sort(rows, std::move(keys));

  std::vector<iceberg::DataFile> files;
  for (WrittenFile& written : context.engine.write(rows, spec)) {
    written.partition.resize(partitioning.fields.size());
    files.push_back(iceberg::dataFileOf(metadata, partitioning.id, written));
    const auto known = std::ranges::find(metadata.sortOrders, order.fields, &iceberg::SortOrder::fields);
    files.back().sortOrderId = known == metadata.sortOrders.end() ? 0 : known->id;
  }
  return files;
}

dialect::PlanPtr rowsToRewrite(std::shared_ptr<const TableScan> scan, bool rowLineage) {
  const size_t count = scan->schema().fields.size();
  const auto rows = dialect::scan(engine::tableRelation(std::move(scan), rowLineage));
  std::vector<dialect::NamedExpr> columns;
  for (size_t i = 0; i < rows->output.size(); ++i) {
    const bool isFileOrPosition = i == count || i == count + 1;
    if (!isFileOrPosition) columns.push_back({rows->output[i].name, dialect::columnRef(rows->output[i])});
  }
  return dialect::project(rows, std::move(columns));
}

std::vector<iceberg::DataFile> rewriteDataFiles(Context& context, const iceberg::Table& table,
                                                std::shared_ptr<const TableScan> scan,
                                                DataWriteOptions options) {
  options.rowLineage = table.metadata->formatVersion >= 3;
  return writeDataFiles(context, table, rowsToRewrite(std::move(scan), options.rowLineage), options);
}

}  // namespace sandur::session
