#include "serve/connect/exception_classes.h"

#include <algorithm>
#include <map>

#include "base/strings.h"

namespace sandur::connect {
namespace {

using JavaClasses = std::vector<std::string_view>;

constexpr std::string_view kJavaAnalysis = "org.apache.spark.sql.AnalysisException";
constexpr std::string_view kJavaArgument = "java.lang.IllegalArgumentException";
constexpr std::string_view kJavaDateTime = "java.time.DateTimeException";
constexpr std::string_view kJavaRuntime = "java.lang.RuntimeException";
constexpr std::string_view kJavaSparkRuntime = "org.apache.spark.SparkRuntimeException";

// Where an error of a running query is no SparkRuntimeException. The first that has its class counts.
constexpr std::pair<std::string_view, std::string_view> kThrownAtRunTime[] = {
    {"java.lang.ArithmeticException",
     "ARITHMETIC_OVERFLOW BINARY_ARITHMETIC_OVERFLOW CAST_OVERFLOW CAST_OVERFLOW_IN_TABLE_INSERT "
     "DATETIME_OVERFLOW DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION DIVIDE_BY_ZERO INTERVAL_ARITHMETIC_OVERFLOW "
     "INTERVAL_DIVIDED_BY_ZERO NUMERIC_OUT_OF_SUPPORTED_RANGE NUMERIC_VALUE_OUT_OF_RANGE REMAINDER_BY_ZERO"},
    {"java.lang.ArrayIndexOutOfBoundsException",
     "INVALID_ARRAY_INDEX INVALID_ARRAY_INDEX_IN_ELEMENT_AT INVALID_BITMAP_POSITION"},
    {kJavaDateTime,
     "CANNOT_PARSE_TIME CANNOT_PARSE_TIMESTAMP DATETIME_FIELD_OUT_OF_BOUNDS INVALID_FRACTION_OF_SECOND "
     "INVALID_TIMEZONE"},
    {kJavaArgument,
     "CANNOT_DECODE_URL CONVERSION_INVALID_INPUT ILLEGAL_DAY_OF_WEEK INVALID_DATETIME_PATTERN INVALID_FORMAT "
     "INVALID_INTERVAL_FORMAT INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION INVALID_URL INVALID_UTF8_STRING "
     "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN "
     "INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE INVALID_PARAMETER_VALUE.CHARSET "
     "INVALID_PARAMETER_VALUE.DATETIME_UNIT INVALID_PARAMETER_VALUE.TIME_UNIT "
     "NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION ST_INVALID_SRID_VALUE"},
    {"org.apache.spark.SparkUpgradeException", "INCONSISTENT_BEHAVIOR_CROSS_VERSION"},
};

JavaClasses classesOfBadCast(const Error& error) {
  const std::string target = error.parameters()["targetType"];
  if (target.starts_with("\"DATE") || target.starts_with("\"TIME")) return {kJavaDateTime, kJavaRuntime};
  if (target == "\"BOOLEAN\"") return {kJavaSparkRuntime, kJavaRuntime};
  return {"java.lang.NumberFormatException", kJavaArgument};
}

JavaClasses classesAtRunTime(const Error& error) {
  const std::string_view name = error.errorClass();
  if (name == "CAST_INVALID_INPUT") return classesOfBadCast(error);
  const auto isOwn = [&](const std::string& listed) {
    return listed == name || listed == name.substr(0, name.find('.'));
  };
  for (const auto& [java, names] : kThrownAtRunTime) {
    if (std::ranges::any_of(split(names, ' '), isOwn)) return {java, kJavaRuntime};
  }
  return {error.code() == ErrorCode::kInvalidArgument ? kJavaArgument : kJavaSparkRuntime, kJavaRuntime};
}

}  // namespace

JavaClasses javaClassesOf(const Error& error) {
  constexpr std::string_view kConflict = "io.delta.exceptions.DeltaConcurrentModificationException";
  static const std::map<std::string_view, JavaClasses> kByName{
      {"DELTA_CONCURRENT_APPEND", {"io.delta.exceptions.ConcurrentAppendException", kConflict}},
      {"DELTA_CONCURRENT_DELETE_DELETE", {"io.delta.exceptions.ConcurrentDeleteDeleteException", kConflict}},
      {"DELTA_CONCURRENT_DELETE_READ", {"io.delta.exceptions.ConcurrentDeleteReadException", kConflict}},
      {"DELTA_CONCURRENT_TRANSACTION", {"io.delta.exceptions.ConcurrentTransactionException", kConflict}},
      {"DELTA_METADATA_CHANGED", {"io.delta.exceptions.MetadataChangedException", kConflict}},
      {"DELTA_PROTOCOL_CHANGED", {"io.delta.exceptions.ProtocolChangedException", kConflict}},
      {"INVALID_SCHEMA_TYPE_NON_STRUCT",
       {"org.apache.spark.sql.connect.common.InvalidPlanInput", kJavaRuntime}},
      {"PYTHON_EXCEPTION", {"org.apache.spark.api.python.PythonException", kJavaRuntime}},
      {"SQL_CONF_NOT_FOUND", {"org.apache.spark.SparkNoSuchElementException", kJavaRuntime}},
      {"STREAM_FAILED", {"org.apache.spark.sql.streaming.StreamingQueryException", "java.lang.Exception"}},
  };
  if (const auto found = kByName.find(error.errorClass()); found != kByName.end()) return found->second;
  switch (error.code()) {
    case ErrorCode::kSyntax: return {"org.apache.spark.sql.catalyst.parser.ParseException", kJavaAnalysis};
    case ErrorCode::kAnalysis:
    case ErrorCode::kNotFound:
    case ErrorCode::kAlreadyExists: return {kJavaAnalysis, "java.lang.Exception"};
    case ErrorCode::kUnsupported: return {"java.lang.UnsupportedOperationException", kJavaRuntime};
    default: return classesAtRunTime(error);
  }
}

}  // namespace sandur::connect
