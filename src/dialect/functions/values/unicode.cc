#include "dialect/functions/values/unicode.h"

#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include "base/error.h"
#include "base/strings.h"

namespace sandur::dialect {
namespace {

std::string utf8Of(const icu::UnicodeString& text) {
  std::string result;
  return text.toUTF8String(result);
}

std::string repairedUtf8(std::string bytes) {
  // Java replaces a surrogate that is written as UTF-8 once, and ICU once for each byte.
  for (size_t at = 0; (at = bytes.find('\xed', at)) != std::string::npos; ++at) {
    if ((bytes[at + 1] & 0xe0) == 0xa0) bytes.replace(at, startsCharacter(bytes[at + 2]) ? 2 : 3, "\ufffd");
  }
  return replaceInvalidUtf8(bytes);
}

enum class Charset { kUtf8, kAscii, kLatin1, kUtf16, kUtf16Big, kUtf16Little };

Charset charsetNamed(std::string_view name) {
  const std::string upper = toUpper(name);
  if (upper == "UTF-8" || upper == "UTF8") return Charset::kUtf8;
  if (upper == "US-ASCII" || upper == "ASCII") return Charset::kAscii;
  if (upper == "ISO-8859-1" || upper == "LATIN1") return Charset::kLatin1;
  if (upper == "UTF-16") return Charset::kUtf16;
  if (upper == "UTF-16BE") return Charset::kUtf16Big;
  if (upper == "UTF-16LE") return Charset::kUtf16Little;
  fail(ErrorCode::kUnsupported,
       "the character set '{}' is not supported; use UTF-8, UTF-16, UTF-16BE, UTF-16LE, ISO-8859-1 or "
       "US-ASCII",
       name);
}

}  // namespace

std::string upperCase(std::string_view text) {
  return isAscii(text) ? toUpper(text)
                       : utf8Of(icu::UnicodeString::fromUTF8(text).toUpper(icu::Locale::getRoot()));
}

std::string lowerCase(std::string_view text) {
  return isAscii(text) ? toLower(text)
                       : utf8Of(icu::UnicodeString::fromUTF8(text).toLower(icu::Locale::getRoot()));
}

char32_t titleCase(char32_t codePoint) { return u_totitle(static_cast<UChar32>(codePoint)); }

std::string encodeText(std::string_view text, std::string_view charset) {
  const Charset kind = charsetNamed(charset);
  if (kind == Charset::kUtf8) return std::string(text);
  std::string bytes = kind == Charset::kUtf16 && !text.empty() ? "\xfe\xff" : "";
  if (kind == Charset::kAscii || kind == Charset::kLatin1) {
    const char32_t limit = kind == Charset::kAscii ? 0x80 : 0x100;
    for (const char32_t c : toCodePoints(text)) bytes += c < limit ? static_cast<char>(c) : '?';
    return bytes;
  }
  const auto units = icu::UnicodeString::fromUTF8(text);
  const int firstShift = kind == Charset::kUtf16Little ? 0 : 8;
  for (int32_t i = 0; i < units.length(); ++i) {
    bytes += static_cast<char>(units[i] >> firstShift);
    bytes += static_cast<char>(units[i] >> (8 - firstShift));
  }
  return bytes;
}

std::string decodeText(std::string_view bytes, std::string_view charset) {
  const Charset kind = charsetNamed(charset);
  if (kind == Charset::kUtf8) return repairedUtf8(std::string(bytes));
  if (kind == Charset::kAscii || kind == Charset::kLatin1) {
    std::string text;
    for (const unsigned char c : bytes)
      appendCodePoint(text, c < 0x80 || kind == Charset::kLatin1 ? c : 0xfffd);
    return text;
  }
  const bool marked =
      kind == Charset::kUtf16 && (bytes.starts_with("\xfe\xff") || bytes.starts_with("\xff\xfe"));
  const int high = kind == Charset::kUtf16Little || (marked && bytes[0] == '\xff') ? 1 : 0;
  icu::UnicodeString units;
  for (bytes.remove_prefix(marked ? 2 : 0); bytes.size() >= 2; bytes.remove_prefix(2)) {
    units.append(static_cast<char16_t>(static_cast<uint8_t>(bytes[high]) << 8 |
                                       static_cast<uint8_t>(bytes[1 - high])));
  }
  if (!bytes.empty()) units.append(u'\ufffd');
  return utf8Of(units);
}

void checkResultSize(int64_t bytes) {
  if (bytes > int64_t{1} << 30) fail(ErrorCode::kLimit, "a string or an array would take more than 1 GiB");
}

}  // namespace sandur::dialect
