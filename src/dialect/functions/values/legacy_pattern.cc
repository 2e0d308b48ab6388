#include "dialect/functions/values/legacy_pattern.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/strings.h"
#include "dialect/functions/values/calendar.h"
#include "dialect/functions/values/pattern_parts.h"

namespace sandur::dialect {
namespace {

[[noreturn]] void refuseUnderLegacy(std::string_view what) {
  fail(ErrorCode::kUnsupported, "{} is not supported under spark.sql.legacy.timeParserPolicy=LEGACY", what);
}

bool isLegacyNumber(const PatternPart& part) {
  return isOneOf(part.letter, "yYdDFwWuHkKhmsS") || (isOneOf(part.letter, "ML") && part.count <= 2);
}

// The value of a letter at a local time, with words counted from 1. Weeks start on Sunday, and the first of a
// year or a month is the one that holds its first day.
int64_t legacyField(char letter, int64_t local) {
  const int64_t days = dayOf(local);
  const CivilDate date = civilFromDays(days);
  const int64_t saturday = days + 6 - weekdayOf(days + 1);
  const int64_t hour = timeOf(local) / kHourMicros;
  switch (letter) {
    case 'G': return 2;
    case 'y': return date.year;
    case 'Y': return civilFromDays(saturday).year;
    case 'M':
    case 'L': return date.month;
    case 'w': return (saturday - daysFromCivil({civilFromDays(saturday).year, 1, 1})) / 7 + 1;
    case 'W': return (saturday - (days - date.day + 1)) / 7 + 1;
    case 'D': return days - daysFromCivil({date.year, 1, 1}) + 1;
    case 'd': return date.day;
    case 'F': return (date.day - 1) / 7 + 1;
    case 'E':
    case 'u': return weekdayOf(days) + 1;
    case 'a': return hour / 12 + 1;
    case 'H': return hour;
    case 'k': return (hour + 23) % 24 + 1;
    case 'K': return hour % 12;
    case 'h': return (hour + 11) % 12 + 1;
    case 'm': return timeOf(local) / kMinuteMicros % 60;
    case 's': return timeOf(local) / kSecondMicros % 60;
    default: return timeOf(local) % kSecondMicros / 1000;
  }
}

// How many days the Julian date lies after the Gregorian one of the same year, month and day.
int64_t julianLag(const CivilDate& date) {
  const int64_t year = date.year - (date.month <= 2 ? 1 : 0);
  return date.year > 1582 ? 0 : year / 100 - year / 400 - 2;
}

std::string legacyZoneText(const PatternPart& part, int64_t instant, int64_t year, const TimeZone& zone) {
  const int64_t offset = year < 1900 ? zone.standardOffset() : zone.offsetAt(instant);
  if (part.letter == 'z') {
    std::string name = zone.shownName(instant, part.count >= 4);
    if (name.empty()) refuseUnderLegacy("The name of the zone " + zone.name());
    return name;
  }
  if (part.letter == 'Z') return offsetText({'x', 2}, offset);
  return offsetText({'X', std::max(part.count, 2)}, offset).substr(0, part.count == 1 ? 3 : 6);
}

// Follows SimpleDateFormat.subParse.
struct LegacyReader {
  std::string_view text;
  std::array<std::optional<int64_t>, 128> fields{};
  std::optional<int64_t> offset{};
  bool shortYear = false;
  bool byDayOfYear = false;  // whether that came after any month and day

  bool skip(std::string_view word, bool anyCase = false) {
    if (anyCase ? !equalsIgnoreCase(text.substr(0, word.size()), word) : !text.starts_with(word))
      return false;
    text.remove_prefix(word.size());
    return true;
  }

  std::optional<int64_t> digits(size_t least, size_t most) {
    const std::string_view room = text.substr(0, most);
    const std::string_view found(room.begin(), std::ranges::find_if_not(room, isAsciiDigit));
    if (found.size() < least) return std::nullopt;
    text.remove_prefix(found.size());
    // Java keeps the low half of a long.
    return static_cast<int32_t>(parseNumber<int64_t>(found).value_or(INT32_MAX));
  }

  bool readNumber(const PatternPart& part, size_t room) {
    const size_t before = text.size();
    const bool negative = room > 0 && skip("-");
    const auto value = digits(1, room - (negative ? 1 : 0));
    if (!value || (negative && value != 0)) return false;
    const size_t length = before - text.size();
    if (room > length + 1 && text.size() > 1 && text[0] == 'E' && (isAsciiDigit(text[1]) || text[1] == '-'))
      refuseUnderLegacy("A number with an exponent in a date");
    if (part.letter == 'y') shortYear = part.count <= 2 && length == 2 && !negative;
    fields[part.letter == 'L' ? 'M' : part.letter] = value;
    return true;
  }

  bool readWord(char letter) {
    for (const PatternPart& form : {PatternPart{letter, letter == 'G' ? 3 : 4}, PatternPart{letter, 3}}) {
      for (size_t i = 0; i < wordsOf(form).size(); ++i) {
        if (!skip(wordFor(form, i), true)) continue;
        fields[letter == 'L' ? 'M' : letter] = static_cast<int64_t>(i) + 1;
        return true;
      }
    }
    return false;
  }

  bool readOffset(const PatternPart& part) {
    const bool iso = part.letter == 'X';
    const bool afterGmt = !iso && skip("GMT", true);
    const bool hasSign = !text.empty() && isOneOf(text[0], "+-");
    offset = 0;
    if (iso ? skip("Z") : afterGmt ? !hasSign : skip("UTC", true)) return true;
    if (!iso && !text.empty() && isAsciiLetter(text[0])) refuseUnderLegacy("The name of a zone in a date");
    if (!hasSign) return false;
    const bool negative = text[0] == '-';
    text.remove_prefix(1);
    const auto hours = digits(afterGmt ? 1 : 2, 2);
    if (!hours || ((afterGmt || (iso && part.count == 3)) && !skip(":"))) return false;
    const auto minutes = iso && part.count == 1 ? std::optional<int64_t>(0) : digits(2, 2);
    if (!minutes || minutes > 59) return false;
    offset = (*hours * 60 + *minutes) * (negative ? -kMinuteMicros : kMinuteMicros);
    return offset >= -13 * kHourMicros && offset <= 14 * kHourMicros;
  }

  // A number that another follows at once has only the pattern's width, blanks included.
  bool read(const PatternPart& part, bool numberFollows) {
    if (part.letter == 0) return skip(part.text);
    if (isOneOf(part.letter, "Dd")) byDayOfYear = part.letter == 'D';
    const size_t width = numberFollows ? static_cast<size_t>(part.count) : text.size();
    const size_t blanks = std::min(text.find_first_not_of(" \t"), text.size());
    const bool fits = width <= text.size() && blanks < width;
    text.remove_prefix(blanks);
    if (isLegacyNumber(part)) return fits && readNumber(part, width - blanks);
    return isOneOf(part.letter, "XZz") ? readOffset(part) : blanks == 0 && readWord(part.letter);
  }

  int64_t time() const {
    const int64_t ofHalf = fields['K'].value_or(fields['h'].value_or(0) % 12) + (fields['a'] == 2 ? 12 : 0);
    const int64_t hour = fields['H'].value_or(fields['k'].value_or(ofHalf) % 24);
    // A value out of range changes in this, and so fails the comparison that follows.
    return hour % 24 * kHourMicros + fields['m'].value_or(0) % 60 * kMinuteMicros +
           fields['s'].value_or(0) % 60 * kSecondMicros + fields['S'].value_or(0) % 1000 * 1000;
  }

  int64_t local() const {
    const int64_t year = fields['y'].value_or(1970);
    if (byDayOfYear) return midnightOf(daysFromCivil({year, 1, 1}) + *fields['D'] % 367 - 1) + time();
    return midnightOf(makeDate(year, fields['M'].value_or(1), fields['d'].value_or(1)).value_or(0)) + time();
  }

  void completeShortYear(int64_t now) {
    const int64_t start = midnightOf(addMonths(dayOf(now), -80 * 12)) + timeOf(now);
    const int64_t first = civilFromDays(dayOf(start)).year;
    fields['y'] = first + floorMod(*fields['y'] - first, 100);
    if (fields['y'] == first && local() < start) fields['y'] = first + 100;
  }

  bool agreesWith(int64_t local) const {
    return std::ranges::all_of(std::string_view("GyMdDEuaHkKhmsS"), [&](char letter) {
      return !fields[letter] || fields[letter] == legacyField(letter, local);
    });
  }
};

}  // namespace

LegacyPattern::LegacyPattern(std::string_view pattern) {
  bool quoted = false;
  for (size_t at = 0; at < pattern.size();) {
    const char c = pattern[at++];
    if (c == '\'' && pattern.substr(at, 1) != "'") {
      quoted = !quoted;
    } else if (quoted || !isAsciiLetter(c)) {
      at += c == '\'' ? 1 : 0;
      parts_.push_back({.text = std::string(1, c)});
    } else {
      PatternPart part{c, 1};
      for (; at < pattern.size() && pattern[at] == c; ++at) ++part.count;
      if (!isOneOf(c, "GyYMLwWDdFEuaHkKhmsSzZX") || (c == 'X' && part.count > 3)) {
        fail(ErrorCode::kBadValue, "INVALID_DATETIME_PATTERN.WITH_SUGGESTION"_class,
             "'{}' is not a datetime pattern of Spark 2: it has {}", pattern, std::string(part.count, c));
      }
      parts_.push_back(std::move(part));
    }
  }
  if (quoted)
    fail(ErrorCode::kBadValue, "INVALID_DATETIME_PATTERN.WITH_SUGGESTION"_class,
         "'{}' is not a datetime pattern: a quote is not closed", pattern);
}

bool LegacyPattern::has(std::string_view letters) const {
  return std::ranges::any_of(parts_, [&](const PatternPart& part) { return isOneOf(part.letter, letters); });
}

// Spark keeps the year, month, day and clock of an old date, but Java counts its days as Julian ones, and has
// no zone rules before 1900.
void LegacyPattern::refuseJulian(int64_t year, int64_t month, int64_t day, bool reads) const {
  const bool otherLeap = year % 100 == 0 && year % 400 != 0;
  const bool julianDay = (year == 1582 && (reads || month >= 10)) || has(reads ? "YwWDEu" : "YwW") ||
                         (otherLeap && (has("D") || (month == 2 && day == 29)));
  if (year < 1 || year > 9999 || (year <= 1582 && julianDay) || (reads && year < 1900 && has("XZz")))
    refuseUnderLegacy(fmt::format("This pattern, for a date of the year {},", year));
}

std::string LegacyPattern::format(int64_t instant, const TimeZone& zone) const {
  const int64_t local = zone.toLocal(instant);
  const CivilDate date = civilFromDays(dayOf(local));
  refuseJulian(date.year, date.month, date.day, false);
  std::string out;
  for (const PatternPart& part : parts_) {
    if (part.letter == 0) {
      out += part.text;
    } else if (isOneOf(part.letter, "XZz")) {
      out += legacyZoneText(part, instant, date.year, zone);
    } else if (const int64_t value = legacyField(
                   part.letter, local + (isOneOf(part.letter, "Eu") ? midnightOf(julianLag(date)) : 0));
               isLegacyNumber(part)) {
      out += fmt::format("{:0{}}", isOneOf(part.letter, "yY") && part.count == 2 ? value % 100 : value,
                         part.count);
    } else {
      out += wordFor({part.letter, part.count >= 4 && part.letter != 'G' ? 4 : 3}, value - 1);
    }
  }
  return out;
}

std::optional<int64_t> LegacyPattern::parse(std::string_view text, const TimeZone& zone, int64_t now) const {
  if (has("YwWF") || (has("Eu") && !has("dD"))) refuseUnderLegacy("Reading a date by its week");
  LegacyReader reader{text};
  for (size_t i = 0; i < parts_.size(); ++i) {
    if (!reader.read(parts_[i], i + 1 < parts_.size() && isLegacyNumber(parts_[i + 1]))) return std::nullopt;
  }
  if (reader.shortYear) reader.completeShortYear(zone.toLocal(now));
  const int64_t year = reader.fields['y'].value_or(1970);
  const int64_t month = reader.fields['M'].value_or(1);
  const int64_t day = reader.fields['d'].value_or(1);
  if (year < 1 || month > 12 || day > 31) return std::nullopt;
  refuseJulian(reader.fields['G'] == 1 ? 1 - year : year, month, day, true);
  const int64_t local = reader.local();
  if (reader.offset) return reader.agreesWith(local) ? std::optional(local - *reader.offset) : std::nullopt;
  // Java takes the later of two equal local times, and refuses one that the clock skipped.
  const int64_t instant = zone.toInstant(local, zone.toInstant(local) + 3 * kHourMicros);
  return reader.agreesWith(zone.toLocal(instant)) ? std::optional(instant) : std::nullopt;
}

}  // namespace sandur::dialect
