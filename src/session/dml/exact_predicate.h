#pragma once

#include <optional>
#include <vector>

#include "dialect/analyze/analyzer.h"
#include "table/predicate.h"

namespace sandur::session {

// Each row meets exactly one of the two.
struct SplitPredicate {
  Predicate holds;
  Predicate fails;  // where the condition is false or NULL
};

// For a condition that only compares top-level columns with constants; else nothing. `columns` begin with
// the schema's.
std::optional<SplitPredicate> exactPredicate(const sql::Expr& condition, const Schema& schema,
                                             const std::vector<dialect::ScopeColumn>& columns,
                                             const dialect::AnalysisContext& analysis);

}  // namespace sandur::session
