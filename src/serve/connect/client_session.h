#pragma once

#include <map>
#include <mutex>
#include <set>

#include "sandur/session.h"
#include "serve/connect/operation.h"
#include "serve/connect/plan/planner.h"
#include "serve/connect/python/worker_pool.h"
#include "serve/connect/streaming/streams.h"

namespace sandur::connect {

// One client's session, with its own views, settings and engine. Its work runs one piece at a time.
// Thread-safe.
class ClientSession : public std::enable_shared_from_this<ClientSession> {
 public:
  ClientSession(SessionOptions options, std::shared_ptr<session::GlobalViews> globalViews, bool allowsPython);

  // Starts the request in a thread of its own. A request that was seen before is never run again: this gives
  // the operation of that time, or throws if it is gone.
  std::shared_ptr<Operation> start(proto::ExecutePlanRequest request, const std::string& ownUrl);
  // Throws OPERATION_NOT_FOUND, upon which a client sends the request anew, only for one that never arrived.
  std::shared_ptr<Operation> find(const std::string& id);
  // Returns the ids of those that were still running.
  std::vector<std::string> cancel(const std::function<bool(Operation&)>& isChosen);
  // Cancels and forgets.
  void release(const std::function<bool(Operation&)>& isChosen);

  // Runs `work` as the session's next statement.
  void run(const std::function<void(const Planner&)>& work, Operation* operation = nullptr);
  // The same for a call that cannot be reattached to, so `work` is cancelled as soon as the client has gone.
  void runWatched(const std::function<void(const Planner&)>& work, const std::function<bool()>& isGone);
  // As the last statement left them. It does not wait for one that runs, as clients ask before most calls.
  Properties shownSettings();
  void addArtifact(const std::string& name, std::string bytes);
  bool hasArtifact(const std::string& name);

  // Ends its streams, and starts no more.
  void endStreams() { streams_.close(); }
  bool isIdleSince(Clock::time_point time);
  void awaitIdle();
  // Ends the Python workers that have had nothing to do since then.
  void retireWorkers(Clock::time_point since) { workers_->retire(since); }

 private:
  std::shared_ptr<Operation> known(const std::string& id);

  const std::shared_ptr<WorkerPool> workers_ = std::make_shared<WorkerPool>();

  std::mutex turn_;  // guards the next two
  Session session_;
  PlannerState state_;

  std::mutex mutex_;
  std::condition_variable ended_;
  std::map<std::string, std::shared_ptr<Operation>> operations_;
  std::set<std::string> released_;
  Properties shownSettings_;
  const Operation* running_ = nullptr;
  int busy_ = 0;
  int waiting_ = 0;  // for their turn
  Clock::time_point used_ = Clock::now();

  Streams streams_;  // the first to go, since its threads use the rest
};

}  // namespace sandur::connect
