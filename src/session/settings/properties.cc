#include "session/settings/properties.h"

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "table/value_text.h"

namespace sandur::session {
namespace {

// Empty where a \u lacks its four digits.
std::optional<std::string> unescapeProperty(std::string_view text) {
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      out += text[i];
    } else if (text[++i] == 'u') {
      const auto code = parseHex(text.substr(i + 1, 4));
      if (!code || code->size() != 2) return std::nullopt;
      appendCodePoint(out, static_cast<uint8_t>((*code)[0]) << 8 | static_cast<uint8_t>((*code)[1]));
      i += 4;
    } else {
      const size_t control = std::string_view("tnrf").find(text[i]);
      out += control == std::string_view::npos ? text[i] : "\t\n\r\f"[control];
    }
  }
  return isValidUtf8(out) ? std::optional(out) : std::nullopt;
}

bool continuesOnNextLine(std::string_view line) {
  return (line.size() - line.find_last_not_of('\\')) % 2 == 0;
}

void addProperty(Properties& properties, std::string_view entry, const std::string& place) {
  size_t end = 0;
  while (end < entry.size() && std::string_view("=: \t\f").find(entry[end]) == std::string_view::npos) {
    end = std::min(entry.size(), end + (entry[end] == '\\' ? 2 : 1));
  }
  std::string_view rest = trim(entry.substr(end));
  if (rest.starts_with('=') || rest.starts_with(':')) rest.remove_prefix(1);
  const auto key = unescapeProperty(entry.substr(0, end));
  const auto value = unescapeProperty(rest);
  if (!key || !value) {
    fail(ErrorCode::kInvalidArgument, R"({} has a malformed \u escape; write \\ for a backslash)", place);
  }
  // A special space would make the whole line a key that means nothing, and the setting would be lost.
  if (key->find("\u00A0") != std::string::npos || key->find("\u3000") != std::string::npos) {
    fail(ErrorCode::kInvalidArgument, "{} has a no-break or full-width space; use a plain space", place);
  }
  properties[*key] = trim(*value);
}

}  // namespace

Properties parseProperties(std::string_view text, std::string_view source) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Properties properties;
  std::string entry;
  for (int number = 1; !text.empty(); ++number) {
    const std::string place = fmt::format("Line {} of {}", number, source);
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::string_view line = text.substr(0, end);
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    if (!isValidUtf8(line) || line.find('\0') != std::string_view::npos) {
      fail(ErrorCode::kInvalidArgument, "{} is not UTF-8 text; save the file as UTF-8", place);
    }
    line.remove_prefix(std::min(line.find_first_not_of(" \t\f"), line.size()));
    if (entry.empty() && (line.empty() || line[0] == '#' || line[0] == '!')) continue;
    entry += line;
    if (continuesOnNextLine(line)) {
      entry.pop_back();
      if (!text.empty()) continue;
    }
    addProperty(properties, std::exchange(entry, {}), place);
  }
  return properties;
}

}  // namespace sandur::session
