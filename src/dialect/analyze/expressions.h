#pragma once

#include "dialect/analyze/scope.h"
#include "dialect/functions/functions.h"

namespace sandur::dialect {

ExprPtr resolveExpr(const sql::Expr& expr, const Scope& scope);
// A boolean of which only "true or not" matters.
ExprPtr resolveCondition(const sql::Expr& expr, const Scope& scope,
                         ErrorClass ifNotBoolean = "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN"_class);
// The same, but any value that can be cast to a boolean will do.
ExprPtr resolveHaving(const sql::Expr& expr, const Scope& scope);
// A literal. `what` starts the message when the expression is not constant.
ExprPtr resolveConstant(const sql::Expr& expr, const Environment& environment, std::string_view what);
// With stars expanded.
std::vector<Argument> resolveArguments(const sql::Expr& call, const Scope& scope);
ExprPtr resolveCall(const sql::Expr& call, const Scope& scope);

// Where a boolean stands in a tree of AND, OR and NOT.
struct Polarity {
  bool negated = false;
  bool inCondition = false;  // the tree is a whole condition
};
// A kScalarSubquery, kExists or kInSubquery.
ExprPtr resolveSubquery(const sql::Expr& expr, const Scope& scope, Polarity polarity);

// The OVER clause of `call`.
Window resolveWindow(const sql::Expr& call, const Scope& scope);

// The name that Spark gives to a select item without an alias, which was resolved with `notes`.
std::string automaticName(const sql::Expr& expr, const Notes& notes, const FunctionContext& context);
// How `expr` is spelled as a part of such a name.
std::string displayText(const sql::Expr& expr, const Notes& notes, const FunctionContext& context);
// The text of a literal cast to string; "null" for NULL.
std::string literalText(const ExprPtr& value, const FunctionContext& context);

}  // namespace sandur::dialect
