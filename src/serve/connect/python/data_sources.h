#pragma once

#include "serve/connect/plan/planner.h"
#include "serve/connect/python/function.h"
#include "session/streaming/sink.h"

// The formats that a client defines in Python, with spark.dataSource.register. _worker/data_sources.py calls
// their methods. Each function here that takes a format gives nothing unless it is one of them.
namespace sandur::connect {

using SourceOptions = google::protobuf::Map<std::string, std::string>;

void registerDataSource(const session::SessionState& session,
                        const proto::CommonInlineUserDefinedDataSource& source);

// An instance of a data source, which the server keeps pickled.
struct DataSource {
  // Empty for another format. It asks the instance for its schema, unless `read` has one.
  static std::optional<DataSource> toRead(session::SessionState& session,
                                          const proto::Read::DataSource& read);

  std::string name;
  Type schema;
  nlohmann::json facts;  // with which each question about it begins
};

// Gives the rows of each partition, side by side.
class SourceReader final : public PythonFunction {
 public:
  // Without `parts`, which is a worker's answer about the partitions, it asks for them when it starts.
  SourceReader(const session::SessionState& session, DataSource source, nlohmann::json parts = {});

  bool sameAs(const BatchFunction& other) const override { return this == &other; }
  std::unique_ptr<dialect::BatchRun> start(const dialect::BatchCall& call,
                                           const dialect::BatchSetting& setting) const override;

  // One part of a filter right above it.
  struct Condition {
    dialect::ExprPtr holds;
    nlohmann::json filter;  // what pushFilters gets for it, or null
  };

  DataSource source;
  std::vector<Condition> conditions;
  dialect::ExprPtr left;  // those of them that the reader does not see to, or null

 private:
  std::shared_ptr<WorkerPool> workers_;
  nlohmann::json parts_;
};

// With new columns, unless it is given some.
dialect::PlanPtr rowsOfReader(std::shared_ptr<const SourceReader> reader,
                              const dialect::FunctionContext& context,
                              std::vector<dialect::Column> columns = {});

std::optional<Frame> planPythonRead(const Planner& planner, const proto::Read& read);
// In source_filters.cc. What where() gives, if the input is such a read and its reader may take filters.
std::optional<Frame> whereInPython(session::StatementContext& context, const Frame& input,
                                   const sql::ExprPtr& condition);
// In source_writers.cc. Whether it was such a format.
bool writeWithPython(const Planner& planner, const proto::WriteOperation& operation);
// Also for writeStream.foreach.
std::shared_ptr<session::streaming::Sink> pythonSinkOf(const session::SessionState& session,
                                                       const proto::WriteStreamOperationStart& start);
// In source_streams.cc.
std::unique_ptr<session::streaming::Source> openPythonStream(session::SessionState& session,
                                                             const proto::Read::DataSource& read);

// For those files.
std::optional<PythonCode> dataSourceCode(const session::SessionState& session, std::string_view format);
Questioner questionerOfSource(std::shared_ptr<WorkerPool> pool, std::string_view name);
nlohmann::json optionsForWorker(const SourceOptions& options);
// With the session's settings, and until its statement is cancelled.
nlohmann::json askIn(session::SessionState& session, Questioner& questioner, std::string_view what,
                     nlohmann::json question, const PythonCode& code = {});

}  // namespace sandur::connect
