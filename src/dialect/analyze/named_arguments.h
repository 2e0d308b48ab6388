#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/ast.h"

// The arguments of a call that are given as `name => value`. Names match in any case.
namespace sandur::dialect {

struct NamedParameter {
  std::string name;
  bool optional = false;
};

// Throws if a name stands twice, or an argument without one follows one that has one.
void checkNamedArguments(const sql::Expr& call, std::string_view function);

// One value for each parameter, or null where an optional one was left out. Throws as checkNamedArguments()
// does, and for an unknown name, a missing argument or too many.
std::vector<sql::ExprPtr> arrangeArguments(const sql::Expr& call, std::string_view function,
                                           std::span<const NamedParameter> parameters);

// Whether the call has names for its arguments, and is of one of Spark's own functions that takes those.
bool takesNamedArguments(const sql::Expr& call);
// The arguments of a call of one of Spark's own functions, by position. Throws if some have names, and the
// function takes none.
std::vector<sql::ExprPtr> positionalArguments(const sql::Expr& call);

}  // namespace sandur::dialect
