#include "formats/delta/write/transaction.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "formats/delta/delta_table.h"
#include "formats/delta/json_writing.h"
#include "formats/delta/log_listing.h"
#include "formats/delta/write/conflicts.h"
#include "formats/delta/write/features.h"
#include "formats/delta/write/log_upkeep.h"
#include "formats/delta/write/ownership.h"
#include "formats/delta/write/properties.h"
#include "formats/delta/write/row_tracking.h"

namespace sandur::delta {
namespace {

std::optional<Commit> commitIfPresent(const Log& log, int64_t version) {
  const std::string file = log.commitLocation(version);
  const std::optional<std::string> text = storage::getIfExists(*log.store(), file);
  return text ? std::optional(parseCommit(*text, file)) : std::nullopt;
}

const Metadata& metadataAfter(const Commit& actions, const Snapshot& read) {
  return actions.metadata ? *actions.metadata : read.metadata();
}

}  // namespace

void requireRemovable(const OpenTable& table) {
  if (!isOn(table.outline().metadata(), "delta.appendOnly")) return;
  fail(ErrorCode::kAnalysis, "DELTA_CANNOT_MODIFY_APPEND_ONLY"_class,
       "{} only allows appends. To update or delete its rows, set its property delta.appendOnly to false",
       table.name());
}

Transaction::Transaction(OpenTable table) : table_(std::move(table)) { requireWritable(table_); }

Transaction::~Transaction() {
  if (mayBeCommitted_ || owned_.empty()) return;
  try {
    storage::ObjectStore& store = *table_.log().store();
    for (const std::string& file : owned_) store.remove(file);
    if (table_.knownVersion() == -1) store.pruneFolder(table_.log().table());
  } catch (const Error&) {
    return;  // the rest stay for VACUUM
  }
}

void Transaction::dependOn(const Predicate& filter) {
  lookedFor_ = lookedFor_ ? Predicate::anyOf({*lookedFor_, filter}) : filter;
}

void Transaction::describe(Commit& actions, const Operation& operation) const {
  const Snapshot& read = table_.outline();
  if (!actions.info) actions.info = CommitInfo{};
  CommitInfo& info = *actions.info;
  info.operation = operation.name;
  for (const auto& [key, value] : operation.parameters) info.operationParameters[key] = value;
  for (const auto& [key, value] : operation.metrics) info.operationMetrics[key] = std::to_string(value);
  if (read.version() >= 0) info.readVersion = read.version();
  info.isBlindAppend = !lookedFor_ && actions.removes.empty() && actions.changeFiles.empty();

  const bool onlyRearranges = !actions.protocol && !actions.metadata && actions.transactions.empty() &&
                              actions.domains.empty() &&
                              std::ranges::none_of(actions.adds, &AddFile::dataChange) &&
                              std::ranges::none_of(actions.removes, &RemoveFile::dataChange);
  info.extra["isolationLevel"] = onlyRearranges ? "SnapshotIsolation" : "Serializable";
  info.extra["engineInfo"] = "Sandur";
  // A put whose reply is lost is settled by the file's bytes, so no two commits may be alike.
  info.extra["txnId"] = randomUuid();
  const Properties& settings = table_.services().settings;
  if (operation.userMetadata) {
    info.extra["userMetadata"] = *operation.userMetadata;
  } else if (const auto set = settings.find("spark.databricks.delta.commitInfo.userMetadata");
             set != settings.end()) {
    info.extra["userMetadata"] = set->second;
  }

  std::map<std::string, std::string> tags;
  if (tracksRows(actions.protocol.value_or(read.protocol()), metadataAfter(actions, read)))
    tags["delta.rowTracking.preserved"] = "true";
  // It lets Spark's rivals go on, as conflicts.h does for Sandur's.
  if (actions.metadata && differOnlyInMarks(read.metadata(), *actions.metadata))
    tags["delta.identity.schemaUpdate"] = "true";
  if (tags.empty()) return;
  info.extra["tags"] = dumpJson(tags);
  info.extra.nonStrings.emplace_back("tags", info.extra["tags"]);
}

// "Writer Requirements for In-Commit Timestamps"
void Transaction::stampTime(Commit& actions, int64_t version) const {
  const Snapshot& read = table_.outline();
  int64_t time = nowMillis();
  actions.info->timestamp = time;
  if (!isOn(metadataAfter(actions, read), kStampsKey)) return;

  const bool wasOn = isOn(read.metadata(), kStampsKey);
  if (wasOn) {
    const std::optional<Commit> last = commitIfPresent(table_.log(), version - 1);
    if (last && last->info) time = std::max(time, last->info->inCommitTimestamp.value_or(0) + 1);
  } else if (version > 0) {
    const auto last = table_.log().store()->stat(table_.log().commitLocation(version - 1));
    if (last) time = std::max(time, last->modifiedMillis + 1);
  }
  actions.info->inCommitTimestamp = time;
  if (!actions.metadata) return;

  const Properties& before = read.metadata().configuration;
  Properties& after = actions.metadata->configuration;
  for (const auto& [key, value] : {std::pair{kStampsVersionKey, version}, std::pair{kStampsTimeKey, time}}) {
    after.erase(key);
    if (wasOn && before.contains(key)) after[key] = before.at(key);
    if (!wasOn && version > 0) after[key] = std::to_string(value);
  }
}

// The next version is also free when the table was dropped, or its log was cleaned up past that version.
// Nobody would ever read a commit that went there.
void Transaction::requireLogAsRead() const {
  const Snapshot& read = table_.outline();
  if (read.version() < 0) return;
  const Log& log = table_.log();
  const std::vector<storage::ObjectInfo> files =
      log.store()->list(log.folder(), {.prefix = logFileName(read.version(), ".")});
  const auto isAsRead = [&](const storage::ObjectInfo& file) {
    return !read.commitMillis() || (file.location.ends_with(logFileName(read.version(), ".json")) &&
                                    file.modifiedMillis == *read.commitMillis());
  };
  if (std::ranges::any_of(files, isAsRead)) return;
  fail(ErrorCode::kConflict,
       "Table {} was dropped, or version {} was cleaned out of its log, while the statement ran. Nothing was "
       "changed",
       table_.name(), read.version());
}

TablePtr Transaction::commit(Commit actions, const Operation& operation) {
  const Snapshot& read = table_.outline();
  if (actions.protocol) requireKnownFeatures(*actions.protocol, table_.name());
  if (std::ranges::any_of(actions.removes, &RemoveFile::dataChange)) requireRemovable(table_);
  describe(actions, operation);
  const Metadata& metadata = metadataAfter(actions, read);
  const bool numbersRows = assignsRowIds(actions.protocol.value_or(read.protocol()), metadata);
  RowIdCounter rowIds(read);

  int64_t version = read.version() + 1;
  while (true) {
    Commit attempt = actions;
    if (numbersRows) rowIds.assign(attempt, version);
    stampTime(attempt, version);
    table_.services().checkInterrupt();
    requireLogAsRead();
    const storage::PutOutcome outcome = table_.log().commit(version, attempt);
    mayBeCommitted_ = outcome != storage::PutOutcome::kExists;
    if (outcome == storage::PutOutcome::kCreated) break;
    if (outcome == storage::PutOutcome::kUnknown) {
      fail(ErrorCode::kCommitUnknown,
           "The commit to {} may or may not have happened: the storage did not confirm {}. Look at the table "
           "before you run the statement again",
           table_.name(), table_.log().commitLocation(version));
    }
    if (read.version() < 0)
      fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
           "Table {} already exists: another writer created it first", table_.name());

    const int64_t taken = version;
    for (; const std::optional<Commit> rival = commitIfPresent(table_.log(), version); ++version) {
      requireNoConflict(table_, actions, lookedFor_, version, *rival);
      rowIds.follow(*rival);
    }
    if (version == taken) {
      fail(ErrorCode::kConflict, "{} can be neither created nor read. Nothing was changed",
           table_.log().commitLocation(version));
    }
  }

  TablePtr committed = asTable(table_.at(version));
  table_.services().committed(*committed);
  checkpointIfDue(table_, version, metadata);
  return committed;
}

}  // namespace sandur::delta
