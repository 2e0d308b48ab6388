#include "serve/connect/status.h"

#include <fmt/format.h>
#include <status.pb.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/ids.h"
#include "base/utf8.h"
#include "serve/connect/exception_classes.h"
#include "serve/connect/plan/call_sites.h"

namespace sandur::connect {
namespace {

using ErrorDetails = proto::FetchErrorDetailsResponse::Error;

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

void addQueryContext(const Error& error, proto::FetchErrorDetailsResponse::SparkThrowable& throwable) {
  const auto* placed = dynamic_cast<const PlacedError*>(&error);
  if (placed == nullptr) return;
  auto& context = *throwable.add_query_contexts();
  if (const SqlPosition position = error.position().value_or(SqlPosition{}); position.line > 0) {
    return context.set_summary(
        fmt::format("== SQL (line {}, position {}) ==\n", position.line, position.column));
  }
  context.set_context_type(proto::FetchErrorDetailsResponse::QueryContext::DATAFRAME);
  context.set_fragment(placed->site->fragment);
  context.set_call_site(placed->site->place);
  context.set_summary(fmt::format("== DataFrame ==\n\"{}\" was called from\n{}\n", placed->site->fragment,
                                  placed->site->place));
}

ErrorDetails detailsOf(const Error& error) {
  constexpr size_t kMostMessageBytes = 1 << 16;
  const std::string_view message = error.what();
  ErrorDetails details;
  for (const std::string_view name : javaClassesOf(error)) details.add_error_type_hierarchy(name);
  details.set_message(
      (error.code() == ErrorCode::kCancelled ? fmt::format("[{}] ", error.errorClass()) : "") +
      replaceInvalidUtf8(message.size() > kMostMessageBytes ? shortenedForHeaders(message) : message));
  auto& throwable = *details.mutable_spark_throwable();
  for (const auto& [name, value] : error.parameters())
    (*throwable.mutable_message_parameters())[name] = replaceInvalidUtf8(value.substr(0, kMostMessageBytes));
  addQueryContext(error, throwable);
  return details;
}

}  // namespace

grpc::Status ErrorReports::statusOf(const Error& error) {
  const ErrorDetails details = detailsOf(error);
  const std::string message = replaceInvalidUtf8(shortenedForHeaders(details.message()));
  RichStatus status;
  status.set_code(grpc::StatusCode::INTERNAL);
  status.set_message(message);
  Detail& detail = *status.add_details();
  detail.set_type_url("type.googleapis.com/google.rpc.ErrorInfo");
  ErrorInfo& info = *detail.mutable_value();
  info.set_reason(details.error_type_hierarchy(0));
  info.set_domain("org.apache.spark");
  auto& metadata = *info.mutable_metadata();
  metadata["classes"] = nlohmann::json(javaClassesOf(error)).dump();
  if (!error.errorClass().empty()) metadata["errorClass"] = error.errorClass();
  if (!error.sqlState().empty()) metadata["sqlState"] = error.sqlState();
  if (message != details.message() || details.spark_throwable().ByteSizeLong() > 0)
    metadata["errorId"] = keep(details);
  return {grpc::StatusCode::INTERNAL, message, status.SerializeAsString()};
}

std::string ErrorReports::keep(ErrorDetails details) {
  constexpr size_t kMostKept = 200;
  const std::scoped_lock lock(mutex_);
  if (latest_.size() == kMostKept) latest_.pop_front();
  return latest_.emplace_back(randomUuid(), std::move(details)).first;
}

void ErrorReports::fetch(const std::string& id, proto::FetchErrorDetailsResponse& response) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(latest_, [&](const auto& entry) { return entry.first == id; });
  if (found == latest_.end()) return;
  response.set_root_error_idx(0);
  *response.add_errors() = std::move(found->second);
  latest_.erase(found);
}

}  // namespace sandur::connect
