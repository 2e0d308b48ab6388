#include "formats/iceberg/commit/conflicts.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "formats/iceberg/commit/restore.h"
#include "formats/iceberg/commit/snapshot_draft.h"
#include "formats/iceberg/manifest/manifest_reader.h"
#include "formats/iceberg/scan/delete_index.h"
#include "formats/iceberg/scan/file_filter.h"

namespace sandur::iceberg {
namespace {

void checkDefinitionConflicts(const Table& table, const TableMetadata& read, const SnapshotChange& change) {
  const TableMetadata& now = *table.metadata;
  // Deletes take another form in each version, and rows that move in version 3 take their lineage along.
  if (now.formatVersion != read.formatVersion && !(change.removed.empty() && change.deletedFrom.empty())) {
    failConflict(table, "changed the format version");
  }
  if (change.branch != kMainBranch && read.refs.contains(change.branch) &&
      !now.refs.contains(change.branch)) {
    failConflict(table, "dropped branch " + change.branch);
  }
  if (now.currentSchemaId == read.currentSchemaId) return;
  const std::optional<int64_t> start = read.currentSnapshotId();
  if (!change.added.empty() &&
      columnsWereReplaced(now, read.schema(), start ? now.findSnapshot(*start) : nullptr))
    failConflict(table, "replaced the table's columns");
  for (const Field& field : now.schema().fields) {
    const Field* written = read.schema().find(field.id);
    if (field.required && (written != nullptr ? !written->required : field.initialDefault.isNull())) {
      failConflict(table, "made column " + field.name + " NOT NULL");
    }
  }
}

// The snapshots after `start`, up to `head`.
std::vector<const Snapshot*> snapshotsSince(const Table& table, const Snapshot* start, const Snapshot* head) {
  const std::optional<int64_t> startId = start != nullptr ? std::optional(start->id) : std::nullopt;
  std::vector<const Snapshot*> since;
  if (head != nullptr) {
    for (const Snapshot* snapshot : table.metadata->ancestry(head->id)) {
      since.push_back(snapshot);
      if (snapshot->parentId == startId) return since;
    }
  }
  failConflict(table, "replaced, rolled back or expired the snapshot that was read");
}

bool movesRowsBetweenSpecs(const SnapshotChange& change) {
  std::set<int> specs;
  for (const auto* files : {&change.removed, &change.added}) {
    for (const DataFile& file : *files) {
      if (file.content == FileContent::kData) specs.insert(file.specId);
    }
  }
  return specs.size() > 1;
}

void requireNoDeletes(const Table& table, const DeleteIndex& deletes, const std::vector<DataFile>& files) {
  if (deletes.empty()) return;
  for (const DataFile& file : files) {
    if (!deletes.deletesFor({.sequenceNumber = 0, .file = file}).empty()) {
      failConflict(table, "deleted rows from " + file.path);
    }
  }
}

}  // namespace

void failConflict(const Table& table, std::string_view what) {
  fail(ErrorCode::kConflict,
       "Conflict in {}: another writer {}. Nothing was changed; run the statement again", table.folder, what);
}

void checkConflicts(const Table& table, const TableMetadata& read, const SnapshotChange& change) {
  checkDefinitionConflicts(table, read, change);
  const Snapshot* start = headOf(read, change.branch);
  const Snapshot* head = headOf(*table.metadata, change.branch);
  if (start == nullptr ? head == nullptr : head != nullptr && head->id == start->id) return;

  // Position delete files add up, so two statements that only delete can share a data file.
  const bool onlyAddsDeleteFiles = std::ranges::all_of(change.added, [](const DataFile& file) {
    return file.content != FileContent::kData && !file.isDeletionVector();
  });
  std::vector<DataFile> touched = onlyAddsDeleteFiles ? std::vector<DataFile>{} : change.deletedFrom;
  std::ranges::copy_if(change.removed, std::back_inserter(touched),
                       [](const DataFile& file) { return file.content == FileContent::kData; });
  std::optional<FileFilter> filter;
  if (change.conflictFilter && change.isolation == Isolation::kSerializable) {
    filter.emplace(*table.metadata, read.schema(), *change.conflictFilter);
  }
  if (touched.empty() && !filter) return;

  const bool changesSpec = movesRowsBetweenSpecs(change);
  for (const Snapshot* snapshot : snapshotsSince(table, start, head)) {
    DeleteIndex newDeletes(table);
    DeleteIndex partitionDeletes(table);
    const bool addsRows = snapshot->operation() != "replace";
    std::vector<ManifestFile> manifests = readManifestList(table, *snapshot);
    std::erase_if(manifests, [&](const ManifestFile& manifest) {
      if (manifest.addedSnapshotId != snapshot->id || manifest.addedFiles == 0) return true;
      if (manifest.content == ManifestContent::kDeletes) return touched.empty();
      return !addsRows || !filter || !filter->mayMatch(manifest);
    });
    for (std::vector<ManifestEntry>& entries : readManifests(table, manifests)) {
      for (ManifestEntry& entry : entries) {
        if (entry.status != EntryStatus::kAdded) continue;
        if (entry.file.content == FileContent::kData) {
          if (filter->mayMatch(entry.file))
            failConflict(table, "added rows that may match, in " + entry.file.path);
        } else if (entry.file.content != FileContent::kEqualityDeletes || change.operation != "replace") {
          newDeletes.add(std::make_shared<ManifestEntry>(std::move(entry)));
        } else if (changesSpec && !table.metadata->spec(entry.file.specId).isUnpartitioned()) {
          // Compacted files keep their sequence number, so later equality deletes still apply to them. But
          // those of a partition would miss the rows that leave its spec, and hit the rows that enter it.
          partitionDeletes.add(std::make_shared<ManifestEntry>(std::move(entry)));
        }
      }
    }
    requireNoDeletes(table, newDeletes, touched);
    requireNoDeletes(table, partitionDeletes, touched);
    requireNoDeletes(table, partitionDeletes, change.added);
  }
}

}  // namespace sandur::iceberg
