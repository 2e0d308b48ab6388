#include "iceberg/commit/refs.h"

#include <algorithm>
#include <limits>

#include "base/clock.h"
#include "base/error.h"
#include "iceberg/commit/snapshot_producer.h"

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

}  // namespace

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
  if (metadata.findSnapshot(snapshotId) != nullptr &&
      !descendsFrom(metadata, metadata.currentSnapshotId(), snapshotId)) {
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

}  // namespace sandur::iceberg
