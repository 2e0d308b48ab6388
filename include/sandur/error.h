#pragma once

#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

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

// Counted from 1, in characters, within the whole script. Line 0 stands for no place in SQL text; with a
// column, it is the number of a call in the program that made a DataFrame.
struct SqlPosition {
  int line = 0;
  int column = 0;
};

// The one exception that Sandur throws. Its message names the cause, the place and the remedy. It is for
// people: programs go by the fields.
class Error : public std::runtime_error {
 public:
  using Parameters = std::map<std::string, std::string>;

  Error(ErrorCode code, const std::string& message) : Error(code, message, "", std::nullopt) {}
  // The message is taken as it is.
  Error(ErrorCode code, const std::string& message, std::string_view errorClass,
        std::optional<SqlPosition> position);

  ErrorCode code() const noexcept { return code_; }
  // Spark's name for this kind of error, such as "TABLE_OR_VIEW_NOT_FOUND" or
  // "UNRESOLVED_COLUMN.WITH_SUGGESTION", and its SQLSTATE, such as "42P01". They are empty for an error that
  // Spark does not have.
  std::string_view errorClass() const noexcept { return class_ ? *class_ : std::string_view(); }
  std::string_view sqlState() const noexcept;
  // Spark's message parameters, such as relationName. Only some errors have them.
  Parameters parameters() const { return parameters_ ? *parameters_ : Parameters{}; }
  // The place in SQL text that the message names.
  std::optional<SqlPosition> position() const noexcept { return position_; }

  // The same fields with another message, which should hold this one.
  Error reworded(const std::string& message) const;
  Error withParameters(Parameters parameters) const;
  // With this position, and " (line 3, column 14)" after its message. An error that has a position keeps it,
  // since the innermost one is the most exact.
  Error at(SqlPosition position) const;

 private:
  ErrorCode code_;
  std::shared_ptr<const std::string> class_;  // so that a copy cannot throw
  std::shared_ptr<const Parameters> parameters_;
  std::optional<SqlPosition> position_;
};

}  // namespace sandur
