#include "serve/connect/python/worker_pool.h"

#include <algorithm>

#include "base/error.h"

namespace sandur::connect {

std::shared_ptr<PythonTask> WorkerPool::taskOf(const dialect::BatchCall& call,
                                               const std::function<void(PythonTask&)>& define) {
  const std::scoped_lock lock(tasksMutex_);
  std::erase_if(tasks_, [](const auto& entry) { return entry.second.expired(); });
  if (auto running = tasks_[&call].lock()) return running;
  std::shared_ptr<PythonTask> task(new PythonTask, [self = shared_from_this()](PythonTask* ended) mutable {
    delete ended;
    // The pool's own reference to the task keeps this function.
    std::exchange(self, nullptr)->forgetEndedTasks();
  });
  task->id = ++lastTask_;
  define(*task);
  tasks_[&call] = task;
  return task;
}

std::unique_ptr<Worker> WorkerPool::take(int64_t task) {
  std::unique_lock lock(mutex_);
  while (!idle_.empty()) {
    const auto best = std::ranges::max_element(idle_, {}, [&](const std::unique_ptr<Worker>& worker) {
      return std::tuple(!worker->isBusy(), worker->loaded.contains(task), worker->hasStarted(),
                        worker->idleSince);
    });
    std::unique_ptr<Worker> worker = std::move(*best);
    idle_.erase(best);
    if (!worker->isBroken()) return worker;
  }
  lock.unlock();
  return std::make_unique<Worker>();
}

void WorkerPool::giveBack(std::unique_ptr<Worker> worker) {
  worker->idleSince = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(worker));
}

void WorkerPool::retire(std::chrono::steady_clock::time_point since) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(idle_, [&](const std::unique_ptr<Worker>& worker) { return worker->idleSince <= since; });
}

void WorkerPool::addDataSource(const std::string& name, PythonCode code) {
  const std::scoped_lock lock(sharedMutex_);
  dataSources_[name] = std::move(code);
}

std::optional<PythonCode> WorkerPool::findDataSource(const std::string& name) {
  const std::scoped_lock lock(sharedMutex_);
  const auto found = dataSources_.find(name);
  return found == dataSources_.end() ? std::nullopt : std::optional(found->second);
}

int64_t WorkerPool::profileNumber(size_t place) {
  const std::scoped_lock lock(sharedMutex_);
  return profileNumbers_.try_emplace(place, std::ssize(profileNumbers_) + 1).first->second;
}

void WorkerPool::addProfile(std::string profile) {
  constexpr size_t kMostWaitingProfiles = 100'000;  // a stream adds them while the client asks for nothing
  const std::scoped_lock lock(sharedMutex_);
  if (profiles_.size() < kMostWaitingProfiles) profiles_.push_back(std::move(profile));
}

std::vector<std::string> WorkerPool::takeProfiles() {
  const std::scoped_lock lock(sharedMutex_);
  return std::exchange(profiles_, {});
}

// A worker that is out now hears of it when its present task ends.
void WorkerPool::forgetEndedTasks() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(idle_, [](const std::unique_ptr<Worker>& worker) {
    try {
      std::erase_if(worker->loaded, [&](const auto& entry) {
        if (!entry.second.expired()) return false;
        worker->send(Worker::Request::kForget, entry.first, 0, {},
                     [] { fail(ErrorCode::kIo, "the worker does not listen"); });
        return true;
      });
      return false;
    } catch (const Error&) {
      return true;
    }
  });
}

std::shared_ptr<WorkerPool> workersOf(const session::SessionState& session) {
  if (!session.userFunctions.host) {
    fail(ErrorCode::kUnsupported,
         "A Python function is not supported by this server, since it would run the client's code. To allow "
         "that, start `sandur serve` with --allow-python");
  }
  return std::static_pointer_cast<WorkerPool>(session.userFunctions.host);
}

}  // namespace sandur::connect
