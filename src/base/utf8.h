#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// A character is a code point, as it is to Spark's string functions and to Iceberg's truncate.
namespace sandur {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr bool startsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

bool isAscii(std::string_view bytes);
bool isValidUtf8(std::string_view bytes);
// With U+FFFD for each "maximal subpart" that is not UTF-8 (The Unicode Standard, 3.9).
std::string replaceInvalidUtf8(std::string_view bytes);

// The character at `offset`, which moves past it. Empty where the bytes are not UTF-8.
std::optional<char32_t> nextCodePoint(std::string_view text, size_t& offset);
// With U+FFFD where the bytes are not UTF-8.
std::u32string toCodePoints(std::string_view text);
// A low surrogate joins the high one that was appended just before it, as in Java's \u escapes. One that
// stays alone leaves the text invalid.
void appendCodePoint(std::string& text, char32_t codePoint);

// These take the text to be valid, and stay within it if it is not.
int64_t characterCount(std::string_view text);
// Where the character with this index starts; the text's size when it has no more.
size_t characterOffset(std::string_view text, int64_t index);
std::string_view firstCodePoints(std::string_view text, size_t count);
std::vector<std::string_view> charactersOf(std::string_view text);

}  // namespace sandur
