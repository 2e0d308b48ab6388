#include "formats/iceberg/commit/transaction.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/error.h"
#include "base/ids.h"
#include "formats/iceberg/catalog/table_folder.h"
#include "formats/iceberg/commit/properties.h"
#include "formats/iceberg/commit/snapshot_producer.h"
#include "storage/location.h"

namespace sandur::iceberg {
namespace {

using RetryClock = std::chrono::steady_clock;

// A conflict means that another writer got on, so it is worth many more tries than Java's four.
class CommitBackoff {
 public:
  explicit CommitBackoff(const Properties& properties)
      : retries_(integerProperty(properties, "commit.retry.num-retries", 200)),
        minWait_(integerProperty(properties, "commit.retry.min-wait-ms", 2)),
        maxWait_(integerProperty(properties, "commit.retry.max-wait-ms", 2000)),
        timeout_(integerProperty(properties, "commit.retry.total-timeout-ms", 1'800'000)) {}

  // Waits for a random multiple of the time that the attempt took. False when it is time to give up.
  bool wait() {
    if (failures_++ >= retries_ || millisSince(start_) >= timeout_) return false;
    constexpr int64_t kLongestWait = 3'600'000;
    const int64_t unit = std::clamp<int64_t>(std::max(minWait_, millisSince(attemptStart_)), 1, kLongestWait);
    const int64_t longest = std::clamp<int64_t>(maxWait_, 1, unit << std::min<int64_t>(failures_ - 1, 3));
    std::this_thread::sleep_for(std::chrono::microseconds(randomId() % (longest * 1000)));
    attemptStart_ = RetryClock::now();
    return true;
  }

  int64_t attempts() const { return failures_; }

 private:
  static int64_t millisSince(RetryClock::time_point time) {
    return std::chrono::duration_cast<std::chrono::milliseconds>(RetryClock::now() - time).count();
  }

  int64_t retries_;
  int64_t minWait_;
  int64_t maxWait_;
  int64_t timeout_;
  int64_t failures_ = 0;
  RetryClock::time_point start_ = RetryClock::now();
  RetryClock::time_point attemptStart_ = start_;
};

}  // namespace

struct Transaction::State {
  std::shared_ptr<Catalog> catalog;
  TableIdentifier id;
  std::optional<Table> base;  // empty for a new table
  Table staged;
  std::vector<Step> steps;
  Updates updates;
  std::vector<std::string> attemptFiles;  // of no use after a conflict
  std::vector<std::string> givenFiles;
  bool mayBeCommitted = false;

  void run(const Step& step) {
    const Updates more = step(staged, attemptFiles);
    if (more.empty()) return;
    staged.metadata = std::make_shared<TableMetadata>(applyUpdates(staged.metadata.get(), more));
    updates.insert(updates.end(), more.begin(), more.end());
  }

  std::vector<Requirement> requirements() const {
    if (!base) return {{.kind = Requirement::Kind::kCreate}};
    return {{.kind = Requirement::Kind::kUuid, .text = base->metadata->uuid},
            {.kind = Requirement::Kind::kMetadataLocation, .text = base->metadataLocation}};
  }

  void startOverFromNewest() {
    std::optional<Table> newest = catalog->findTable(id);
    const std::string& uuid = base->metadata->uuid;
    if (!newest || (!uuid.empty() && newest->metadata->uuid != uuid)) {
      fail(ErrorCode::kConflict, "Table {} was dropped while the statement ran. Nothing was changed",
           id.toString());
    }
    if (newest->metadata->location != base->metadata->location) {
      fail(ErrorCode::kConflict,
           "Conflict: another writer has {} at {}. Nothing was changed; run the statement again",
           id.toString(), newest->metadata->location);
    }
    newest->aliased = base->aliased;
    base = staged = std::move(*newest);
    updates.clear();
    for (const Step& step : steps) run(step);
  }

  // A file that stays is only an orphan.
  void discard(std::vector<std::string>& files) const {
    try {
      for (const std::string& file : files) staged.store->remove(file);
      if (!base) staged.store->pruneFolder(staged.folder);
      if (const auto data = staged.dataFolder(); !base && data && isDataFolderInTables(staged.folder, *data))
        staged.store->pruneFolder(storage::parentOf(*data));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the failure that led here is the one to report
    }
    files.clear();
  }
};

void requireWritable(const Table& table) {
  refuseShortcut(table);
  const std::string file = storage::nameOf(table.metadataLocation);
  if (!directoryVersionOf(file)) {
    fail(ErrorCode::kUnsupported,
         "Another kind of catalog manages the table at {}, as the name {} shows. Change it through that "
         "catalog",
         table.folder, file);
  }
  requireUnencrypted(table);
}

Transaction::Transaction(std::unique_ptr<State> state) : state_(std::move(state)) {}

Transaction::Transaction(std::shared_ptr<Catalog> catalog, TableIdentifier id, Table base) {
  requireWritable(base);
  if (base.moved && !base.aliased) {
    fail(ErrorCode::kInternal, "The table at {} was not relocated from {} before a write", base.folder,
         base.metadata->location);
  }
  state_ = std::make_unique<State>(State{std::move(catalog), std::move(id), base, base});
  // The oldest tables have no UUID, and from version 2 on one is required.
  alter([](const TableMetadata& metadata) {
    return metadata.uuid.empty() ? Updates{update::AssignUuid{randomUuid()}} : Updates{};
  });
}

Transaction Transaction::create(std::shared_ptr<Catalog> catalog, TableIdentifier id,
                                const TableDefinition& definition) {
  Updates updates = createTable(definition, catalog->newTableLocation(id));
  Table staged =
      Table::of(catalog->store(), std::make_shared<TableMetadata>(applyUpdates(nullptr, updates)), "");
  return Transaction(std::make_unique<State>(
      State{std::move(catalog), std::move(id), std::nullopt, std::move(staged), {}, std::move(updates)}));
}

Transaction Transaction::replace(std::shared_ptr<Catalog> catalog, TableIdentifier id, Table base,
                                 const TableDefinition& definition) {
  const std::shared_ptr<const TableMetadata> read = base.metadata;
  Transaction transaction(std::move(catalog), std::move(id), std::move(base));
  transaction.alter([definition, read](const TableMetadata& metadata) {
    // The new files hold the ids that follow from the version that was read.
    if (metadata.schemas != read->schemas || metadata.currentSchemaId != read->currentSchemaId ||
        metadata.specs != read->specs || metadata.defaultSpecId != read->defaultSpecId) {
      fail(ErrorCode::kConflict,
           "Conflict: another writer redefined {}. Nothing was changed; run the statement again",
           metadata.location);
    }
    return replaceTable(metadata, definition);
  });
  return transaction;
}

Transaction::Transaction(Transaction&&) noexcept = default;

Transaction::~Transaction() {
  if (!state_ || state_->mayBeCommitted) return;
  state_->discard(state_->attemptFiles);
  state_->discard(state_->givenFiles);
}

const Table& Transaction::table() const { return state_->staged; }

void Transaction::apply(Step step) {
  state_->run(step);
  state_->steps.push_back(std::move(step));
}

void Transaction::alter(std::function<Updates(const TableMetadata&)> change) {
  apply([change = std::move(change)](const Table& table, std::vector<std::string>& /*written*/) {
    return change(*table.metadata);
  });
}

void Transaction::write(SnapshotChange change) {
  if (change.ownsAddedFiles) {
    for (const DataFile& file : change.added) {
      // The vectors of one Puffin file stand together.
      if (state_->givenFiles.empty() || state_->givenFiles.back() != file.path) {
        state_->givenFiles.push_back(file.path);
      }
    }
  }
  apply([change = std::move(change), read = table().metadata](const Table& table,
                                                              std::vector<std::string>& written) {
    return produceSnapshot(table, *read, change, written);
  });
}

Table Transaction::commit() {
  State& state = *state_;
  CommitBackoff backoff(state.staged.metadata->properties);
  while (!state.updates.empty()) {
    CommitResult result = state.catalog->commit(state.id, state.requirements(), state.updates);
    state.mayBeCommitted = result.outcome != CommitResult::Outcome::kConflict;
    if (result.outcome == CommitResult::Outcome::kSuccess) return std::move(result.table);
    if (result.outcome == CommitResult::Outcome::kUnknown) {
      fail(ErrorCode::kCommitUnknown,
           "The commit to {} may or may not have happened: {}. Look at the table before you run the "
           "statement again",
           state.id.toString(), result.reason);
    }
    if (!state.base) {
      fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
           "Table {} already exists: another writer created it first", state.id.toString());
    }
    state.discard(state.attemptFiles);
    if (!backoff.wait()) {
      fail(ErrorCode::kConflict,
           "Conflict: gave up committing to {} after {} attempts, as {}. Nothing was changed; run the "
           "statement again, or raise commit.retry.num-retries",
           state.id.toString(), backoff.attempts(), result.reason);
    }
    state.startOverFromNewest();
  }
  return state.staged;
}

}  // namespace sandur::iceberg
