#pragma once

#include "dialect/batch_function.h"
#include "serve/connect/protocol.h"
#include "serve/connect/python/dispatch.h"
#include "serve/connect/python/questions.h"
#include "session/session_state.h"

namespace sandur::connect {

// Beside PySpark's PythonEvalType, for the code that is no function there.
inline constexpr int kReaderEvalType = -1;
inline constexpr int kWriterEvalType = -2;
inline constexpr int kForeachEvalType = -3;

struct EvalType;

// A client's function stays the bytes that it sent.
class PythonFunction : public dialect::BatchFunction {
 public:
  // Throws kUnsupported where clients may not run their code, and for a kind of function that cannot run.
  // A UDTF whose `type` is void finds it by its `analyze`.
  PythonFunction(const session::SessionState& session, std::string functionName, int evalType,
                 PythonCode code, const Type& type);

  std::optional<dialect::TableAnalysis> analyze(const std::vector<dialect::ArgumentOutline>& arguments,
                                                const dialect::FunctionContext& context) const override;
  bool sameAs(const BatchFunction& other) const override;
  std::unique_ptr<dialect::BatchRun> start(const dialect::BatchCall& call,
                                           const dialect::BatchSetting& setting) const override;

  nlohmann::json details = nlohmann::json::object();  // for its role in the worker
  size_t place = 0;                                   // tells its calls apart in a profile

 protected:
  // The worker also gets `moreDetails`.
  Dispatch::Terms termsOf(const dialect::BatchCall& call, const dialect::BatchSetting& setting,
                          const nlohmann::json& moreDetails = nlohmann::json::object()) const;

 private:
  void declare(const Type& type);
  nlohmann::json describe(const dialect::BatchCall& call, const dialect::BatchCall::Member& member) const;

  std::shared_ptr<WorkerPool> pool_;
  const EvalType* evalType_;
  PythonCode code_;
  Type declared_;  // `result` allows nulls everywhere
};

std::shared_ptr<PythonFunction> pythonFunction(const session::SessionState& session,
                                               const proto::CommonInlineUserDefinedFunction& function);
std::shared_ptr<PythonFunction> pythonFunction(const session::SessionState& session,
                                               const proto::CommonInlineUserDefinedTableFunction& function);

sql::ExprPtr callOfFunction(dialect::BatchFunctionPtr function, std::vector<sql::ExprPtr> arguments);
// Null if no function is registered under this name.
sql::ExprPtr callOfRegistered(const session::SessionState& session, std::string_view name,
                              const std::vector<sql::ExprPtr>& arguments);

// Gives the client what the profilers of its functions have measured, if anything.
void reportProfiles(WorkerPool& pool, const std::function<void(proto::ExecutePlanResponse)>& respond);

}  // namespace sandur::connect
