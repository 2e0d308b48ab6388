#include "formats/iceberg/scan/file_tables.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "formats/iceberg/model/single_value.h"

namespace sandur::iceberg {
namespace {

// The partition fields of all specs in one struct, without those whose column was dropped.
class CommonPartition {
 public:
  explicit CommonPartition(const TableMetadata& metadata) {
    std::map<int, const PartitionSpec*> specs;
    for (const PartitionSpec& spec : metadata.specs) specs[spec.id] = &spec;
    for (const auto& [id, spec] : specs) {
      const std::vector<Field> typed = metadata.partitionFields(*spec);
      for (size_t i = 0; i < typed.size(); ++i) {
        if (metadata.schema().find(spec->fields[i].sourceId) == nullptr || typed[i].type.is(TypeKind::kNull))
          continue;
        Field& field = fields_.try_emplace(typed[i].id, columnOf("", typed[i].type)).first->second;
        field.name = typed[i].name;
        if (!spec->fields[i].transform.is(Transform::Kind::kVoid)) field.type = typed[i].type;
      }
      typesBySpec_[id] = typed;
    }
  }

  bool empty() const { return fields_.empty(); }

  Field column() const {
    std::vector<Field> fields;
    for (const auto& [id, field] : fields_) fields.push_back(field);
    return columnOf("partition", Type::structOf(std::move(fields)));
  }

  Value::Items valuesOf(const DataFile& file) const {
    const std::vector<Field>& own = typesBySpec_.at(file.specId);
    Value::Items values;
    for (const auto& [id, field] : fields_) {
      // Version 1 may use one id for fields of different types.
      const auto found = std::ranges::find(own, id, &Field::id);
      values.push_back(found != own.end() && found->type == field.type ? file.partition[found - own.begin()]
                                                                       : Value{});
    }
    return values;
  }

  // Spark keeps a NULL apart from a field that the file's spec lacks, by the number of fields that it has.
  std::string keyOf(const DataFile& file) const {
    const auto isShown = [&](const Field& field) { return fields_.contains(field.id); };
    return partitionKey(static_cast<int>(std::ranges::count_if(typesBySpec_.at(file.specId), isShown)),
                        valuesOf(file));
  }

 private:
  std::map<int, Field> fields_;
  std::map<int, std::vector<Field>> typesBySpec_;
};

template <typename T>
Value metricsCell(const DataFile& file, std::optional<T> ColumnMetrics::* metric) {
  Value::Items pairs;
  for (const ColumnMetrics& column : file.metrics) {
    if (column.*metric) pairs.insert(pairs.end(), {Value::ofInt(column.fieldId), cellOf(column.*metric)});
  }
  return pairs.empty() && !file.hasValueCounts() ? Value{} : Value::ofItems(std::move(pairs));
}

template <typename T>
Value numbersCell(const std::vector<T>& numbers) {
  Value::Items items;
  for (const T number : numbers) items.push_back(Value::ofInt(number));
  return items.empty() ? Value{} : Value::ofItems(std::move(items));
}

std::vector<Field> fileColumns(const CommonPartition& partition) {
  using enum TypeKind;
  const Type counts = Type::mapOf(Type::of(kInt), Type::of(kLong));
  const Type bounds = Type::mapOf(Type::of(kInt), Type::of(kBinary));
  std::vector<Field> columns = {columnOf("content", kInt), columnOf("file_path", kString),
                                columnOf("file_format", kString), columnOf("spec_id", kInt)};
  if (!partition.empty()) columns.push_back(partition.column());
  columns.insert(columns.end(),
                 {columnOf("record_count", kLong), columnOf("file_size_in_bytes", kLong),
                  columnOf("column_sizes", counts), columnOf("value_counts", counts),
                  columnOf("null_value_counts", counts), columnOf("nan_value_counts", counts),
                  columnOf("lower_bounds", bounds), columnOf("upper_bounds", bounds),
                  columnOf("key_metadata", kBinary), columnOf("split_offsets", Type::listOf(Type::of(kLong))),
                  columnOf("equality_ids", Type::listOf(Type::of(kInt))), columnOf("sort_order_id", kInt),
                  columnOf("first_row_id", kLong), columnOf("referenced_data_file", kString),
                  columnOf("content_offset", kLong), columnOf("content_size_in_bytes", kLong)});
  return columns;
}

Value::Items fileCells(const CommonPartition& partition, const DataFile& file) {
  Value::Items cells = {Value::ofInt(static_cast<int>(file.content)), Value::ofString(file.path),
                        Value::ofString(std::string(formatName(file.format))), Value::ofInt(file.specId)};
  if (!partition.empty()) cells.push_back(Value::ofItems(partition.valuesOf(file)));
  cells.insert(cells.end(),
               {Value::ofInt(file.recordCount), Value::ofInt(file.sizeInBytes),
                metricsCell(file, &ColumnMetrics::sizeInBytes), metricsCell(file, &ColumnMetrics::valueCount),
                metricsCell(file, &ColumnMetrics::nullCount), metricsCell(file, &ColumnMetrics::nanCount),
                metricsCell(file, &ColumnMetrics::lowerBound), metricsCell(file, &ColumnMetrics::upperBound),
                cellOf(file.keyMetadata), numbersCell(file.splitOffsets), numbersCell(file.equalityIds),
                cellOf(file.sortOrderId), cellOf(file.firstRowId), cellOf(file.referencedDataFile),
                cellOf(file.contentOffset), cellOf(file.contentSize)});
  return cells;
}

// The metrics of each primitive field of the current schema, under its dotted name.
class ReadableMetrics {
 public:
  explicit ReadableMetrics(const Schema& schema) { collect(schema.fields, ""); }

  Field column() const {
    using enum TypeKind;
    std::vector<Field> columns;
    for (const auto& [name, field] : fields_) {
      columns.push_back(columnOf(
          name,
          Type::structOf({columnOf("column_size", kLong), columnOf("value_count", kLong),
                          columnOf("null_value_count", kLong), columnOf("nan_value_count", kLong),
                          columnOf("lower_bound", field->type), columnOf("upper_bound", field->type)})));
    }
    return columnOf("readable_metrics", Type::structOf(std::move(columns)));
  }

  Value cell(const DataFile& file) const {
    const ColumnMetrics unknown;
    Value::Items cells;
    for (const auto& [name, field] : fields_) {
      const ColumnMetrics* found = file.metricsOf(field->id);
      const ColumnMetrics& metrics = found == nullptr ? unknown : *found;
      const Type& type = field->type;
      const auto bound = [&](const auto& bytes) { return bytes ? valueFromBytes(type, *bytes) : Value{}; };
      cells.push_back(
          Value::ofItems({cellOf(metrics.sizeInBytes), cellOf(metrics.valueCount), cellOf(metrics.nullCount),
                          cellOf(metrics.nanCount), bound(metrics.lowerBound), bound(metrics.upperBound)}));
    }
    return Value::ofItems(std::move(cells));
  }

 private:
  void collect(const std::vector<Field>& fields, const std::string& prefix) {
    for (const Field& field : fields) {
      if (field.type.kind <= TypeKind::kBinary) fields_[prefix + field.name] = &field;
      collect(field.type.fields, prefix + field.name + ".");
    }
  }

  std::map<std::string, const Field*> fields_;
};

struct PartitionTotals {
  Value::Items values;
  int specId = 0;
  std::array<Int128, 3> rows{};  // by content
  std::array<int64_t, 3> files{};
  Int128 dataBytes = 0;
  const Snapshot* lastUpdate = nullptr;

  void add(const DataFile& file, const Snapshot* snapshot) {
    rows.at(static_cast<size_t>(file.content)) += file.recordCount;
    ++files.at(static_cast<size_t>(file.content));
    if (file.content == FileContent::kData) dataBytes += file.sizeInBytes;
    if (snapshot != nullptr &&
        (lastUpdate == nullptr || snapshot->timestampMillis > lastUpdate->timestampMillis)) {
      lastUpdate = snapshot;
      specId = file.specId;
    }
  }

  Value::Items cells() const {
    const auto number = [](Int128 total) { return Value::ofInt(static_cast<int64_t>(total)); };
    const bool dated = lastUpdate != nullptr;
    return {Value::ofItems(values),
            number(specId),
            number(rows[0]),
            number(files[0]),
            number(dataBytes),
            number(rows[1]),
            number(files[1]),
            number(rows[2]),
            number(files[2]),
            dated ? timestampCell(lastUpdate->timestampMillis) : Value{},
            dated ? number(lastUpdate->id) : Value{}};
  }
};

}  // namespace

RowSource entriesTable(const TableMetadata& metadata, EntrySource entries) {
  using enum TypeKind;
  const CommonPartition partition(metadata);
  const ReadableMetrics metrics(metadata.schema());
  return {{columnOf("status", kInt), columnOf("snapshot_id", kLong), columnOf("sequence_number", kLong),
           columnOf("file_sequence_number", kLong),
           columnOf("data_file", Type::structOf(fileColumns(partition))), metrics.column()},
          [=](const RowSource::Sink& sink) {
            entries([&](const ManifestEntry& entry) {
              sink({Value::ofInt(static_cast<int>(entry.status)), Value::ofInt(entry.snapshotId),
                    Value::ofInt(entry.sequenceNumber), cellOf(entry.fileSequenceNumber),
                    Value::ofItems(fileCells(partition, entry.file)), metrics.cell(entry.file)});
            });
          }};
}

RowSource filesTable(const TableMetadata& metadata, EntrySource entries) {
  const CommonPartition partition(metadata);
  const ReadableMetrics metrics(metadata.schema());
  std::vector<Field> columns = fileColumns(partition);
  columns.push_back(metrics.column());
  return {std::move(columns), [=](const RowSource::Sink& sink) {
            entries([&](const ManifestEntry& entry) {
              if (!entry.isLive()) return;
              Value::Items row = fileCells(partition, entry.file);
              row.push_back(metrics.cell(entry.file));
              sink(std::move(row));
            });
          }};
}

Rows partitionsTable(const TableMetadata& metadata, const EntrySource& entries) {
  using enum TypeKind;
  const CommonPartition partition(metadata);
  std::unordered_map<int64_t, const Snapshot*> snapshots;
  for (const Snapshot& snapshot : metadata.snapshots) snapshots[snapshot.id] = &snapshot;
  std::map<std::string, PartitionTotals> totals;
  entries([&](const ManifestEntry& entry) {
    if (!entry.isLive()) return;
    PartitionTotals& total = totals[partition.keyOf(entry.file)];
    total.values = partition.valuesOf(entry.file);
    total.add(entry.file, snapshots[entry.snapshotId]);
  });

  Rows table{
      .columns = {
          partition.column(), columnOf("spec_id", kInt), columnOf("record_count", kLong),
          columnOf("file_count", kInt), columnOf("total_data_file_size_in_bytes", kLong),
          columnOf("position_delete_record_count", kLong), columnOf("position_delete_file_count", kInt),
          columnOf("equality_delete_record_count", kLong), columnOf("equality_delete_file_count", kInt),
          columnOf("last_updated_at", kTimestampTz), columnOf("last_updated_snapshot_id", kLong)}};
  for (const auto& [key, total] : totals) table.rows.push_back(total.cells());
  std::ranges::sort(table.rows);
  if (partition.empty()) {
    table.columns.erase(table.columns.begin(), table.columns.begin() + 2);
    for (Value::Items& row : table.rows) row.erase(row.begin(), row.begin() + 2);
  }
  return table;
}

}  // namespace sandur::iceberg
