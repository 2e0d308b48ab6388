#pragma once

// Iceberg's metadata as plain values, after "Table Metadata" in the table specification (format/spec.md of
// apache/iceberg), whose headings the comments under formats/iceberg quote. Start at TableMetadata below.
// metadata_json.h reads and writes it, and table.h ties it to a place in a store.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/iceberg/model/partition_spec.h"
#include "formats/iceberg/model/snapshot.h"
#include "table/scan.h"

namespace sandur::iceberg {

inline constexpr int kNewestFormatVersion = 3;
inline constexpr std::string_view kNameMappingProperty = "schema.name-mapping.default";

struct SnapshotLogEntry {
  int64_t timestampMillis = 0;
  int64_t snapshotId = 0;

  bool operator==(const SnapshotLogEntry& other) const = default;
};

struct MetadataLogEntry {
  int64_t timestampMillis = 0;
  std::string metadataFile;  // as written

  bool operator==(const MetadataLogEntry& other) const = default;
};

// A file of table or partition statistics that another engine made.
struct StatisticsFile {
  int64_t snapshotId = 0;
  std::string path;  // as written
  OtherKeys otherKeys;

  bool operator==(const StatisticsFile& other) const = default;
};

// What one metadata file holds. Whatever version 1 may leave out is filled in when it is parsed.
struct TableMetadata {
  int formatVersion = 2;
  std::string uuid;  // may be empty in version 1
  std::string location;
  int64_t lastSequenceNumber = 0;
  int64_t lastUpdatedMillis = 0;
  int lastColumnId = 0;
  std::vector<Schema> schemas;
  int currentSchemaId = 0;
  std::vector<PartitionSpec> specs;
  int defaultSpecId = 0;
  int lastPartitionId = kFirstPartitionFieldId - 1;
  std::vector<SortOrder> sortOrders;
  int defaultSortOrderId = 0;
  Properties properties;
  std::vector<Snapshot> snapshots;
  // The current snapshot is that of "main", which is absent while there is none.
  std::map<std::string, SnapshotRef, std::less<>> refs;
  std::vector<SnapshotLogEntry> snapshotLog;
  std::vector<MetadataLogEntry> metadataLog;
  std::vector<StatisticsFile> statistics;
  std::vector<StatisticsFile> partitionStatistics;
  int64_t nextRowId = 0;  // version 3
  OtherKeys otherKeys;

  // These give null when there is none.
  const Schema* findSchema(int id) const;
  const PartitionSpec* findSpec(int id) const;
  const SortOrder* findSortOrder(int id) const;
  const Snapshot* findSnapshot(int64_t id) const;
  const Snapshot* snapshotOfRef(std::string_view name) const;
  const Snapshot* currentSnapshot() const { return snapshotOfRef(kMainBranch); }
  // The snapshot that was current at that time, by the snapshot log.
  const Snapshot* snapshotAsOf(int64_t millis) const;

  // These throw kCorrupt when there is none.
  const Schema& schema() const;
  const PartitionSpec& spec(int id) const;
  const PartitionSpec& defaultSpec() const { return spec(defaultSpecId); }
  const SortOrder& sortOrder() const;

  std::optional<int64_t> currentSnapshotId() const;
  // The snapshot and its ancestors, newest first, as far as they have not expired.
  std::vector<const Snapshot*> ancestry(int64_t snapshotId) const;
  // The schema that was current when the snapshot was made; the current one if that is not recorded.
  const Schema& schemaOf(const Snapshot& snapshot) const;

  // The current schema if it has this field, else the newest that does, else null.
  const Schema* schemaWith(int fieldId) const;
  // One field for each of the spec's, typed by the newest type of its source, which may be dropped by
  // now. It is of type kNull when the transform is unknown or no schema has the source.
  std::vector<Field> partitionFields(const PartitionSpec& spec) const;
  // From kNameMappingProperty; empty without it.
  std::vector<MappedField> nameMapping() const;

  bool operator==(const TableMetadata& other) const = default;
};

}  // namespace sandur::iceberg
