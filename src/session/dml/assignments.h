#pragma once

#include <string>
#include <vector>

#include "dialect/analyze/analyzer.h"
#include "sql/statement.h"

// Turns SET and INSERT clauses into whole rows, in the types that a scan of the table gives.
namespace sandur::session {

struct AssignedValue {
  std::vector<const Field*> path;  // from a column down to the field that is set
  dialect::ExprPtr value;
};

// `targets` are the table's columns, and `scope` is what the values may refer to.
std::vector<AssignedValue> analyzeAssignments(const std::vector<sql::Assignment>& assignments,
                                              const Schema& schema,
                                              const std::vector<dialect::ScopeColumn>& targets,
                                              const std::vector<dialect::ScopeColumn>& scope,
                                              const dialect::AnalysisContext& analysis);

// What a column gets when an INSERT leaves it out.
dialect::ExprPtr defaultValueOf(const Field& field);
// Whether `value` is the word DEFAULT, and no column.
bool meansDefault(const sql::Expr& value, const std::vector<dialect::ScopeColumn>& scope);

// One value for each column: the assigned one, or else the one in `otherwise`.
std::vector<dialect::ExprPtr> assignedRow(const Schema& schema, const std::vector<AssignedValue>& values,
                                          const std::vector<dialect::ExprPtr>& otherwise,
                                          const dialect::FunctionContext& functions);

}  // namespace sandur::session
