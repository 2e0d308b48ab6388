#include "session/streaming/sink.h"

#include "base/error.h"
#include "session/dml/frame_writer.h"
#include "session/names/resolver.h"

namespace sandur::session::streaming {
namespace {

class TableSink final : public Sink {
 public:
  explicit TableSink(TableSinkRequest request) : request_(std::move(request)) {
    // Spark's sinks pass over these.
    for (const char* key : {"replacewhere", "txnappid", "txnversion", "datachange", "overwrite-mode"})
      request_.options.erase(key);
    request_.options["partitionoverwritemode"] = "static";
  }

  std::string description() const override {
    return fmt::format(
        "{}Sink[{}]", request_.format == "iceberg" ? "Iceberg" : "Delta",
        request_.table.empty() ? propertyOr(request_.options, "path", "") : sql::formatName(request_.table));
  }

  void prepare(StatementContext& context, const std::vector<Field>& columns, OutputMode mode) override {
    if (mode == OutputMode::kUpdate)
      fail(ErrorCode::kAnalysis,
           "A table does not support Update output mode. Merge the rows within foreachBatch");
    if (request_.table.empty() && propertyOr(request_.options, "path", "").empty())
      fail(ErrorCode::kInvalidArgument, "A stream into a table needs start(path) or toTable(name)");
    SessionState& session = context.session;
    std::string& format = request_.format;
    if (!request_.table.empty() && context.resolver().targetExists(request_.table) && format.empty())
      format = context.resolver().target(request_.table).table->format();
    const std::string used = format.empty() ? propertyOr(session.settings, "spark.sql.sources.default",
                                                         session.tablesFormat().name())
                                            : format;
    if (used != session.tablesFormat().name() && !equalsIgnoreCase(used, "iceberg")) {
      fail(ErrorCode::kUnsupported,
           "Streaming into the format {} is not supported; write delta, iceberg or plain files at a path, or "
           "use foreachBatch",
           used);
    }
    columns_ = columns;
    // By its path, a table is made by the first batch, as in Spark.
    if (!request_.table.empty()) awaitRows(context);
  }

  void awaitRows(StatementContext& context) override {
    writerOf(context, dialect::values(Rows{columns_})).createForStream(request_.definition);
  }

  // A conflict may be with another run that has written this very batch, which the next try then sees.
  void add(StatementContext& context, const Batch& batch) override {
    constexpr int kMostTries = 3;
    const Operation operation{"STREAMING UPDATE",
                              {{"outputMode", std::string(nameOfMode(batch.mode))},
                               {"queryId", batch.streamId},
                               {"epochId", std::to_string(batch.number)}}};
    for (int tries = 1;; ++tries) {
      try {
        context.session.engine.checkInterrupt();
        StatementContext anew(context.session);
        return writerOf(anew, batch.rows)
            .writeBatch(batch.mode == OutputMode::kComplete, request_.definition, operation,
                        {batch.streamId, batch.number});
      } catch (const Error& error) {
        const bool raced = error.code() == ErrorCode::kConflict || error.code() == ErrorCode::kAlreadyExists;
        if (!raced || tries == kMostTries) throw;
      }
    }
  }

 private:
  FrameWriter writerOf(StatementContext& context, const dialect::PlanPtr& rows) const {
    return {context, request_.format, request_.options, request_.table,
            [&](StatementContext& /*context*/) { return rows; }};
  }

  TableSinkRequest request_;
  std::vector<Field> columns_;
};

class NoopSink final : public Sink {
 public:
  std::string description() const override { return "noop-table"; }
  void add(StatementContext& context, const Batch& batch) override {
    engine::Engine& engine = context.session.engine;
    rows_ = countOf(engine, dialect::scan(engine.materialize(batch.rows)));
  }
  int64_t rowsAdded() const override { return rows_; }

 private:
  int64_t rows_ = 0;
};

}  // namespace

std::shared_ptr<Sink> makeTableSink(TableSinkRequest request) {
  return std::make_shared<TableSink>(std::move(request));
}

std::shared_ptr<Sink> makeNoopSink() { return std::make_shared<NoopSink>(); }

void MemorySink::prepare(StatementContext& /*context*/, const std::vector<Field>& columns,
                         OutputMode /*mode*/) {
  const std::scoped_lock lock(mutex_);
  rows_ = KeptRows(columns);
}

// Only the stream's thread changes the rows, so it may read them without the lock.
void MemorySink::add(StatementContext& context, const Batch& batch) {
  engine::Engine& engine = context.session.engine;
  KeptRows rows = batch.mode == OutputMode::kComplete ? KeptRows(rows_.columns()) : rows_;
  rows.add(engine, engine.materialize(batch.rows));
  const std::scoped_lock lock(mutex_);
  rows_ = std::move(rows);
}

dialect::PlanPtr MemorySink::rows() const {
  const std::scoped_lock lock(mutex_);
  return rows_.all();
}

}  // namespace sandur::session::streaming
