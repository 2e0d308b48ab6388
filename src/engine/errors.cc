#include "engine/errors.h"

#include <regex>

namespace sandur::engine {
namespace {

constexpr const char* kCodeKey = "sandur_code";

ErrorCode codeOf(duckdb::ExceptionType type) {
  using enum duckdb::ExceptionType;
  switch (type) {
    case INTERRUPT: return ErrorCode::kCancelled;
    case OUT_OF_MEMORY: return ErrorCode::kLimit;
    case IO: return ErrorCode::kIo;
    case NOT_IMPLEMENTED: return ErrorCode::kUnsupported;
    case BINDER:
    case CATALOG: return ErrorCode::kAnalysis;
    case INTERNAL:
    case FATAL: return ErrorCode::kInternal;
    default: return ErrorCode::kBadValue;
  }
}

}  // namespace

void throwIntoDuck(const Error& error) {
  throw duckdb::Exception({{kCodeKey, std::to_string(static_cast<int>(error.code()))}},
                          duckdb::ExceptionType::IO, error.what());
}

void throwFromDuck(const duckdb::ErrorData& error) {
  if (const auto own = error.ExtraInfo().find(kCodeKey); own != error.ExtraInfo().end()) {
    throw Error(static_cast<ErrorCode>(std::stoi(own->second)), error.RawMessage());
  }
  const ErrorCode code = codeOf(error.Type());
  if (code == ErrorCode::kCancelled) fail(code, "the statement was cancelled");
  if (code == ErrorCode::kInternal) fail(code, "the query engine failed: {}", error.RawMessage());
  if (error.RawMessage().starts_with("JSON transform error")) {
    // It names the file by its decodedPath(), and advises options that Sandur does not have.
    throw Error(code,
                std::regex_replace(error.RawMessage(), std::regex("<text [^>]*>|\\nTry setting .*"), ""));
  }
  throw Error(code, error.RawMessage());
}

}  // namespace sandur::engine
