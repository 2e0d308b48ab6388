#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "dialect/analyze/scope.h"
#include "sql/routine_statements.h"

// Variables, and the functions that are written in SQL. A call of one is replaced by its body.
namespace sandur::dialect {

// As in sql::CreateFunction.
struct SqlFunction {
  std::string name;      // in lower case; it qualifies the parameters
  std::string fullName;  // as a column's name spells it
  std::vector<sql::FunctionParameter> parameters;
  bool givesRows = false;
  std::optional<Type> result;
  sql::QueryPtr body;
};

struct FoundVariable {
  ExprPtr value;  // a literal
  sql::Name fullName;
};

// What a session has of them.
class Routines {
 public:
  virtual ~Routines() = default;

  virtual std::optional<FoundVariable> variable(const sql::Name& name) = 0;
  // Null when there is none. It lasts for the statement.
  virtual const SqlFunction* function(const sql::Name& name, bool temporaryOnly) = 0;
  // Gives `analyze` the names and settings that the body of such a function sees. Throws for a cycle.
  virtual void enter(const SqlFunction& function,
                     const std::function<void(const AnalysisContext&)>& analyze) = 0;
};

// These give nothing unless the name is one of theirs. A stored function does not hide one that `isKnown`.
ExprPtr tryVariable(const sql::Expr& name, const Scope& scope);
ExprPtr trySqlFunction(const sql::Expr& call, const Scope& scope, bool isKnown);
std::optional<Source> trySqlTable(const sql::Expr& call, const Environment& environment, bool isKnown);

// Throws unless a new function can be called. Gives its result, which it need not have declared.
Type checkSqlFunction(const SqlFunction& function, const AnalysisContext& context);

}  // namespace sandur::dialect
