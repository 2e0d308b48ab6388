#include "base/json_string.h"

#include <fmt/format.h>

namespace sandur {

void appendJsonString(std::string& out, std::string_view text) {
  constexpr std::string_view kShortlyEscaped = "\"\\\b\f\n\r\t";
  out += '"';
  size_t copied = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') continue;
    out += text.substr(copied, at - copied);
    copied = at + 1;
    if (const size_t index = kShortlyEscaped.find(c); index != std::string_view::npos) {
      out += '\\';
      out += "\"\\bfnrt"[index];
    } else {
      out += fmt::format("\\u{:04X}", static_cast<int>(c));
    }
  }
  out += text.substr(copied);
  out += '"';
}

std::string quoteJson(std::string_view text) {
  std::string out;
  appendJsonString(out, text);
  return out;
}

}  // namespace sandur
