#pragma once

#include <duckdb/function/scalar_function.hpp>

namespace sandur::dialect {

// sandur_call(signature, arguments...): runs a kernel for each row.
duckdb::ScalarFunction kernelFunction();

}  // namespace sandur::dialect
