#include "base/strings.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"

namespace sandur {
namespace {

char lowerAscii(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
char upperAscii(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - ('a' - 'A')) : c; }

}  // namespace

std::string propertyOr(const Properties& properties, std::string_view key, std::string_view fallback) {
  const auto found = properties.find(key);
  return found == properties.end() ? std::string(fallback) : found->second;
}

int64_t integerProperty(const Properties& properties, std::string_view key, int64_t fallback) {
  const auto found = properties.find(key);
  if (found == properties.end()) return fallback;
  if (const auto value = parseNumber<int64_t>(trim(found->second))) return *value;
  fail(ErrorCode::kInvalidArgument, "{} must be a whole number, not '{}'", key, found->second);
}

bool booleanProperty(const Properties& properties, std::string_view key, bool fallback) {
  const auto found = properties.find(key);
  if (found == properties.end()) return fallback;
  if (equalsIgnoreCase(trim(found->second), "true")) return true;
  if (equalsIgnoreCase(trim(found->second), "false")) return false;
  fail(ErrorCode::kInvalidArgument, "{} must be true or false, not '{}'", key, found->second);
}

std::string toLower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lowerAscii);
  return result;
}

std::string toUpper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), upperAscii);
  return result;
}

bool equalsIgnoreCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lowerAscii, lowerAscii);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n\f\v";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    parts.emplace_back(text.substr(0, end));
  }
  parts.emplace_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string formatHex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  text.reserve(bytes.size() * 2);
  for (const unsigned char byte : bytes) text.append({kDigits[byte >> 4], kDigits[byte & 15]});
  return text;
}

std::optional<std::string> parseHex(std::string_view text) {
  if (text.size() % 2 != 0) return std::nullopt;
  std::string bytes;
  for (const char* at = text.data(); at != text.data() + text.size(); at += 2) {
    uint8_t byte = 0;
    if (std::from_chars(at, at + 2, byte, 16).ptr != at + 2) return std::nullopt;
    bytes.push_back(static_cast<char>(byte));
  }
  return bytes;
}

}  // namespace sandur
