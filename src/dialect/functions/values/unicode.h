#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Text is valid UTF-8, and a character is a code point.
namespace sandur::dialect {

constexpr bool isAsciiDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isAsciiLetter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

bool isAscii(std::string_view text);
bool isValidUtf8(std::string_view bytes);

int64_t characterCount(std::string_view text);
// Where the character with this index starts; the text's size when it has no more.
size_t characterOffset(std::string_view text, int64_t index);
std::vector<std::string_view> charactersOf(std::string_view text);

std::u32string toCodePoints(std::string_view text);
void appendCodePoint(std::string& text, char32_t codePoint);

std::string upperCase(std::string_view text);
std::string lowerCase(std::string_view text);
char32_t titleCase(char32_t codePoint);

// Between UTF-8 and one of the six character sets that every Java has. What does not convert is replaced.
std::string encodeText(std::string_view text, std::string_view charset);
std::string decodeText(std::string_view bytes, std::string_view charset);

// Throws kLimit for a string or an array that would be too large to build.
void checkResultSize(int64_t bytes);

}  // namespace sandur::dialect
