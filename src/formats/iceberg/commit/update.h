#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "formats/iceberg/model/table.h"

// The two halves of a commit, as in Iceberg's REST protocol.
namespace sandur::iceberg {

// Something that must hold of the table at the moment of the commit.
struct Requirement {
  enum class Kind : uint8_t {
    kCreate,           // there is no such table
    kUuid,             // `text`
    kRef,              // the ref `text` is at the snapshot `number`, or is absent
    kLastColumnId,     // `number`, as for the next four
    kCurrentSchemaId,  //
    kLastPartitionId,
    kDefaultSpecId,
    kDefaultSortOrderId,
    kMetadataLocation,  // `text`: nothing at all has changed. The REST protocol lacks this one.
  };

  Kind kind = Kind::kCreate;
  std::string text;
  std::optional<int64_t> number;
};

// Why the first requirement that fails does so. `table` is null when there is none.
std::optional<std::string> unmetRequirement(const Table* table, const std::vector<Requirement>& requirements);

namespace update {

// In place of an id: the schema, spec or order that the commit added last.
inline constexpr int kLastAdded = -1;

struct AssignUuid {
  std::string uuid;
};
struct UpgradeFormat {
  int version = 2;
};
struct SetLocation {
  std::string location;
};
// A schema, spec or order that is added gets the id of an equal one, or else the next.
struct AddSchema {
  Schema schema;
};
struct SetCurrentSchema {
  int id = kLastAdded;
};
struct AddSpec {
  PartitionSpec spec;
};
struct SetDefaultSpec {
  int id = kLastAdded;
};
struct AddSortOrder {
  SortOrder order;
};
struct SetDefaultSortOrder {
  int id = kLastAdded;
};
struct AddSnapshot {
  Snapshot snapshot;
};
// Their refs and statistics go with them.
struct RemoveSnapshots {
  std::vector<int64_t> ids;
};
struct SetRef {
  std::string name;
  SnapshotRef ref;
};
struct RemoveRef {
  std::string name;
};
struct SetProperties {
  Properties properties;
};
struct RemoveProperties {
  std::vector<std::string> keys;
};
// A snapshot has at most one file of table statistics, and one of partition statistics.
struct SetStatistics {
  bool ofPartitions = false;
  int64_t snapshotId = 0;
  std::optional<StatisticsFile> file;  // nothing removes it
};
// For a table that has moved. The REST protocol lacks this one.
struct ReplacePaths {
  std::map<int64_t, std::string> manifestLists;  // one for each snapshot
  std::map<std::string, std::string> others;     // for each file of statistics and of the metadata log
};
struct RemoveSchemas {
  std::vector<int> ids;
};
struct RemoveSpecs {
  std::vector<int> ids;
};

}  // namespace update

using Update =
    std::variant<update::AssignUuid, update::UpgradeFormat, update::SetLocation, update::AddSchema,
                 update::SetCurrentSchema, update::AddSpec, update::SetDefaultSpec, update::AddSortOrder,
                 update::SetDefaultSortOrder, update::AddSnapshot, update::RemoveSnapshots, update::SetRef,
                 update::RemoveRef, update::SetProperties, update::RemoveProperties, update::SetStatistics,
                 update::ReplacePaths, update::RemoveSchemas, update::RemoveSpecs>;
using Updates = std::vector<Update>;

// The metadata after the updates, but for its metadata log. A null `base` makes a new table. Throws
// kConflict for a snapshot that another has overtaken, and kAnalysis for a result that is no valid table.
TableMetadata applyUpdates(const TableMetadata* base, const Updates& updates);

}  // namespace sandur::iceberg
