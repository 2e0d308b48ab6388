#include "dialect/batch_steps.h"
#include "serve/connect/python/data_sources.h"

// DataSourceWriter, DataSourceStreamWriter, and the writer of writeStream.foreach.
namespace sandur::connect {
namespace {

// Runs a function that takes the rows of a partition.
std::vector<Value::Items> giveRowsTo(session::SessionState& session,
                                     const dialect::BatchFunctionPtr& function, const dialect::PlanPtr& rows,
                                     int64_t partitions) {
  dialect::BatchCall call = dialect::batchCallIn(session.functions(), dialect::BatchCall::Form::kPartitions);
  call.partitions = partitions;
  call.members = {{function}};
  dialect::MapColumns columns{.results = dialect::resultColumns(*function)};
  for (const dialect::Column& column : rows->output) {
    if (column.hidden) continue;
    columns.arguments.push_back(dialect::columnRef(column));
    call.members[0].arguments.push_back(column.name);
  }
  return session.engine.collect(dialect::mapRows(rows, std::move(call), columns));
}

struct SourceWrite {
  std::string name;
  PythonCode code;
  nlohmann::json options;
  bool overwrites = false;
  std::optional<int64_t> batch;  // of a stream

  // Commits, or else aborts and throws.
  void run(session::SessionState& session, const dialect::PlanPtr& rows, int64_t partitions) const {
    const nlohmann::json writer =
        askOnce(session, "open_writer",
                {{"options", options},
                 {"schema", typeForWorker(Type::structOf(dialect::outputFields(*rows)))},
                 {"overwrite", overwrites},
                 {"streams", batch.has_value()}});
    const Type text = Type::of(TypeKind::kString);
    const auto function = std::make_shared<PythonFunction>(
        session, name, kWriterEvalType, PythonCode{},
        Type::structOf({{.name = "message", .type = text}, {.name = "error", .type = text}}));
    function->details = writer;
    nlohmann::json end = writer;
    end["batch"] = batch ? nlohmann::json(*batch) : nlohmann::json();
    end["messages"] = nlohmann::json::array();
    end["commits"] = true;
    try {
      std::string failure;
      for (const Value::Items& row : giveRowsTo(session, function, rows, partitions)) {
        end["messages"].push_back(row[0].isNull() ? nlohmann::json() : nlohmann::json(row[0].asString()));
        if (failure.empty() && !row[1].isNull()) failure = row[1].asString();
      }
      if (!failure.empty()) fail("PYTHON_EXCEPTION"_class, "The writer of {} failed:\n{}", name, failure);
      askOnce(session, "end_write", end);
    } catch (const Error& error) {
      end["commits"] = false;
      abort(session, end, error);
      throw;
    }
  }

  nlohmann::json askOnce(session::SessionState& session, std::string_view what,
                         nlohmann::json question) const {
    Questioner questioner = questionerOfSource(workersOf(session), name);
    return askIn(session, questioner, what, std::move(question), code);
  }

  // A cancelled write is aborted too, within a limit.
  void abort(session::SessionState& session, const nlohmann::json& end, const Error& cause) const {
    constexpr std::chrono::seconds kTimeAfterCancel{10};
    const bool cancelled = cause.code() == ErrorCode::kCancelled;
    const auto check = [&, deadline = std::chrono::steady_clock::now() + kTimeAfterCancel] {
      if (!cancelled) session.engine.checkInterrupt();
      if (cancelled && std::chrono::steady_clock::now() > deadline)
        fail(ErrorCode::kCancelled, "it took too long");
    };
    try {
      questionerOfSource(workersOf(session), name).ask("end_write", end, {}, {}, check);
    } catch (const Error& error) {
      failReworded(cause, "{}\nThe write could not be aborted either: {}", cause.what(), error.what());
    }
  }
};

class SourceSink final : public session::streaming::Sink {
 public:
  explicit SourceSink(SourceWrite write) : write_(std::move(write)) {}

  std::string description() const override { return fmt::format("PythonSink[{}]", write_.name); }

  void add(session::StatementContext& context, const session::streaming::Batch& batch) override {
    write_.overwrites = batch.mode == session::streaming::OutputMode::kComplete;
    write_.batch = batch.number;
    write_.run(context.session, batch.rows, 0);
  }

 private:
  SourceWrite write_;
};

class ForeachSink final : public session::streaming::Sink {
 public:
  explicit ForeachSink(PythonCode code) : code_(std::move(code)) {}

  std::string description() const override { return "ForeachWriterTable"; }

  void add(session::StatementContext& context, const session::streaming::Batch& batch) override {
    const auto function = std::make_shared<PythonFunction>(
        context.session, "foreach", kForeachEvalType, code_,
        Type::structOf({{.name = "none", .type = Type::of(TypeKind::kInt)}}));
    function->details["batch"] = batch.number;
    giveRowsTo(context.session, function, batch.rows, 0);
  }

 private:
  PythonCode code_;
};

}  // namespace

bool writeWithPython(const Planner& planner, const proto::WriteOperation& operation) {
  using Operation = proto::WriteOperation;
  session::SessionState& session = planner.context.session;
  std::optional<PythonCode> code = dataSourceCode(session, operation.source());
  if (!code) return false;
  if (operation.has_table() || !operation.partitioning_columns().empty() || operation.has_bucket_by() ||
      !operation.clustering_columns().empty()) {
    fail(ErrorCode::kUnsupported,
         "A table, partitions or buckets of the Python data source {} are not supported; use save()",
         operation.source());
  }
  const bool overwrites = operation.mode() == Operation::SAVE_MODE_OVERWRITE;
  if (!overwrites && operation.mode() != Operation::SAVE_MODE_APPEND) {
    fail("UNSUPPORTED_DATA_SOURCE_SAVE_MODE"_class, "The data source {} needs the mode append or overwrite",
         operation.source());
  }
  SourceWrite write{operation.source(), std::move(*code), optionsForWorker(operation.options()), overwrites};
  if (operation.has_path()) write.options["path"] = operation.path();
  write.run(session, planner.plan(operation.input()).rows(), partitionsAskedFor(operation.input()));
  return true;
}

std::shared_ptr<session::streaming::Sink> pythonSinkOf(const session::SessionState& session,
                                                       const proto::WriteStreamOperationStart& start) {
  if (start.foreach_writer().has_python_function()) {
    workersOf(session);
    const proto::PythonUDF& python = start.foreach_writer().python_function();
    return std::make_shared<ForeachSink>(PythonCode{python.command(), python.python_ver()});
  }
  std::optional<PythonCode> code = dataSourceCode(session, start.format());
  if (!code || start.has_foreach_batch()) return nullptr;
  SourceWrite write{start.format(), std::move(*code), optionsForWorker(start.options())};
  if (start.has_path()) write.options["path"] = start.path();
  return std::make_shared<SourceSink>(std::move(write));
}

}  // namespace sandur::connect
