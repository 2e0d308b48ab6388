#pragma once

#include <duckdb/function/aggregate_function.hpp>

namespace sandur::engine {

// sandur_accumulate(item, request): Op::kAccumulate.
duckdb::AggregateFunction accumulateFunction();

}  // namespace sandur::engine
