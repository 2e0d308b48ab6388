#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sandur {

bool isBase64Digit(char c);

// RFC 4648, 4: padded, and on one line.
std::string encodeBase64(std::string_view bytes);

// As Java's MIME decoder: it skips other characters, and needs no padding. Empty when the last unit is
// broken.
std::optional<std::string> decodeBase64(std::string_view text);

}  // namespace sandur
