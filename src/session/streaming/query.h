#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "session/streaming/progress.h"

// Structured Streaming in micro-batches, whichever protocol asks for it. A Query is the thread that triggers
// Batches. Each batch takes the next stretch of each Source, logs those in the Checkpoint, runs the plan over
// them, and gives its rows to the Sink:
//
//   stream_plan.h   how a plan holds a stream      survey.h       what of that can run, and what has state
//   batch_plan.h    the plan of one batch          state.h        aggregations and dropDuplicates
namespace sandur::session::streaming {

struct Trigger {
  enum class Kind : uint8_t { kInterval, kAvailableNow, kOnce };

  Kind kind = Kind::kInterval;
  int64_t intervalMillis = 0;  // 0 is as soon as there are rows
};

// A session for one stream, with the settings, the views and the current namespace that `owner` has now.
// `options` are those that the owner was made with.
std::unique_ptr<SessionState> sessionBeside(SessionState& owner, SessionOptions options);

// One run of a stream. Thread-safe.
class Query {
 public:
  struct Status {
    std::string message = "Initializing sources";
    bool isDataAvailable = false;
    bool isTriggerActive = false;
    bool isActive = true;
    std::optional<Error> failure;  // STREAM_FAILED, with its cause
  };
  enum class Event : uint8_t { kProgress, kIdle, kTerminated };
  // Gets Spark's JSON of each event, in the run's thread. It must not call the query.
  using Listener = std::function<void(Event, std::string)>;
  // Is called every so often during a wait, and ends it by giving true or by throwing.
  using GivesUp = std::function<bool()>;

  // Throws as Batches does. Nothing runs before start().
  Query(std::unique_ptr<SessionState> session, StreamRequest request, std::string name, Trigger trigger);
  ~Query();

  const QueryNames& names() const { return names_; }
  Status status() const;
  // As JSON, oldest first.
  std::vector<std::string> recentProgress() const;

  // Call it once.
  void start(Listener listener);
  // Asks it to end. A batch that is not yet in the sink is left for the next run.
  void stop();

  // These return false if they gave up, and else also return when the run has ended.
  bool awaitEnd(const GivesUp& givesUp);
  bool awaitFirstTrigger(const GivesUp& givesUp);
  // Until a trigger that begins from now on finds nothing to do.
  bool awaitAllAvailable(const GivesUp& givesUp);

 private:
  void run();
  void runTriggers();
  bool trigger();
  bool pause(std::chrono::milliseconds time, std::string message);
  bool await(std::unique_lock<std::mutex>& lock, const std::function<bool()>& isDone, const GivesUp& givesUp);

  const Trigger trigger_;
  std::shared_ptr<Sink> sink_;        // until the run ends
  std::unique_ptr<Batches> batches_;  // until the run ends; only its thread resets it, with the lock
  const QueryNames names_;
  Listener listener_;
  TriggerTimes times_;
  int64_t reportedMillis_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Status status_;
  std::deque<std::string> progress_;
  bool stopping_ = false;
  bool hurried_ = false;
  int64_t triggersBegun_ = 0;
  int64_t triggersEnded_ = 0;
  int64_t lastIdleTrigger_ = 0;
  std::thread thread_;
};

}  // namespace sandur::session::streaming
