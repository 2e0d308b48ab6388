#include "base/utf8.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>

namespace sandur {
namespace {

constexpr char32_t kReplacementCharacter = U'\uFFFD';

// Negative where the bytes are not UTF-8.
inline UChar32 decodeNext(std::string_view text, size_t& offset) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  UChar32 codePoint = 0;
  U8_NEXT(bytes, offset, text.size(), codePoint);  // NOLINT(bugprone-inc-dec-in-conditions): in ICU's macro
  return codePoint;
}

}  // namespace

bool isAscii(std::string_view bytes) {
  unsigned char all = 0;
  for (const char c : bytes) all |= c;
  return all < 0x80;
}

bool isValidUtf8(std::string_view bytes) {
  for (size_t offset = 0; offset < bytes.size();) {
    if (decodeNext(bytes, offset) < 0) return false;
  }
  return true;
}

std::string replaceInvalidUtf8(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  size_t copied = 0;
  for (size_t offset = 0; offset < bytes.size();) {
    const size_t start = offset;
    if (decodeNext(bytes, offset) >= 0) continue;
    appendCodePoint(text.append(bytes.substr(copied, start - copied)), kReplacementCharacter);
    copied = offset;
  }
  text += bytes.substr(copied);
  return text;
}

std::optional<char32_t> nextCodePoint(std::string_view text, size_t& offset) {
  const UChar32 codePoint = decodeNext(text, offset);
  if (codePoint < 0) return std::nullopt;
  return codePoint;
}

std::u32string toCodePoints(std::string_view text) {
  std::u32string codePoints;
  for (size_t offset = 0; offset < text.size();) {
    const UChar32 codePoint = decodeNext(text, offset);
    codePoints += codePoint < 0 ? kReplacementCharacter : static_cast<char32_t>(codePoint);
  }
  return codePoints;
}

void appendCodePoint(std::string& text, char32_t codePoint) {
  if (U16_IS_TRAIL(codePoint) && text.size() >= 3) {
    const auto* last = reinterpret_cast<const uint8_t*>(text.data() + text.size() - 3);
    if (last[0] == 0xED && (last[1] & 0xF0) == 0xA0) {
      codePoint = U16_GET_SUPPLEMENTARY(0xD000 | ((last[1] & 0x3F) << 6) | (last[2] & 0x3F), codePoint);
      text.resize(text.size() - 3);
    }
  }
  std::array<char, U8_MAX_LENGTH> bytes{};
  size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, codePoint);
  text.append(bytes.data(), length);
}

int64_t characterCount(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return startsCharacter(byte); });
}

size_t characterOffset(std::string_view text, int64_t index) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (startsCharacter(text[at]) && index-- <= 0) return at;
  }
  return text.size();
}

std::string_view firstCodePoints(std::string_view text, size_t count) {
  return count >= text.size() ? text : text.substr(0, characterOffset(text, static_cast<int64_t>(count)));
}

std::vector<std::string_view> charactersOf(std::string_view text) {
  std::vector<std::string_view> characters;
  while (!text.empty()) {
    characters.push_back(text.substr(0, characterOffset(text, 1)));
    text.remove_prefix(characters.back().size());
  }
  return characters;
}

}  // namespace sandur
