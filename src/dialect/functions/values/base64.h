#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sandur::dialect {

bool isBase64Digit(char c);

std::string encodeBase64(std::string_view bytes);

// As Java's MIME decoder: it skips other characters, and needs no padding. Empty when the last unit is
// broken.
std::optional<std::string> decodeBase64(std::string_view text);

}  // namespace sandur::dialect
