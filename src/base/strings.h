#pragma once

#include <charconv>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sandur {

// Settings and table properties.
using Properties = std::map<std::string, std::string, std::less<>>;

std::string propertyOr(const Properties& properties, std::string_view key, std::string_view fallback);
// These two throw kInvalidArgument, naming the key, when the value has another form.
int64_t integerProperty(const Properties& properties, std::string_view key, int64_t fallback);
bool booleanProperty(const Properties& properties, std::string_view key, bool fallback);

constexpr bool isAsciiDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isAsciiLetter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

// These change and fold ASCII letters only.
std::string toLower(std::string_view text);
std::string toUpper(std::string_view text);
bool equalsIgnoreCase(std::string_view a, std::string_view b);

std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// Lower-case digits; parsing takes both cases.
std::string formatHex(std::string_view bytes);
std::optional<std::string> parseHex(std::string_view text);

// The number that the whole of `text` spells, if it fits a T.
template <typename T>
std::optional<T> parseNumber(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace sandur
