#pragma once

namespace duckdb {
class DatabaseInstance;
class Expression;
}  // namespace duckdb

// Under ANSI, a division or a cast must fail only for rows that Spark would compute it for. Spark moves every
// filter as far down as it goes, and takes the operands of AND, OR and coalesce in turn. DuckDB leaves a
// filter that can fail above a projection, which then computes the rows that the filter was to remove; it
// reorders conditions; and outside a filter it computes all operands of an AND.
//
// So while a statement with ANSI's errors is optimized, nothing in it is marked as able to fail. Afterwards
// the marks come back, and each AND or OR over such a part becomes one of conditions_in_turn.h.
namespace sandur::engine {

void guardErrors(duckdb::DatabaseInstance& database);

// For the code that the optimizer calls: whether a part of `expr` can fail though it is not marked so, or is
// a TRY. Such a filter must stay in the plan, to be rewritten.
bool hidesFailure(const duckdb::Expression& expr);

}  // namespace sandur::engine
