#include "dialect/functions/values/interval_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/time_zone.h"
#include "dialect/functions/values/unicode.h"
#include "table/value_text.h"

namespace sandur::dialect {
namespace {

// "year to month"
std::string unitsOf(const Type& type) {
  return sqlTypeName(type).substr(std::string_view("interval ").size());
}

char markBefore(IntervalUnit unit) {
  return unit == IntervalUnit::kMonth ? '-' : unit == IntervalUnit::kHour ? ' ' : ':';
}

std::string secondsText(int64_t micros) {
  std::string text = formatDecimal(micros, 6);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

std::string calendarIntervalText(int64_t months, int64_t days, int64_t micros) {
  std::vector<std::string> parts;
  const auto add = [&](int64_t count, std::string_view unit) {
    if (count != 0) parts.push_back(fmt::format("{} {}", count, unit));
  };
  add(months / 12, "years");
  add(months % 12, "months");
  add(days, "days");
  add(micros / kHourMicros, "hours");
  add(micros % kHourMicros / kMinuteMicros, "minutes");
  if (micros % kMinuteMicros != 0 || parts.empty())
    parts.push_back(secondsText(micros % kMinuteMicros) + " seconds");
  return join(parts, " ");
}

}  // namespace

int64_t unitSize(IntervalUnit unit) {
  constexpr int64_t kSizes[] = {12, 1, kDayMicros, kHourMicros, kMinuteMicros, kSecondMicros};
  return kSizes[static_cast<int>(unit)];
}

std::string intervalToText(const Value& value, const Type& type) {
  if (type.is(TypeKind::kCalendarInterval)) {
    return calendarIntervalText(value.items()[0].asInt(), value.items()[1].asInt(), value.items()[2].asInt());
  }
  std::string text = value.asInt() < 0 ? "-" : "";
  uint64_t rest = value.asInt() < 0 ? -static_cast<uint64_t>(value.asInt()) : value.asInt();
  for (int i = static_cast<int>(type.startUnit); i <= static_cast<int>(type.endUnit); ++i) {
    const auto unit = static_cast<IntervalUnit>(i);
    const uint64_t count = rest / unitSize(unit);
    if (unit != type.startUnit) text += markBefore(unit);
    if (unit > IntervalUnit::kDay && count < 10) text += '0';
    text += unit == IntervalUnit::kSecond ? secondsText(static_cast<int64_t>(rest)) : std::to_string(count);
    rest %= unitSize(unit);
  }
  return fmt::format("INTERVAL '{}' {}", text, toUpper(unitsOf(type)));
}

std::optional<int64_t> intervalFromText(std::string_view text, const Type& type) {
  text = trimControls(text);
  bool negative = false;
  if (equalsIgnoreCase(text.substr(0, 8), "interval")) {
    const size_t open = text.find('\'');
    const size_t close = text.rfind('\'');
    if (open == close || !equalsIgnoreCase(trim(text.substr(close + 1)), unitsOf(type))) return std::nullopt;
    const std::string_view sign = trim(text.substr(8, open - 8));
    if (!sign.empty() && sign != "+" && sign != "-") return std::nullopt;
    negative = sign == "-";
    text = text.substr(open + 1, close - open - 1);
  }
  if (text.starts_with('-')) negative = !negative;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  Int128 total = 0;
  for (int i = static_cast<int>(type.startUnit); i <= static_cast<int>(type.endUnit); ++i) {
    const auto unit = static_cast<IntervalUnit>(i);
    if (unit != type.startUnit) {
      if (!text.starts_with(markBefore(unit))) return std::nullopt;
      text.remove_prefix(1);
    }
    const size_t length = std::ranges::find_if_not(text, isAsciiDigit) - text.begin();
    const auto count = parseNumber<int64_t>(text.substr(0, length));
    if (!count) return std::nullopt;
    const Int128 amount = Int128{*count} * unitSize(unit);
    if (unit != type.startUnit && amount >= unitSize(static_cast<IntervalUnit>(i - 1))) return std::nullopt;
    total += amount;
    text.remove_prefix(length);
  }
  if (type.endUnit == IntervalUnit::kSecond && text.size() > 1 && text.size() <= 10 && text[0] == '.') {
    text.remove_prefix(1);
    for (int64_t unit = 100'000; !text.empty() && isAsciiDigit(text[0]); unit /= 10, text.remove_prefix(1)) {
      total += (text[0] - '0') * unit;
    }
  }
  if (negative) total = -total;
  const bool fits = type.is(TypeKind::kYearMonthInterval) ? total == static_cast<int32_t>(total)
                                                          : total == static_cast<int64_t>(total);
  return text.empty() && fits ? std::optional<int64_t>(total) : std::nullopt;
}

}  // namespace sandur::dialect
