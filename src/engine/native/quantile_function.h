#pragma once

#include <duckdb/function/aggregate_function.hpp>

namespace sandur::engine {

// sandur_quantiles(value, frequency, request) gives the list that a QuantileRequest asks for; NULL for no
// values.
duckdb::AggregateFunction quantileFunction();

}  // namespace sandur::engine
