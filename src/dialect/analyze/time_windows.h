#pragma once

#include "dialect/analyze/scope.h"

// window(time, duration[, slide[, start]]), which puts each row into the spans of time that hold it.
namespace sandur::dialect {

// `source`, with a row for each window and the hidden column `window`, if `select` calls that function.
Source withTimeWindow(Source source, const sql::Select& select, const Environment& environment);
// That column.
ExprPtr resolveTimeWindow(const sql::Expr& call, const Scope& scope);

}  // namespace sandur::dialect
