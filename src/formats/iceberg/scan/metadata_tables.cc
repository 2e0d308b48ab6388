#include "formats/iceberg/scan/metadata_tables.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "formats/iceberg/manifest/manifest_reader.h"
#include "formats/iceberg/model/partition_text.h"
#include "formats/iceberg/model/single_value.h"
#include "formats/iceberg/scan/file_tables.h"

namespace sandur::iceberg {
namespace {

constexpr std::array<std::string_view, 16> kMetadataTableNames = {
    "snapshots",       "history",     "refs",      "metadata_log_entries", "manifests",
    "partitions",      "entries",     "files",     "data_files",           "delete_files",
    "all_manifests",   "all_entries", "all_files", "all_data_files",       "all_delete_files",
    "position_deletes"};

Rows snapshotsTable(const TableMetadata& metadata) {
  using enum TypeKind;
  Rows table{.columns = {columnOf("committed_at", kTimestampTz), columnOf("snapshot_id", kLong),
                         columnOf("parent_id", kLong), columnOf("operation", kString),
                         columnOf("manifest_list", kString),
                         columnOf("summary", Type::mapOf(Type::of(kString), Type::of(kString)))}};
  for (const Snapshot& snapshot : metadata.snapshots) {
    Value::Items summary;
    for (const auto& [key, value] : snapshot.summary) {
      if (key != "operation") summary.insert(summary.end(), {Value::ofString(key), Value::ofString(value)});
    }
    const bool summarized = !snapshot.summary.empty();
    table.rows.push_back({timestampCell(snapshot.timestampMillis), Value::ofInt(snapshot.id),
                          cellOf(snapshot.parentId),
                          summarized ? Value::ofString(snapshot.operation()) : Value{},
                          snapshot.manifestList.empty() ? Value{} : Value::ofString(snapshot.manifestList),
                          summarized ? Value::ofItems(std::move(summary)) : Value{}});
  }
  return table;
}

Rows historyTable(const TableMetadata& metadata) {
  using enum TypeKind;
  Rows table{.columns = {columnOf("made_current_at", kTimestampTz), columnOf("snapshot_id", kLong),
                         columnOf("parent_id", kLong), columnOf("is_current_ancestor", kBoolean)}};
  std::unordered_map<int64_t, std::optional<int64_t>> parents;
  for (const Snapshot& snapshot : metadata.snapshots) parents[snapshot.id] = snapshot.parentId;
  std::unordered_set<int64_t> ancestors;
  if (const auto current = metadata.currentSnapshotId()) {
    for (const Snapshot* snapshot : metadata.ancestry(*current)) ancestors.insert(snapshot->id);
  }
  for (const auto& [millis, id] : metadata.snapshotLog) {
    table.rows.push_back({timestampCell(millis), Value::ofInt(id), cellOf(parents[id]),
                          Value::ofBool(ancestors.contains(id))});
  }
  return table;
}

Rows refsTable(const TableMetadata& metadata) {
  using enum TypeKind;
  Rows table{.columns = {columnOf("name", kString), columnOf("type", kString), columnOf("snapshot_id", kLong),
                         columnOf("max_reference_age_in_ms", kLong), columnOf("min_snapshots_to_keep", kInt),
                         columnOf("max_snapshot_age_in_ms", kLong)}};
  for (const auto& [name, ref] : metadata.refs) {
    table.rows.push_back({Value::ofString(name), Value::ofString(ref.isBranch ? "BRANCH" : "TAG"),
                          Value::ofInt(ref.snapshotId), cellOf(ref.maxRefAgeMillis),
                          cellOf(ref.minSnapshotsToKeep), cellOf(ref.maxSnapshotAgeMillis)});
  }
  return table;
}

Rows metadataLogTable(const TableMetadata& metadata, const std::string& currentFile) {
  using enum TypeKind;
  Rows table{.columns = {columnOf("timestamp", kTimestampTz), columnOf("file", kString),
                         columnOf("latest_snapshot_id", kLong), columnOf("latest_schema_id", kInt),
                         columnOf("latest_sequence_number", kLong)}};
  std::vector<MetadataLogEntry> log = metadata.metadataLog;
  log.push_back({metadata.lastUpdatedMillis, currentFile});
  for (const auto& [millis, file] : log) {
    Value::Items& row = table.rows.emplace_back(Value::Items{timestampCell(millis), Value::ofString(file)});
    if (const Snapshot* latest = metadata.snapshotAsOf(millis)) {
      row.insert(row.end(),
                 {Value::ofInt(latest->id), cellOf(latest->schemaId), Value::ofInt(latest->sequenceNumber)});
    }
    row.resize(table.columns.size());
  }
  return table;
}

Value summariesCell(const TableMetadata& metadata, const ManifestFile& manifest) {
  const PartitionSpec& spec = metadata.spec(manifest.specId);
  if (manifest.partitions.size() != spec.fields.size()) return {};
  const std::vector<Field> fields = metadata.partitionFields(spec);
  Value::Items summaries;
  for (size_t i = 0; i < fields.size(); ++i) {
    const PartitionSummary& summary = manifest.partitions[i];
    const auto text = [&](const std::optional<std::string>& bound) {
      const Value value = bound ? valueFromBytes(fields[i].type, *bound) : Value{};
      return Value::ofString(partitionValueText(spec.fields[i].transform, fields[i].type, value));
    };
    summaries.push_back(Value::ofItems({Value::ofBool(summary.containsNull),
                                        summary.containsNan ? Value::ofBool(*summary.containsNan) : Value{},
                                        text(summary.lowerBound), text(summary.upperBound)}));
  }
  return Value::ofItems(std::move(summaries));
}

std::vector<Field> manifestColumns() {
  using enum TypeKind;
  std::vector<Field> columns = {columnOf("content", kInt), columnOf("path", kString),
                                columnOf("length", kLong), columnOf("partition_spec_id", kInt),
                                columnOf("added_snapshot_id", kLong)};
  for (const char* content : {"data", "delete"}) {
    for (const char* status : {"added", "existing", "deleted"}) {
      columns.push_back(columnOf(fmt::format("{}_{}_files_count", status, content), kInt));
    }
  }
  const Type summary =
      Type::structOf({columnOf("contains_null", kBoolean), columnOf("contains_nan", kBoolean),
                      columnOf("lower_bound", kString), columnOf("upper_bound", kString)});
  columns.push_back(columnOf("partition_summaries", Type::listOf(summary)));
  return columns;
}

Value::Items manifestCells(const TableMetadata& metadata, const ManifestFile& manifest) {
  Value::Items row = {Value::ofInt(static_cast<int>(manifest.content)), Value::ofString(manifest.path),
                      Value::ofInt(manifest.length), Value::ofInt(manifest.specId),
                      Value::ofInt(manifest.addedSnapshotId)};
  for (const ManifestContent content : {ManifestContent::kData, ManifestContent::kDeletes}) {
    for (const auto& count : {manifest.addedFiles, manifest.existingFiles, manifest.deletedFiles}) {
      row.push_back(manifest.content == content ? cellOf(count) : Value::ofInt(0));
    }
  }
  row.push_back(summariesCell(metadata, manifest));
  return row;
}

RowSource manifestsTable(const Table& table, const std::vector<const Snapshot*>& snapshots,
                         bool namesSnapshot) {
  std::vector<Field> columns = manifestColumns();
  if (namesSnapshot) {
    columns.push_back(columnOf("reference_snapshot_id", TypeKind::kLong));
    columns.push_back(columnOf("key_metadata", TypeKind::kBinary));
  }
  return {std::move(columns), [&table, snapshots, namesSnapshot](const RowSource::Sink& sink) {
            for (const Snapshot* snapshot : snapshots) {
              for (const ManifestFile& manifest : readManifestList(table, *snapshot)) {
                Value::Items row = manifestCells(*table.metadata, manifest);
                if (namesSnapshot) {
                  row.push_back(Value::ofInt(snapshot->id));
                  row.push_back(manifest.keyMetadata ? Value::ofString(*manifest.keyMetadata) : Value{});
                }
                sink(std::move(row));
              }
            }
          }};
}

// A manifest that several of the snapshots share is read once. A few are fetched at a time, and no entry is
// kept.
EntrySource entriesOfSnapshots(const Table& table, const std::vector<const Snapshot*>& snapshots,
                               std::optional<ManifestContent> content, const MetricsChoice& metrics) {
  return [&table, snapshots, content, metrics](const std::function<void(const ManifestEntry&)>& visit) {
    std::vector<ManifestFile> manifests;
    std::unordered_set<std::string> seen;
    for (const Snapshot* snapshot : snapshots) {
      for (ManifestFile& manifest : readManifestList(table, *snapshot)) {
        if (manifest.content == content.value_or(manifest.content) && seen.insert(manifest.path).second)
          manifests.push_back(std::move(manifest));
      }
    }
    constexpr size_t kAtOnce = 8;
    for (size_t first = 0; first < manifests.size(); first += kAtOnce) {
      std::vector<std::string> bytes(std::min(kAtOnce, manifests.size() - first));
      forEachInParallel(table, bytes.size(), [&](size_t i) {
        bytes[i] = fetchTableFile(table, "manifest", manifests[first + i].path);
      });
      for (size_t i = 0; i < bytes.size(); ++i)
        decodeManifest(table, manifests[first + i], bytes[i], metrics, visit);
    }
  };
}

}  // namespace

bool isMetadataTableName(std::string_view name) {
  return std::ranges::find(kMetadataTableNames, toLower(name)) != kMetadataTableNames.end();
}

RowSource readMetadataTable(const Table& table, std::string_view name, const Snapshot* snapshot) {
  const TableMetadata& metadata = *table.metadata;
  std::string kind = toLower(name);
  if (!isMetadataTableName(kind) || kind == "position_deletes") {
    fail(ErrorCode::kUnsupported, "Sandur does not have the metadata table '{}'. It has {}.", name,
         join({kMetadataTableNames.begin(), kMetadataTableNames.end() - 1}, ", "));
  }
  if (kind == "snapshots") return RowSource::of(snapshotsTable(metadata));
  if (kind == "history") return RowSource::of(historyTable(metadata));
  if (kind == "refs") return RowSource::of(refsTable(metadata));
  if (kind == "metadata_log_entries")
    return RowSource::of(metadataLogTable(metadata, table.metadataLocation));

  std::vector<const Snapshot*> snapshots;
  const bool ofAllSnapshots = kind.starts_with("all_");
  if (ofAllSnapshots) {
    kind.erase(0, 4);
    for (const Snapshot& each : metadata.snapshots) snapshots.push_back(&each);
  } else if (snapshot != nullptr) {
    snapshots.push_back(snapshot);
  }
  if (kind == "manifests") return manifestsTable(table, snapshots, ofAllSnapshots);
  if (kind == "partitions") {
    return RowSource::of(
        partitionsTable(metadata, entriesOfSnapshots(table, snapshots, std::nullopt, MetricsChoice::none())));
  }
  std::optional<ManifestContent> content;
  if (kind == "data_files") content = ManifestContent::kData;
  if (kind == "delete_files") content = ManifestContent::kDeletes;
  const EntrySource entries = entriesOfSnapshots(table, snapshots, content, MetricsChoice::all());
  return kind == "entries" ? entriesTable(metadata, entries) : filesTable(metadata, entries);
}

}  // namespace sandur::iceberg
