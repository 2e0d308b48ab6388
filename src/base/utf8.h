#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sandur {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// The character at `offset`, which moves past it. Empty where the bytes are not UTF-8.
std::optional<char32_t> nextCodePoint(std::string_view text, size_t& offset);

// A low surrogate joins the high one that was appended just before it, as in Java's \u escapes.
void appendCodePoint(std::string& text, char32_t codePoint);

bool isValidUtf8(std::string_view text);

}  // namespace sandur
