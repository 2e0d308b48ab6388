// Numbers as text by a format, and back.
#include <algorithm>
#include <cmath>

#include "dialect/functions/definition.h"
#include "dialect/functions/values/java_format.h"
#include "dialect/functions/values/number_template.h"
#include "dialect/functions/values/number_text.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

// The part of Java's DecimalFormat that has one pattern for both signs and no exponent: "$#,##0.0# net".
struct DecimalPattern {
  std::string prefix;
  std::string suffix;
  int leastWhole = 1;
  int groupSize = 3;
  int leastFraction = 0;
  int mostFraction = 0;
  bool alwaysPoint = false;
  bool percent = false;

  explicit DecimalPattern(int64_t scale) {
    constexpr int64_t kMostJavaDigits = 340;
    if (scale > kMostJavaDigits)
      fail(ErrorCode::kUnsupported, "format_number with more than {} decimals is not supported",
           kMostJavaDigits);
    leastFraction = mostFraction = static_cast<int>(scale);
  }

  explicit DecimalPattern(std::string_view text) {
    if (text.empty()) return;
    constexpr std::string_view kDigitMarks = "#0,.";
    prefix = text.substr(0, text.find_first_of(kDigitMarks));
    const std::string_view body =
        text.substr(prefix.size(), text.find_first_not_of(kDigitMarks, prefix.size()) - prefix.size());
    suffix = text.substr(prefix.size() + body.size());
    const std::string affixes = prefix + suffix;
    std::string whole(body.substr(0, body.find('.')));
    const std::string_view fraction = body.substr(std::min(whole.size() + 1, body.size()));
    alwaysPoint = whole.empty() || body.ends_with('.');
    groupSize =
        whole.find(',') == std::string::npos ? 0 : static_cast<int>(whole.size() - whole.rfind(',') - 1);
    const bool danglingComma = whole.ends_with(',');
    std::erase(whole, ',');
    if (danglingComma || (whole.empty() && fraction.empty()) || !std::ranges::is_sorted(whole) ||
        !std::ranges::is_sorted(fraction, std::greater()) ||
        fraction.find_first_of(",.") != std::string_view::npos ||
        affixes.find_first_of("#0,.;'-") != std::string::npos || suffix.starts_with('E') ||
        affixes.find("¤") != std::string::npos || affixes.find("‰") != std::string::npos ||
        std::ranges::count(affixes, '%') > 1) {
      fail(ErrorCode::kUnsupported,
           "format_number with the pattern '{}' is not supported; one reads like '$#,##0.0#%'", text);
    }
    leastWhole = static_cast<int>(std::ranges::count(whole, '0'));
    leastFraction = static_cast<int>(std::ranges::count(fraction, '0'));
    mostFraction = static_cast<int>(fraction.size());
    percent = affixes.find('%') != std::string::npos;
    // Without any 0, the digit nearest to the point is shown.
    if (leastWhole + leastFraction == 0 && body.find('.') != std::string_view::npos)
      (whole.empty() ? leastFraction : leastWhole) = 1;
  }

  std::string withAffixes(bool negative, std::string_view text) const {
    return fmt::format("{}{}{}{}", negative ? "-" : "", prefix, text, suffix);
  }

  std::string format(Digits number) const {
    number.round(mostFraction, Rounding::kHalfEven);
    number.digits.erase(number.digits.find_last_not_of('0') + 1);
    const int64_t scale = std::max<int64_t>(leastFraction, std::ssize(number.digits) - number.point);
    std::string text;
    for (int64_t place = std::max<int64_t>({number.point, leastWhole, scale == 0 ? 1 : 0}) - 1; place >= 0;
         --place) {
      text += number.at(place);
      if (groupSize > 0 && place > 0 && place % groupSize == 0) text += ',';
    }
    if (scale > 0 || alwaysPoint) text += '.';
    for (int64_t place = -1; place >= -scale; --place) text += number.at(place);
    return withAffixes(number.negative, text);
  }

  std::string format(double value) const {
    if (percent) value *= 100;
    if (std::isnan(value)) return "NaN";
    if (std::isinf(value)) return withAffixes(value < 0, "∞");
    // Digits that are cut off are rounded by the exact binary value, not by the shortest spelling.
    const Digits shortest = Digits::of(value);
    const bool cut = std::ssize(shortest.digits) - shortest.point > mostFraction;
    return format(cut ? Digits::parse(fmt::format("{:.{}f}", value, mostFraction)).value() : shortest);
  }
};

Value formatNumberAs(const Row& row, const DecimalPattern& pattern) {
  const Type& type = row.type(0);
  if (type.isFloating()) return valueOf(pattern.format(row.real(0)));
  return valueOf(pattern.format(Digits::of(Decimal{type.is(kDecimal) ? row.unscaled(0) : row.integer(0),
                                                   type.scale - (pattern.percent ? 2 : 0)})));
}

Value formatNumber(Row& row) {
  if (row.type(1).is(kString)) return formatNumberAs(row, row.prepared<DecimalPattern>(1));
  return row.integer(1) < 0 ? Value{} : formatNumberAs(row, DecimalPattern(row.integer(1)));
}

Value formatString(Row& row) {
  if (row.isNull(0)) return {};
  std::vector<FormatArgument> arguments;
  for (size_t i = 1; i < row.size(); ++i) arguments.push_back({row.value(i), row.type(i)});
  return valueOf(javaFormat(row.text(0), arguments));
}

// to_number, try_to_number and to_char
ExprPtr resolveTemplate(FunctionCall& call) {
  const Value format = call.constant(1);
  const Type number = format.isNull() ? Type::decimal(10, 0) : NumberTemplate(format.asString()).type();
  return call.kernel(call.type(0).is(kString) ? number : Type::of(kString));
}

Value tryToNumber(Row& row) { return valueOf(row.prepared<NumberTemplate>(1).parse(row.text(0))); }

Value toNumber(Row& row) {
  Value number = tryToNumber(row);
  if (number.isNull()) {
    fail(ErrorCode::kBadValue, "INVALID_FORMAT.MISMATCH_INPUT"_class,
         "'{}' does not match the number format '{}'; try_to_number gives NULL instead", row.text(0),
         row.text(1));
  }
  return number;
}

ExprPtr resolveBinaryToText(FunctionCall& call) {
  const Value written = call.constant(1, "NON_FOLDABLE_ARGUMENT"_class);
  if (written.isNull()) call.mismatch("INVALID_PARAMETER_VALUE.NULL"_class, "the format must not be NULL");
  const std::string format = toLower(trim(written.asString()));
  if (format == "base64" || format == "hex") return call.call(format, {call.args[0]});
  if (format != "utf-8")
    call.mismatch("INVALID_PARAMETER_VALUE.BINARY_FORMAT"_class,
                  "the format must be 'base64', 'hex' or 'utf-8'");
  return call.call("decode", call.args);
}

ExprPtr resolveToText(FunctionCall& call) {
  const Type& type = call.type(0);
  if (isDatetime(type) || type.is(kTime)) return call.call("date_format", call.args);
  if (type.is(kBinary)) return resolveBinaryToText(call);
  if (!fitSignature(call, "decimal, string", true))
    call.mismatch("it takes a number, a date, a time or binary");
  return resolveTemplate(call);
}

constexpr Definition kFormatting[] = {
    {"format_number", "numeric, int|string -> string", formatNumber},
    {"format_string printf", "string, any... -> string", formatString, kTakesNulls},
    {"to_number", "string, string", resolveTemplate, toNumber},
    {"try_to_number", "string, string", resolveTemplate, tryToNumber},
    {"to_char to_varchar", "any, string", resolveToText,
     [](Row& r) { return valueOf(r.prepared<NumberTemplate>(1).format({r.unscaled(0), r.type(0).scale})); }},
};

}  // namespace

Family formattingFamily() { return kFormatting; }

}  // namespace sandur::dialect
