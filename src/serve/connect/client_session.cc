#include "serve/connect/client_session.h"

#include <future>
#include <mutex>
#include <thread>

#include "serve/connect/execute.h"
#include "serve/connect/plan/observations.h"
#include "serve/connect/python/function.h"
#include "session/settings/session_settings.h"

namespace sandur::connect {

ClientSession::ClientSession(SessionOptions options, std::shared_ptr<session::GlobalViews> globalViews,
                             bool allowsPython)
    : session_(options), streams_(std::move(options), [this](const auto& work) { run(work); }) {
  session_.state().globalViews = std::move(globalViews);
  if (allowsPython) session_.state().userFunctions.host = workers_;
  shownSettings_ = session::shownSettings(session_.state());
}

std::shared_ptr<Operation> ClientSession::known(const std::string& id) {
  if (released_.contains(id))
    fail(ErrorCode::kExpired, "the operation {} ran before, and its result is no longer kept", id);
  const auto found = operations_.find(id);
  return found == operations_.end() ? nullptr : found->second;
}

std::shared_ptr<Operation> ClientSession::start(proto::ExecutePlanRequest request,
                                                const std::string& ownUrl) {
  const std::scoped_lock lock(mutex_);
  auto operation = std::make_shared<Operation>(request);
  if (auto earlier = known(operation->id)) return earlier;
  std::thread([self = shared_from_this(), operation, request = std::move(request), ownUrl] {
    std::exception_ptr failure;
    try {
      const auto respond = [&](Operation::Response response) { operation->push(std::move(response)); };
      if (isStreamCommand(request.plan().command())) {
        self->streams_.execute(request, ownUrl, [&] { return operation->isCancelled(); }, respond);
      } else {
        self->run(
            [&](const Planner& planner) {
              executePlan(planner, request, respond);
              reportObservations(planner, request, respond);
              reportProfiles(*self->workers_, respond);
            },
            operation.get());
      }
    } catch (...) {
      failure = std::current_exception();
    }
    operation->finish(failure);
    const std::scoped_lock lock(self->mutex_);
    --self->busy_;
    self->ended_.notify_all();
  }).detach();
  ++busy_;
  return operations_[operation->id] = operation;
}

std::shared_ptr<Operation> ClientSession::find(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  auto operation = known(id);
  if (!operation) fail("INVALID_HANDLE.OPERATION_NOT_FOUND"_class, "the operation {} has not arrived", id);
  return operation;
}

std::vector<std::string> ClientSession::cancel(const std::function<bool(Operation&)>& isChosen) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> ids;
  for (const auto& [id, operation] : operations_) {
    if (!isChosen(*operation) || !operation->cancel()) continue;
    ids.push_back(id);
    if (operation.get() == running_) session_.interrupt();
  }
  return ids;
}

void ClientSession::release(const std::function<bool(Operation&)>& isChosen) {
  cancel(isChosen);
  const std::scoped_lock lock(mutex_);
  std::erase_if(operations_, [&](const auto& entry) {
    return entry.second->isCancelled() && isChosen(*entry.second) && released_.insert(entry.first).second;
  });
}

void ClientSession::run(const std::function<void(const Planner&)>& work, Operation* operation) {
  {
    const std::scoped_lock lock(mutex_);
    ++waiting_;
    for (const auto& [id, other] : operations_) {
      if (other.get() == running_ && other.get() != operation) other->hurry();
    }
  }
  const std::scoped_lock turn(turn_);
  std::optional<session::StatementContext> context;
  {
    const std::scoped_lock lock(mutex_);
    used_ = Clock::now();
    running_ = operation;
    if (--waiting_ > 0 && operation != nullptr) operation->hurry();
    context.emplace(session_.state());
    if (operation != nullptr && operation->isCancelled()) session_.interrupt();
  }
  context->session.engine.checkInterrupt();
  const auto end = [](PlannerState* state) { state->statement = {}; };
  const std::unique_ptr<PlannerState, decltype(end)> guard(&state_, end);
  std::exception_ptr failure;
  try {
    work({*context, state_});
  } catch (const Error& error) {
    failure = state_.statement.placesErrors ? state_.callSites.placed(error) : std::current_exception();
  }
  Properties shown = session::shownSettings(context->session);
  const std::scoped_lock lock(mutex_);
  shownSettings_ = std::move(shown);
  if (failure) std::rethrow_exception(failure);
}

Properties ClientSession::shownSettings() {
  const std::scoped_lock lock(mutex_);
  used_ = Clock::now();
  return shownSettings_;
}

void ClientSession::runWatched(const std::function<void(const Planner&)>& work,
                               const std::function<bool()>& isGone) {
  Operation operation(proto::ExecutePlanRequest{});
  auto done = std::async(std::launch::async, [&] { run(work, &operation); });
  while (done.wait_for(kGoneCheck) != std::future_status::ready) {
    if (!isGone()) continue;
    const std::scoped_lock lock(mutex_);
    operation.cancel();
    if (running_ == &operation) session_.interrupt();
  }
  done.get();
}

void ClientSession::addArtifact(const std::string& name, std::string bytes) {
  run([&](const Planner& planner) {
    if (Artifacts::takes(name)) return workersOf(planner.context.session)->artifacts.add(name, bytes);
    state_.artifacts[name] = std::move(bytes);
  });
}

bool ClientSession::hasArtifact(const std::string& name) {
  bool found = false;
  run([&](const Planner&) { found = state_.artifacts.contains(name); });
  return found;
}

bool ClientSession::isIdleSince(Clock::time_point time) {
  const std::scoped_lock lock(mutex_);
  return busy_ == 0 && operations_.empty() && used_ < time;
}

void ClientSession::awaitIdle() {
  std::unique_lock lock(mutex_);
  ended_.wait(lock, [&] { return busy_ == 0; });
}

}  // namespace sandur::connect
