#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What Java does with text beyond base/utf8.h: the cases of letters, and other character sets.
#include "base/strings.h"
#include "base/utf8.h"

namespace sandur::dialect {

std::string upperCase(std::string_view text);
std::string lowerCase(std::string_view text);
char32_t titleCase(char32_t codePoint);

// Between UTF-8 and one of the six character sets that every Java has. What does not convert is replaced.
std::string encodeText(std::string_view text, std::string_view charset);
std::string decodeText(std::string_view bytes, std::string_view charset);

// Throws kLimit for a string or an array that would be too large to build.
void checkResultSize(int64_t bytes);

}  // namespace sandur::dialect
