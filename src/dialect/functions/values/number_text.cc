#include "dialect/functions/values/number_text.h"

#include <fmt/format.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "base/strings.h"
#include "dialect/functions/values/unicode.h"
#include "table/value_text.h"

namespace sandur::dialect {
namespace {

// Unlike trimControls, it leaves DEL.
std::string_view javaTrim(std::string_view text) {
  return text.find('\x7f') == std::string_view::npos ? trimControls(text) : text;
}

// Removes a leading sign, and tells whether it was a minus.
bool takeSign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

}  // namespace

Digits Digits::of(Decimal value) {
  Digits result{.negative = value.unscaled < 0};
  if (value.unscaled == 0) return result;
  result.digits = fmt::format("{}", result.negative ? -value.unscaled : value.unscaled);
  result.point = static_cast<int64_t>(result.digits.size()) - value.scale;
  return result;
}

std::optional<Digits> Digits::parse(std::string_view text) {
  Digits result{.negative = takeSign(text)};
  bool anyDigit = false;
  bool afterPoint = false;
  for (; !text.empty() && text[0] != 'e' && text[0] != 'E'; text.remove_prefix(1)) {
    if (text[0] == '.' && !afterPoint) {
      afterPoint = true;
      continue;
    }
    if (!isAsciiDigit(text[0])) return std::nullopt;
    anyDigit = true;
    if (text[0] != '0' || !result.digits.empty()) {
      result.digits += text[0];
      if (!afterPoint) ++result.point;
    } else if (afterPoint) {
      --result.point;
    }
  }
  if (!anyDigit) return std::nullopt;
  if (!text.empty()) {
    text.remove_prefix(1);
    const bool negative = takeSign(text);
    if (text.empty() || !std::ranges::all_of(text, isAsciiDigit)) return std::nullopt;
    const int64_t exponent = parseNumber<int32_t>(text).value_or(std::numeric_limits<int32_t>::max());
    result.point += negative ? -exponent : exponent;
  }
  if (result.digits.empty()) result.point = 0;
  return result;
}

void Digits::round(int64_t scale, Rounding rounding) {
  const int64_t kept = point + scale;
  if (kept >= static_cast<int64_t>(digits.size())) return;
  bool up = kept >= 0 && digits[kept] >= '5';
  if (up && rounding == Rounding::kHalfEven && digits[kept] == '5' &&
      digits.find_first_not_of('0', kept + 1) == std::string::npos) {
    up = kept > 0 && digits[kept - 1] % 2 != 0;
  }
  digits.resize(std::max<int64_t>(kept, 0));
  if (up) {
    digits.erase(digits.find_last_not_of('9') + 1);
    if (digits.empty()) {
      digits = "0";
      ++point;
    }
    ++digits.back();
  }
  if (digits.empty()) point = 0;
}

char Digits::at(int64_t place) const {
  const int64_t index = point - 1 - place;
  return index >= 0 && index < static_cast<int64_t>(digits.size()) ? digits[index] : '0';
}

std::string Digits::fixed(int scale, bool grouped) const {
  std::string text;
  for (int64_t place = std::max<int64_t>(point, 1) - 1; place >= -scale; --place) {
    if (place == -1) text += '.';
    text += at(place);
    if (grouped && place > 0 && place % 3 == 0) text += ',';
  }
  return text;
}

double Digits::toReal(bool single) const {
  const std::string text = fmt::format("0.{}0e{}", digits, point);
  const auto size = single ? std::optional<double>(parseNumber<float>(text)) : parseNumber<double>(text);
  return std::copysign(size.value_or(point > 0 ? HUGE_VAL : 0), negative ? -1 : 1);
}

std::optional<Int128> Digits::toDecimal(const Type& type) const {
  Digits rounded = *this;
  rounded.round(type.scale, Rounding::kHalfUp);
  if (rounded.point > type.precision - type.scale) return std::nullopt;
  Int128 unscaled = 0;
  for (int64_t place = rounded.point - 1; place >= -type.scale; --place) {
    unscaled = unscaled * 10 + (rounded.at(place) - '0');
  }
  return negative ? -unscaled : unscaled;
}

std::string formatReal(double value, bool single) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  Digits number = Digits::of(value, single);
  const int64_t exponent = number.point > -3 && number.point < 8 ? 0 : number.point - 1;
  number.point -= exponent;
  std::string text = number.negative ? "-" : "";
  text += number.fixed(std::max<int>(1, static_cast<int>(number.digits.size()) - number.point), false);
  return exponent == 0 ? text : fmt::format("{}E{}", text, exponent);
}

std::string formatScientific(Decimal value) {
  Digits number = Digits::of(value);
  if (value.unscaled == 0 && value.scale > 6) return fmt::format("0E-{}", value.scale);
  if (number.point > -6) return formatDecimal(value.unscaled, value.scale);
  const int64_t exponent = std::exchange(number.point, 1) - 1;
  return fmt::format("{}{}E{}", number.negative ? "-" : "", number.fixed(number.digits.size() - 1, false),
                     exponent);
}

std::string_view trimControls(std::string_view text) {
  const auto blank = [](unsigned char c) { return c <= ' ' || c == 0x7f; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<Int128> decimalFromText(std::string_view text, const Type& type) {
  if (!isAscii(text)) {
    // Java's BigDecimal takes the digits of every script.
    std::string ascii;
    for (const char32_t c : toCodePoints(text)) {
      const int digit = c > 0xffff ? -1 : u_charDigitValue(static_cast<UChar32>(c));
      if (digit < 0 && c >= 0x80) return std::nullopt;
      ascii += static_cast<char>(digit < 0 ? c : '0' + digit);
    }
    return decimalFromText(ascii, type);
  }
  const auto number = Digits::parse(javaTrim(text));
  return number ? number->toDecimal(type) : std::nullopt;
}

std::optional<double> parseReal(std::string_view text, bool single) {
  text = javaTrim(text);
  if (equalsIgnoreCase(text, "nan") || text == "+NaN" || text == "-NaN") return std::nan("");
  std::string_view size = text;
  const double sign = takeSign(size) ? -1 : 1;
  if (equalsIgnoreCase(size, "inf") || equalsIgnoreCase(size, "infinity")) return sign * HUGE_VAL;
  if (size.empty() || !(isAsciiDigit(size[0]) || size[0] == '.')) return std::nullopt;
  if (std::string_view("dDfF").find(size.back()) != std::string_view::npos) size.remove_suffix(1);
  if (size.find_first_of("pP") != std::string_view::npos) {
    const std::string hex(size);
    char* end = nullptr;
    const double value = single ? std::strtof(hex.c_str(), &end) : std::strtod(hex.c_str(), &end);
    return end == hex.c_str() + hex.size() ? std::optional(sign * value) : std::nullopt;
  }
  if (const auto value =
          single ? std::optional<double>(parseNumber<float>(size)) : parseNumber<double>(size)) {
    return sign * *value;
  }
  const auto outOfRange = Digits::parse(size);
  return outOfRange ? std::optional(sign * outOfRange->toReal(single)) : std::nullopt;
}

std::optional<int64_t> parseInteger(std::string_view text, bool dropFraction) {
  text = trimControls(text);
  const bool negative = takeSign(text);
  if (text.empty()) return std::nullopt;
  if (const size_t point = text.find('.'); dropFraction && point != std::string_view::npos) {
    if (!std::ranges::all_of(text.substr(point + 1), isAsciiDigit)) return std::nullopt;
    text = point == 0 ? "0" : text.substr(0, point);
  }
  const auto size = parseNumber<uint64_t>(text);
  if (!size || *size > uint64_t{std::numeric_limits<int64_t>::max()} + (negative ? 1 : 0))
    return std::nullopt;
  return static_cast<int64_t>(negative ? -*size : *size);
}

}  // namespace sandur::dialect
