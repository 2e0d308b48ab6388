#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/functions/context.h"

// Spark's operators and functions. Names are in lower case. Operators are functions too:
//
//   + - * / % div & | ^ ||  = == != <> < <= > >= <=>     two arguments; + and - also take one
//   and or                                               two or more
//   not ! ~ isnull isnotnull                             one
//   in                 value, candidate...
//   when               condition, result, condition, result... [else]
//   like ilike         text, pattern [escape]
//   []                 array or map, index or key; or a struct, or an array of structs, and a field's name
//   extract            the field's name as a string literal, source
//   trim ltrim rtrim   [characters] text
//   timestampadd, timestampdiff
//                      the unit's name as a string literal, then the other two
//   count              no arguments for count(*)
//   percentile_cont, percentile_disc                     the ordering key, fraction [true if descending]
namespace sandur::dialect {

enum class FunctionKind {
  kScalar,  // higher-order functions too
  // These two resolve to a tree with one or more nodes that readsManyRows().
  kAggregate,
  kWindow,
  // Resolves to an array of structs: one element for each row, one named field for each column. A NULL
  // array gives no rows, and a NULL element gives a row of NULLs. The names that end in "_outer" resolve as
  // those without.
  kGenerator,
};

struct Argument {
  ExprPtr value;     // null for a lambda
  std::string name;  // of the column, field or alias, if the argument is one; struct() names its fields so
  // For a lambda: how many parameters it declares, and its body with each standing for the given expression.
  // It may be called more than once.
  size_t parameterCount = 0;
  std::function<ExprPtr(const std::vector<ExprPtr>& parameters)> body;
};

struct CallOptions {
  bool distinct = false;
  bool ignoreNulls = false;
  bool overWindow = false;
};

// Empty when the function is not supported.
std::optional<FunctionKind> functionKind(std::string_view name);

// Throws kAnalysis when the arguments do not fit, and kUnsupported for an unknown name or a form that cannot
// be computed exactly.
ExprPtr resolveFunction(const FunctionContext& context, std::string_view name,
                        std::vector<Argument> arguments, const CallOptions& options = {});
ExprPtr callFunction(const FunctionContext& context, std::string_view name, std::vector<ExprPtr> arguments);

// A value whose plain order is Spark's order of `expr`, which has NULL first inside arrays and structs.
ExprPtr orderingKey(const FunctionContext& context, ExprPtr expr);

// Sorted, for SHOW FUNCTIONS.
std::vector<std::string> functionNames();

// The value of `expr` if it is the same for all rows: deterministic, and without columns or subqueries.
std::optional<Value> constantValue(const FunctionContext& context, const ExprPtr& expr);

}  // namespace sandur::dialect
