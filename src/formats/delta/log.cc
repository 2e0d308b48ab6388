#include "formats/delta/log.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/parallel.h"
#include "formats/delta/checkpoint.h"
#include "formats/delta/completeness.h"
#include "formats/delta/log_listing.h"
#include "storage/location.h"
#include "table/value_text.h"

namespace sandur::delta {
namespace {

constexpr int64_t kCommitsAtOnce = 32;
constexpr int64_t kSmallCheckpointBytes = 256 << 10;

[[noreturn]] void failOnGap(const Log& log, int64_t version) {
  fail(ErrorCode::kCorrupt, "The Delta log has a gap: {} is missing. Restore it from a copy.",
       log.commitLocation(version));
}

[[noreturn]] void failWithoutLog(const Log& log) {
  fail(ErrorCode::kNotFound, "DELTA_MISSING_DELTA_TABLE"_class,
       "{} is not a Delta table: it has no commit in _delta_log. Check the path.", log.table());
}

// When each of the versions whose commit files remain was made.
class Timeline {
 public:
  explicit Timeline(const Log& log) : log_(log) {
    const Snapshot latest = log.snapshot();
    const LogListing listing = listLog(*log.store(), log.folder());
    last_ = latest.version();
    first_ = listing.commits.empty() ? last_ : std::min(last_, listing.commits.begin()->first);
    for (int64_t version = first_; version <= last_; ++version) {
      const auto listed = listing.commits.find(version);
      if (listed == listing.commits.end()) failOnGap(log, version);
      // As in Spark, a file that is not younger than the one before it counts as a millisecond younger.
      fileTimes_.push_back(fileTimes_.empty() ? listed->second
                                              : std::max(listed->second, fileTimes_.back() + 1));
    }

    const Properties& properties = latest.metadata().configuration;
    const bool stamped = booleanProperty(properties, "delta.enableInCommitTimestamps", false);
    const int64_t since = integerProperty(properties, "delta.inCommitTimestampEnablementVersion", 0);
    firstStamped_ = stamped ? std::clamp(since, first_, last_ + 1) : last_ + 1;
  }

  int64_t first() const { return first_; }
  int64_t last() const { return last_; }

  int64_t timeOf(int64_t version, const std::optional<CommitInfo>& info) const {
    if (version < firstStamped_) return fileTimes_[version - first_];
    if (!info || !info->inCommitTimestamp) {
      fail(ErrorCode::kCorrupt, "{} lacks the inCommitTimestamp that its table promises. Read it by version.",
           log_.commitLocation(version));
    }
    return *info->inCommitTimestamp;
  }

  int64_t timeOf(int64_t version) const {
    return timeOf(version, version < firstStamped_ ? std::nullopt : log_.readCommit(version).info);
  }

  // The two kinds of time are searched apart: in a table that was copied, files are younger than stamps.
  std::optional<int64_t> versionAt(int64_t millis) const {
    const auto stamped = search(firstStamped_, last_ + 1, millis);
    return stamped ? stamped : search(first_, firstStamped_, millis);
  }

 private:
  std::optional<int64_t> search(int64_t begin, int64_t end, int64_t millis) const {
    std::optional<int64_t> found;
    while (begin < end) {
      const int64_t middle = begin + (end - begin) / 2;
      if (timeOf(middle) <= millis) {
        found = middle;
        begin = middle + 1;
      } else {
        end = middle;
      }
    }
    return found;
  }

  const Log& log_;
  int64_t first_ = 0;
  int64_t last_ = 0;
  int64_t firstStamped_ = 0;
  std::vector<int64_t> fileTimes_;
};

}  // namespace

Log::Log(std::shared_ptr<storage::ObjectStore> store, std::shared_ptr<ParquetIo> parquet,
         std::string_view table)
    : store_(std::move(store)),
      parquet_(std::move(parquet)),
      table_(storage::normalize(table)),
      folder_(storage::child(table_, "_delta_log")) {}

std::string Log::commitLocation(int64_t version) const {
  return storage::child(folder_, logFileName(version, ".json"));
}

std::optional<int64_t> Log::latestVersion() const {
  return listLogFor(*store_, folder_, std::nullopt).latestVersion();
}

int64_t Log::oldestVersion() const {
  const LogListing listing = listLog(*store_, folder_);
  if (!listing.latestVersion()) failWithoutLog(*this);
  return listing.commits.contains(0) || listing.checkpoints.empty() ? 0 : listing.checkpoints.begin()->first;
}

Commit Log::readCommit(int64_t version) const {
  const std::string file = commitLocation(version);
  return parseCommit(store_->get(file), file);
}

// It goes by name, since a listing can miss one that is being written.
void Log::readCommits(int64_t first, int64_t last, const std::function<void(int64_t, Commit)>& take) const {
  for (int64_t start = first; start <= last; start += kCommitsAtOnce) {
    std::vector<std::optional<Commit>> commits(std::min(kCommitsAtOnce, last - start + 1));
    const auto read = [&](size_t i) {
      const std::string file = commitLocation(start + static_cast<int64_t>(i));
      if (const auto text = storage::getIfExists(*store_, file)) commits[i] = parseCommit(*text, file);
    };
    parallelFor(commits.size(), read, storage::isLocal(table_) ? 0 : 16);
    for (int64_t i = 0; i < std::ssize(commits); ++i) {
      if (!commits[i]) failOnGap(*this, start + i);
      take(start + i, std::move(*commits[i]));
    }
  }
}

Snapshot Log::snapshot(std::optional<int64_t> version) const { return replay(version, true); }
Snapshot Log::outline(std::optional<int64_t> version) const { return replay(version, false); }

Snapshot Log::replay(std::optional<int64_t> version, bool needsFiles) const {
  const LogListing listing = listLogFor(*store_, folder_, version);
  const std::optional<int64_t> latest = listing.latestVersion();
  if (!latest) failWithoutLog(*this);
  const int64_t target = version.value_or(*latest);
  if (target < 0 || target > *latest) {
    fail(ErrorCode::kNotFound, "DELTA_VERSION_NOT_FOUND"_class,
         "The Delta table {} has no version {}; its latest is {}.", table_, target, *latest);
  }

  Snapshot snapshot;
  if (const auto start = listing.checkpointFor(target)) {
    const auto bytes = listing.classicBytes.find(*start);
    const bool isSmall = bytes != listing.classicBytes.end() && bytes->second < kSmallCheckpointBytes;
    snapshot = readCheckpoint(*store_, *parquet_, folder_, listing.checkpoints.at(*start), *start,
                              needsFiles || isSmall);
  } else if (!listing.commits.contains(0) && !listing.checkpoints.empty()) {
    fail(ErrorCode::kNotFound, "DELTA_VERSION_NOT_FOUND"_class,
         "Version {} of the Delta table {} was cleaned out of its log; the oldest that can be read is {}.",
         target, table_, listing.checkpoints.begin()->first);
  }
  const auto replayTo = [&](int64_t last) {
    readCommits(snapshot.version() + 1, last,
                [&](int64_t, Commit commit) { snapshot.apply(std::move(commit)); });
  };
  // The newest checksum vouches for all that came before it.
  const auto later = listing.checksums.upper_bound(target);
  if (snapshot.hasFiles() && later != listing.checksums.begin() && *std::prev(later) >= snapshot.version()) {
    replayTo(*std::prev(later));
    const std::string file = storage::child(folder_, logFileName(snapshot.version(), ".crc"));
    if (const auto text = storage::getIfExists(*store_, file)) requireChecksumMatch(snapshot, *text, file);
  }
  replayTo(target);
  if (listing.commits.contains(target)) snapshot.setCommitMillis(listing.commits.at(target));
  // A checksum is written after its commit, though a listing may show only the first.
  if (!version && later != listing.checksums.end() && !store_->stat(commitLocation(target + 1))) {
    const std::string file = storage::child(folder_, logFileName(*later, ".crc"));
    if (const auto text = storage::getIfExists(*store_, file)) requireNoLaterChecksum(snapshot, *text, file);
  }

  if (snapshot.protocol().minReaderVersion == 0 || snapshot.metadata() == Metadata{}) {
    fail(ErrorCode::kCorrupt, "{} is damaged: it lacks the protocol or the metadata. Restore it from a copy.",
         commitLocation(0));
  }
  requireReadable(snapshot.protocol(), table_);
  return snapshot;
}

int64_t Log::versionAt(int64_t timestampMillis) const {
  const Timeline timeline(*this);
  if (const auto version = timeline.versionAt(timestampMillis)) return *version;
  fail(ErrorCode::kNotFound, "DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION"_class,
       "The Delta table {} has no version as old as {}; its oldest, version {}, is from {}.", table_,
       formatMillis(timestampMillis), timeline.first(), formatMillis(timeline.timeOf(timeline.first())));
}

std::vector<HistoryEntry> Log::history(std::optional<int64_t> limit) const {
  const Timeline timeline(*this);
  const int64_t count =
      std::clamp<int64_t>(limit.value_or(INT64_MAX), 0, timeline.last() - timeline.first() + 1);
  std::vector<HistoryEntry> history;
  readCommits(timeline.last() - count + 1, timeline.last(), [&](int64_t version, const Commit& commit) {
    history.push_back({version, timeline.timeOf(version, commit.info), commit.info.value_or(CommitInfo{})});
  });
  std::ranges::reverse(history);
  return history;
}

storage::PutOutcome Log::commit(int64_t version, const Commit& commit) const {
  std::optional<int64_t> modified;
  if (commit.info)
    modified = commit.info->inCommitTimestamp ? commit.info->inCommitTimestamp : commit.info->timestamp;
  return store_->putIfAbsent(commitLocation(version), formatCommit(commit), modified);
}

void Log::writeCheckpoint(const Snapshot& snapshot) const {
  writeClassicCheckpoint(*store_, *parquet_, folder_, snapshot);
}

}  // namespace sandur::delta
