#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "serve/connect/plan/planner.h"
#include "serve/connect/streaming/listener_bus.h"

namespace sandur::connect {

bool isStreamCommand(const proto::Command& command);

// The streams of one client's session, and their commands. A command may wait for long, so it runs outside
// the session's turn, and takes one only while it plans. Thread-safe.
class Streams {
 public:
  using Turn = std::function<void(const std::function<void(const Planner&)>&)>;
  using IsCancelled = std::function<bool()>;

  // `options` are the session's, and `inTurn` runs its argument as that one's next statement.
  Streams(SessionOptions options, Turn inTurn) : options_(std::move(options)), inTurn_(std::move(inTurn)) {}
  Streams(const Streams&) = delete;
  ~Streams() { close(); }

  // `ownUrl` is as in Call.
  void execute(const proto::ExecutePlanRequest& request, const std::string& ownUrl,
               const IsCancelled& isCancelled,
               const std::function<void(proto::ExecutePlanResponse)>& respond);
  // Stops all, and waits for them.
  void close();

 private:
  struct Run;
  using RunPtr = std::shared_ptr<Run>;

  RunPtr start(const proto::ExecutePlanRequest& request, const std::string& ownUrl,
               const IsCancelled& isCancelled);
  void add(const RunPtr& run);
  std::vector<RunPtr> runs();
  RunPtr find(const std::string& runId);
  void manage(const proto::StreamingQueryManagerCommand& command, const IsCancelled& isCancelled,
              proto::StreamingQueryManagerCommandResult& result);
  bool awaitAnyEnd(const std::function<bool()>& givesUp);
  void nextBatch(const std::string& json, const IsCancelled& isCancelled,
                 proto::ExecutePlanResponse& response);

  const SessionOptions options_;
  const Turn inTurn_;
  ListenerBus listeners_;  // outlives the runs
  std::mutex starting_;
  std::mutex mutex_;  // guards the next
  std::vector<RunPtr> runs_;
  std::atomic<bool> closed_ = false;
};

}  // namespace sandur::connect
