#pragma once

#include <string_view>
#include <vector>

#include "dialect/functions/definition.h"

// What each function does with collated strings. One that collation_rules.cc does not list refuses them, so a
// new function never compares their bytes by mistake.
namespace sandur::dialect {

// Whether an argument is collated, or has a rank to pass on.
bool involvesCollations(const FunctionCall& call);
// In place of call.compute(), for a call that does.
ExprPtr computeWithCollations(FunctionCall& call);

// Gives those arguments of the function that must have one collation the one that counts.
void unifyArguments(std::string_view function, std::vector<ExprPtr>& arguments);

// What a user wrote, under the default collation of the view that holds it.
ExprPtr writtenLiteral(const FunctionContext& context, const Value& value, const Type& type);
ExprPtr writtenCast(const FunctionContext& context, const ExprPtr& input, const Type& type, bool tries);
ExprPtr writtenCall(const FunctionContext& context, std::string_view function, ExprPtr result);

}  // namespace sandur::dialect
