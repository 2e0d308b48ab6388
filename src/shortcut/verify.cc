#include "shortcut/verify.h"

#include "base/error.h"
#include "formats/delta/delta_scan.h"
#include "formats/delta/paths.h"
#include "formats/iceberg/scan/iceberg_scan.h"
#include "shortcut/moved_files.h"

namespace sandur::shortcut {
namespace {

// Delta's readers find a file's footer by the size in the log.
void requireFilesAsLogged(const delta::Log& log, const delta::Snapshot& version) {
  for (const delta::AddFile& add : version.files()) {
    const std::string location = delta::resolvePath(log.table(), add.path);
    const std::optional<storage::ObjectInfo> found = log.store()->stat(location);
    if (!found) fail(ErrorCode::kCorrupt, "The file {} is missing.", location);
    if (found->size != add.size) {
      fail(ErrorCode::kCorrupt, "The file {} has {} bytes, and the log says {}.", location, found->size,
           add.size);
    }
  }
}

Verdict compareVersion(const Services& services, const delta::Log& log,
                       const std::shared_ptr<const delta::Snapshot>& version, const Position& position,
                       const iceberg::Table& table, bool latest) {
  Verdict verdict{.version = version->version(), .snapshotId = position.snapshotId};
  const iceberg::Snapshot* snapshot =
      position.snapshotId ? table.metadata->findSnapshot(*position.snapshotId) : nullptr;
  const Schema* schema = table.metadata->findSchema(position.schemaId);
  if (schema == nullptr || (position.snapshotId && snapshot == nullptr)) {
    verdict.result = latest ? Verdict::Result::kFailed : Verdict::Result::kExpired;
    if (latest) verdict.detail = "The snapshot of the latest version has expired. Sync the shortcut.";
    return verdict;
  }
  try {
    requireFilesAsLogged(log, *version);
    const RowDifference difference = services.parquet->compareRows(
        std::make_shared<iceberg::IcebergScan>(table, snapshot, *schema, services.parquet),
        std::make_shared<delta::DeltaScan>(log, version));
    verdict.rows = difference.leftRows;
    if (difference.onlyLeft > 0 || difference.onlyRight > 0) {
      verdict.result = Verdict::Result::kDifferent;
      verdict.detail = fmt::format("Rows only in Iceberg: {}. Rows only in Delta: {}.", difference.onlyLeft,
                                   difference.onlyRight);
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    verdict.result = Verdict::Result::kFailed;
    verdict.detail = error.what();
  }
  return verdict;
}

}  // namespace

std::vector<Verdict> verify(const Services& services, const Shortcut& shortcut, bool allVersions) {
  const delta::Log log = shortcut.log(services);
  const std::optional<Cursor> head = latestCursor(log);
  if (!head) fail(ErrorCode::kNotFound, "Shortcut {} has no version yet. Sync it first.", shortcut.name);
  const iceberg::Table table = shortcut.loadSource(services);
  if (shortcut.showsAnother(*head, table)) {
    fail(ErrorCode::kConflict, "The source of shortcut {} was dropped and recreated. Sync it first.",
         shortcut.name);
  }
  if (const size_t lag = shortcut.stepsDue(head, table).size(); lag > 0) {
    services.notice(fmt::format("Shortcut {} is {} version{} behind its source. Sync it to catch up.",
                                shortcut.name, lag, lag == 1 ? "" : "s"));
  }

  std::vector<Verdict> verdicts;
  const auto earlier = std::make_shared<delta::Snapshot>();
  for (int64_t version = 0; allVersions && version < head->version; ++version) {
    services.checkInterrupt();
    services.progress(static_cast<double>(version) / head->version);
    delta::Commit commit = log.readCommit(version);
    const Position position = readCursor(commit.info, version, log.commitLocation(version)).position;
    earlier->apply(std::move(commit));
    if (version < head->successorSince) {
      verdicts.push_back(
          {.version = version, .snapshotId = position.snapshotId, .result = Verdict::Result::kExpired});
      continue;
    }
    // The next commit names the files as the log does, so it is a copy that follows the move.
    const auto shown = std::make_shared<delta::Snapshot>();
    shown->apply({.protocol = earlier->protocol(),
                  .metadata = earlier->metadata(),
                  .adds = {earlier->files().begin(), earlier->files().end()}},
                 version);
    followMove(services, shortcut, &table, *shown);
    verdicts.push_back(compareVersion(services, log, shown, position, table, false));
  }
  services.progress(-1);
  // From the checkpoint, as readers get it.
  const auto latest = std::make_shared<delta::Snapshot>(log.snapshot(head->version));
  if (followMove(services, shortcut, &table, *latest)) {
    services.notice(fmt::format(
        "Shortcut {} was moved or copied, so other Delta readers need `sandur shortcut sync` first.",
        shortcut.name));
  }
  verdicts.push_back(compareVersion(services, log, latest, head->position, table, true));
  return verdicts;
}

}  // namespace sandur::shortcut
