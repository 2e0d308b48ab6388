#pragma once

#include <span>
#include <vector>

#include "dialect/expr.h"

// Which collation counts where strings meet. One that COLLATE gives comes first, then that of a column, a
// subquery or a cast of a string, and last that of a literal. A function's result ranks as the best of its
// arguments. Two of one rank that differ are an error if they are explicit, and else indeterminate.
namespace sandur::dialect {

// The strings of a type, at any depth.
std::vector<const Type*> stringsIn(const Type& type);

// One for each of stringsIn(value->type).
std::vector<CollationRank> ranksOf(const ExprPtr& value);
ExprPtr withRanks(const ExprPtr& value, std::vector<CollationRank> ranks);
ExprPtr withRank(const ExprPtr& value, CollationRank rank);
// `result`, ranked as the function of `arguments` that it is.
ExprPtr rankedAsResult(const ExprPtr& result, std::span<const ExprPtr> arguments);

// Gives the strings of these values the collation that counts. Throws COLLATION_MISMATCH.
void unifyCollations(const std::vector<ExprPtr*>& values);

}  // namespace sandur::dialect
