#pragma once

#include "engine/lower/expression_lowering.h"

namespace sandur::engine {

// `value` as the field `index` of a struct_pack().
DuckExpr namedField(DuckExpr value, size_t index);
DuckExpr fieldOf(DuckExpr input, size_t index);
// `body`, in which `variable` is a struct of the namedFields `values`.
DuckExpr withVariable(const std::string& variable, duckdb::vector<DuckExpr> values, DuckExpr body);

// DuckDB cannot bind a lambda that reads the columns of another query than its list does. This hands every
// lambda in `tree` its columns as a variable. `variables` counts those, to keep their names apart.
void passColumnsToLambdas(DuckExpr& tree, size_t& variables);

}  // namespace sandur::engine
