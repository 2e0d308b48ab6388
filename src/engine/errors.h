#pragma once

#include <duckdb/common/error_data.hpp>

#include "base/error.h"

// DuckDB keeps only the text of a foreign exception, so an Error crosses it in disguise.
namespace sandur::engine {

[[noreturn]] void throwIntoDuck(const Error& error);
// As the kind of exception that becomes NULL under TRY().
[[noreturn]] void throwCatchableIntoDuck(const Error& error);
[[noreturn]] void throwFromDuck(const duckdb::ErrorData& error);

// What throwFromDuck throws.
Error errorOf(const duckdb::ErrorData& error);
// That spilled rows could not be written or read, for this reason.
Error spillError(std::string_view reason);

// For code that DuckDB calls.
template <typename Work>
auto insideDuck(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throwIntoDuck(error);
  }
}

// The same for the computation of a value, whose kBadValue becomes NULL under TRY().
template <typename Work>
auto catchablyInsideDuck(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kBadValue) throwCatchableIntoDuck(error);
    throwIntoDuck(error);
  }
}

// For code that calls DuckDB.
template <typename Work>
auto outsideDuck(const Work& work) {
  try {
    return work();
  } catch (const duckdb::Exception& error) {
    throwFromDuck(duckdb::ErrorData(error));
  }
}

}  // namespace sandur::engine
