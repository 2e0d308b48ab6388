#include "engine/errors.h"

#include <regex>

#include "base/error.h"

namespace sandur::engine {
namespace {

constexpr const char* kCodeKey = "sandur_code";
constexpr const char* kClassKey = "sandur_class";
constexpr const char* kLineKey = "sandur_line";
constexpr const char* kColumnKey = "sandur_column";
constexpr std::string_view kParameterPrefix = "sandur_parameter_";

using ExtraInfo = duckdb::unordered_map<std::string, std::string>;

ExtraInfo extraInfoOf(const Error& error) {
  const SqlPosition position = error.position().value_or(SqlPosition{});
  ExtraInfo info{{kCodeKey, std::to_string(static_cast<int>(error.code()))},
                 {kClassKey, std::string(error.errorClass())},
                 {kLineKey, std::to_string(position.line)},
                 {kColumnKey, std::to_string(position.column)}};
  for (const auto& [name, value] : error.parameters()) info[std::string(kParameterPrefix) + name] = value;
  return info;
}

Error errorFromExtraInfo(const ExtraInfo& info, const std::string& message) {
  const auto number = [&](const char* key) { return std::stoi(info.at(key)); };
  const SqlPosition position{number(kLineKey), number(kColumnKey)};
  Error::Parameters parameters;
  for (const auto& [key, value] : info) {
    if (key.starts_with(kParameterPrefix)) parameters[key.substr(kParameterPrefix.size())] = value;
  }
  return Error(static_cast<ErrorCode>(number(kCodeKey)), message, info.at(kClassKey),
               position.column > 0 ? std::optional(position) : std::nullopt)
      .withParameters(std::move(parameters));
}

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

// DuckDB 1.5.1 gives the failures below no type or extra info of their own, so within one type of exception
// only the wording tells them. Nothing else in Sandur may go by it.

bool isSpillFailure(const duckdb::ErrorData& error) {
  return error.Type() == duckdb::ExceptionType::IO &&
         error.RawMessage().find("/sandur-spill-") != std::string::npos;
}

bool isArrowOverflow(const duckdb::ErrorData& error) {
  return error.Type() == duckdb::ExceptionType::INVALID_INPUT &&
         error.RawMessage().starts_with("Arrow Appender");
}

bool isScalarSubqueryOverflow(const duckdb::ErrorData& error) {
  return error.Type() == duckdb::ExceptionType::INVALID_INPUT &&
         error.RawMessage().starts_with("More than one row returned by a subquery");
}

// DuckDB's own message goes on to advise settings that Sandur does not have.
Error memoryError(const std::string& text) {
  if (text.find("max_temp_directory_size") != std::string::npos) return spillError("the disk is nearly full");
  std::smatch sizes;
  const bool known = std::regex_search(text, sizes, std::regex(R"(/([0-9.]+ [A-Za-z]+) used\))"));
  return {ErrorCode::kLimit,
          fmt::format(
              "the query needs more memory than spark.sandur.memoryLimit allows{}, for a part that cannot "
              "spill to spark.sandur.spillFolder. Raise the limit, or lower spark.sandur.threads",
              known ? " (" + sizes.str(1) + ")" : "")};
}

}  // namespace

void throwIntoDuck(const Error& error) {
  throw duckdb::Exception(extraInfoOf(error), duckdb::ExceptionType::IO, error.what());
}

void throwCatchableIntoDuck(const Error& error) {
  throw duckdb::InvalidInputException(extraInfoOf(error), std::string(error.what()));
}

void throwFromDuck(const duckdb::ErrorData& error) { throw errorOf(error); }

Error spillError(std::string_view reason) {
  return {ErrorCode::kIo,
          fmt::format("the query needs more memory than spark.sandur.memoryLimit allows, and cannot spill to "
                      "disk ({}). Free some space, or set spark.sandur.spillFolder to another folder",
                      reason)};
}

Error errorOf(const duckdb::ErrorData& error) {
  const std::string& text = error.RawMessage();
  if (error.ExtraInfo().contains(kCodeKey)) return errorFromExtraInfo(error.ExtraInfo(), text);
  const ErrorCode code = codeOf(error.Type());
  if (code == ErrorCode::kCancelled) return {code, "the statement was cancelled"};
  if (code == ErrorCode::kInternal) return {code, "the query engine failed: " + text};
  if (code == ErrorCode::kLimit) return memoryError(text);
  if (isSpillFailure(error)) return spillError(text);
  if (isScalarSubqueryOverflow(error))
    return errorOfClass("SCALAR_SUBQUERY_TOO_MANY_ROWS"_class,
                        "More than one row came from a subquery that stands for one value");
  if (isArrowOverflow(error))
    return {ErrorCode::kLimit,
            "a batch of the result holds more than the 2 GB of text or list items that Arrow allows"};
  return {code, text};
}

}  // namespace sandur::engine
