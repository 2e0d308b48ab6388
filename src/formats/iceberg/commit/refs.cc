#include "formats/iceberg/commit/refs.h"

#include <algorithm>
#include <limits>

#include "base/clock.h"
#include "base/error.h"
#include "formats/iceberg/commit/snapshot_producer.h"
#include "formats/iceberg/manifest/manifest_reader.h"
#include "table/value_text.h"

namespace sandur::iceberg {
namespace {

std::string_view refKindName(bool isBranch) { return isBranch ? "branch" : "tag"; }

const SnapshotRef& requireRefOfKind(const TableMetadata& metadata, const std::string& name, bool isBranch) {
  const SnapshotRef& ref = requireRef(metadata, name);
  if (ref.isBranch != isBranch) {
    fail(ErrorCode::kAnalysis, "{} is a {}, not a {}", name, refKindName(ref.isBranch),
         refKindName(isBranch));
  }
  return ref;
}

Updates moveBranch(const TableMetadata& metadata, const std::string& name, int64_t snapshotId) {
  SnapshotRef ref;
  if (metadata.refs.contains(name)) {
    ref = requireRefOfKind(metadata, name, true);
    if (ref.snapshotId == snapshotId) return {};
  }
  ref.snapshotId = snapshotId;
  return {update::SetRef{name, ref}};
}

bool descendsFrom(const TableMetadata& metadata, std::optional<int64_t> snapshotId, int64_t ancestorId) {
  return snapshotId && std::ranges::count(metadata.ancestry(*snapshotId), ancestorId, &Snapshot::id) > 0;
}

template <typename T>
void setRetention(std::optional<T>& limit, std::optional<int64_t> wanted) {
  if (!wanted) return;
  if (*wanted <= 0 || *wanted > std::numeric_limits<T>::max()) {
    fail(ErrorCode::kInvalidArgument, "A retention must be from 1 to {}, not {}",
         std::numeric_limits<T>::max(), *wanted);
  }
  limit = static_cast<T>(*wanted);
}

std::vector<DataFile> filesAddedBy(const Table& table, const Snapshot& snapshot) {
  std::vector<ManifestFile> manifests = readManifestList(table, snapshot);
  std::erase_if(manifests, [&](const ManifestFile& each) { return each.addedSnapshotId != snapshot.id; });
  std::vector<DataFile> files;
  for (std::vector<ManifestEntry>& entries : readManifests(table, manifests)) {
    for (ManifestEntry& entry : entries) {
      if (entry.status != EntryStatus::kAdded || entry.snapshotId != snapshot.id) continue;
      entry.file.firstRowId.reset();
      files.push_back(std::move(entry.file));
    }
  }
  return files;
}

}  // namespace

const Snapshot& requireSnapshot(const TableMetadata& metadata, int64_t snapshotId) {
  const Snapshot* snapshot = metadata.findSnapshot(snapshotId);
  if (snapshot == nullptr) {
    fail(ErrorCode::kNotFound, "The table has no snapshot {}. Its metadata table `snapshots` lists them",
         snapshotId);
  }
  return *snapshot;
}

const SnapshotRef& requireRef(const TableMetadata& metadata, const std::string& name) {
  const auto found = metadata.refs.find(name);
  if (found == metadata.refs.end()) {
    fail(ErrorCode::kNotFound, "The table has no branch or tag {}. Its metadata table `refs` lists them",
         name);
  }
  return found->second;
}

Updates setRef(const Table& table, const RefChange& change, std::vector<std::string>& written) {
  const TableMetadata& metadata = *table.metadata;
  const bool exists = metadata.refs.contains(change.name);
  if (exists && !change.mayReplace) {
    fail(ErrorCode::kAlreadyExists, "A branch or tag {} already exists. Use CREATE OR REPLACE to move it",
         change.name);
  }
  SnapshotRef ref{.isBranch = change.isBranch};
  if (exists || !change.mayCreate) ref = requireRefOfKind(metadata, change.name, change.isBranch);
  setRetention(ref.maxRefAgeMillis, change.maxRefAgeMillis);
  setRetention(ref.minSnapshotsToKeep, change.minSnapshotsToKeep);
  setRetention(ref.maxSnapshotAgeMillis, change.maxSnapshotAgeMillis);

  Updates updates;
  if (const auto snapshotId = change.snapshotId ? change.snapshotId : metadata.currentSnapshotId()) {
    ref.snapshotId = *snapshotId;
  } else if (change.isBranch && !exists) {
    updates = produceSnapshot(table, metadata, {.branch = change.name}, written);
    ref.snapshotId = std::get<update::AddSnapshot>(updates.front()).snapshot.id;
  } else {
    fail(ErrorCode::kAnalysis, "The table has no current snapshot for {} {}. Name one with AS OF VERSION",
         refKindName(change.isBranch), change.name);
  }
  updates.emplace_back(update::SetRef{change.name, ref});
  return updates;
}

Updates dropRef(const TableMetadata& metadata, const std::string& name, bool isBranch) {
  if (isBranch && name == kMainBranch) fail(ErrorCode::kAnalysis, "The main branch cannot be dropped");
  requireRefOfKind(metadata, name, isBranch);
  return {update::RemoveRef{name}};
}

Updates setCurrentSnapshot(const TableMetadata& metadata, int64_t snapshotId) {
  return moveBranch(metadata, std::string(kMainBranch), snapshotId);
}

Updates rollBackTo(const TableMetadata& metadata, int64_t snapshotId) {
  if (!descendsFrom(metadata, metadata.currentSnapshotId(), requireSnapshot(metadata, snapshotId).id)) {
    fail(ErrorCode::kAnalysis,
         "Snapshot {} is not an ancestor of the current one. Use system.set_current_snapshot", snapshotId);
  }
  return setCurrentSnapshot(metadata, snapshotId);
}

Updates rollBackToTime(const TableMetadata& metadata, int64_t millis) {
  if (const auto current = metadata.currentSnapshotId()) {
    for (const Snapshot* ancestor : metadata.ancestry(*current)) {
      if (ancestor->timestampMillis < millis) return setCurrentSnapshot(metadata, ancestor->id);
    }
  }
  fail(ErrorCode::kNotFound,
       "The table has no snapshot older than {}. Its metadata table `history` lists them",
       formatMillis(millis));
}

Updates fastForward(const TableMetadata& metadata, const std::string& branch, const std::string& to) {
  const int64_t target = requireRef(metadata, to).snapshotId;
  const Snapshot* head = metadata.snapshotOfRef(branch);
  if (head != nullptr && !descendsFrom(metadata, target, head->id)) {
    fail(ErrorCode::kAnalysis, "Cannot fast-forward: {} is not an ancestor of {}", branch, to);
  }
  return moveBranch(metadata, branch, target);
}

Updates cherryPick(const Table& table, int64_t snapshotId, std::vector<std::string>& written) {
  constexpr const char* kSourceKey = "source-snapshot-id";
  const TableMetadata& metadata = *table.metadata;
  const Snapshot& picked = requireSnapshot(metadata, snapshotId);
  const std::optional<int64_t> current = metadata.currentSnapshotId();
  if (picked.parentId == current) return setCurrentSnapshot(metadata, snapshotId);
  if (picked.operation() != "append") {
    fail(ErrorCode::kUnsupported,
         "Picking snapshot {} is not supported: it is no append, and does not follow the current one",
         snapshotId);
  }
  const std::string source = std::to_string(snapshotId);
  for (const Snapshot* ancestor : current ? metadata.ancestry(*current) : std::vector<const Snapshot*>{}) {
    if (ancestor->id == snapshotId || propertyOr(ancestor->summary, kSourceKey, "") == source) {
      fail(ErrorCode::kAnalysis, "Snapshot {} is in the main branch already, as {}", snapshotId,
           ancestor->id);
    }
  }
  Updates updates = produceSnapshot(table, metadata, {.added = filesAddedBy(table, picked)}, written);
  Properties& summary = std::get<update::AddSnapshot>(updates.front()).snapshot.summary;
  summary[kSourceKey] = source;
  if (picked.summary.contains("wap.id")) summary["published-wap-id"] = picked.summary.at("wap.id");
  return updates;
}

}  // namespace sandur::iceberg
