#include "serve/connect/streaming/stream_start.h"

#include <cstdio>

#include "serve/connect/plan/writes.h"
#include "serve/connect/python/data_sources.h"
#include "session/files/file_writer.h"
#include "sql/parser.h"
#include "storage/location.h"

namespace sandur::connect {
namespace {

// The server's standard error is also that of sandur.spark().
class ConsoleSink final : public session::streaming::Sink {
 public:
  explicit ConsoleSink(const Properties& options) {
    show_.set_num_rows(
        static_cast<int>(std::clamp<int64_t>(integerProperty(options, "numrows", 20), 0, INT32_MAX)));
    show_.set_truncate(booleanProperty(options, "truncate", true) ? 20 : 0);
  }

  std::string description() const override { return "ConsoleSink"; }

  void add(session::StatementContext& context, const session::streaming::Batch& batch) override {
    fmt::print(stderr, "{0:-<43}\nBatch: {1}\n{0:-<43}\n{2}\n", "", batch.number,
               showText(context, frameOf(batch.rows), show_));
  }

 private:
  proto::ShowString show_;
};

session::streaming::Trigger triggerOf(const proto::WriteStreamOperationStart& start) {
  using enum session::streaming::Trigger::Kind;
  if (start.has_continuous_checkpoint_interval() || start.has_real_time_batch_duration())
    fail(ErrorCode::kUnsupported,
         "The triggers continuous and realTime are not supported; use processingTime");
  if (!start.has_processing_time_interval())
    return {start.once() ? kOnce : start.available_now() ? kAvailableNow : kInterval};
  return {kInterval,
          session::streaming::millisOfInterval(start.processing_time_interval(), "processingTime")};
}

// Takes the option out. The setting names a folder for the checkpoints of all streams.
std::string checkpointOfStream(const session::SessionState& session, Properties& options,
                               const std::string& name) {
  if (auto given = options.extract("checkpointlocation"); given && !given.mapped().empty())
    return session.locate(given.mapped());
  const std::string all = propertyOr(session.settings, "spark.sql.streaming.checkpointLocation", "");
  return all.empty() ? "" : session.locate(storage::child(all, name.empty() ? randomUuid() : name));
}

std::shared_ptr<session::streaming::Sink> tableSinkOf(session::StatementContext& context,
                                                      const proto::WriteStreamOperationStart& start,
                                                      Properties options) {
  session::streaming::TableSinkRequest sink{.format = toLower(start.format())};
  if (start.has_path()) options["path"] = start.path();
  const std::string usual = propertyOr(context.session.settings, "spark.sql.sources.default", "");
  if (start.has_table_name()) {
    sink.table = sql::parseName(start.table_name());
  } else if (options.contains("path") &&
             equalsIgnoreCase(sink.format.empty() ? usual : sink.format, "iceberg")) {
    sink.table = tableAt(context, options.extract("path").mapped());
  }
  sink.options = std::move(options);
  for (const std::string& column : start.partitioning_column_names())
    sink.definition.partitioning.push_back({.column = {column}});
  for (const std::string& column : start.clustering_column_names())
    sink.definition.clustering.push_back(sql::parseName(column));
  if (sink.format.empty() && sink.table.empty()) sink.format = toLower(usual);
  if (sink.table.empty() && session::isWrittenFileFormat(sink.format))
    return session::streaming::makeFileSink(std::move(sink));
  return session::streaming::makeTableSink(std::move(sink));
}

}  // namespace

StreamStart streamStartOf(const Planner& planner, const proto::WriteStreamOperationStart& start,
                          InTurn inTurn) {
  if (start.foreach_writer().has_scala_function() || start.foreach_batch().has_scala_function())
    fail(ErrorCode::kUnsupported, "Functions in Scala are not supported; use Python's");
  Properties options = optionsOf(start.options());
  StreamStart result{.trigger = triggerOf(start)};
  session::streaming::StreamRequest& request = result.request;
  request.mode = session::streaming::outputModeOf(start.output_mode());
  request.checkpoint = checkpointOfStream(planner.context.session, options, start.query_name());

  // It is analyzed in the stream's own session, but with what this one holds for the DataFrame.
  request.plan = [inTurn = std::move(inTurn),
                  relation = std::make_shared<const proto::Relation>(start.input()),
                  held = planner.state.held.neededBy(start.input())](
                     session::StatementContext& context, session::streaming::KnownSources& sources) {
    dialect::PlanPtr rows;
    inTurn([&](const Planner& owner) {
      owner.state.statement.streamSources = &sources;
      rows = Planner{context, owner.state, false}.plan(*relation).rows();
    });
    return rows;
  };

  const std::string format = toLower(start.format());
  request.sink = pythonSinkOf(planner.context.session, start);
  const bool isTable = !request.sink && !start.has_foreach_batch() && format != "memory" &&
                       format != "console" && format != "noop";
  if (!isTable && start.has_table_name())
    fail(ErrorCode::kAnalysis, "toTable writes a table, so it takes neither foreachBatch nor the format {}",
         format);
  if (request.sink) return result;
  if (isTable) {
    request.sink = tableSinkOf(planner.context, start, std::move(options));
  } else if (start.has_foreach_batch()) {
    request.sink = result.function = std::make_shared<BatchFunction>();
  } else if (format == "memory") {
    if (start.query_name().empty()) fail(ErrorCode::kAnalysis, "queryName must be specified for memory sink");
    request.sink = result.memory = std::make_shared<session::streaming::MemorySink>();
    request.resumes = request.mode == session::streaming::OutputMode::kComplete;
  } else if (format == "console") {
    request.sink = std::make_shared<ConsoleSink>(options);
  } else {
    request.sink = session::streaming::makeNoopSink();
  }
  if (isTable && request.checkpoint.empty() &&
      (format.empty() || format == "delta" || format == "iceberg" || session::isWrittenFileFormat(format))) {
    fail(ErrorCode::kAnalysis,
         "checkpointLocation must be specified, as an option or by spark.sql.streaming.checkpointLocation");
  }
  return result;
}

}  // namespace sandur::connect
