#include "formats/files/date_spellings.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "base/utf8.h"
#include "dialect/functions/values/calendar.h"
#include "formats/files/spelling_cursor.h"

namespace sandur::files {
namespace {

using Number = std::optional<int>;

constexpr std::array<std::string_view, 12> kMonths = {"january",   "february", "march",    "april",
                                                      "may",       "june",     "july",     "august",
                                                      "september", "october",  "november", "december"};
constexpr size_t kMicroDigits = 6;

Number takeMonthName(SpellingCursor& in) {
  const std::string_view word = in.takeWhile(isAsciiLetter);
  const auto* found = std::ranges::find_if(kMonths, [&](std::string_view month) {
    return equalsIgnoreCase(word, month) || equalsIgnoreCase(word, month.substr(0, 3));
  });
  return found == kMonths.end() ? std::nullopt : Number(found - kMonths.begin() + 1);
}

bool takeGap(SpellingCursor& in, std::string_view marks) {
  return !in.takeWhile([&](char c) { return marks.find(c) != std::string_view::npos; }).empty();
}

std::optional<int64_t> takeDay(SpellingCursor& in, DateOrder order) {
  Number year, month, day;
  if (order == DateOrder::kYearFirst) {
    year = in.number(4, 4);
    if (in.take(".")) {
      month = in.number(2, 2);
      if (in.take(".")) day = in.number(2, 2);
    } else if (in.takeOneOf("-/") || in.take("年")) {
      month = in.number(1, 2);
      if (in.takeOneOf("-/") || in.take("月")) day = in.number(1, 2);
      in.take("日");
    }
  } else if (order == DateOrder::kMonthName) {
    day = in.number(1, 2);
    if (!day || takeGap(in, "-. ")) month = takeMonthName(in);
    if (!day && takeGap(in, ". ")) day = in.number(1, 2);
    if (takeGap(in, "-,. ")) year = in.number(4, 4);
  } else {
    day = in.number(1, 2);
    if (in.takeOneOf("-/.")) month = in.number(1, 2);
    if (in.takeOneOf("-/.")) year = in.number(4, 4);
    if (order == DateOrder::kMonthFirst) std::swap(day, month);
  }
  return year && month && day ? dialect::makeDate(*year, *month, *day) : std::nullopt;
}

// In microseconds.
std::optional<int64_t> takeTimeOfDay(SpellingCursor& in) {
  Number hour = in.number(1, 2);
  const Number minute = in.take(":") ? in.number(2, 2) : std::nullopt;
  const bool hasSeconds = in.take(":");
  const Number second = hasSeconds ? in.number(2, 2) : 0;
  std::string fraction(hasSeconds && in.take(".") ? in.digits() : "0");
  if (!hour || !minute || !second || *hour > 23 || *minute > 59 || *second > 59 || fraction.empty() ||
      fraction.find_first_not_of('0', kMicroDigits) != std::string::npos)
    return std::nullopt;
  fraction.resize(kMicroDigits, '0');
  if (const bool afternoon = equalsIgnoreCase(in.rest, " pm");
      afternoon || equalsIgnoreCase(in.rest, " am")) {
    if (*hour < 1 || *hour > 12) return std::nullopt;
    hour = *hour % 12 + (afternoon ? 12 : 0);
    in.rest = {};
  }
  return ((*hour * 60 + *minute) * 60 + *second) * dialect::kSecondMicros + *parseNumber<int>(fraction);
}

// In microseconds.
std::optional<int64_t> takeOffset(SpellingCursor& in) {
  in.take(" ");
  if (in.take("Z") || in.take("UTC")) return 0;
  const bool behind = in.take("-");
  if (!behind && !in.take("+")) return std::nullopt;
  Number clock = in.number(4, 4);
  if (!clock) {
    const Number hours = in.number(2, 2);
    const Number minutes = in.take(":") ? in.number(2, 2) : 0;
    if (hours && minutes) clock = *hours * 100 + *minutes;
  }
  if (!clock || *clock > 1800 || *clock % 100 > 59) return std::nullopt;
  return (*clock / 100 * 60 + *clock % 100) * dialect::kMinuteMicros * (behind ? -1 : 1);
}

bool takeDoubtfulDate(SpellingCursor& in) {
  const std::string_view first = in.digits();
  if (first.empty() || first.size() > 2 || in.done()) return false;
  const char mark = in.rest[0];
  if (SpellingCursor named = in; named.takeOneOf("- ") && takeMonthName(named)) {
    in = named;
    return in.takeOneOf("- ") && in.number(2, 2);
  }
  if (!in.takeOneOf("-/.")) return false;
  const std::string_view second = in.digits();
  const bool sameMark = in.rest.starts_with(mark);
  if (second.empty() || second.size() > 2 || !in.takeOneOf("-/.")) return false;
  if (in.number(4, 4)) return true;
  // 1.2.24 is more often a version.
  const bool dotted =
      mark == '.' && first.size() == 2 && first[0] <= '3' && second.size() == 2 && second[0] <= '1';
  return sameMark && (mark == '/' || dotted) && in.number(2, 2);
}

}  // namespace

Value readDate(std::string_view text, DateOrder order, const Type& type, const dialect::TimeZone& zone) {
  SpellingCursor in{text};
  const auto day = takeDay(in, order);
  if (!day) return {};
  if (type.is(TypeKind::kDate)) return in.done() ? Value::ofInt(*day) : Value{};
  const auto time = in.done() ? 0 : in.takeOneOf(" T") ? takeTimeOfDay(in) : std::nullopt;
  if (!time) return {};
  const int64_t local = dialect::midnightOf(*day) + *time;
  if (type.is(TypeKind::kTimestampNtz)) return in.done() ? Value::ofInt(local) : Value{};
  if (in.done()) return Value::ofInt(zone.toInstant(local));
  const auto offset = takeOffset(in);
  return offset && in.done() ? Value::ofInt(local - *offset) : Value{};
}

bool looksLikeDate(std::string_view text, bool withTime) {
  SpellingCursor in{text};
  if (!takeDoubtfulDate(in)) return false;
  if (in.done() || !withTime) return in.done();
  in.take(",");
  return in.take(" ") && in.number(1, 2) && in.take(":") && in.number(2, 2);
}

}  // namespace sandur::files
