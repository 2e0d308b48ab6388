#include "iceberg/catalog/directory_commit.h"

#include <algorithm>
#include <utility>

#include "avro/codec.h"
#include "base/error.h"
#include "iceberg/commit/properties.h"
#include "iceberg/model/metadata_json.h"
#include "storage/location.h"

namespace sandur::iceberg {
namespace {

using Outcome = CommitResult::Outcome;

int64_t versionOf(const Table& table) {
  return directoryVersionOf(storage::nameOf(table.metadataLocation)).value_or(0);
}

// Adds `base` to the log, and returns the entries that no longer fit.
std::vector<MetadataLogEntry> extendMetadataLog(TableMetadata& next, const Table& base) {
  std::vector<MetadataLogEntry>& log = next.metadataLog;
  log.push_back({base.metadata->lastUpdatedMillis, storage::recordedForm(base.metadataLocation)});
  const auto kept = static_cast<size_t>(previousVersionsKept(next));
  const auto end = log.end() - static_cast<ptrdiff_t>(std::min(kept, log.size()));
  std::vector<MetadataLogEntry> dropped(log.begin(), end);
  log.erase(log.begin(), end);
  return dropped;
}

// Whether `ours` is an ancestor of the higher version `newest`, or only took the name of a deleted one.
Outcome judgeByAncestry(const Table* base, const Table& ours, const TableMetadata& newest) {
  const TableMetadata& written = *ours.metadata;
  if (written.uuid != newest.uuid) return base == nullptr ? Outcome::kConflict : Outcome::kUnknown;
  if (base == nullptr) return Outcome::kSuccess;

  const std::string name = storage::nameOf(ours.metadataLocation);
  for (const MetadataLogEntry& entry : newest.metadataLog) {
    if (storage::nameOf(entry.metadataFile) != name) continue;
    return entry.timestampMillis == written.lastUpdatedMillis ? Outcome::kSuccess : Outcome::kConflict;
  }
  if (written.snapshots.empty() || base->metadata->findSnapshot(written.snapshots.back().id) != nullptr) {
    return Outcome::kUnknown;
  }
  const Snapshot& added = written.snapshots.back();
  if (newest.findSnapshot(added.id) != nullptr) return Outcome::kSuccess;

  // The snapshot is missing, but it might have expired. Not if its sequence number is unused or another's,
  if (written.formatVersion > 1) {
    const bool taken = std::ranges::any_of(newest.snapshots, [&](const Snapshot& other) {
      return other.sequenceNumber == added.sequenceNumber;
    });
    if (taken || newest.lastSequenceNumber < added.sequenceNumber) return Outcome::kConflict;
  }
  // nor if the snapshot log reaches further back, since expiry cuts that log at the expired snapshot.
  const bool logReachesBack = !newest.snapshotLog.empty() && !base->metadata->snapshotLog.empty() &&
                              std::ranges::count(newest.snapshotLog, base->metadata->snapshotLog.back()) > 0;
  return logReachesBack && written.currentSnapshotId() == added.id ? Outcome::kConflict : Outcome::kUnknown;
}

// A writer that was paused can create a version whose first holder has been deleted since, or one in a
// folder whose table was dropped.
Outcome confirmVersion(TableFolder& folder, const Table* base, const Table& ours) {
  const int64_t version = versionOf(ours);
  const std::optional<Table> predecessor =
      base != nullptr ? folder.read(base->metadataLocation) : std::nullopt;
  const bool follows = predecessor && predecessor->metadata->uuid == base->metadata->uuid;
  // Orphans go oldest first, so the name is fresh while its predecessor is there. Deleting after a commit
  // skips what had left the log before it was switched on, but then the hint has moved past this version.
  if (follows && !deletesOldMetadata(*base->metadata) && folder.readHint().value_or(version) < version) {
    return Outcome::kSuccess;
  }
  const std::optional<Table> newest = folder.loadByListing();
  if (!newest) return Outcome::kUnknown;
  if (newest->metadataLocation == ours.metadataLocation) {
    // Nothing deletes the version before the newest.
    return follows || base == nullptr ? Outcome::kSuccess : Outcome::kConflict;
  }
  return judgeByAncestry(base, ours, *newest->metadata);
}

// Some readers trust the hint blindly, and ours may have replaced that of a later commit. Where old versions
// are deleted, ours may be gone by now, and a hint that names a missing version is fatal to Java.
void writeVersionHint(TableFolder& folder, const Table& ours, bool gzip) {
  const auto newestSince = [&](int64_t version) {
    if (deletesOldMetadata(*ours.metadata)) return versionOf(folder.loadByListing().value_or(ours));
    while (ours.store->stat(folder.versionLocation(version + 1, gzip))) ++version;
    return version;
  };
  constexpr int kRounds = 4;
  int64_t version = deletesOldMetadata(*ours.metadata) ? newestSince(0) : versionOf(ours);
  for (int round = 0; round < kRounds; ++round) {
    ours.store->put(folder.hintLocation(), std::to_string(version));
    const int64_t written = std::exchange(version, newestSince(version));
    if (version == written) return;
  }
}

}  // namespace

CommitResult commitVersion(const std::shared_ptr<storage::ObjectStore>& store, TableFolder& folder,
                           const Table* base, TableMetadata next) {
  const int64_t version = base != nullptr ? versionOf(*base) + 1 : 1;
  // Racing writers must agree on the file's name, so the codec is that of the version they share.
  const bool gzip = base != nullptr && compressesMetadata(*base->metadata);
  const std::string location = folder.versionLocation(version, gzip);
  std::vector<MetadataLogEntry> dropped;
  if (base != nullptr) dropped = extendMetadataLog(next, *base);
  if (!deletesOldMetadata(next)) dropped.clear();

  std::string bytes = toJson(next);
  if (bytes.size() > kMaxMetadataBytes) {
    fail(ErrorCode::kLimit, "The metadata of {} would pass {} MB. Run system.expire_snapshots",
         folder.folder(), kMaxMetadataBytes >> 20);
  }
  // Nothing is committed that cannot be loaded again.
  if (base == nullptr || next.schemas != base->metadata->schemas || next.specs != base->metadata->specs)
    parseTableMetadata(bytes);
  if (gzip) bytes = avro::gzip(bytes);
  Table ours = Table::of(store, std::make_shared<TableMetadata>(std::move(next)), location);

  CommitResult lost = {Outcome::kConflict, {}, fmt::format("another writer made version {} first", version)};
  const storage::PutOutcome put = store->putIfAbsent(location, bytes);
  if (put == storage::PutOutcome::kExists) return lost;
  if (put == storage::PutOutcome::kUnknown) {
    return {Outcome::kUnknown, {}, fmt::format("the store did not say whether it wrote {}", location)};
  }

  // From here on nothing may be thrown, or the caller would delete the files that the version refers to.
  Outcome outcome = Outcome::kUnknown;
  std::string doubt = "later versions no longer tell";
  constexpr int kConfirmations = 3;
  for (int attempt = 0; attempt < kConfirmations; ++attempt) {
    try {
      outcome = confirmVersion(folder, base, ours);
      break;
    } catch (const std::exception& error) {
      doubt = error.what();
    }
  }
  if (outcome == Outcome::kUnknown) {
    return {
        outcome, {}, fmt::format("{} was written, but may not be part of the table: {}", location, doubt)};
  }
  try {
    if (outcome == Outcome::kConflict) {
      store->remove(location);
      if (!folder.holdsTable()) store->pruneFolder(folder.folder());
    } else {
      folder.remember(std::move(bytes), ours);
      writeVersionHint(folder, ours, gzip);
      for (const MetadataLogEntry& entry : dropped) {
        const std::string file = ours.resolvePath(entry.metadataFile);
        if (storage::isWithin(ours.folder, file)) store->remove(file);
      }
    }
    // NOLINTNEXTLINE(bugprone-empty-catch): the outcome stands, and no reader depends on these
  } catch (const std::exception&) {
  }
  return outcome == Outcome::kConflict ? lost : CommitResult{outcome, std::move(ours), {}};
}

}  // namespace sandur::iceberg
