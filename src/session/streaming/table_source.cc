#include <algorithm>

#include "base/error.h"
#include "session/names/table_changes.h"
#include "session/names/table_reading.h"
#include "session/streaming/source.h"
#include "table/stream.h"
#include "table/value_text.h"

// The rows that a table gets, through its TableStream.
namespace sandur::session::streaming {
namespace {

std::string jsonOfPosition(const StreamPosition& position) {
  return fmt::format(R"({{"version":{},"file":{},"inSnapshot":{}}})", position.version, position.file,
                     position.inSnapshot);
}

StreamPosition positionOfJson(const JsonValue& json) {
  return {json.at("version").asLong(), json.at("file").asLong(), json.at("inSnapshot").asBool()};
}

StreamOptions streamOptionsOf(StatementContext& context, const Properties& given) {
  for (const char* key : {"versionasof", "timestampasof", "endingversion", "endingtimestamp", "snapshot-id",
                          "as-of-timestamp", "branch", "tag", "start-snapshot-id", "end-snapshot-id"}) {
    if (given.contains(key))
      fail(ErrorCode::kUnsupported, "The option {} is not supported for a stream", key);
  }
  StreamOptions options{.given = given,
                        .readsFeed = booleanProperty(given, "readchangefeed", false) ||
                                     booleanProperty(given, "readchangedata", false)};
  if (given.contains("startingtimestamp"))
    options.startMillis =
        floorDiv(microsOfText(context, "startingTimestamp", given.at("startingtimestamp")), 1000);
  return options;
}

class TableSource final : public Source {
 public:
  TableSource(SessionState& session, const Table& table, const StreamOptions& options)
      : session_(session), format_(table.format()), folder_(table.folder()) {
    TableRead current = table.read({});
    current.rowLineage = false;
    current.metadata = std::min(current.metadata, FileMetadata::kOfFile);
    outline_ = planOf(session, current);
    for (const Field& field : options.readsFeed ? feedColumns() : std::vector<Field>{}) {
      outline_ = dialect::extend(outline_, {{dialect::newColumnId(), field.name, field.type}},
                                 {dialect::literal({}, field.type)});
    }
    stream_ = table.stream(options);
  }

  std::string kind() const override { return format_; }
  std::string description() const override {
    return fmt::format("{}{}Source[{}]", toUpper(format_.substr(0, 1)), format_.substr(1), folder_);
  }
  std::string offset() const override { return passed_ ? jsonOfPosition(*passed_) : "null"; }
  dialect::PlanPtr outline() const override { return outline_; }

  void refresh() override { stream_->refresh(); }

  std::optional<std::string> next(bool limited) override {
    const StreamPosition from = passed_ ? *passed_ : stream_->first();
    const StreamPosition to = stream_->advance(from, limited);
    return from == to ? std::nullopt : std::optional(stretchOf(from, to));
  }

  void pass(const JsonValue& stretch) override {
    if (stretch.at("table").asString() != stream_->tableId()) {
      fail("DIFFERENT_DELTA_TABLE_READ_BY_STREAMING_SOURCE"_class,
           "The checkpoint is of a stream that read another table than the one that is now at {}. Start with "
           "a "
           "new checkpoint",
           folder_);
    }
    passed_ = positionOfJson(stretch.at("to"));
  }

  std::string summary() const override { return passed_ ? stretchOf(*passed_, *passed_) : "null"; }

  std::vector<dialect::PlanPtr> read(const JsonValue& stretch) override {
    std::vector<dialect::PlanPtr> parts;
    const ChangeFeed feed =
        stream_->read(positionOfJson(stretch.at("from")), positionOfJson(stretch.at("to")));
    for (const ChangeFeed::Part& part : feed.parts) parts.push_back(planOf(session_, part.rows));
    return parts;
  }

 private:
  std::string stretchOf(const StreamPosition& from, const StreamPosition& to) const {
    JsonWriter json;
    json.beginObject().key("table").string(stream_->tableId());
    return json.key("from").raw(jsonOfPosition(from)).key("to").raw(jsonOfPosition(to)).endObject().take();
  }

  SessionState& session_;
  std::string format_;
  std::string folder_;
  dialect::PlanPtr outline_;
  std::unique_ptr<TableStream> stream_;
  std::optional<StreamPosition> passed_;
};

}  // namespace

std::unique_ptr<Source> openTableSource(StatementContext& context, const Table& table,
                                        const Properties& options) {
  return std::make_unique<TableSource>(context.session, table, streamOptionsOf(context, options));
}

}  // namespace sandur::session::streaming
