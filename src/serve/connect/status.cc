#include "serve/connect/status.h"

#include <fmt/format.h>
#include <status.pb.h>

#include <map>

#include "base/utf8.h"

namespace sandur::connect {
namespace {

// The Java class, and its superclass where clients look for that.
std::pair<std::string_view, std::string_view> classesOf(const Error& error) {
  static const std::map<std::string_view, std::string_view> kDeltaConflicts{
      {"DELTA_CONCURRENT_APPEND", "io.delta.exceptions.ConcurrentAppendException"},
      {"DELTA_CONCURRENT_DELETE_DELETE", "io.delta.exceptions.ConcurrentDeleteDeleteException"},
      {"DELTA_CONCURRENT_DELETE_READ", "io.delta.exceptions.ConcurrentDeleteReadException"},
      {"DELTA_CONCURRENT_TRANSACTION", "io.delta.exceptions.ConcurrentTransactionException"},
      {"DELTA_METADATA_CHANGED", "io.delta.exceptions.MetadataChangedException"},
      {"DELTA_PROTOCOL_CHANGED", "io.delta.exceptions.ProtocolChangedException"},
  };
  if (const auto found = kDeltaConflicts.find(error.errorClass()); found != kDeltaConflicts.end())
    return {found->second, "io.delta.exceptions.DeltaConcurrentModificationException"};
  if (error.errorClass() == "PYTHON_EXCEPTION")
    return {"org.apache.spark.api.python.PythonException", "java.lang.RuntimeException"};
  constexpr std::string_view kAnalysis = "org.apache.spark.sql.AnalysisException";
  constexpr std::string_view kRuntime = "java.lang.RuntimeException";
  if (error.errorClass() == "STREAM_FAILED")
    return {"org.apache.spark.sql.streaming.StreamingQueryException", "java.lang.Exception"};
  switch (error.code()) {
    case ErrorCode::kSyntax: return {"org.apache.spark.sql.catalyst.parser.ParseException", kAnalysis};
    case ErrorCode::kAnalysis:
    case ErrorCode::kNotFound:
    case ErrorCode::kAlreadyExists: return {kAnalysis, "java.lang.Exception"};
    case ErrorCode::kInvalidArgument: return {"java.lang.IllegalArgumentException", kRuntime};
    case ErrorCode::kUnsupported: return {"java.lang.UnsupportedOperationException", kRuntime};
    default: return {"org.apache.spark.SparkRuntimeException", kRuntime};
  }
}

// The message travels twice in headers, of which a client takes 8 kB: in base 64, and with each byte that is
// not plain ASCII as three. A traceback has its cause at the end, so the middle is what goes.
std::string shortenedForHeaders(std::string_view message) {
  constexpr int kRoom = 2700;
  const auto fitting = [&](auto next, int room) {
    size_t count = 0;
    for (; count < message.size() && room > 0; ++count, ++next)
      room -= *next < ' ' || *next > '~' || *next == '%' ? 2 : 1;
    return count;
  };
  const size_t head = fitting(message.begin(), kRoom / 3);
  const size_t tail = fitting(message.rbegin(), kRoom - kRoom / 3);
  if (head + tail >= message.size()) return std::string(message);
  return fmt::format("{} [...] {}", message.substr(0, head), message.substr(message.size() - tail));
}

}  // namespace

grpc::Status statusOf(const Error& error) {
  const std::string_view errorClass = error.errorClass();
  std::string message = error.code() == ErrorCode::kCancelled ? fmt::format("[{}] ", errorClass) : "";
  message += replaceInvalidUtf8(shortenedForHeaders(replaceInvalidUtf8(error.what())));

  RichStatus status;
  status.set_code(grpc::StatusCode::INTERNAL);
  status.set_message(message);
  Detail& detail = *status.add_details();
  detail.set_type_url("type.googleapis.com/google.rpc.ErrorInfo");
  ErrorInfo& info = *detail.mutable_value();
  const auto [own, base] = classesOf(error);
  info.set_reason(own);
  info.set_domain("org.apache.spark");
  (*info.mutable_metadata())["classes"] = fmt::format(R"(["{}","{}"])", own, base);
  if (!errorClass.empty()) (*info.mutable_metadata())["errorClass"] = errorClass;
  if (const std::string_view state = error.sqlState(); !state.empty())
    (*info.mutable_metadata())["sqlState"] = state;
  return {grpc::StatusCode::INTERNAL, message, status.SerializeAsString()};
}

}  // namespace sandur::connect
