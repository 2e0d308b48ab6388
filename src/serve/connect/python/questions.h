#pragma once

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "serve/connect/python/worker_pool.h"

// What the server asks of a client's code while it plans or commits. _worker/serve.py lists the questions.
namespace sandur::connect {

// Has one worker to itself from its first question on, so that the worker may keep something between them.
class Questioner {
 public:
  // `owner` names the code in messages, and its exceptions get the class `failure`.
  Questioner(std::shared_ptr<WorkerPool> pool, std::string owner, ErrorClass failure)
      : pool_(std::move(pool)), owner_(std::move(owner)), failure_(failure) {}
  Questioner(const Questioner&) = delete;
  ~Questioner();

  // `settings` are those of a BatchCall.
  nlohmann::json ask(std::string_view what, nlohmann::json question, const PythonCode& code,
                     const Properties& settings, const InterruptCheck& check);

 private:
  std::shared_ptr<WorkerPool> pool_;
  std::string owner_;
  ErrorClass failure_;
  std::unique_ptr<Worker> worker_;
};

// A request's line of JSON, with the end of that line.
std::string requestLine(nlohmann::json header, const WorkerPool& pool, const Properties& settings);
// Spark's JSON of a type, but without collations, which mean nothing in Python.
nlohmann::json typeForWorker(const Type& type);
// As constant_of() in _worker/questions.py reads it.
nlohmann::json valueForWorker(const Value& value);

}  // namespace sandur::connect
