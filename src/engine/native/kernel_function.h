#pragma once

#include <duckdb/function/scalar_function.hpp>

#include "table/type.h"

namespace sandur::dialect {

// sandur_call(signature, arguments...): runs a kernel for each row.
duckdb::ScalarFunction kernelFunction();

// Sets one row of a flat vector of toDuckType(type).
void writeValue(duckdb::Vector& vector, duckdb::idx_t row, const Value& value, const Type& type);

}  // namespace sandur::dialect
