#include "dialect/functions/values/calendar.h"

#include <algorithm>
#include <limits>

#include "base/clock.h"
#include "base/strings.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

bool skipMark(std::string_view& text, char mark) {
  if (!text.starts_with(mark)) return false;
  text.remove_prefix(1);
  return true;
}

// Negative unless a run of `least` to `most` digits comes next.
int64_t takeDigitRun(std::string_view& text, size_t least, size_t most) {
  int64_t value = 0;
  size_t count = 0;
  for (; count < text.size() && count <= most && isAsciiDigit(text[count]); ++count) {
    value = value * 10 + (text[count] - '0');
  }
  text.remove_prefix(count);
  return count >= least && count <= most ? value : -1;
}

// A year, a year and a month, or a whole date. Only a whole date may have text after it.
std::optional<int64_t> takeDate(std::string_view& text, size_t yearDigits) {
  const bool negative = skipMark(text, '-');
  if (!negative) skipMark(text, '+');
  const int64_t year = takeDigitRun(text, 4, yearDigits);
  const int64_t month = skipMark(text, '-') ? takeDigitRun(text, 1, 2) : text.empty() ? 1 : -1;
  const int64_t day = skipMark(text, '-') ? takeDigitRun(text, 1, 2) : text.empty() ? 1 : -1;
  if (year < 0 || !(text.empty() || text[0] == ' ' || text[0] == 'T')) return std::nullopt;
  return makeDate(negative ? -year : year, month, day);
}

std::string withoutClosingZeros(std::string text) {
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace

int64_t midnightOf(int64_t days) { return checkedMultiply(days, kDayMicros); }

int daysInMonth(int64_t year, int month) {
  if (month == 2) return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
  return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

std::optional<int64_t> makeDate(int64_t year, int64_t month, int64_t day) {
  if (month < 1 || month > 12 || day < 1 || day > daysInMonth(year, month)) return std::nullopt;
  const int64_t days = daysFromCivil({year, static_cast<int>(month), static_cast<int>(day)});
  return std::abs(days) < std::numeric_limits<int32_t>::max() ? std::optional(days) : std::nullopt;
}

int64_t addMonths(int64_t days, int64_t months) {
  CivilDate date = civilFromDays(days);
  months += date.year * 12 + date.month - 1;
  date.year = floorDiv(months, 12);
  date.month = static_cast<int>(floorMod(months, 12)) + 1;
  date.day = std::min(date.day, daysInMonth(date.year, date.month));
  return daysFromCivil(date);
}

int64_t addToTimestamp(int64_t instant, int64_t months, int64_t days, int64_t micros, const TimeZone& zone) {
  if (months != 0) {
    const int64_t local = zone.toLocal(instant);
    instant = zone.toInstant(checkedAdd(midnightOf(addMonths(dayOf(local), months)), timeOf(local)), instant);
  }
  if (days != 0) instant = zone.toInstant(checkedAdd(zone.toLocal(instant), midnightOf(days)), instant);
  return checkedAdd(instant, micros);
}

std::optional<int64_t> dateFromText(std::string_view text) {
  text = trimControls(text);
  return takeDate(text, 7);
}

std::optional<int64_t> timeFromText(std::string_view text) {
  text = trimControls(text);
  const std::string half = toLower(text.substr(text.size() - std::min<size_t>(text.size(), 2)));
  const bool hasHalf = half == "am" || half == "pm";
  const auto parts = TimestampText::parse(text.substr(0, text.size() - (hasHalf ? 2 : 0)));
  if (!parts || parts->days || parts->zone) return std::nullopt;
  const int64_t micros = parts->nanosOfDay / 1000;
  if (!hasHalf) return micros;
  if (micros < kHourMicros || micros >= 13 * kHourMicros) return std::nullopt;
  return micros % (12 * kHourMicros) + (half == "pm" ? 12 * kHourMicros : 0);
}

int64_t truncatedTime(int64_t micros, int precision) {
  int64_t unit = kSecondMicros;
  for (int digit = 0; digit < precision; ++digit) unit /= 10;
  return micros - micros % unit;
}

std::optional<TimestampText> TimestampText::parse(std::string_view text) {
  text = trimControls(text);
  TimestampText result;
  if (!skipMark(text, 'T') && text.substr(0, 3).find(':') == std::string_view::npos) {
    result.days = takeDate(text, 6);
    if (!result.days) return std::nullopt;
    if (text.empty()) return result;
    text.remove_prefix(1);
  }
  const int64_t hour = takeDigitRun(text, 1, 2);
  const int64_t minute = skipMark(text, ':') ? takeDigitRun(text, 1, 2) : text.empty() ? 0 : -1;
  const int64_t second = skipMark(text, ':') ? takeDigitRun(text, 1, 2) : text.empty() ? 0 : -1;
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59) return std::nullopt;
  result.nanosOfDay = ((hour * 60 + minute) * 60 + second) * 1'000'000'000;
  if (skipMark(text, '.')) {
    for (int64_t unit = 100'000'000; !text.empty() && isAsciiDigit(text[0]);
         unit /= 10, text.remove_prefix(1)) {
      result.nanosOfDay += (text[0] - '0') * unit;
    }
  }
  if (text.empty()) return result;
  result.zone = TimeZone::find(trimControls(text));
  return result.zone ? std::optional(result) : std::nullopt;
}

std::optional<int64_t> TimestampText::local() const {
  if (!days) return std::nullopt;
  const Int128 micros = Int128{*days} * kDayMicros + nanosOfDay / 1000;
  return micros == static_cast<int64_t>(micros) ? std::optional<int64_t>(micros) : std::nullopt;
}

std::optional<int64_t> TimestampText::instant(const TimeZone& sessionZone) const {
  const TimeZone& used = zone ? *zone : sessionZone;
  const auto micros =
      days ? local() : midnightOf(dayOf(used.toLocal(nowMillis() * 1000))) + nanosOfDay / 1000;
  return micros ? std::optional(used.toInstant(*micros)) : std::nullopt;
}

std::string timestampToText(int64_t localTicks, int digits) {
  return withoutClosingZeros(formatTimestamp(localTicks, digits, ' '));
}

std::string timeToText(int64_t ticks, int digits) { return withoutClosingZeros(formatTime(ticks, digits)); }

}  // namespace sandur::dialect
