#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "serve/connect/protocol.h"
#include "session/streaming/query.h"

namespace sandur::connect {

// The events of a session's streams, for the listeners that PySpark 4 runs in the client. Thread-safe.
class ListenerBus {
 public:
  // Answers with the events from now on, until close(), or until the check throws.
  void serve(const std::function<void(proto::ExecutePlanResponse)>& respond,
             const std::function<void()>& checkCancelled);
  void close();

  bool isServed();
  // Dropped unless it is served.
  void post(session::streaming::Query::Event event, std::string json);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<proto::StreamingQueryListenerEvent> events_;
  int64_t client_ = 0;  // counts the calls of serve() and close()
  bool served_ = false;
};

}  // namespace sandur::connect
