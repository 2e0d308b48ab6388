#include "formats/files/number_spellings.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "base/utf8.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/value_cast.h"
#include "dialect/functions/values/value_of.h"
#include "formats/files/spelling_cursor.h"

namespace sandur::files {
namespace {

using dialect::valueOf;

// A double holds every whole number of so many digits.
constexpr size_t kSureDigits = 15;

// Minus signs, full-width characters, and the no-break spaces and apostrophes between thousands.
std::string inAscii(std::string_view text) {
  if (isAscii(text)) return std::string(text);
  constexpr std::u32string_view kWide = U"−－０１２３４５６７８９．，\u00A0\u202F’";
  std::string ascii;
  for (const char32_t c : toCodePoints(text)) {
    const size_t place = kWide.find(c);
    appendCodePoint(ascii, place == std::u32string_view::npos ? c : "--0123456789.,'''"[place]);
  }
  return ascii;
}

bool isGrouped(std::string_view number, std::string_view groupMark, const NumberMarks& marks) {
  SpellingCursor in{number};
  in.takeOneOf("-+");
  if (in.rest.starts_with('0') || !in.number(1, 3)) return false;
  const bool marked = in.rest.starts_with(groupMark);
  int groups = 0;
  for (; in.takeOneOf(marked ? groupMark : "' "); ++groups) {
    if (!in.number(3, 3)) return false;
  }
  if (in.take({&marks.fraction, 1})) return !in.digits().empty() && in.done();
  return in.done() && (marked ? marks.anyGroups || groups <= 2
                              : marks.spaceGroups || number.find(' ') == std::string_view::npos);
}

bool isWordForReal(std::string_view word) {
  return equalsIgnoreCase(word, "nan") || equalsIgnoreCase(word, "inf") || equalsIgnoreCase(word, "infinity");
}

Value finiteReal(std::string_view number, bool single) {
  const auto real = dialect::parseReal(number, single);
  return real && std::isfinite(*real) ? valueOf(*real) : Value{};
}

}  // namespace

std::string plainNumber(std::string_view text, const NumberMarks& marks) {
  std::string number = inAscii(text);
  const std::string_view groupMark = marks.fraction == ',' ? "." : ",";
  const auto isGap = [&](char c) { return c == groupMark[0] || c == '\'' || c == ' '; };
  if (std::ranges::any_of(number, isGap)) {
    if (!isGrouped(number, groupMark, marks)) return "";
    std::erase_if(number, isGap);
  }
  std::ranges::replace(number, marks.fraction, '.');
  return number;
}

Value guessedInteger(std::string_view number) {
  const bool padded = number.starts_with("-0") || (number.starts_with('0') && number.size() > 1);
  return padded ? Value{} : valueOf(parseNumber<int64_t>(number));
}

Value guessedReal(std::string_view number) {
  SpellingCursor in{number};
  in.take("-");
  if (isWordForReal(in.rest))
    return valueOf(dialect::parseReal(equalsIgnoreCase(in.rest, "nan") ? in.rest : number, false));
  const std::string_view whole = in.digits();
  const std::string_view fraction = in.take(".") ? in.digits() : "";
  if (whole.size() > kSureDigits || (whole.size() > 1 && whole[0] == '0')) return {};
  if (!in.done()) {
    // 7E1 is more often a code than a number.
    const bool small = in.take("e");
    if (whole.size() != 1 || (!small && !in.take("E"))) return {};
    const bool signs = in.takeOneOf("-+");
    if (!(small || signs || !fraction.empty()) || !in.number(1, 3) || !in.done()) return {};
  }
  return finiteReal(number, false);
}

Value exactNumber(std::string_view number, const Type& type) {
  SpellingCursor in{number};
  in.takeOneOf("-+");
  if (type.isFloating() && isWordForReal(in.rest))
    return valueOf(dialect::parseReal(equalsIgnoreCase(in.rest, "nan") ? in.rest : number, false));
  const auto digits = dialect::Digits::parse(number);
  if (!digits) return {};
  if (type.isFloating()) return finiteReal(number, type.is(TypeKind::kFloat));
  const int64_t places = static_cast<int64_t>(digits->digits.find_last_not_of('0') + 1) - digits->point;
  // A spreadsheet shows a long code as 1.23E+15, and its digits are lost.
  if (places > type.scale || number.find_first_of("eE") != std::string_view::npos) return {};
  if (type.is(TypeKind::kDecimal)) return valueOf(digits->toDecimal(type));
  const auto whole = dialect::parseInteger(number, true);
  return whole && dialect::wrapInteger(*whole, type.kind) == *whole ? valueOf(*whole) : Value{};
}

bool isNumberWithEitherMark(std::string_view text) {
  SpellingCursor in{text};
  in.take("-");
  const std::string_view whole = in.digits();
  if (whole.empty() || whole.size() > kSureDigits || (whole.size() > 1 && whole[0] == '0')) return false;
  if (in.done() || (in.takeOneOf(".,") && !in.digits().empty() && in.done())) return true;
  return text.find(',') != std::string_view::npos &&
         (isGrouped(text, ",", {.fraction = '.'}) || isGrouped(text, ".", {.fraction = ','}));
}

}  // namespace sandur::files
