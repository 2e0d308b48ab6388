#pragma once

#include <map>
#include <memory>
#include <string>

#include "dialect/expr.h"
#include "sql/ast.h"

namespace sandur::session {

struct Variable {
  dialect::ExprPtr value;  // a literal
  sql::ExprPtr initial;    // what DEFAULT stands for
};
using Variables = std::map<std::string, Variable>;  // by lower-case name

// The variables of a script's block, or the columns of a FOR's row.
struct LocalVariables {
  std::string label;
  LocalVariables* outer = nullptr;
  Variables variables;
};

struct DefinedFunction;  // routines/function_records.h
using DefinedFunctions = std::map<std::string, std::shared_ptr<const DefinedFunction>>;

}  // namespace sandur::session
