#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/python_process.h"
#include "base/strings.h"

namespace arrow {
class Buffer;
}

namespace sandur::connect {

// Throws once the statement is to end.
using InterruptCheck = std::function<void()>;
// How long any wait lasts before that is asked again.
inline constexpr int kWorkerTickMillis = 20;

// How long a worker may be silent, which is for ever unless the settings ask to kill an idle one.
class Patience {
 public:
  Patience() = default;
  explicit Patience(const Properties& settings);

  // Throws if that time has passed since then.
  void check(std::chrono::steady_clock::time_point since) const;

 private:
  int64_t seconds_ = 0;
};

// The variables that a client's code may see: those that say how to run Python, and no secret.
std::vector<std::string> workerEnvironment();

// A process that runs python/sandur/_worker, whose channel.py describes the messages. It ends with this
// object.
class Worker {
 public:
  enum class Request : int64_t { kLoad, kRows, kLastRows, kForget, kAsk, kType };
  enum class Answer : int64_t { kRows, kDone, kDoneAlone, kFailed, kProfile, kParse };

  struct Reply {
    Answer answer;
    std::shared_ptr<arrow::Buffer> body;
  };

  Worker();
  ~Worker() { process_.kill(); }

  // Both throw kIo if the process has ended. After any failure, the worker is broken.
  void send(Request request, int64_t task, int64_t partition, std::string_view body,
            const InterruptCheck& check);
  Reply receive(const InterruptCheck& check);

  int socket() const { return process_.socket(); }
  // Whether a request, or its start, has yet to be answered in full.
  bool isBusy() const { return busy_; }
  bool hasStarted() const { return started_; }
  bool isBroken() const { return broken_ || !process_.howItEnded().empty(); }

  // The tasks that it has been told to load. One that has expired is over.
  std::map<int64_t, std::weak_ptr<const void>> loaded;
  std::chrono::steady_clock::time_point idleSince;

 private:
  // `events` is POLLIN or POLLOUT.
  void transfer(int16_t events, char* bytes, size_t size, const InterruptCheck& check);
  [[noreturn]] void failEnded() const;

  PythonProcess process_;
  bool busy_ = true;
  bool started_ = false;
  bool broken_ = false;
};

}  // namespace sandur::connect
