#pragma once

#include <atomic>
#include <mutex>

#include "dialect/batch_function.h"
#include "serve/connect/python/artifacts.h"
#include "serve/connect/python/worker.h"
#include "session/session_state.h"

// Python functions, which run in worker processes. function.h turns a client's message into a BatchFunction,
// runs.h cuts the rows of a call into jobs, and dispatch.h gives those to the workers of a session's pool.
namespace sandur::connect {

// What a client has pickled. Only a worker unpickles it.
struct PythonCode {
  std::string command;
  std::string version;  // of the client's Python
};

// What the runs of one call share while a statement lasts. A worker unpickles its functions once for it.
struct PythonTask {
  int64_t id = 0;
  std::string names;       // of the functions, for messages
  std::string definition;  // the body of a kLoad
  std::atomic<int64_t> runs = 0;
  std::atomic<int64_t> partitions = 0;  // begun so far
  // Of the jobs that are done.
  std::atomic<int64_t> rows = 0;
  std::atomic<int64_t> micros = 0;
};

// The workers of one session that have nothing to do, and what all of its workers share. Thread-safe.
class WorkerPool final : public dialect::UserFunctions::Host,
                         public std::enable_shared_from_this<WorkerPool> {
 public:
  // The one that is under way for the call, or else a new one, which `define` fills in.
  std::shared_ptr<PythonTask> taskOf(const dialect::BatchCall& call,
                                     const std::function<void(PythonTask&)>& define);

  // The one that is readiest for the task, or a new one.
  std::unique_ptr<Worker> take(int64_t task);
  void giveBack(std::unique_ptr<Worker> worker);
  // Ends those that have had nothing to do since then.
  void retire(std::chrono::steady_clock::time_point since);

  // By their names in lower case.
  void addDataSource(const std::string& name, PythonCode code);
  std::optional<PythonCode> findDataSource(const std::string& name);

  // A small number for each different `place` of a function. The profiles wait for the client's next answer.
  int64_t profileNumber(size_t place);
  void addProfile(std::string profile);
  std::vector<std::string> takeProfiles();

  Artifacts artifacts;

 private:
  void forgetEndedTasks();

  std::mutex tasksMutex_;
  std::map<const dialect::BatchCall*, std::weak_ptr<PythonTask>> tasks_;
  int64_t lastTask_ = 0;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;

  std::mutex sharedMutex_;
  std::map<std::string, PythonCode> dataSources_;
  std::map<size_t, int64_t> profileNumbers_;
  std::vector<std::string> profiles_;
};

// Throws kUnsupported where clients may not run their code.
std::shared_ptr<WorkerPool> workersOf(const session::SessionState& session);

}  // namespace sandur::connect
