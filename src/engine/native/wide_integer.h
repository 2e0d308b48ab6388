#pragma once

#include <duckdb/common/hugeint.hpp>

#include "table/value.h"

// Each operator of DuckDB's hugeint_t is a call into its library, so hot loops compute in Int128.
namespace sandur::engine {

inline Int128 widened(int64_t value) { return value; }
inline Int128 widened(duckdb::hugeint_t value) { return Int128{value.upper} << 64 | value.lower; }
inline duckdb::hugeint_t toHugeint(Int128 value) {
  return {static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value)};
}

}  // namespace sandur::engine
