#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "session/streaming/sink.h"
#include "session/streaming/state.h"

namespace sandur::session::streaming {

// What writeStream.start() says.
struct StreamRequest {
  // Plans the DataFrame anew. Each batch does, so that now() and its static tables are those of its time.
  std::function<dialect::PlanPtr(StatementContext&, KnownSources&)> plan;
  OutputMode mode = OutputMode::kAppend;
  std::shared_ptr<Sink> sink;
  std::string checkpoint;  // absolute; empty for a stream that cannot be restarted
  bool resumes = true;     // false refuses a checkpoint that has batches
};

// What a trigger did, for its progress report.
struct BatchReport {
  struct Input {
    std::string description;
    std::string start;  // JSON
    std::string end;
    int64_t rows = 0;
  };

  bool ran = false;
  int64_t number = 0;
  std::vector<Input> inputs;
  std::string sink;
  int64_t outputRows = -1;  // unless the sink counts them
  std::optional<int64_t> watermarkMillis;
};

// The batches of one run of a stream, in a session of its own. For one thread at a time, but for interrupt().
class Batches {
 public:
  // Checks the plan and the sink, and opens the checkpoint.
  Batches(std::unique_ptr<SessionState> session, StreamRequest request);

  const std::string& streamId() const { return streamId_; }
  // Takes over the checkpoint, and goes on from where that ends.
  void resume(const std::string& runId);
  // Looks for new rows.
  void refresh();
  // Runs the batch that an earlier run has begun, or else one of the rows that refresh() has seen, or else
  // one that only acts on a new watermark. Unless `limited`, it takes all. `begins` hears if there is one.
  BatchReport runNext(bool limited, const std::function<void()>& begins);
  // As Sink::awaitRows.
  void awaitRows();
  // Makes the running call, and all later ones, fail with kCancelled.
  void interrupt() noexcept;

 private:
  void checkInterrupt();
  std::optional<std::string> nextOffsets(bool limited);
  std::string offsetsOf(const std::function<std::string(Source&)>& stretchOf) const;
  void pass(const JsonValue& offsets);
  void run(const JsonValue& offsets, BatchReport& report);
  std::string saveState();
  void loadState(const JsonValue& commit);
  void commit(const std::string& entry);

  std::unique_ptr<SessionState> session_;  // the first to be made and the last to go: the rest refers to it
  StreamRequest request_;
  std::atomic<bool> interrupted_ = false;
  KnownSources known_;
  std::vector<Source*> sources_;
  std::optional<Checkpoint> checkpoint_;
  std::string streamId_;
  std::vector<StepState> states_;
  std::set<std::string> stateFiles_;  // those of the last commit
  Watermarks marks_;
  bool watermarkMoved_ = false;
  int64_t number_ = 0;  // of the next batch
  std::optional<std::string> begun_;
};

}  // namespace sandur::session::streaming
