#pragma once

#include <duckdb/function/scalar_function.hpp>

#include "table/type.h"

namespace sandur::engine {

// sandur_call(label, arguments...): runs one of the StatementKernels for each row.
duckdb::ScalarFunction kernelFunction();

// Whether the call is one of a kernel that was resolved under ANSI, and so may throw that mode's errors.
bool isAnsiKernel(const duckdb::BoundFunctionExpression& call);

// Sets one row of a flat vector of toDuckType(type).
void writeValue(duckdb::Vector& vector, duckdb::idx_t row, const Value& value, const Type& type);

}  // namespace sandur::engine
