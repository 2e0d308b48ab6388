#include "serve/connect/status.h"

#include <fmt/format.h>
#include <status.pb.h>
#include <unicode/unistr.h>

namespace sandur::connect {
namespace {

// The Java class, and its superclass where clients look for that.
std::pair<std::string_view, std::string_view> classesOf(ErrorCode code) {
  constexpr std::string_view kAnalysis = "org.apache.spark.sql.AnalysisException";
  constexpr std::string_view kRuntime = "java.lang.RuntimeException";
  switch (code) {
    case ErrorCode::kSyntax: return {"org.apache.spark.sql.catalyst.parser.ParseException", kAnalysis};
    case ErrorCode::kAnalysis:
    case ErrorCode::kNotFound:
    case ErrorCode::kAlreadyExists: return {kAnalysis, "java.lang.Exception"};
    case ErrorCode::kInvalidArgument: return {"java.lang.IllegalArgumentException", kRuntime};
    case ErrorCode::kUnsupported: return {"java.lang.UnsupportedOperationException", kRuntime};
    default: return {"org.apache.spark.SparkRuntimeException", kRuntime};
  }
}

}  // namespace

grpc::Status statusOf(const Error& error) {
  // The message travels twice in headers, of which a client takes 8 kB.
  constexpr size_t kMostMessageBytes = 1200;
  std::string message = error.code() == ErrorCode::kCancelled ? "[OPERATION_CANCELED] " : "";
  icu::UnicodeString::fromUTF8(std::string_view(error.what()).substr(0, kMostMessageBytes))
      .toUTF8String(message);

  RichStatus status;
  status.set_code(grpc::StatusCode::INTERNAL);
  status.set_message(message);
  Detail& detail = *status.add_details();
  detail.set_type_url("type.googleapis.com/google.rpc.ErrorInfo");
  ErrorInfo& info = *detail.mutable_value();
  const auto [own, base] = classesOf(error.code());
  info.set_reason(own);
  info.set_domain("org.apache.spark");
  (*info.mutable_metadata())["classes"] = fmt::format(R"(["{}","{}"])", own, base);
  if (message.starts_with('['))
    (*info.mutable_metadata())["errorClass"] = message.substr(1, message.find(']') - 1);
  return {grpc::StatusCode::INTERNAL, message, status.SerializeAsString()};
}

}  // namespace sandur::connect
