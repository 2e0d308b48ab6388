#pragma once

#include <duckdb/function/aggregate_function.hpp>

namespace sandur::engine {

// sandur_sum(value) of decimals with 10 digits or more. As in Spark, the result has 10 digits more, up to 38,
// and is NULL where those are too few.
duckdb::AggregateFunction decimalSumFunction();
// sandur_exact_sum: the same, but a sum that overflows is an error.
duckdb::AggregateFunction exactDecimalSumFunction();

}  // namespace sandur::engine
