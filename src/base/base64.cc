#include "base/base64.h"

#include <openssl/evp.h>

#include <algorithm>

#include "base/strings.h"

namespace sandur {

bool isBase64Digit(char c) { return isAsciiLetter(c) || isAsciiDigit(c) || c == '+' || c == '/'; }

std::string encodeBase64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> decodeBase64(std::string_view text) {
  const std::string_view ending = text.substr(std::min(text.find('='), text.size()));
  std::string digits;
  std::ranges::copy_if(text.substr(0, text.size() - ending.size()), std::back_inserter(digits),
                       isBase64Digit);
  const size_t missing = (4 - digits.size() % 4) % 4;
  const bool padded = missing > 0 && ending.starts_with(std::string(missing, '='));
  if (missing == 3 || (!ending.empty() && !padded) || std::ranges::any_of(ending, isBase64Digit))
    return std::nullopt;
  digits.append(missing, 'A');
  std::string bytes(digits.size() / 4 * 3, '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                  reinterpret_cast<const unsigned char*>(digits.data()), static_cast<int>(digits.size()));
  bytes.resize(bytes.size() - missing);
  return bytes;
}

}  // namespace sandur
