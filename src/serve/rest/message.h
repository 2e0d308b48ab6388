#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/strings.h"
#include "sandur/error.h"
#include "table/json.h"

// Requests and responses, apart from the HTTP library.
namespace sandur::rest {

// NOLINTNEXTLINE(performance-enum-size)
enum Status : int {
  kOk = 200,
  kNoContent = 204,
  kBadRequest = 400,
  kUnauthorized = 401,
  kForbidden = 403,
  kNotFound = 404,
  kMethodNotAllowed = 405,
  kNotAcceptable = 406,  // what the protocol answers to an operation that a catalog lacks
  kConflict = 409,
  kTooLarge = 413,
  kServerError = 500,
  kUnavailable = 503,
};

struct Request {
  std::string_view method;
  std::string_view path;  // still percent-encoded
  Properties query;
  std::string_view body;
  // Whether a new table makes its namespace, as in SQL. The protocol's rule is that it does not.
  bool createsNamespaces = false;
};

struct Response {
  int status = kNoContent;
  std::string json;
};

// The protocol's IcebergErrorResponse. Clients choose their exception by the status and the `type`.
Response refusal(int status, std::string_view type, std::string_view message);
Response refusal(const Error& error);

// Whatever `read` finds wrong with the JSON becomes kInvalidArgument: it is the client's fault.
void readBody(const Request& request, const std::function<void(const JsonValue&)>& read);

Properties readStringMap(const std::optional<JsonValue>& json);
std::vector<std::string> readStrings(const JsonValue& json);
void writeStringMap(JsonWriter& out, const Properties& properties);
void writeStrings(JsonWriter& out, const std::vector<std::string>& strings);

// The page that the request asks for, of the sorted `names`, as the list `key`.
Response page(const Request& request, std::vector<std::string> names, std::string_view key,
              const std::function<void(JsonWriter&, const std::string& name)>& write);

}  // namespace sandur::rest
