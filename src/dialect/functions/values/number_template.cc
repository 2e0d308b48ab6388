#include "dialect/functions/values/number_template.h"

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

bool takePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

int takeDigitMarks(std::string_view& text) {
  const size_t count = std::min(text.find_first_not_of("09"), text.size());
  text.remove_prefix(count);
  return static_cast<int>(count);
}

// White space may stand among the digits.
std::string takeDigits(std::string_view& text) {
  std::string digits;
  for (; !text.empty() && (isAsciiDigit(text[0]) || trim(text.substr(0, 1)).empty()); text.remove_prefix(1)) {
    if (isAsciiDigit(text[0])) digits += text[0];
  }
  return digits;
}

// Whether the text has a minus for this sign.
bool takeSignFor(char sign, std::string_view& text) {
  if (sign != 'S' && sign != 'M') return false;
  return !(sign == 'S' && takePrefix(text, "+")) && takePrefix(text, "-");
}

// A sign stays next to the digits, on whichever side the padding is.
void appendOrPad(std::string& out, bool shown, char c) {
  out.insert(shown ? out.size() : out.find_last_not_of("+-<") + 1, 1, shown ? c : ' ');
}

void appendBeforePadding(std::string& out, char sign) { out.insert(out.find_last_not_of(' ') + 1, 1, sign); }

void blankLonePoint(std::string& out) {
  const size_t last = out.find_last_not_of(' ');
  if (last != std::string::npos && out[last] == '.') out[last] = ' ';
}

void appendSign(std::string& out, char sign, bool negative) {
  if (sign == 0) return;
  blankLonePoint(out);
  if (negative || sign == 'S') return appendBeforePadding(out, sign == 'P' ? '>' : negative ? '-' : '+');
  out.append(sign == 'P' ? 2 : 1, ' ');
}

}  // namespace

NumberTemplate::NumberTemplate(std::string_view text) {
  const std::string upper = toUpper(text);
  std::string_view rest = upper;
  const auto takeSign = [&] { return takePrefix(rest, "S") ? 'S' : takePrefix(rest, "MI") ? 'M' : '\0'; };
  signBefore_ = takeSign();
  dollar_ = takePrefix(rest, "$");
  for (bool more = rest.find_first_of("09") == 0; more;
       more = takePrefix(rest, ",") || takePrefix(rest, "G")) {
    const bool padded = rest.starts_with('0');
    groups_.push_back({takeDigitMarks(rest), padded});
  }
  point_ = takePrefix(rest, ".") || takePrefix(rest, "D");
  scale_ = point_ ? takeDigitMarks(rest) : 0;
  signAfter_ = takePrefix(rest, "PR") ? 'P' : takeSign();
  const int precision = wholeDigits() + scale_;
  if (!rest.empty() || precision == 0 || precision > kMaxDecimalDigits ||
      (signBefore_ != 0 && signBefore_ == signAfter_) ||
      std::ranges::count(groups_, 0, &DigitGroup::size) > 0) {
    const ErrorClass fault = text.empty()     ? "INVALID_FORMAT.EMPTY"_class
                             : !rest.empty()  ? "INVALID_FORMAT.UNEXPECTED_TOKEN"_class
                             : precision == 0 ? "INVALID_FORMAT.WRONG_NUM_DIGIT"_class
                             : std::ranges::count(groups_, 0, &DigitGroup::size) > 0
                                 ? "INVALID_FORMAT.CONT_THOUSANDS_SEPS"_class
                             : precision > kMaxDecimalDigits ? "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION"_class
                                                             : "INVALID_FORMAT.WRONG_NUM_TOKEN"_class;
    fail(ErrorCode::kAnalysis, fault,
         "'{}' is not a number format; one reads [S|MI] [$] 9,999 [.99] [S|MI|PR], with 1 to 38 digits",
         text);
  }
}

int NumberTemplate::wholeDigits() const {
  int count = 0;
  for (const DigitGroup& group : groups_) count += group.size;
  return count;
}

Type NumberTemplate::type() const { return Type::decimal(wholeDigits() + scale_, scale_); }

bool NumberTemplate::takeWholePart(std::string_view& text, std::string& digits) const {
  if (groups_.empty()) return true;
  std::vector<std::string> found{takeDigits(text)};
  while (takePrefix(text, ",")) found.push_back(takeDigits(text));
  if (found.size() > groups_.size()) return false;
  found.insert(found.begin(), groups_.size() - found.size(), "");
  digits = join(found, "");
  return std::ranges::equal(found, groups_, [](const std::string& run, const DigitGroup& group) {
    return group.padded ? std::ssize(run) == group.size : std::ssize(run) <= group.size;
  });
}

std::optional<Int128> NumberTemplate::parse(std::string_view text) const {
  const bool bracketed = signAfter_ == 'P' && takePrefix(text, "<");
  bool negative = takeSignFor(signBefore_, text) != bracketed;
  std::string whole;
  if ((dollar_ && !takePrefix(text, "$") && !text.empty()) || !takeWholePart(text, whole))
    return std::nullopt;
  const bool point = point_ && takePrefix(text, ".");
  const std::string fraction = scale_ > 0 ? takeDigits(text) : "";
  negative ^= takeSignFor(signAfter_, text);
  if ((bracketed && !takePrefix(text, ">")) || !text.empty() || std::ssize(fraction) > scale_)
    return std::nullopt;
  if (whole.empty() && scale_ == 0) return std::nullopt;
  return Digits::parse(fmt::format("{}0{}{}{}", negative ? "-" : "", whole, point ? "." : "", fraction))
      .value()
      .toDecimal(type());
}

std::string NumberTemplate::format(Decimal value) const {
  Digits number = Digits::of(value);
  number.digits.erase(number.digits.find_last_not_of('0') + 1);
  const bool overflows = number.point > wholeDigits() || std::ssize(number.digits) - number.point > scale_;
  std::string out = signAfter_ == 'P' && number.negative ? "<" : "";
  appendSign(out, signBefore_, number.negative);
  if (dollar_) out += '$';
  int place = wholeDigits();
  const auto digitAt = [&](int at) { return overflows ? '#' : number.at(at); };
  for (const DigitGroup& group : groups_) {
    if (&group != groups_.data()) appendOrPad(out, isAsciiDigit(out.back()), ',');
    for (const int end = place - group.size; place > end; --place) {
      appendOrPad(out, overflows || group.padded || place <= number.point, digitAt(place - 1));
    }
  }
  if (point_ && out.ends_with(' ')) out.back() = '0';
  if (point_) out += '.';
  while (place > -scale_) out += digitAt(--place);
  appendSign(out, signAfter_, number.negative);
  blankLonePoint(out);
  return out;
}

}  // namespace sandur::dialect
