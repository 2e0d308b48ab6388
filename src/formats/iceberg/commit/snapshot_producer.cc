#include "formats/iceberg/commit/snapshot_producer.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "formats/iceberg/commit/conflicts.h"
#include "formats/iceberg/commit/snapshot_draft.h"
#include "formats/iceberg/commit/summary.h"
#include "formats/iceberg/manifest/manifest_reader.h"
#include "formats/iceberg/model/single_value.h"

namespace sandur::iceberg {
namespace {

using Replaces = SnapshotChange::Replaces;

bool isDataFile(const DataFile& file) { return file.content == FileContent::kData; }

std::string operationOf(const SnapshotChange& change) {
  if (!change.operation.empty()) return change.operation;
  const bool takesRows = change.replaces != Replaces::kNothingMore || !change.removed.empty() ||
                         !std::ranges::all_of(change.added, isDataFile);
  if (!takesRows) return "append";
  return std::ranges::any_of(change.added, isDataFile) ? "overwrite" : "delete";
}

bool withinSummary(const PartitionSummary& summary, const Type& type, const Value& value) {
  if (value.isNull() || value.isNan() || type.is(TypeKind::kUuid) || type.is(TypeKind::kNull) ||
      !summary.lowerBound || !summary.upperBound) {
    return true;
  }
  const Value lower = valueFromBytes(type, *summary.lowerBound);
  const Value upper = valueFromBytes(type, *summary.upperBound);
  return lower.isNull() || upper.isNull() || lower.isNan() || upper.isNan() ||
         (lower <= value && value <= upper);
}

// Turns the parent's manifests into the new snapshot's. Only those that may lose an entry are read.
class SnapshotProducer {
 public:
  SnapshotProducer(const Table& table, const TableMetadata& read, const SnapshotChange& change,
                   std::vector<std::string>& written)
      : table_(table), change_(change), draft_(table, change.branch, written) {
    const Snapshot* start = headOf(read, change.branch);
    if (change.operation == "replace" && start != nullptr) addedSequence_ = start->sequenceNumber;
    everything_ = change.replaces == Replaces::kEverything;
    for (const DataFile& file : change.added) {
      if (file.isDeletionVector())
        withNewVector_.insert(table.resolvePath(file.referencedDataFile.value_or("")));
      if (change.replaces != Replaces::kAddedPartitions) continue;
      everything_ = everything_ || table.metadata->spec(file.specId).isUnpartitioned();
      replacedPartitions_.insert(lookIn(file));
    }
    for (const DataFile& file : change.removed) expect(file, true);
    const bool sameHead = start != nullptr && draft_.parent() != nullptr && start->id == draft_.parent()->id;
    if (!sameHead) {
      for (const DataFile& file : change.deletedFrom) expect(file, false);
    }
  }

  Updates produce() {
    addNewFiles();
    std::vector<ManifestFile> data;
    std::vector<ManifestFile> deletes;
    if (draft_.parent() != nullptr) {
      for (ManifestFile& manifest : readManifestList(table_, *draft_.parent())) {
        if (!manifest.mayHaveLiveFiles()) continue;
        (manifest.content == ManifestContent::kData ? data : deletes).push_back(std::move(manifest));
      }
    }
    carryOver(std::move(data));
    carryOver(std::move(deletes));
    for (const auto& [identity, file] : expected_) {
      if (!file.found) failConflict(table_, "removed or rewrote " + file.file->path);
    }
    draft_.mergeSmallManifests();
    Properties summary = summary_.build(table_, draft_.parent(), operationOf(change_));
    if (change_.replaces == Replaces::kAddedPartitions) summary["replace-partitions"] = "true";
    return draft_.finish(std::move(summary));
  }

 private:
  struct ExpectedFile {
    const DataFile* file = nullptr;
    bool goes = false;
    bool found = false;
  };

  // Notes that the file's partition is to be searched, and returns its key.
  std::string lookIn(const DataFile& file) {
    std::string key = partitionKey(file.specId, file.partition);
    searched_[file.specId].emplace(key, &file.partition);
    return key;
  }

  void expect(const DataFile& file, bool goes) {
    expected_.emplace(file.identity(), ExpectedFile{&file, goes});
    lookIn(file);
  }

  void addNewFiles() {
    std::map<std::pair<bool, int>, std::vector<ManifestEntry>> groups;
    for (const DataFile& file : change_.added) {
      if (!isDataFile(file) && table_.metadata->formatVersion < 2) {
        fail(ErrorCode::kUnsupported, "Merge-on-read needs 'format-version'='2' or later, which {} lacks",
             table_.folder);
      }
      const int64_t sequence = isDataFile(file) ? addedSequence_ : kUnassignedSequence;
      if (isDataFile(file) && sequence != kUnassignedSequence) oldestData_ = std::min(oldestData_, sequence);
      groups[{isDataFile(file), file.specId}].push_back({.sequenceNumber = sequence, .file = file});
      summary_.added(file);
    }
    for (auto& [kind, entries] : groups) draft_.add(std::move(entries));
  }

  bool mayChange(const ManifestFile& manifest) const {
    if (everything_) return true;
    if (manifest.content == ManifestContent::kDeletes && !(removedData_.empty() && withNewVector_.empty())) {
      return true;
    }
    const auto searched = searched_.find(manifest.specId);
    if (searched == searched_.end()) return false;
    const std::vector<Field> fields =
        table_.metadata->partitionFields(table_.metadata->spec(manifest.specId));
    return std::ranges::any_of(searched->second, [&](const auto& partition) {
      const std::vector<Value>& values = *partition.second;
      for (size_t i = 0; i < std::min({fields.size(), values.size(), manifest.partitions.size()}); ++i) {
        if (!withinSummary(manifest.partitions[i], fields[i].type, values[i])) return false;
      }
      return true;
    });
  }

  // Whether the delete file has nothing left to apply to. Every data manifest has been seen by now.
  bool dangles(const ManifestEntry& entry) const {
    if (const auto written = entry.file.onlyDataFile()) {
      const std::string dataFile = table_.resolvePath(*written);
      if (removedData_.contains(dataFile) || withNewVector_.contains(dataFile)) return true;
    }
    return entry.sequenceNumber < oldestData_;
  }

  bool goes(const ManifestEntry& entry) {
    const DataFile& file = entry.file;
    if (const auto expected = expected_.find(file.identity()); expected != expected_.end()) {
      expected->second.found = true;
      if (expected->second.goes) return true;
    }
    if (everything_ || (!isDataFile(file) && dangles(entry))) return true;
    return !replacedPartitions_.empty() &&
           replacedPartitions_.contains(partitionKey(file.specId, file.partition));
  }

  void carryOver(std::vector<ManifestFile> manifests) {
    std::vector<bool> isRead;
    std::vector<ManifestFile> toRead;
    for (const ManifestFile& manifest : manifests) {
      isRead.push_back(mayChange(manifest));
      if (isRead.back()) toRead.push_back(manifest);
    }
    std::vector<std::vector<ManifestEntry>> contents = readManifests(table_, toRead);
    auto next = contents.begin();
    for (size_t i = 0; i < manifests.size(); ++i) {
      if (isRead[i]) {
        std::vector<ManifestEntry> entries = std::move(*next++);
        if (markEntries(entries)) {
          draft_.add(std::move(entries));
          continue;
        }
      } else if (manifests[i].content == ManifestContent::kData) {
        oldestData_ = std::min(oldestData_, manifests[i].minSequenceNumber);
      }
      draft_.keep(std::move(manifests[i]));
    }
  }

  // Gives the entries the status that they have in the new snapshot. False when none is deleted.
  bool markEntries(std::vector<ManifestEntry>& entries) {
    std::erase_if(entries, [](const ManifestEntry& entry) { return !entry.isLive(); });
    bool changed = false;
    for (ManifestEntry& entry : entries) {
      if (goes(entry)) {
        changed = true;
        entry.status = EntryStatus::kDeleted;
        summary_.removed(entry.file);
        if (isDataFile(entry.file)) removedData_.insert(table_.resolvePath(entry.file.path));
      } else {
        entry.status = EntryStatus::kExisting;
        if (isDataFile(entry.file)) oldestData_ = std::min(oldestData_, entry.sequenceNumber);
      }
    }
    return changed;
  }

  const Table& table_;
  const SnapshotChange& change_;
  SnapshotDraft draft_;
  SummaryBuilder summary_;
  int64_t addedSequence_ = kUnassignedSequence;
  bool everything_ = false;
  std::unordered_set<std::string> replacedPartitions_;
  std::unordered_map<std::string, ExpectedFile> expected_;
  std::map<int, std::map<std::string, const std::vector<Value>*>> searched_;  // by spec and key
  std::unordered_set<std::string> removedData_;
  std::unordered_set<std::string> withNewVector_;
  // The lowest sequence number of the data that stays.
  int64_t oldestData_ = std::numeric_limits<int64_t>::max();
};

}  // namespace

Updates produceSnapshot(const Table& table, const TableMetadata& read, const SnapshotChange& change,
                        std::vector<std::string>& written) {
  if (change.replaces == Replaces::kAddedPartitions && change.added.empty()) return {};
  checkConflicts(table, read, change);
  return SnapshotProducer(table, read, change, written).produce();
}

}  // namespace sandur::iceberg
