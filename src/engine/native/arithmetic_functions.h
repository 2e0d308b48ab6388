#pragma once

#include <string_view>

namespace duckdb {
class ExtensionLoader;
}

namespace sandur::engine {

// Starts the name of each function that throws an error of ANSI mode.
inline constexpr std::string_view kExactPrefix = "sandur_exact_";

// Spark's operators, where DuckDB's own fail for what wraps around or is NULL, or fail with another error.
void registerArithmetic(duckdb::ExtensionLoader& loader);

}  // namespace sandur::engine
