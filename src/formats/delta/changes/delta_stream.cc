#include "formats/delta/changes/delta_stream.h"

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "formats/delta/changes/change_feed.h"
#include "formats/delta/changes/feed_range.h"
#include "formats/delta/changes/feed_scan.h"
#include "formats/delta/write/properties.h"
#include "table/write.h"

namespace sandur::delta {
namespace {

constexpr int64_t kUsualFilesInBatch = 1000;

// What is left of a batch's limits. The file that passes one is still taken.
struct BatchRoom {
  int64_t files = INT64_MAX;
  int64_t bytes = INT64_MAX;

  bool isFull() const { return files <= 0 || bytes <= 0; }
  void take(int64_t size) {
    --files;
    bytes -= std::clamp<int64_t>(size, 0, std::max<int64_t>(bytes, 0));
  }
};

// The same rows, without the columns of a feed.
TableRead withoutFeedColumns(TableRead read) {
  Schema schema = read.scan->schema();
  schema.fields.resize(schema.fields.size() - feedColumns().size());
  std::vector<ScanFile> files = read.scan->files({});
  for (ScanFile& file : files) {
    for (const Field& column : feedColumns()) file.constants.erase(column.id);
  }
  read.scan = std::make_shared<FileListScan>(read.scan->name(), std::move(schema), read.scan->matching(),
                                             std::move(files));
  return read;
}

class DeltaStream final : public TableStream {
 public:
  DeltaStream(const OpenTable& table, const StreamOptions& options)
      : table_(table),
        shown_(FeedDefinition::of(table.outline())),
        latest_(shown_.version),
        readsFeed_(options.readsFeed),
        skipsChanges_(booleanProperty(options.given, "skipchangecommits", false)),
        takesChanges_(booleanProperty(options.given, "ignorechanges", false) ||
                      booleanProperty(options.given, "ignorefiledeletion", false)),
        takesDeletes_(booleanProperty(options.given, "ignoredeletes", false)),
        startMillis_(options.startMillis),
        startVersion_(propertyOr(options.given, "startingversion", "")) {
    room_.bytes = byteLimitOption(options.given, "maxBytesPerTrigger");
    room_.files = limitOption(options.given, "maxFilesPerTrigger",
                              room_.bytes == INT64_MAX ? kUsualFilesInBatch : INT64_MAX);
    if (startMillis_ && !startVersion_.empty())
      fail(ErrorCode::kInvalidArgument, "Give either startingVersion or startingTimestamp");
    if (!startVersion_.empty() && startVersion_ != "latest" &&
        parseNumber<int64_t>(startVersion_).value_or(-1) < 0) {
      fail(ErrorCode::kInvalidArgument, "startingVersion is a version, such as 3, or latest, and not '{}'",
           startVersion_);
    }
    for (const char* key : {"excluderegex", "schematrackinglocation", "witheventtimeorder"}) {
      if (equalsIgnoreCase(propertyOr(options.given, key, "false"), "false")) continue;
      fail(ErrorCode::kUnsupported, "The option {} is not supported for a stream", key);
    }
  }

  std::string tableId() const override { return shown_.metadata.id; }

  void refresh() override {
    const std::optional<int64_t> latest = log().latestVersion();
    if (!latest) fail(ErrorCode::kNotFound, "The Delta table {} was deleted while a stream read it", name());
    const storage::ObjectInfo file =
        log().store()->stat(log().commitLocation(*latest)).value_or(storage::ObjectInfo{});
    const std::tuple seen(*latest, file.size, file.modifiedMillis);
    if (seen == seen_) return;
    requireSameTable(log().outline(latest).metadata());
    seen_ = seen;
    latest_ = *latest;
  }

  StreamPosition first() override {
    if (startVersion_ == "latest") return {shown_.version + 1};
    if (startVersion_.empty() && !startMillis_) return {shown_.version, 0, true};
    const std::optional<int64_t> version = parseNumber<int64_t>(startVersion_);
    if (version == shown_.version + 1) return {*version};
    const auto range = resolveFeedRange(log(), table_.services().settings, name(), shown_.version,
                                        {.first = {.id = version, .millis = startMillis_}});
    return {range ? range->first : shown_.version + 1};
  }

  StreamPosition advance(const StreamPosition& from, bool limited) override {
    if (from.version > latest_ + (from.inSnapshot || from.file > 0 ? 0 : 1)) {
      fail(
          ErrorCode::kNotFound,
          "The stream has read {} past its latest version, {}: the table was put back from a copy. Start the "
          "stream with a new checkpoint",
          name(), latest_);
    }
    BatchRoom room = limited ? room_ : BatchRoom{};
    StreamPosition at = from;
    while (at.version <= latest_ && !room.isFull()) {
      const Step& step = stepAt(at);
      // The changes of one commit stay together.
      const bool isWhole = readsFeed_ && !at.inSnapshot;
      for (; at.file < std::ssize(step.files) && (isWhole || !room.isFull()); ++at.file)
        room.take(step.files[at.file].size);
      if (at.file >= std::ssize(step.files)) at = {at.version + 1};
    }
    return at;
  }

  ChangeFeed read(const StreamPosition& from, const StreamPosition& to) override {
    std::vector<FeedFile> files;
    StreamPosition at = from;
    for (; at != to && at.version <= to.version && (at.inSnapshot || !readsFeed_); at = {at.version + 1}) {
      const Step& step = stepAt(at);
      const int64_t end = at.version == to.version ? to.file : std::ssize(step.files);
      for (int64_t i = at.file; i < end; ++i)
        files.push_back({at.version, step.millis, kInserted, step.files.at(i)});
    }
    const TableRead added = readFeedFiles(table_, shown_, std::move(files));
    if (!readsFeed_) return {{{withoutFeedColumns(added)}}};
    ChangeFeed feed;
    if (at.version < to.version) {
      feed = readChanges(table_.at(std::max(to.version - 1, shown_.version)),
                         {.first = {.id = at.version}, .last = {.id = to.version - 1}});
    }
    feed.parts.insert(feed.parts.begin(), ChangeFeed::Part{added});
    return feed;
  }

 private:
  // The files that a stream takes from one commit, or from the snapshot that it begins with.
  struct Step {
    StreamPosition start{-1};
    int64_t millis = 0;  // of a snapshot's commit
    std::vector<AddFile> files;
  };

  const Log& log() const { return table_.log(); }
  const std::string& name() const { return table_.name(); }

  const Step& stepAt(const StreamPosition& at) {
    const StreamPosition start{at.version, 0, at.inSnapshot};
    table_.services().checkInterrupt();
    if (step_.start == start) return step_;
    if (step_.start.version < 0) requireStart(at.version);
    try {
      step_ = at.inSnapshot ? stepOfSnapshot(at.version) : stepOfCommit(at.version);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound) throw;
      failReworded(error,
                   "The stream needs version {} of {}, which its log no longer has. Start it with a new "
                   "checkpoint: {}",
                   at.version, name(), error.what());
    }
    step_.start = start;
    return step_;
  }

  Step stepOfSnapshot(int64_t version) const {
    const Snapshot snapshot = log().snapshot(version);
    if (readsFeed_ && !keepsChangeFeed(snapshot.metadata())) {
      fail(ErrorCode::kAnalysis, "DELTA_MISSING_CHANGE_DATA"_class,
           "{} did not record its changes in version {}; set the table property delta.enableChangeDataFeed",
           name(), version);
    }
    Step step{.millis = snapshot.commitMillis().value_or(0),
              .files = {snapshot.files().begin(), snapshot.files().end()}};
    if (readsFeed_ && snapshot.commitMillis())
      step.millis =
          log().readCommit(version).info.value_or(CommitInfo{}).inCommitTimestamp.value_or(step.millis);
    std::ranges::sort(step.files, {},
                      [](const AddFile& file) { return std::tie(file.modificationTime, file.path); });
    return step;
  }

  Step stepOfCommit(int64_t version) const {
    Commit commit = log().readCommit(version);
    if (commit.protocol) requireReadable(*commit.protocol, name());
    if (commit.metadata) requireFit({version, commit.protocol.value_or(shown_.protocol), *commit.metadata});
    std::erase_if(commit.adds, [](const AddFile& file) { return !file.dataChange; });
    const bool removes = std::ranges::any_of(commit.removes, &RemoveFile::dataChange);
    if (!removes || readsFeed_) return {.files = std::move(commit.adds)};
    if (skipsChanges_) return {};
    if (takesChanges_ || (takesDeletes_ && commit.adds.empty())) return {.files = std::move(commit.adds)};
    if (commit.adds.empty()) {
      fail("DELTA_SOURCE_IGNORE_DELETE"_class,
           "Version {} of {} deleted rows, and a stream can only pass on new ones. Set the option "
           "ignoreDeletes "
           "to pass over such commits, or start with a new checkpoint",
           version, name());
    }
    fail("DELTA_SOURCE_TABLE_IGNORE_CHANGES"_class,
         "Version {} of {} changed rows, and a stream can only pass on new ones. Set the option "
         "skipChangeCommits to pass over such commits, or readChangeFeed to read them, or start with a new "
         "checkpoint",
         version, name());
  }

  void requireSameTable(const Metadata& metadata) const {
    if (metadata.id == tableId()) return;
    fail(
        "DIFFERENT_DELTA_TABLE_READ_BY_STREAMING_SOURCE"_class,
        "The stream was reading another table than the one that is now at {}. Start it with a new checkpoint",
        log().table());
  }

  // The stream's columns may have been added since an older version, but not dropped by a later one.
  void requireFit(const FeedDefinition& other) const {
    requireSameTable(other.metadata);
    std::optional<std::string> obstacle = feedObstacle(other, shown_, name());
    if (obstacle && other.version < shown_.version) {
      fail("DELTA_SCHEMA_CHANGED_WITH_VERSION"_class,
           "The rows of version {} of {} do not fit its columns now: {}. Start the stream with a new "
           "checkpoint",
           other.version, name(), *obstacle);
    }
    if (!obstacle && other.version > shown_.version &&
        other.schema(name()).schema.fields.size() < shown_.schema(name()).schema.fields.size())
      obstacle = "a column was dropped";
    if (!obstacle) return;
    fail("DELTA_SCHEMA_CHANGED_WITH_VERSION"_class,
         "The columns of {} changed in version {}. Call readStream again, and start the stream anew with the "
         "same checkpoint",
         name(), other.version);
  }

  // Only a commit that changes the columns tells them, so those of the first one are looked up.
  void requireStart(int64_t version) const {
    if (version < shown_.version && version >= log().oldestVersion())
      requireFit(FeedDefinition::of(log().outline(version)));
  }

  OpenTable table_;
  FeedDefinition shown_;  // whose columns the rows have
  int64_t latest_;
  std::tuple<int64_t, int64_t, int64_t> seen_{-1, 0, 0};  // the latest commit, with its file's size and time
  bool readsFeed_;
  bool skipsChanges_;
  bool takesChanges_;
  bool takesDeletes_;
  std::optional<int64_t> startMillis_;
  std::string startVersion_;
  BatchRoom room_;
  Step step_;  // the one that was last asked for
};

}  // namespace

std::unique_ptr<TableStream> streamOf(const OpenTable& table, const StreamOptions& options) {
  return std::make_unique<DeltaStream>(table, options);
}

}  // namespace sandur::delta
