#pragma once

#include <string>
#include <string_view>

#include "dialect/expr.h"

// How DuckDB spells the nodes that compute: an expression in which $1, $2... stand for the node's arguments.
// It is parsed, and the arguments go into its tree, so no value or name of a user's ever becomes text.
namespace sandur::engine {

// Of a kOperation. A call that can only be a window call has "OVER ()" after it, and an aggregate call may
// have a FILTER of its own.
std::string spellOperation(const dialect::Expr& node);

// Of a kKernel, to which StatementKernels gave this label.
std::string spellKernel(const dialect::Expr& node, std::string_view label);

}  // namespace sandur::engine
