#include "dialect/functions/values/binary_text.h"

#include <fmt/format.h>

#include "base/base64.h"
#include "base/utf8.h"

namespace sandur::dialect {

std::string binaryText(std::string_view bytes, const sql::Modes& modes, std::string_view usual) {
  const std::string_view style = modes.binaryOutputStyle.empty() ? usual : modes.binaryOutputStyle;
  if (style == "hex") return toUpper(formatHex(bytes));
  if (style == "base64") {
    std::string text = encodeBase64(bytes);
    std::erase(text, '=');
    return text;
  }
  if (style != "basic" && style != "hex_discrete") return replaceInvalidUtf8(bytes);
  std::vector<std::string> numbers;
  for (const char byte : bytes) {
    numbers.push_back(style == "basic" ? std::to_string(static_cast<int8_t>(byte))
                                       : fmt::format("{:02X}", static_cast<uint8_t>(byte)));
  }
  return fmt::format("[{}]", join(numbers, style == "basic" ? ", " : " "));
}

}  // namespace sandur::dialect
