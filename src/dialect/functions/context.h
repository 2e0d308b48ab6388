#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/strings.h"
#include "dialect/expr.h"
#include "sql/modes.h"

namespace sandur::dialect {

struct UserFunctions;  // batch_function.h

// What casts and functions may know of the statement that holds them.
struct FunctionContext {
  std::string timeZone = "UTC";
  int64_t startMicros = 0;  // since the epoch; the value of now()
  std::string currentCatalog;
  std::string currentNamespace;
  sql::Modes modes;
  std::string defaultCollation;                // of the view whose query this is; empty for none
  std::string storeAssignmentPolicy = "ansi";  // spark.sql.storeAssignmentPolicy, in lower case
  int64_t recursionLevelLimit = 100;           // spark.sql.cteRecursionLevelLimit
  int64_t recursionRowLimit = 1'000'000;       // spark.sql.cteRecursionRowLimit
  // The value of an expression that holds no column, aggregate or subquery.
  std::function<Value(const ExprPtr&)> evaluate;
  const UserFunctions* userFunctions = nullptr;  // the session's, if there is one
  // For those: the session's settings, and a check that throws once the statement is to end.
  const Properties* settings = nullptr;
  std::function<void()> checkInterrupt;
};

// For expressions of Sandur's own making, whose meaning must not depend on the session's mode.
inline FunctionContext withAnsi(FunctionContext context, bool ansi) {
  context.modes.ansi = ansi;
  return context;
}

// Throws kInvalidArgument unless Spark would know this zone: a region, "UTC" or an offset such as "+02:00".
void checkTimeZone(const std::string& name);

}  // namespace sandur::dialect
