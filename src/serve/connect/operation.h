#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>

#include "serve/connect/protocol.h"

namespace sandur::connect {

using Clock = std::chrono::steady_clock;

// How often a call that waits looks whether its client has gone.
inline constexpr std::chrono::milliseconds kGoneCheck{200};

// The responses of one ExecutePlan, between the thread that makes them and the calls that send them. They are
// kept until the client confirms them, so a client whose connection broke goes on where it was. Thread-safe.
class Operation {
 public:
  using Response = proto::ExecutePlanResponse;

  explicit Operation(const proto::ExecutePlanRequest& request);

  const std::string id;
  const std::vector<std::string> tags;
  const bool isCommand;
  const bool servesListeners;  // of streams; no interrupt is meant for it

  // Waits while the client lags far behind, unless hurry() was called. Throws if it then reads nothing.
  void push(Response response);
  // `failure` is null after a success.
  void finish(std::exception_ptr failure);
  // Lets the work run to its end whether or not the client reads, since other work waits for the session.
  void hurry();
  // False if it had ended.
  bool cancel();
  bool isCancelled() const;
  // Whether no call has waited for it since then.
  bool isUnwatchedSince(Clock::time_point time) const;

  // Sends what follows the response `after`, or everything, until the end or until a callback says that the
  // client has gone. Throws the operation's failure.
  void send(const std::string& after, const std::function<bool(const Response&)>& write,
            const std::function<bool()>& isGone);
  void releaseUntil(const std::string& responseId);

 private:
  struct Kept {
    std::shared_ptr<const Response> response;
    int64_t endByte;  // counted over all responses
  };

  void append(Response response);
  void dropBefore(int64_t number);

  const std::string sessionId_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Kept> kept_;
  int64_t firstKept_ = 0;  // a response's id is its number
  int64_t madeBytes_ = 0;
  int64_t sentBytes_ = 0;
  bool hurried_ = false;
  bool cancelled_ = false;
  bool finished_ = false;
  std::exception_ptr failure_;
  int watchers_ = 0;
  Clock::time_point watched_ = Clock::now();
};

}  // namespace sandur::connect
