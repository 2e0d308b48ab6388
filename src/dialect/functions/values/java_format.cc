#include "dialect/functions/values/java_format.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/strings.h"
#include "dialect/functions/types.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/unicode.h"
#include "dialect/functions/values/value_format.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

// %[index$][flags][width][.precision]letter
struct Conversion {
  std::string_view written;
  std::optional<int> index;
  std::string_view flags;
  std::optional<int> width;
  std::optional<int> precision;
  char letter = 0;

  bool has(char flag) const { return flags.find(flag) != std::string_view::npos; }

  void require(bool condition, std::string_view fault) const {
    if (!condition) fail(ErrorCode::kBadValue, "the format {} {}", written, fault);
  }
  void allow(std::string_view allowedFlags, bool takesPrecision) const {
    require(flags.find_first_not_of(fmt::format("<{}", allowedFlags)) == std::string_view::npos &&
                (takesPrecision || !precision) && (width || (!has('-') && !has('0'))) &&
                !(has('-') && has('0')) && !(has('+') && has(' ')),
            "has flags that do not go with it");
  }
  [[noreturn]] void refuse(const Type& type) const {
    fail(ErrorCode::kUnsupported, "the format {} of {} is not supported", written, sqlTypeName(type));
  }
};

Conversion takeConversion(std::string_view& text) {
  const std::string_view start = text;
  const auto takeRun = [&](std::string_view characters) {
    const std::string_view run = text.substr(0, text.find_first_not_of(characters));
    text.remove_prefix(run.size());
    return run;
  };
  const auto takeNumber = [&] {
    const std::string_view digits = takeRun("0123456789");
    if (!digits.empty()) checkResultSize(parseNumber<int>(digits).value_or(INT32_MAX));
    return parseNumber<int>(digits);
  };
  Conversion conversion;
  text.remove_prefix(1);
  if (const size_t end = text.find_first_not_of("0123456789");
      end != 0 && end != std::string_view::npos && text[end] == '$') {
    conversion.index = takeNumber();
    text.remove_prefix(1);
  }
  conversion.flags = takeRun("-#+ 0,(<");
  conversion.width = takeNumber();
  const bool point = text.starts_with('.');
  if (point) {
    text.remove_prefix(1);
    conversion.precision = takeNumber();
  }
  conversion.written = start.substr(0, start.size() - text.size() + characterOffset(text, 1));
  conversion.require(!text.empty() && point == conversion.precision.has_value(), "is not complete");
  conversion.letter = text[0];
  text.remove_prefix(1);
  return conversion;
}

// Java counts UTF-16 units.
int64_t unitCount(std::string_view text) {
  return characterCount(text) + std::ranges::count_if(text, [](unsigned char c) { return c >= 0xf0; });
}

std::string cutToUnits(std::string text, std::optional<int> limit) {
  if (!limit || unitCount(text) <= *limit) return text;
  std::string kept;
  for (const std::string_view character : charactersOf(text)) {
    if (*limit == 0) break;
    kept += unitCount(character) <= *limit ? character : "?";
    *limit -= std::min<int>(*limit, unitCount(character));
  }
  return kept;
}

std::string withSign(const Conversion& c, bool negative, std::string_view digits,
                     std::string_view prefix = "", bool zeros = true) {
  const bool bracketed = negative && c.has('(');
  std::string text = fmt::format("{}{}",
                                 bracketed    ? "("
                                 : negative   ? "-"
                                 : c.has('+') ? "+"
                                 : c.has(' ') ? " "
                                              : "",
                                 prefix);
  const int64_t missing = c.width.value_or(0) - std::ssize(text) - std::ssize(digits) - (bracketed ? 1 : 0);
  if (zeros && c.has('0') && missing > 0) text.append(missing, '0');
  return fmt::format("{}{}{}", text, digits, bracketed ? ")" : "");
}

bool isHeldAsInteger(const Type& type) {
  return type.isIntegral() || isDatetime(type) || isAnsiInterval(type);
}

std::string integerText(const Conversion& c, const FormatArgument& argument) {
  c.require(isHeldAsInteger(argument.type), "takes an integer");
  const int64_t value = argument.value.asInt();
  if (c.letter == 'd') return withSign(c, value < 0, Digits::of(Decimal{value}).fixed(0, c.has(',')));
  if (!argument.type.isIntegral()) c.refuse(argument.type);
  const uint64_t bits = static_cast<uint64_t>(value) & ~uint64_t{0} >> (64 - integerBits(argument.type));
  return c.letter == 'o' ? withSign(c, false, fmt::format("{:o}", bits), c.has('#') ? "0" : "")
                         : withSign(c, false, fmt::format("{:x}", bits), c.has('#') ? "0x" : "");
}

std::string realText(const Conversion& c, const FormatArgument& argument) {
  c.require(argument.type.isFloating(), "takes a double; cast a decimal or an integer to one");
  const double value = argument.value.asDouble();
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return withSign(c, value < 0, "Infinity", "", false);
  const char style = static_cast<char>(c.letter | 0x20);
  int scale = style == 'g' ? std::max(c.precision.value_or(6), 1) - 1 : c.precision.value_or(6);
  Digits number = Digits::of(value);
  number.round(style == 'f' ? scale : scale + 1 - number.point, Rounding::kHalfUp);
  const int64_t exponent = value == 0 ? 0 : number.point - 1;
  const bool scientific = style == 'e' || (style == 'g' && (exponent < -4 || exponent > scale));
  if (scientific) number.point -= exponent;
  if (style == 'g' && !scientific) scale -= static_cast<int>(exponent);
  return withSign(c, std::signbit(value),
                  number.fixed(scale, c.has(',')) + (scale == 0 && c.has('#') ? "." : "") +
                      (scientific ? fmt::format("e{:+03}", exponent) : ""));
}

std::string generalText(const Conversion& c, const FormatArgument& argument) {
  const Type& type = argument.type;
  if (isHeldAsInteger(type)) return std::to_string(argument.value.asInt());
  if (type.isNested() || type.is(kBinary) || type.is(kFixed)) c.refuse(type);
  return valueToText(argument.value, type, TimeZone(), TextStyle::kCast);
}

std::string characterText(const Conversion& c, const FormatArgument& argument) {
  const bool isCode = argument.type.isIntegral() && !argument.type.is(kLong);
  c.require(isCode && argument.value.asInt() >= 0 && argument.value.asInt() <= 0x10ffff,
            "takes a code point as an int");
  if (argument.value.asInt() >= 0xd800 && argument.value.asInt() < 0xe000) return "?";
  std::string text;
  appendCodePoint(text, static_cast<char32_t>(argument.value.asInt()));
  return text;
}

std::string converted(const Conversion& c, const FormatArgument& argument) {
  const auto unlessNull = [&](std::string_view flags, bool takesPrecision, auto write) {
    c.allow(flags, takesPrecision);
    return argument.value.isNull() ? cutToUnits("null", c.precision) : write(c, argument);
  };
  switch (c.letter) {
    case 'b':
    case 'B':
      c.allow("-", true);
      return cutToUnits(argument.value.isNull() || (argument.type.is(kBoolean) && !argument.value.asBool())
                            ? "false"
                            : "true",
                        c.precision);
    case 's':
    case 'S': return cutToUnits(unlessNull("-", true, generalText), c.precision);
    case 'c':
    case 'C': return unlessNull("-", false, characterText);
    case 'd': return unlessNull("-+ 0,(", false, integerText);
    case 'o':
    case 'x':
    case 'X': return unlessNull("-#0", false, integerText);
    case 'e':
    case 'E': return unlessNull("-#+ 0(", true, realText);
    case 'f': return unlessNull("-#+ 0,(", true, realText);
    case 'g':
    case 'G': return unlessNull("-+ 0,(", true, realText);
    default: c.refuse(argument.type);
  }
}

}  // namespace

std::string javaFormat(std::string_view format, const std::vector<FormatArgument>& arguments) {
  std::string out;
  int ordinary = 0;
  int position = 0;
  for (size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%')) {
    out += format.substr(0, at);
    format.remove_prefix(at);
    const Conversion c = takeConversion(format);
    std::string text = c.letter == 'n' ? "\n" : "%";
    if (c.letter == 'n' || c.letter == '%') {
      c.allow("-", false);
    } else {
      if (!c.has('<')) position = c.index ? *c.index : ++ordinary;
      if (c.index == 0)
        fail(ErrorCode::kBadValue, "INVALID_PARAMETER_VALUE.ZERO_INDEX"_class,
             "the format {} counts from 0, not 1; Sandur does not act on "
             "spark.sql.legacy.allowZeroIndexInFormatString",
             c.written);
      c.require(position > 0 && position <= std::ssize(arguments), "has no argument");
      text = converted(c, arguments[position - 1]);
    }
    if (c.letter >= 'A' && c.letter <= 'Z') text = upperCase(text);
    const std::string padding(std::max<int64_t>(c.width.value_or(0) - unitCount(text), 0), ' ');
    out += c.has('-') ? text + padding : padding + text;
  }
  return out.append(format);
}

}  // namespace sandur::dialect
