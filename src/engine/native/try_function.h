#pragma once

#include <duckdb/function/scalar_function.hpp>
#include <duckdb/planner/expression.hpp>

// DuckDB 1.5.1's TRY has two faults, and these go around them.
namespace sandur::engine {

// sandur_try(value) binds to TRY. Written so, TRY itself would not see the parameters of a lambda.
duckdb::ScalarFunction tryFunction();

// Where only some rows reach it, as below a CASE, TRY gives the values of other rows. This computes it over a
// chunk of just those. It cannot be serialized, so it is for a plan that has been optimized.
duckdb::unique_ptr<duckdb::Expression> overOwnRows(duckdb::unique_ptr<duckdb::Expression> attempt);

}  // namespace sandur::engine
