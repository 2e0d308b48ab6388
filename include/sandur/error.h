#pragma once

#include <stdexcept>
#include <string>

namespace sandur {

enum class ErrorCode {
  kInvalidArgument,  // a wrong option, setting or argument
  kSyntax,           // SQL that does not parse
  kAnalysis,         // SQL that parses, but whose names or types do not fit
  kBadValue,         // a value that does not fit: overflow, a failed cast, NULL into NOT NULL
  kNotFound,
  kAlreadyExists,
  kUnsupported,    // valid input that Sandur cannot handle exactly
  kConflict,       // another writer's commit rules this one out; nothing was changed
  kCommitUnknown,  // the commit may or may not have happened
  kCorrupt,        // a damaged or missing file of a table
  kLimit,          // input past a documented limit
  kIo,
  kNotAllowed,
  kExpired,
  kUnreachable,
  kCancelled,
  kInternal,
};

// The one exception that Sandur throws. Its message names the cause, the place and the remedy.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace sandur
