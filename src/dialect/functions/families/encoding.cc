// Bytes as text, and text as bytes.
#include <algorithm>

#include "base/base64.h"
#include "base/strings.h"
#include "dialect/functions/definition.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

Value base64Lines(Row& row) {
  constexpr size_t kLineBytes = 57;
  const std::string_view bytes = row.text(0);
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += kLineBytes) {
    if (at > 0) text += "\r\n";
    text += encodeBase64(bytes.substr(at, kLineBytes));
  }
  return valueOf(std::move(text));
}

Value unbase64(Row& row) {
  auto bytes = decodeBase64(row.text(0));
  if (!bytes) fail(ErrorCode::kBadValue, "'{}' is not base64; try_to_binary gives NULL instead", row.text(0));
  return valueOf(std::move(bytes));
}

std::optional<std::string> fromHex(std::string_view text) {
  return text.size() % 2 == 0 ? parseHex(text) : parseHex(fmt::format("0{}", text));
}

// Allows white space, but nothing else that is not base64.
std::optional<std::string> fromStrictBase64(std::string_view text) {
  const auto allowed = [](char c) {
    return isBase64Digit(c) || c == '=' || c == ' ' || (c >= '\t' && c <= '\r');
  };
  const auto padding = std::ranges::count(text, '=');
  const bool whole =
      padding == 0 || (padding <= 2 && (std::ranges::count_if(text, isBase64Digit) + padding) % 4 == 0);
  return whole && std::ranges::all_of(text, allowed) ? decodeBase64(text) : std::nullopt;
}

ExprPtr resolveToBinary(FunctionCall& call) {
  const Value written = call.size() > 1 ? call.constant(1) : valueOf("hex");
  const std::string format = written.isNull() ? "" : toLower(written.asString());
  if (format == "utf-8" || format == "utf8") return castTo(call.context, call.args[0], call.result);
  if (format != "hex" && format != "base64") {
    if (!written.isNull() && call.name == "to_binary")
      call.mismatch("the format must be 'hex', 'base64' or 'utf-8'");
    return literal({}, call.result);
  }
  call.args = {call.args[0], stringLiteral(format)};
  return call.kernel(call.result);
}

template <bool kTries>
Value toBinary(Row& row) {
  auto bytes = row.text(1) == "hex" ? fromHex(row.text(0)) : fromStrictBase64(row.text(0));
  if (!bytes && !kTries)
    fail(ErrorCode::kBadValue, "'{}' is not {}; try_to_binary gives NULL instead", row.text(0), row.text(1));
  return valueOf(std::move(bytes));
}

constexpr Definition kEncoding[] = {
    {"base64", "binary -> string", base64Lines},
    {"unbase64", "string -> binary", unbase64},
    {"unhex", "string -> binary", [](Row& r) { return valueOf(fromHex(r.text(0))); }},
    {"encode", "string, string -> binary", [](Row& r) { return valueOf(encodeText(r.text(0), r.text(1))); }},
    {"decode", "binary, string -> string", [](Row& r) { return valueOf(decodeText(r.text(0), r.text(1))); }},
    {"to_binary", "string, string? -> binary", resolveToBinary, toBinary<false>},
    {"try_to_binary", "string, string? -> binary", resolveToBinary, toBinary<true>},
};

}  // namespace

Family encodingFamily() { return kEncoding; }

}  // namespace sandur::dialect
