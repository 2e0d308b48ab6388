#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "table/value.h"

// The ISO and plain decimal spellings of values that table metadata uses.
namespace sandur {

// Days since 1970-01-01, in the proleptic Gregorian calendar.
struct CivilDate {
  int64_t year = 1970;
  int month = 1;
  int day = 1;
};
CivilDate civilFromDays(int64_t days);
int64_t daysFromCivil(const CivilDate& date);

// Rounds toward minus infinity; `divisor` is positive.
constexpr int64_t floorDiv(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

// "2024-01-31". A year outside 0 to 9999 has a sign.
std::string formatDate(int64_t days);
std::optional<int64_t> parseDate(std::string_view text);

// Times and timestamps count ticks of 10^-digits seconds, and are written with that many digits.
std::string formatTime(int64_t ticks, int digits);
std::optional<int64_t> parseTime(std::string_view text, int digits);
std::string formatTimestamp(int64_t ticks, int digits, char separator = 'T');
// Takes 'T' or a space before the time, and applies a closing "Z" or "+02:00".
std::optional<int64_t> parseTimestamp(std::string_view text, int digits);

// With exactly `scale` digits after the point.
std::string formatDecimal(Int128 unscaled, int scale);
// Takes an exponent. Empty when the number needs rounding at this scale, or more than 38 digits.
std::optional<Int128> parseDecimal(std::string_view text, int scale);

// A time for a message: "2024-01-31 09:00:00.000 UTC".
std::string formatMillis(int64_t millis);

}  // namespace sandur
