#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What Java does with text beyond base/utf8.h: the cases of letters.
#include "base/strings.h"
#include "base/utf8.h"

namespace sandur::dialect {

std::string upperCase(std::string_view text);
std::string lowerCase(std::string_view text);
// The first character in title case, and the others in lower case.
std::string capitalized(std::string_view word);

// Throws kLimit for a string or an array that would be too large to build.
void checkResultSize(int64_t bytes);

}  // namespace sandur::dialect
