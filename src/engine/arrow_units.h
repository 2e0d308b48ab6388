#pragma once

#include <duckdb/common/arrow/arrow.hpp>
#include <duckdb/function/scalar_function.hpp>
#include <string>

#include "table/type.h"

// Spark counts time in microseconds. DuckDB would cut Arrow's nanoseconds, and has no type for its durations,
// so it is shown such values as plain integers, which are then converted exactly.
namespace sandur::engine {

// Makes integers of those types at any depth.
void hideTimeUnits(ArrowSchema& schema);

// Gives `type`, which was read from the hidden form of `schema`, the types that were hidden. The result is
// the second argument of the function below, and is empty when there is nothing to convert.
std::string restoreTimeTypes(const ArrowSchema& schema, Type& type);

// sandur_micros(value, units, column): the value with its hidden integers in microseconds. It fails where
// digits would be lost.
inline constexpr const char* kArrowUnitsFunction = "sandur_micros";
duckdb::ScalarFunction arrowUnitsFunction();

}  // namespace sandur::engine
