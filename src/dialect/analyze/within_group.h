#pragma once

#include <string>
#include <vector>

#include "dialect/analyze/scope.h"
#include "dialect/functions/functions.h"

namespace sandur::dialect {

// Checks a call's WITHIN GROUP clause, or its lack of one, and makes arguments of it. `function` may become
// the one that takes them.
void applyWithinGroup(const sql::Expr& call, const Scope& scope, std::string& function,
                      std::vector<Argument>& arguments);

}  // namespace sandur::dialect
