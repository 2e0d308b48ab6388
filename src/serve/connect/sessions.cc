#include "serve/connect/sessions.h"

#include <mutex>

namespace sandur::connect {
namespace {

constexpr size_t kMostSessions = 1000;
// A client whose connection broke tries five times within this.
constexpr std::chrono::seconds kTimeToReattach{20};
// Until then, it can still learn how its statement ended.
constexpr std::chrono::minutes kOperationLife{5};
constexpr std::chrono::minutes kIdleWorkerLife{10};
constexpr std::chrono::hours kSessionLife{24};

}  // namespace

std::shared_ptr<ClientSession> Sessions::known(const std::string& id) {
  if (closed_.contains(id))
    fail(ErrorCode::kExpired, "INVALID_HANDLE.SESSION_CLOSED"_class,
         "the session has ended; start a new one");
  const auto found = open_.find(id);
  return found == open_.end() ? nullptr : found->second;
}

std::shared_ptr<ClientSession> Sessions::open(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  if (draining_) fail(ErrorCode::kUnreachable, "the server is stopping");
  if (auto session = known(id)) return session;
  if (open_.size() >= kMostSessions)
    fail(ErrorCode::kLimit, "the server has {} sessions already", kMostSessions);
  return open_[id] = std::make_shared<ClientSession>(options_, globalViews_, allowsPython_);
}

// The usual answer, SESSION_NOT_FOUND, would make the client send its request again, which a server that has
// since been restarted may have carried out.
std::shared_ptr<ClientSession> Sessions::existing(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  auto session = known(id);
  if (!session)
    fail(ErrorCode::kCommitUnknown,
         "the server does not know this session, so it cannot tell whether the last statement ran");
  return session;
}

void Sessions::close(const std::string& id) {
  std::unique_lock lock(mutex_);
  const auto session = open_.extract(id);
  if (!session) return;
  closed_.insert(id);
  lock.unlock();  // a commit cannot be cut short, and other clients must not wait for it
  session.mapped()->release([](const Operation&) { return true; });
  session.mapped()->endStreams();
  session.mapped()->awaitIdle();
}

void Sessions::sweep() {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  std::erase_if(open_, [&](const auto& entry) {
    entry.second->cancel(
        [&](const Operation& operation) { return operation.isUnwatchedSince(now - kTimeToReattach); });
    entry.second->release(
        [&](const Operation& operation) { return operation.isUnwatchedSince(now - kOperationLife); });
    entry.second->retireWorkers(now - kIdleWorkerLife);
    return entry.second->isIdleSince(now - kSessionLife) && closed_.insert(entry.first).second;
  });
}

void Sessions::drain() {
  std::unique_lock lock(mutex_);
  draining_ = true;
  const auto sessions = open_;
  lock.unlock();
  for (const auto& [id, session] : sessions)
    session->cancel([](const Operation& operation) { return !operation.isCommand; });
  for (const auto& [id, session] : sessions) session->endStreams();
  for (const auto& [id, session] : sessions) session->awaitIdle();
}

}  // namespace sandur::connect
