#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/iceberg/commit/update.h"

// Moving branches and tags. What Java refuses throws kAnalysis, or kNotFound.
namespace sandur::iceberg {

struct RefChange {
  std::string name;
  bool isBranch = true;
  bool mayCreate = true;
  bool mayReplace = false;
  std::optional<int64_t> snapshotId;  // else the current one
  // A ref that is replaced keeps the limits that are not given.
  std::optional<int64_t> maxRefAgeMillis;
  std::optional<int64_t> minSnapshotsToKeep;
  std::optional<int64_t> maxSnapshotAgeMillis;
};

// A new branch of a table without snapshots gets an empty one, whose files are added to `written`.
Updates setRef(const Table& table, const RefChange& change, std::vector<std::string>& written);
Updates dropRef(const TableMetadata& metadata, const std::string& name, bool isBranch);

// Throws when there is no such ref.
const SnapshotRef& requireRef(const TableMetadata& metadata, const std::string& name);

// Throws when there is no such snapshot.
const Snapshot& requireSnapshot(const TableMetadata& metadata, int64_t snapshotId);

// To any snapshot.
Updates setCurrentSnapshot(const TableMetadata& metadata, int64_t snapshotId);
// To an ancestor of the current snapshot.
Updates rollBackTo(const TableMetadata& metadata, int64_t snapshotId);
// To the newest ancestor that is older than this.
Updates rollBackToTime(const TableMetadata& metadata, int64_t millis);
// Moves or creates `branch`, which must have nothing that the ref `to` lacks.
Updates fastForward(const TableMetadata& metadata, const std::string& branch, const std::string& to);
// Brings another branch's snapshot to main: the snapshot itself if it follows the current one, else a new
// one with the files that it appended. The files that this writes are added to `written`.
Updates cherryPick(const Table& table, int64_t snapshotId, std::vector<std::string>& written);

}  // namespace sandur::iceberg
