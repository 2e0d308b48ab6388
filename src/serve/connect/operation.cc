#include "serve/connect/operation.h"

#include <utility>

#include "base/ids.h"
#include "base/strings.h"

namespace sandur::connect {
namespace {

constexpr int64_t kMostUnsentBytes = 16 << 20;
constexpr int64_t kMostHurriedBytes = 512 << 20;
constexpr int64_t kMostUnconfirmedBytes = 64 << 20;
constexpr std::chrono::seconds kCatchUp{3};

}  // namespace

Operation::Operation(const proto::ExecutePlanRequest& request)
    : id(request.has_operation_id() ? request.operation_id() : randomUuid()),
      tags(request.tags().begin(), request.tags().end()),
      isCommand(request.plan().has_command()),
      servesListeners(request.plan().command().has_streaming_query_listener_bus_command()),
      sessionId_(request.session_id()) {}

void Operation::append(Response response) {
  response.set_session_id(sessionId_);
  response.set_operation_id(id);
  response.set_response_id(std::to_string(firstKept_ + std::ssize(kept_)));
  madeBytes_ += static_cast<int64_t>(response.ByteSizeLong());
  kept_.push_back({std::make_shared<const Response>(std::move(response)), madeBytes_});
  changed_.notify_all();
}

void Operation::push(Response response) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return hurried_ || cancelled_ || madeBytes_ - sentBytes_ < kMostUnsentBytes; });
  // A client that is reading only has to catch up. One that is not would fill the server's memory.
  for (int64_t sent = -1; !cancelled_ && madeBytes_ - sentBytes_ > kMostHurriedBytes;) {
    if (std::exchange(sent, sentBytes_) == sentBytes_) {
      fail(ErrorCode::kLimit,
           "another statement needed the session while more than {} MiB of this result were unread; read it "
           "to its end first, or use a second session",
           kMostHurriedBytes >> 20);
    }
    changed_.wait_for(lock, kCatchUp, [&] { return cancelled_ || sentBytes_ != sent; });
  }
  append(std::move(response));
}

void Operation::finish(std::exception_ptr failure) {
  const std::scoped_lock lock(mutex_);
  if (!failure) {
    Response last;
    last.mutable_result_complete();
    append(std::move(last));
  }
  finished_ = true;
  failure_ = std::move(failure);
  changed_.notify_all();
}

void Operation::hurry() {
  const std::scoped_lock lock(mutex_);
  hurried_ = true;
  changed_.notify_all();
}

bool Operation::cancel() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = true;
  changed_.notify_all();
  return !finished_;
}

bool Operation::isCancelled() const {
  const std::scoped_lock lock(mutex_);
  return cancelled_;
}

bool Operation::isUnwatchedSince(Clock::time_point time) const {
  const std::scoped_lock lock(mutex_);
  return watchers_ == 0 && watched_ < time;
}

void Operation::dropBefore(int64_t number) {
  for (; firstKept_ < number && !kept_.empty(); ++firstKept_) kept_.pop_front();
}

void Operation::releaseUntil(const std::string& responseId) {
  const std::scoped_lock lock(mutex_);
  dropBefore(parseNumber<int>(responseId).value_or(-1) + int64_t{1});
}

void Operation::send(const std::string& after, const std::function<bool(const Response&)>& write,
                     const std::function<bool()>& isGone) {
  std::unique_lock lock(mutex_);
  ++watchers_;
  int64_t next = parseNumber<int>(after).value_or(-1) + int64_t{1};
  const auto isReady = [&] { return next < firstKept_ + std::ssize(kept_); };
  bool connected = true;
  while (connected && next >= firstKept_ && (isReady() || !finished_)) {
    if (!isReady()) {
      changed_.wait_for(lock, kGoneCheck);
      connected = !isGone();
      continue;
    }
    const Kept kept = kept_[next++ - firstKept_];
    lock.unlock();
    connected = write(*kept.response);
    lock.lock();
    sentBytes_ = std::max(sentBytes_, kept.endByte);
    while (!kept_.empty() && sentBytes_ - kept_.front().endByte > kMostUnconfirmedBytes)
      dropBefore(firstKept_ + 1);
    changed_.notify_all();
  }
  --watchers_;
  watched_ = Clock::now();
  if (next < firstKept_)
    fail(ErrorCode::kExpired, "the rows at which the client stopped are no longer kept; run the query again");
  if (connected && failure_) std::rethrow_exception(failure_);
}

}  // namespace sandur::connect
