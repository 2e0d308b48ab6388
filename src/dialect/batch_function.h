#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dialect/functions/functions.h"
#include "sql/ast.h"

struct ArrowArray;
struct ArrowSchema;

// Functions that a user supplies, and that compute from Arrow batches: those in Python. batch_calls.h puts
// their calls into plans, engine/native/batch_functions.cc runs them, and serve/connect/python implements
// them.
namespace sandur::dialect {

class BatchFunction;
using BatchFunctionPtr = std::shared_ptr<const BatchFunction>;

// One use of a function in a plan.
struct BatchCall {
  enum class Form : uint8_t {
    kScalar,      // an expression: one value for each row
    kTable,       // any number of rows for each row
    kPartitions,  // any number of rows for a run of rows
    // For these, the rows of a group come together.
    kGroups,     // any number of rows for each group
    kAggregate,  // one row for each group, with a value from each member
    kWindow,     // one value for each row. Two last columns have its frame's first row, from 1, and its size
  };

  struct Member {
    BatchFunctionPtr function;
    std::vector<std::string> arguments;  // for each its name, which may be empty
    std::vector<size_t> tables;          // the positions of the TABLE arguments, which are structs

    bool operator==(const Member& other) const;
  };

  // Of a function that keeps something for each group of a stream: see session/streaming/keyed_state.h.
  struct State {
    enum class Clock : uint8_t { kNone, kProcessingTime, kEventTime };  // that its timers go by

    Clock clock = Clock::kNone;
    int64_t nowMillis = 0;
    std::optional<int64_t> watermarkMillis;

    bool operator==(const State& other) const = default;
  };

  Form form = Form::kScalar;
  std::vector<Member> members;  // several only in kAggregate
  std::string timeZone;
  Properties settings;  // those that steer such functions
  // The input has the groups' keys, the kept columns, and then the arguments. An output row starts with the
  // kept columns of the row that it comes from.
  std::vector<Field> input;
  std::vector<Field> output;
  size_t keys = 0;
  size_t kept = 0;
  int64_t partitions = 0;  // of kPartitions and kTable: how many runs the user has asked for, or 0
  bool outer = false;      // of kTable: a row of NULLs rather than none

  std::optional<State> state;

  bool operator==(const BatchCall& other) const = default;
};

// With the zone and the settings of the statement.
BatchCall batchCallIn(const FunctionContext& context, BatchCall::Form form);

// One thread's pass over a call's rows. A batch is a struct array, which its receiver releases. Each method
// throws the function's failure.
class BatchRun {
 public:
  virtual ~BatchRun() = default;

  // Only after take() has given false. Null is the end of the rows, which kScalar is not told.
  virtual void put(ArrowArray* rows) = 0;
  // The next results, in order. False when it needs more rows or has ended. In kScalar, one batch answers
  // each.
  virtual bool take(ArrowArray* results) = 0;
};

struct BatchSetting {
  // The run releases these. They hold void and year-month intervals as int32.
  ArrowSchema* input = nullptr;
  ArrowSchema* output = nullptr;
  size_t threads = 1;                    // of the engine
  std::function<void()> checkInterrupt;  // throws once the statement is to end
};

// What a table function may know of an argument before it runs.
struct ArgumentOutline {
  std::string name;
  Type type;
  std::optional<Value> constant;
  bool isTable = false;
};

// What a table function makes of its arguments. The expressions are over the columns of its TABLE argument.
struct TableAnalysis {
  BatchFunctionPtr function;                        // which knows its result
  std::shared_ptr<const sql::Window> partitioning;  // as that of a TABLE argument, or null
  std::vector<sql::ExprPtr> columns;                // those that it wants to see; empty for all
};

class BatchFunction : public sql::Callee {
 public:
  std::string name;
  FunctionKind kind = FunctionKind::kScalar;  // kGenerator for all that give rows
  Type result;                                // for those a struct
  bool deterministic = true;
  bool takesBatches = false;  // a table function that cannot tell which row its own rows come from

  // Empty unless it is a table function whose result depends on its arguments.
  virtual std::optional<TableAnalysis> analyze(const std::vector<ArgumentOutline>& /*arguments*/,
                                               const FunctionContext& /*context*/) const {
    return std::nullopt;
  }
  // Whether both compute the same.
  virtual bool sameAs(const BatchFunction& other) const = 0;
  // For a call whose first member this is, and which outlives the run. Thread-safe: in kScalar, each of the
  // engine's threads has a run.
  virtual std::unique_ptr<BatchRun> start(const BatchCall& call, const BatchSetting& setting) const = 0;
};

inline bool BatchCall::Member::operator==(const Member& other) const {
  return arguments == other.arguments && tables == other.tables && function->sameAs(*other.function);
}

// What a session has of them.
struct UserFunctions {
  // What the functions run on, which only their implementation knows.
  struct Host {
    virtual ~Host() = default;
  };

  std::shared_ptr<Host> host;  // null where users may supply none
  // By their names in lower case. As in Spark, those that stand in FROM have names of their own.
  std::map<std::string, BatchFunctionPtr> registered;
  std::map<std::string, BatchFunctionPtr> registeredTables;
};

}  // namespace sandur::dialect
