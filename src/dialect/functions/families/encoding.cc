// Bytes as text, and text as bytes.
#include <algorithm>

#include "base/base64.h"
#include "base/strings.h"
#include "dialect/functions/definition.h"
#include "dialect/functions/values/charset.h"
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
      call.mismatch("DATATYPE_MISMATCH.INVALID_ARG_VALUE"_class,
                    "the format must be 'hex', 'base64' or 'utf-8'");
    return literal({}, call.result);
  }
  call.args = {call.args[0], stringLiteral(format)};
  return call.kernel(call.result);
}

template <bool kTries>
Value toBinary(Row& row) {
  auto bytes = row.text(1) == "hex" ? fromHex(row.text(0)) : fromStrictBase64(row.text(0));
  if (!bytes && !kTries)
    fail(ErrorCode::kBadValue, "CONVERSION_INVALID_INPUT"_class,
         "'{}' is not {}; try_to_binary gives NULL instead", row.text(0), row.text(1));
  return valueOf(std::move(bytes));
}

// A string is always UTF-8 here, so these read the bytes before they are cast to one.
ExprPtr resolveValidation(FunctionCall& call) {
  const Expr& text = *call.args[0];
  if (text.kind == Expr::Kind::kKernel && text.kernel->name.ends_with("_cast") &&
      text.args[0]->type.is(TypeKind::kBinary))
    call.args[0] = ExprPtr(text.args[0]);
  return call.kernel(call.result);
}

Value validatedUtf8(Row& row) {
  if (isValidUtf8(row.text(0))) return valueOf(row.text(0));
  fail(ErrorCode::kBadValue, "INVALID_UTF8_STRING"_class,
       "the bytes {} are not UTF-8; try_validate_utf8 gives NULL instead", toUpper(formatHex(row.text(0))));
}

constexpr Definition kEncoding[] = {
    {"is_valid_utf8", "string|binary -> boolean", resolveValidation,
     [](Row& r) { return valueOf(isValidUtf8(r.text(0))); }},
    {"make_valid_utf8", "string|binary -> string", resolveValidation,
     [](Row& r) { return valueOf(replaceInvalidUtf8(r.text(0))); }},
    {"validate_utf8", "string|binary -> string", resolveValidation, validatedUtf8},
    {"try_validate_utf8", "string|binary -> string", resolveValidation,
     [](Row& r) { return isValidUtf8(r.text(0)) ? valueOf(r.text(0)) : Value{}; }},
    {"base64", "binary -> string", base64Lines},
    {"unbase64", "string -> binary", unbase64},
    {"unhex", "string -> binary", [](Row& r) { return valueOf(fromHex(r.text(0))); }},
    {"encode", "string, string -> binary",
     [](Row& r) { return valueOf(r.prepared<Charset>(1, r.modes()).encode(r.text(0))); }},
    {"decode", "binary, string -> string",
     [](Row& r) { return valueOf(r.prepared<Charset>(1, r.modes()).decode(r.text(0))); }},
    {"to_binary", "string, string? -> binary", resolveToBinary, toBinary<false>},
    {"try_to_binary", "string, string? -> binary", resolveToBinary, toBinary<true>},
};

}  // namespace

Family encodingFamily() { return kEncoding; }

}  // namespace sandur::dialect
