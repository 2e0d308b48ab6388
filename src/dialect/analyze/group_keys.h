#pragma once

#include <functional>

#include "dialect/analyze/aggregation.h"
#include "dialect/analyze/scope.h"

// The GROUP BY of a SELECT.
namespace sandur::dialect {

// What an expression over a SELECT's scope reads of that SELECT's own results.
struct ResultsRead {
  bool aggregates = false;
  bool items = false;  // by their aliases
  bool later = false;  // windows or generators
};

// Gives the keys to `aggregation`. `scope` has the select list as its items. True for GROUP BY ALL.
bool resolveGroupBy(const sql::Select& select, const Scope& scope, Aggregation& aggregation,
                    const std::function<ResultsRead(const ExprPtr&)>& resultsRead);

}  // namespace sandur::dialect
