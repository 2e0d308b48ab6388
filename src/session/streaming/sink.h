#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "session/streaming/kept_rows.h"
#include "session/streaming/survey.h"
#include "table/definition.h"

namespace sandur::session::streaming {

struct Batch {
  std::string streamId;  // the same in each run of a checkpoint
  int64_t number = 0;
  OutputMode mode = OutputMode::kAppend;
  dialect::PlanPtr rows;
};

// Where a stream's rows go. Its methods are called with the stream's own session.
class Sink {
 public:
  virtual ~Sink() = default;

  // For progress reports.
  virtual std::string description() const = 0;
  // Before the stream starts. Throws for columns or a mode that it cannot take.
  virtual void prepare(StatementContext& /*context*/, const std::vector<Field>& /*columns*/,
                       OutputMode /*mode*/) {}
  // After a restart, it may be given the last batch again.
  virtual void add(StatementContext& context, const Batch& batch) = 0;
  // The stream goes on, and has found no rows so far.
  virtual void awaitRows(StatementContext& /*context*/) {}
  // Of the last batch, or -1 if it has not counted them.
  virtual int64_t rowsAdded() const { return -1; }
  // No batch follows.
  virtual void close() {}
};

// What writeStream says of a Delta or Iceberg table.
struct TableSinkRequest {
  std::string format;  // may be empty
  sql::Name table;     // empty for the one at the option `path`
  Properties options;  // as FrameWriter takes them
  TableDefinition definition;
};

// Commits each batch once, however often it is given one, and creates the table if need be.
std::shared_ptr<Sink> makeTableSink(TableSinkRequest request);
// Plain files, at the option `path`. It too writes each batch once.
std::shared_ptr<Sink> makeFileSink(TableSinkRequest request);
// Computes the rows, and drops them.
std::shared_ptr<Sink> makeNoopSink();

// Keeps the rows for a view. Thread-safe.
class MemorySink final : public Sink {
 public:
  std::string description() const override { return "MemorySink"; }
  void prepare(StatementContext& context, const std::vector<Field>& columns, OutputMode mode) override;
  void add(StatementContext& context, const Batch& batch) override;

  // After prepare(). Any engine that is beside the stream's can run the plan.
  dialect::PlanPtr rows() const;

 private:
  mutable std::mutex mutex_;
  KeptRows rows_{std::vector<Field>{}};
};

}  // namespace sandur::session::streaming
