#include "base/percent.h"

#include "base/strings.h"

namespace sandur {
namespace {

constexpr size_t kEscapeLength = 3;

template <typename IsKept>
std::string encodeAllBut(std::string_view text, const IsKept& isKept) {
  std::string encoded;
  encoded.reserve(text.size());
  for (const char c : text) {
    if (isKept(c)) {
      encoded += c;
    } else {
      encoded.append(1, '%').append(toUpper(formatHex({&c, 1})));
    }
  }
  return encoded;
}

std::optional<std::string> escapedByteOf(std::string_view text) {
  return text.size() >= kEscapeLength && text[0] == '%' ? parseHex(text.substr(1, 2)) : std::nullopt;
}

}  // namespace

std::string percentEncode(std::string_view text, std::string_view kept) {
  return encodeAllBut(text, [&](char c) {
    return isAsciiLetter(c) || isAsciiDigit(c) || kept.find(c) != std::string_view::npos;
  });
}

std::string percentEncode(std::string_view text, const std::function<bool(char)>& isKept) {
  return encodeAllBut(text, isKept);
}

bool startsWithPercentEscape(std::string_view text) { return escapedByteOf(text).has_value(); }

std::string percentDecode(std::string_view text) {
  std::string decoded;
  decoded.reserve(text.size());
  for (size_t at = 0; (at = text.find('%')) != std::string_view::npos;) {
    const std::optional<std::string> byte = escapedByteOf(text.substr(at));
    decoded.append(text.substr(0, at)).append(byte.value_or("%"));
    text.remove_prefix(at + (byte ? kEscapeLength : 1));
  }
  decoded += text;
  return decoded;
}

}  // namespace sandur
