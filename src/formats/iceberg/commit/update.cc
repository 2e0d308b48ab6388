#include "formats/iceberg/commit/update.h"

#include <algorithm>
#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "formats/iceberg/commit/properties.h"
#include "formats/iceberg/commit/refs.h"
#include "formats/iceberg/commit/validation.h"

namespace sandur::iceberg {
namespace {

// Adds the schema, spec or order unless an equal one is there, and returns the id.
template <typename T>
int addOnce(std::vector<T>& known, T item, int firstId) {
  int nextId = firstId;
  for (const T& other : known) {
    item.id = other.id;
    if (item == other) return other.id;
    nextId = std::max(nextId, other.id + 1);
  }
  item.id = nextId;
  known.push_back(std::move(item));
  return nextId;
}

template <typename T>
int chooseId(const std::vector<T>& known, int id, int lastAdded, std::string_view what) {
  if (id == update::kLastAdded) id = lastAdded;
  if (std::ranges::count(known, id, &T::id) == 0)
    fail(ErrorCode::kAnalysis, "The table has no {} {}", what, id);
  return id;
}

template <typename T>
void removeUnused(std::vector<T>& known, const std::vector<int>& ids, int currentId, std::string_view what) {
  if (std::ranges::count(ids, currentId) > 0)
    fail(ErrorCode::kAnalysis, "The table's current {} cannot be removed", what);
  std::erase_if(known, [&](const T& item) { return std::ranges::count(ids, item.id) > 0; });
}

class MetadataBuilder {
 public:
  explicit MetadataBuilder(const TableMetadata* base) : base_(base) {
    if (base != nullptr) next_ = *base;
    // Times never go back, whatever the clocks of earlier writers said.
    next_.lastUpdatedMillis = std::max(nowMillis(), next_.lastUpdatedMillis);
  }

  void operator()(const update::AssignUuid& update) {
    if (!next_.uuid.empty() && next_.uuid != update.uuid)
      fail(ErrorCode::kAnalysis, "A table keeps its UUID");
    next_.uuid = update.uuid;
  }

  void operator()(const update::UpgradeFormat& update) {
    if (update.version < 1 || update.version > kNewestFormatVersion) {
      fail(ErrorCode::kUnsupported, "Format version {} is not supported. Use 1 to {}", update.version,
           kNewestFormatVersion);
    }
    if (base_ != nullptr && update.version < next_.formatVersion) {
      fail(ErrorCode::kAnalysis, "A table of format version {} cannot go back to version {}",
           next_.formatVersion, update.version);
    }
    next_.formatVersion = update.version;
  }

  void operator()(const update::SetLocation& update) { next_.location = update.location; }

  void operator()(const update::AddSchema& update) {
    lastSchema_ = addOnce(next_.schemas, update.schema, 0);
    next_.lastColumnId = std::max(next_.lastColumnId, update.schema.highestFieldId());
  }

  void operator()(const update::SetCurrentSchema& update) {
    next_.currentSchemaId = chooseId(next_.schemas, update.id, lastSchema_, "schema");
    redefined_ = true;
  }

  void operator()(const update::AddSpec& update) {
    lastSpec_ = addOnce(next_.specs, update.spec, 0);
    for (const PartitionField& field : update.spec.fields) {
      next_.lastPartitionId = std::max(next_.lastPartitionId, field.fieldId);
    }
  }

  void operator()(const update::SetDefaultSpec& update) {
    next_.defaultSpecId = chooseId(next_.specs, update.id, lastSpec_, "partition spec");
    redefined_ = true;
  }

  void operator()(const update::AddSortOrder& update) {
    if (update.order.fields.empty()) {
      if (next_.findSortOrder(0) == nullptr) next_.sortOrders.emplace_back();
      lastOrder_ = 0;
    } else {
      lastOrder_ = addOnce(next_.sortOrders, update.order, 1);
    }
  }

  void operator()(const update::SetDefaultSortOrder& update) {
    next_.defaultSortOrderId = chooseId(next_.sortOrders, update.id, lastOrder_, "sort order");
    redefined_ = true;
  }

  void operator()(const update::AddSnapshot& update) {
    const Snapshot& snapshot = update.snapshot;
    if (next_.findSnapshot(snapshot.id) != nullptr) {
      fail(ErrorCode::kAnalysis, "The table already has a snapshot {}", snapshot.id);
    }
    if (next_.formatVersion > 1) {
      if (snapshot.sequenceNumber <= next_.lastSequenceNumber) {
        fail(ErrorCode::kConflict, "sequence number {} is taken", snapshot.sequenceNumber);
      }
      next_.lastSequenceNumber = snapshot.sequenceNumber;
    }
    if (next_.formatVersion > 2) {
      if (!snapshot.firstRowId || !snapshot.addedRows || *snapshot.firstRowId < next_.nextRowId) {
        fail(ErrorCode::kConflict, "the snapshot's row ids do not start at {}", next_.nextRowId);
      }
      next_.nextRowId = *snapshot.firstRowId + *snapshot.addedRows;
    }
    next_.lastUpdatedMillis = std::max(next_.lastUpdatedMillis, snapshot.timestampMillis);
    next_.snapshots.push_back(snapshot);
  }

  void operator()(const update::RemoveSnapshots& update) {
    const std::set<int64_t> ids(update.ids.begin(), update.ids.end());
    const auto belongs = [&](const auto& item) { return ids.contains(item.snapshotId); };
    std::erase_if(next_.snapshots, [&](const Snapshot& snapshot) { return ids.contains(snapshot.id); });
    std::erase_if(next_.refs, [&](const auto& ref) { return belongs(ref.second); });
    std::erase_if(next_.statistics, belongs);
    std::erase_if(next_.partitionStatistics, belongs);
    // With a gap in the log, travel to a time inside it would find the wrong snapshot.
    std::vector<SnapshotLogEntry>& log = next_.snapshotLog;
    log.erase(log.begin(), std::find_if(log.rbegin(), log.rend(), belongs).base());
  }

  void operator()(const update::SetRef& update) {
    requireSnapshot(next_, update.ref.snapshotId);
    if (update.name == kMainBranch && !update.ref.isBranch) {
      fail(ErrorCode::kAnalysis, "'main' is a branch, and cannot be a tag");
    }
    next_.refs[update.name] = update.ref;
  }

  void operator()(const update::RemoveRef& update) { next_.refs.erase(update.name); }

  void operator()(const update::SetProperties& update) {
    checkProperties(update.properties);
    for (const auto& [key, value] : update.properties) next_.properties[key] = value;
  }

  void operator()(const update::RemoveProperties& update) {
    for (const std::string& key : update.keys) next_.properties.erase(key);
  }

  void operator()(const update::SetStatistics& update) {
    std::vector<StatisticsFile>& files = update.ofPartitions ? next_.partitionStatistics : next_.statistics;
    std::erase_if(files, [&](const StatisticsFile& file) { return file.snapshotId == update.snapshotId; });
    if (update.file) files.push_back(*update.file);
  }

  void operator()(const update::ReplacePaths& update) {
    for (Snapshot& snapshot : next_.snapshots) {
      snapshot.manifestList = update.manifestLists.at(snapshot.id);
      snapshot.manifests.clear();
    }
    for (auto* files : {&next_.statistics, &next_.partitionStatistics}) {
      for (StatisticsFile& file : *files) file.path = update.others.at(file.path);
    }
    for (MetadataLogEntry& entry : next_.metadataLog)
      entry.metadataFile = update.others.at(entry.metadataFile);
  }

  void operator()(const update::RemoveSchemas& update) {
    removeUnused(next_.schemas, update.ids, next_.currentSchemaId, "schema");
  }

  void operator()(const update::RemoveSpecs& update) {
    removeUnused(next_.specs, update.ids, next_.defaultSpecId, "partition spec");
  }

  TableMetadata finish() && {
    if (base_ == nullptr && (next_.uuid.empty() || next_.location.empty() || next_.schemas.empty() ||
                             next_.specs.empty() || next_.sortOrders.empty())) {
      fail(ErrorCode::kAnalysis, "A new table needs a UUID, a location, a schema, a spec and a sort order");
    }
    if (redefined_) {
      freeNamesOfUnusedPartitionFields(next_);
      validateDefinition(next_);
    }
    logCurrentSnapshot();
    return std::move(next_);
  }

 private:
  // Only the last snapshot of a commit was ever current.
  void logCurrentSnapshot() {
    const Snapshot* current = next_.currentSnapshot();
    if (current == nullptr || (base_ != nullptr && base_->currentSnapshotId() == current->id)) return;
    const bool isNew = base_ == nullptr || base_->findSnapshot(current->id) == nullptr;
    int64_t millis = isNew ? current->timestampMillis : next_.lastUpdatedMillis;
    if (!next_.snapshotLog.empty()) {
      millis = std::max(millis, next_.snapshotLog.back().timestampMillis + (isNew ? 0 : 1));
    }
    next_.lastUpdatedMillis = std::max(next_.lastUpdatedMillis, millis);
    next_.snapshotLog.push_back({millis, current->id});
  }

  const TableMetadata* base_;
  TableMetadata next_;
  int lastSchema_ = update::kLastAdded;
  int lastSpec_ = update::kLastAdded;
  int lastOrder_ = update::kLastAdded;
  bool redefined_ = false;
};

}  // namespace

TableMetadata applyUpdates(const TableMetadata* base, const Updates& updates) {
  MetadataBuilder builder(base);
  for (const Update& update : updates) std::visit(builder, update);
  return std::move(builder).finish();
}

}  // namespace sandur::iceberg
