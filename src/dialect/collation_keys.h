#pragma once

#include "dialect/operations.h"
#include "dialect/plan.h"

// An engine compares, orders and hashes strings by their bytes, and knows no collation. So wherever a
// primitive or a step of a plan would do that to a collated string, it is given the string's key: bytes that
// compare as the collation says. operation() and the engine's lowering call these, so nothing that builds a
// plan need know of them. And as a filter then reads no bare column, no scan skips a file by its byte order.
namespace sandur::dialect {

// `value` with the key, as binary, of each collated string in it.
ExprPtr collationKey(ExprPtr value);
// `value` as `type`, which differs from its own only in collations.
ExprPtr recollated(ExprPtr value, const Type& type);

// The operation over keys, or null if it needs none. Throws for one that would search or order the bytes.
ExprPtr operationOverKeys(Op op, const std::vector<ExprPtr>& operands, const Type& type);
// A kInSubquery over keys, or null if it needs none.
ExprPtr inSubqueryOverKeys(const Expr& node);
// A step that groups by keys, or null if it needs none. One of a group's strings stands for all.
PlanPtr stepOverKeys(const Plan& step);

}  // namespace sandur::dialect
