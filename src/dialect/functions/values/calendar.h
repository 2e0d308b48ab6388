#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "dialect/functions/values/time_zone.h"
#include "table/value_text.h"

// Spark's arithmetic on dates and timestamps, and their default spellings.
namespace sandur::dialect {

constexpr int64_t floorMod(int64_t value, int64_t divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}
constexpr int64_t dayOf(int64_t local) { return floorDiv(local, kDayMicros); }
constexpr int64_t timeOf(int64_t local) { return floorMod(local, kDayMicros); }
// Monday is 0.
constexpr int weekdayOf(int64_t days) { return static_cast<int>(floorMod(days + 3, 7)); }
int64_t midnightOf(int64_t days);

int daysInMonth(int64_t year, int month);
// Empty when there is no such day.
std::optional<int64_t> makeDate(int64_t year, int64_t month, int64_t day);
// Stops at the last day of a shorter month.
int64_t addMonths(int64_t days, int64_t months);
// Months and days move the local date, and microseconds move the instant.
int64_t addToTimestamp(int64_t instant, int64_t months, int64_t days, int64_t micros, const TimeZone& zone);

std::optional<int64_t> dateFromText(std::string_view text);

// "23:59:59.5", "1:02 PM"
std::optional<int64_t> timeFromText(std::string_view text);
// With that many digits of its fraction.
int64_t truncatedTime(int64_t micros, int precision);

struct TimestampText {
  std::optional<int64_t> days;  // empty when only a time is written
  int64_t nanosOfDay = 0;
  std::optional<TimeZone> zone;

  static std::optional<TimestampText> parse(std::string_view text);
  // Both are empty on overflow.
  std::optional<int64_t> local() const;
  std::optional<int64_t> instant(const TimeZone& sessionZone) const;
};

// Without the zeros that end a fraction.
std::string timestampToText(int64_t localTicks, int digits = 6);
std::string timeToText(int64_t ticks, int digits = 6);

}  // namespace sandur::dialect
