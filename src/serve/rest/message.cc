#include "serve/rest/message.h"

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "table/value_text.h"

namespace sandur::rest {

Response refusal(int status, std::string_view type, std::string_view message) {
  JsonWriter out;
  out.beginObject().key("error").beginObject().key("message");
  out.string(isValidUtf8(message) ? std::string(message) : fmt::format("{:?}", message));
  out.key("type").string(type).key("code").number(status);
  return {status, out.endObject().endObject().take()};
}

Response refusal(const Error& error) {
  const auto as = [&](int status, std::string_view type) { return refusal(status, type, error.what()); };
  switch (error.code()) {
    case ErrorCode::kInvalidArgument:
    case ErrorCode::kSyntax:
    case ErrorCode::kAnalysis:
    case ErrorCode::kBadValue:
    case ErrorCode::kUnsupported:
    case ErrorCode::kLimit: return as(kBadRequest, "BadRequestException");
    case ErrorCode::kNotFound: return as(kNotFound, "NotFoundException");
    case ErrorCode::kAlreadyExists: return as(kConflict, "AlreadyExistsException");
    case ErrorCode::kConflict: return as(kConflict, "CommitFailedException");
    case ErrorCode::kNotAllowed: return as(kForbidden, "ForbiddenException");
    case ErrorCode::kCommitUnknown: return as(kServerError, "CommitStateUnknownException");
    case ErrorCode::kIo:
    case ErrorCode::kExpired:
    case ErrorCode::kUnreachable:
    case ErrorCode::kCancelled: return as(kUnavailable, "ServiceUnavailableException");
    case ErrorCode::kCorrupt:
    case ErrorCode::kInternal: break;
  }
  return as(kServerError, "ServiceFailureException");
}

void readBody(const Request& request, const std::function<void(const JsonValue&)>& read) {
  try {
    read(JsonDocument(request.body).root());
  } catch (const Error& error) {
    fail(ErrorCode::kInvalidArgument, "Cannot use the request's body: {}", error.what());
  }
}

Properties readStringMap(const std::optional<JsonValue>& json) {
  Properties properties;
  if (!json) return properties;
  json->forEachMember(
      [&](std::string_view key, const JsonValue& value) { properties[std::string(key)] = value.asString(); });
  return properties;
}

std::vector<std::string> readStrings(const JsonValue& json) {
  std::vector<std::string> strings;
  for (const JsonValue& item : json.items()) strings.emplace_back(item.asString());
  return strings;
}

void writeStringMap(JsonWriter& out, const Properties& properties) {
  out.beginObject();
  for (const auto& [key, value] : properties) out.key(key).string(value);
  out.endObject();
}

void writeStrings(JsonWriter& out, const std::vector<std::string>& strings) {
  out.array(strings, [&](const std::string& text) { out.string(text); });
}

// A token is the last name of its page, so names that come and go between pages hide no others.
Response page(const Request& request, std::vector<std::string> names, std::string_view key,
              const std::function<void(JsonWriter&, const std::string&)>& write) {
  constexpr int64_t kDefaultPageSize = 1000;
  const int64_t size = integerProperty(request.query, "pageSize", kDefaultPageSize);
  const std::optional<std::string> after = parseHex(propertyOr(request.query, "pageToken", ""));
  if (size < 1) fail(ErrorCode::kInvalidArgument, "pageSize must be at least 1");
  if (!after) fail(ErrorCode::kInvalidArgument, "pageToken must be empty, or an earlier next-page-token");

  std::erase_if(names, [&](const std::string& name) { return name <= *after || !isValidUtf8(name); });
  const bool hasMore = request.query.contains("pageToken") && std::ssize(names) > size;
  if (hasMore) names.resize(size);
  JsonWriter out;
  out.beginObject().key(key).array(names, [&](const std::string& name) { write(out, name); });
  out.key("next-page-token").raw(hasMore ? fmt::format("\"{}\"", formatHex(names.back())) : "null");
  return {kOk, out.endObject().take()};
}

}  // namespace sandur::rest
