#include "base/utf8.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>

namespace sandur {

std::optional<char32_t> nextCodePoint(std::string_view text, size_t& offset) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data() + offset);
  const auto available = static_cast<int32_t>(std::min<size_t>(text.size() - offset, U8_MAX_LENGTH));
  int32_t length = 0;
  UChar32 codePoint = 0;
  U8_NEXT(bytes, length, available, codePoint);  // NOLINT(bugprone-inc-dec-in-conditions): in ICU's macro
  offset += length;
  if (codePoint < 0) return std::nullopt;
  return codePoint;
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

bool isValidUtf8(std::string_view text) {
  for (size_t offset = 0; offset < text.size();) {
    if (!nextCodePoint(text, offset)) return false;
  }
  return true;
}

}  // namespace sandur
