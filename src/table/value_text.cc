#include "table/value_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "base/strings.h"

namespace sandur {
namespace {

constexpr int64_t kSecondsPerDay = 86400;
constexpr int64_t kDaysPerEra = 146097;  // 400 years
constexpr int64_t kEpochInEra = 719468;  // days from 0000-03-01 to 1970-01-01

int64_t ticksPerSecond(int digits) {
  int64_t ticks = 1;
  while (digits-- > 0) ticks *= 10;
  return ticks;
}

bool allDigits(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<int> twoDigits(std::string_view text, size_t at, int limit) {
  if (at + 2 > text.size() || !allDigits(text.substr(at, 2))) return std::nullopt;
  const int value = (text[at] - '0') * 10 + (text[at + 1] - '0');
  return value <= limit ? std::optional(value) : std::nullopt;
}

// Removes a leading sign, and tells whether it was a minus.
bool takeSign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

}  // namespace

// std::chrono's years end at 32767, well before those of a date or timestamp do.
CivilDate civilFromDays(int64_t days) {
  const int64_t era = floorDiv(days + kEpochInEra, kDaysPerEra);
  const int64_t dayOfEra = days + kEpochInEra - era * kDaysPerEra;
  const int64_t yearOfEra = (dayOfEra - dayOfEra / 1460 + dayOfEra / 36524 - dayOfEra / 146096) / 365;
  const int64_t dayOfYear = dayOfEra - (365 * yearOfEra + yearOfEra / 4 - yearOfEra / 100);
  const int monthFromMarch = static_cast<int>((5 * dayOfYear + 2) / 153);
  return {.year = era * 400 + yearOfEra + (monthFromMarch >= 10 ? 1 : 0),
          .month = (monthFromMarch + 2) % 12 + 1,
          .day = static_cast<int>(dayOfYear - (153 * monthFromMarch + 2) / 5 + 1)};
}

int64_t daysFromCivil(const CivilDate& date) {
  const int64_t year = date.year - (date.month <= 2 ? 1 : 0);
  const int64_t era = floorDiv(year, 400);
  const int64_t yearOfEra = year - era * 400;
  const int64_t dayOfYear = (153 * ((date.month + 9) % 12) + 2) / 5 + date.day - 1;
  return era * kDaysPerEra + 365 * yearOfEra + yearOfEra / 4 - yearOfEra / 100 + dayOfYear - kEpochInEra;
}

std::string formatDate(int64_t days) {
  const CivilDate date = civilFromDays(days);
  const char* sign = date.year < 0 ? "-" : date.year > 9999 ? "+" : "";
  return fmt::format("{}{:04}-{:02}-{:02}", sign, std::abs(date.year), date.month, date.day);
}

std::optional<int64_t> parseDate(std::string_view text) {
  const bool negative = takeSign(text);
  if (text.size() < 10 || text.size() > 13) return std::nullopt;
  const size_t end = text.size() - 6;
  const auto year = parseNumber<uint32_t>(text.substr(0, end));
  const auto month = twoDigits(text, end + 1, 12);
  const auto day = twoDigits(text, end + 4, 31);
  if (!year || !month || !day || text[end] != '-' || text[end + 3] != '-') return std::nullopt;
  const int64_t days = daysFromCivil({negative ? -int64_t{*year} : *year, *month, *day});
  const CivilDate check = civilFromDays(days);
  return check.month == *month && check.day == *day ? std::optional(days) : std::nullopt;
}

std::string formatTime(int64_t ticks, int digits) {
  const int64_t seconds = ticks / ticksPerSecond(digits);
  std::string text = fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (digits > 0) text += fmt::format(".{:0{}}", ticks % ticksPerSecond(digits), digits);
  return text;
}

std::optional<int64_t> parseTime(std::string_view text, int digits) {
  const auto hour = twoDigits(text, 0, 23);
  const auto minute = twoDigits(text, 3, 59);
  if (!hour || !minute || text[2] != ':') return std::nullopt;
  int64_t ticks = (*hour * 60 + *minute) * 60;
  std::string_view fraction;
  if (text.size() > 5) {
    const auto second = twoDigits(text, 6, 59);
    if (!second || text[5] != ':' || (text.size() > 8 && text[8] != '.')) return std::nullopt;
    ticks += *second;
    fraction = text.substr(std::min<size_t>(9, text.size()));
  }
  if (!allDigits(fraction) || fraction.find_first_not_of('0', digits) != std::string_view::npos) {
    return std::nullopt;
  }
  for (size_t i = 0; i < digits; ++i) ticks = ticks * 10 + (i < fraction.size() ? fraction[i] - '0' : 0);
  return ticks;
}

std::string formatTimestamp(int64_t ticks, int digits, char separator) {
  const int64_t perDay = kSecondsPerDay * ticksPerSecond(digits);
  return formatDate(floorDiv(ticks, perDay)) + separator +
         formatTime((ticks % perDay + perDay) % perDay, digits);
}

std::optional<int64_t> parseTimestamp(std::string_view text, int digits) {
  const size_t gap = text.find_first_of("T ");
  if (gap == std::string_view::npos) return std::nullopt;
  const size_t zone = std::min(text.find_first_of("Z+-", gap), text.size());
  const auto days = parseDate(text.substr(0, gap));
  const auto time = parseTime(text.substr(gap + 1, zone - gap - 1), digits);
  std::string_view offsetText = text.substr(zone);
  const bool west = takeSign(offsetText);
  const auto offset = zone == text.size() || offsetText == "Z" ? 0 : parseTime(offsetText, digits);
  if (!days || !time || !offset) return std::nullopt;
  const Int128 ticks =
      Int128{*days} * kSecondsPerDay * ticksPerSecond(digits) + *time + (west ? *offset : -*offset);
  if (ticks < std::numeric_limits<int64_t>::min() || ticks > std::numeric_limits<int64_t>::max()) {
    return std::nullopt;
  }
  return static_cast<int64_t>(ticks);
}

std::string formatDecimal(Int128 unscaled, int scale) {
  const auto bits = static_cast<unsigned __int128>(unscaled);
  std::string text = fmt::format("{:0{}}", unscaled < 0 ? -bits : bits, scale + 1);
  if (scale > 0) text.insert(text.size() - scale, ".");
  return unscaled < 0 ? "-" + text : text;
}

std::optional<Int128> parseDecimal(std::string_view text, int scale) {
  const bool negative = takeSign(text);
  int64_t shift = scale;
  if (const size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    std::string_view exponentText = text.substr(mark + 1);
    const bool down = takeSign(exponentText);
    const auto exponent = parseNumber<uint16_t>(exponentText);
    if (!exponent) return std::nullopt;
    shift += down ? -*exponent : *exponent;
    text = text.substr(0, mark);
  }
  std::string digits(text);
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    shift -= static_cast<int64_t>(digits.size() - point);
  }
  if (digits.empty() || !allDigits(digits)) return std::nullopt;
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return 0;
  for (; shift < 0 && digits.back() == '0'; ++shift) digits.pop_back();
  if (shift < 0 || digits.size() + shift > 38) return std::nullopt;
  digits.append(shift, '0');
  Int128 value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return negative ? -value : value;
}

std::string formatMillis(int64_t millis) { return formatTimestamp(millis, 3, ' ') + " UTC"; }

}  // namespace sandur
