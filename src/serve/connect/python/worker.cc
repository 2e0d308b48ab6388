#include "serve/connect/python/worker.h"

#include <arrow/buffer.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <thread>

#include "serve/connect/plan/arrow_status.h"

namespace sandur::connect {
namespace {

constexpr const char* kWorkerProtocol = "2";

}  // namespace

Patience::Patience(const Properties& settings) {
  if (!booleanProperty(settings, "spark.sql.execution.pyspark.udf.killOnIdleTimeout", false)) return;
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, int64_t>>(
      {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86'400}});
  constexpr std::string_view kKey = "spark.sql.execution.pyspark.udf.idleTimeoutSeconds";
  const std::string text = toLower(propertyOr(settings, kKey, "0"));
  int32_t count = 0;
  const auto [unit, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const auto* found = std::ranges::find(kUnits, unit, [](const auto& entry) { return entry.first; });
  if (error != std::errc() || found == kUnits.end())
    fail(ErrorCode::kInvalidArgument, "{} must be a time such as 30s or 5min, not {}", kKey, text);
  seconds_ = count * found->second;
}

void Patience::check(std::chrono::steady_clock::time_point since) const {
  if (seconds_ <= 0 || (std::chrono::steady_clock::now() - since) / std::chrono::seconds(1) < seconds_)
    return;
  fail(ErrorCode::kIo, "Python worker process terminated due to idle timeout (timeout: {} seconds)",
       seconds_);
}

std::vector<std::string> workerEnvironment() {
  constexpr std::array kPassed{"CONDA_PREFIX=",
                               "HOME=",
                               "LANG=",
                               "LC_",
                               "LD_LIBRARY_PATH=",
                               "PATH=",
                               "PYTHONHOME=",
                               "PYTHONPATH=",
                               "PYTHONUSERBASE=",
                               "SANDUR_CLIENT=",
                               "SPARK_HOME=",
                               "TMPDIR=",
                               "TZ=",
                               "USER=",
                               "VIRTUAL_ENV="};
  // As in Spark, a string has the same hash in each worker.
  std::vector<std::string> variables{"PYTHONHASHSEED=0", "PYTHONUNBUFFERED=1"};
  for (char** next = environ; *next != nullptr; ++next) {
    const std::string_view variable = *next;
    if (std::ranges::any_of(kPassed, [&](const char* start) { return variable.starts_with(start); }))
      variables.emplace_back(variable);
  }
  return variables;
}

Worker::Worker()
    : process_(PythonProgram("_worker", kWorkerProtocol), "A Python function", workerEnvironment()) {}

void Worker::send(Request request, int64_t task, int64_t partition, std::string_view body,
                  const InterruptCheck& check) {
  std::array<int64_t, 4> header{static_cast<int64_t>(request), task, partition, std::ssize(body)};
  broken_ = true;
  transfer(POLLOUT, reinterpret_cast<char*>(header.data()), sizeof header, check);
  transfer(POLLOUT, const_cast<char*>(body.data()), body.size(), check);
  broken_ = false;
  busy_ |= request != Request::kForget;
}

Worker::Reply Worker::receive(const InterruptCheck& check) {
  std::array<int64_t, 2> header{};
  broken_ = true;
  transfer(POLLIN, reinterpret_cast<char*>(header.data()), sizeof header, check);
  Reply reply{static_cast<Answer>(header[0]), checked(arrow::AllocateBuffer(header[1]))};
  transfer(POLLIN, reinterpret_cast<char*>(reply.body->mutable_data()), reply.body->size(), check);
  if (!started_ && reply.answer == Answer::kFailed)
    fail(ErrorCode::kIo, "A Python worker cannot start: {}", reply.body->ToString());
  broken_ = false;
  started_ = true;
  busy_ = reply.answer == Answer::kRows || reply.answer >= Answer::kProfile;
  return reply;
}

void Worker::transfer(int16_t events, char* bytes, size_t size, const InterruptCheck& check) {
  while (size > 0) {
    const ssize_t count = events == POLLIN ? recv(socket(), bytes, size, MSG_DONTWAIT)
                                           : ::send(socket(), bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count > 0) {
      bytes += count;
      size -= count;
      continue;
    }
    // A child of the worker's may keep the socket open.
    if (count == 0 || (errno != EAGAIN && errno != EINTR) || !process_.howItEnded().empty()) failEnded();
    check();
    pollfd waiting{.fd = socket(), .events = events};
    poll(&waiting, 1, kWorkerTickMillis);
  }
}

void Worker::failEnded() const {
  // The socket closes a moment before the process has ended.
  constexpr int kMostTicks = 50;
  for (int tick = 0; tick < kMostTicks && process_.howItEnded().empty(); ++tick)
    std::this_thread::sleep_for(std::chrono::milliseconds(kWorkerTickMillis));
  const std::string end = process_.howItEnded();
  fail(ErrorCode::kIo,
       "Python worker exited unexpectedly (crashed): it {}. {}Standard error has what it printed",
       end.empty() ? "closed its socket" : "ended " + end,
       started_ ? "The function may have run out of memory, or failed in a native library. " : "");
}

}  // namespace sandur::connect
