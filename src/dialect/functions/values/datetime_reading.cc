// Reading text by a DatetimePattern.
#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/strings.h"
#include "dialect/functions/values/calendar.h"
#include "dialect/functions/values/pattern_parts.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

// Java reads each as a region, whose rules then decide on daylight saving.
constexpr std::pair<std::string_view, std::string_view> kZoneAbbreviations[] = {
    {"PST", "America/Los_Angeles"}, {"PDT", "America/Los_Angeles"}, {"MST", "America/Denver"},
    {"MDT", "America/Denver"},      {"CST", "America/Chicago"},     {"CDT", "America/Chicago"},
    {"EST", "America/New_York"},    {"EDT", "America/New_York"}};

bool isNumberPart(const PatternPart& part) {
  return isOneOf(part.letter, "yDdHhKkmsS") || (isOneOf(part.letter, "MLQq") && part.count <= 2);
}

bool hasFixedWidth(const PatternPart& part) {
  return part.count == (part.letter == 'D' ? 3 : 2) && part.letter != 'S';
}

// The digits that a number leaves for those that follow it at once: none unless each has a fixed width.
int reservedDigits(std::span<const PatternPart> following) {
  int reserved = 0;
  for (const PatternPart& part : following) {
    if (!isNumberPart(part) || part.letter == 'S') break;
    if (!hasFixedWidth(part)) return 0;
    reserved += part.count;
  }
  return reserved;
}

// Reading also takes a zero offset as digits with either sign, and minutes or seconds that writing would
// leave out.
bool spellsOffset(const PatternPart& part, std::string text, int64_t offset) {
  if (offset == 0) std::ranges::replace(text, '-', '+');
  const std::string written = offsetText(part, offset);
  if (part.letter == 'O' || (part.letter == 'Z' && part.count == 4)) {
    const PatternPart full{'O', 4};
    return text == written || text == offsetText(full, offset) || (offset == 0 && text == "GMT+00:00");
  }
  const int style = part.letter == 'Z' && part.count < 4 ? 2 : part.count;
  const std::string digits = offsetText({'x', style}, offset);
  return text == written || text == digits || (style == 1 && text == offsetText({'x', 2}, offset)) ||
         (style >= 4 && text == digits + (style == 4 ? "00" : ":00"));
}

// Reads the fields of a text, each under its pattern letter.
struct FieldReader {
  std::string_view text;
  std::array<std::optional<int32_t>, 128> fields;
  std::optional<TimeZone> zone;

  bool skip(std::string_view word) {
    if (!equalsIgnoreCase(text.substr(0, word.size()), word)) return false;
    text.remove_prefix(word.size());
    return true;
  }

  bool set(char letter, int32_t value) {
    auto& field = fields[letter == 'L' ? 'M' : letter];
    return std::exchange(field, value).value_or(value) == value;
  }

  // Leaves `reserved` digits for the numbers that follow at once.
  bool readNumber(const PatternPart& part, int reserved) {
    const bool year = part.letter == 'y' && part.count != 2;
    const bool negative = year && skip("-");
    const bool plus = year && !negative && part.count >= 4 && skip("+");
    const int available = static_cast<int>(std::ranges::find_if_not(text, isAsciiDigit) - text.begin());
    const int least = part.letter == 'S' ? 1 : part.count;
    const int most = part.letter == 'S'        ? part.count
                     : part.count == 1 || year ? 9
                     : part.letter == 'D'      ? 3
                                               : part.count;
    const int length = std::clamp(available - reserved, least, most);
    if (length > available || (year && part.count >= 4 && !negative && plus != (length > part.count)))
      return false;
    int32_t value = parseNumber<int32_t>(text.substr(0, length)).value();
    text.remove_prefix(length);
    for (int digits = length; part.letter == 'S' && digits < 9; ++digits) value *= 10;
    return set(part.letter, negative ? -value : part.letter == 'y' && !year ? 2000 + value : value);
  }

  bool readZone(const PatternPart& part) {
    const bool named = isOneOf(part.letter, "Vz");
    for (const auto& [abbreviation, region] : kZoneAbbreviations) {
      const bool goesOn = text.size() > 3 && (isAsciiLetter(text[3]) || isAsciiDigit(text[3]));
      if (part.letter != 'z' || part.count > 3 || goesOn || !skip(abbreviation)) continue;
      zone.emplace(region);
      return true;
    }
    for (size_t length = std::min<size_t>(text.size(), 40); length > 0; --length) {
      const std::string_view name = text.substr(0, length);
      if (!named && !isOneOf(name[0], "+-ZzGg")) return false;
      const std::string upper = toUpper(name);
      zone = TimeZone::find(named && name.size() > 3 ? name : upper);
      if (!zone || (!named && !(zone->fixedOffset() && spellsOffset(part, upper, *zone->fixedOffset()))))
        continue;
      // Java reads an abbreviation as some region that uses it.
      const bool universal = upper == "UTC" || upper == "GMT" || upper == "Z";
      const bool bareOffset = isOneOf(name[0], "+-");
      if (named && !bareOffset && name.size() <= 4 && !universal) refuseLetter(part.letter);
      if (named && bareOffset && !spellsOffset({'x', 5}, upper, *zone->fixedOffset())) continue;
      text.remove_prefix(length);
      return true;
    }
    if (named && !text.empty() && isAsciiLetter(text[0])) refuseLetter(part.letter);
    return false;
  }

  bool readPart(std::span<const PatternPart> parts) {
    const PatternPart& part = parts[0];
    if (part.letter == 0) return skip(part.text);
    if (isOneOf(part.letter, "EFQq"))
      fail(ErrorCode::kBadValue,
           isOneOf(part.letter, "EF")
               ? "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION"_class
               : "INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER"_class,
           "the pattern letter '{}' is only for formatting", part.letter);
    if (isNumberPart(part)) return readNumber(part, reservedDigits(parts.subspan(1)));
    for (size_t i = 0; i < wordsOf(part).size(); ++i) {
      if (skip(wordFor(part, i))) return set(part.letter, static_cast<int32_t>(i) + 1);
    }
    return wordsOf(part).empty() && readZone(part);
  }

  bool read(std::span<const PatternPart> parts) {
    for (size_t i = 0; i < parts.size(); ++i) {
      if (parts[i].letter == '[') {
        const size_t start = i + 1;
        for (int depth = 1; depth > 0 && ++i < parts.size();)
          depth += (parts[i].letter == '[') - (parts[i].letter == ']');
        FieldReader attempt = *this;
        if (attempt.read(parts.subspan(start, i - start))) *this = std::move(attempt);
      } else if (!readPart(parts.subspan(i))) {
        return false;
      }
    }
    return true;
  }

  // Spark 2 took any number of digits, either length of a word, and blanks before a field.
  bool readLoosely(const PatternPart& part, bool numberFollows) {
    if (part.letter == 0) return skip(part.text);
    while (skip(" ") || skip("\t")) continue;
    if (isNumberPart(part)) {
      const std::string_view room = text.substr(0, numberFollows ? part.count : text.size());
      const std::string_view digits(room.begin(), std::ranges::find_if_not(room, isAsciiDigit));
      const auto value = parseNumber<int32_t>(digits);
      const bool shortYear = part.letter == 'y' && part.count <= 2 && digits.size() == 2;
      return value && skip(digits) && set(part.letter, *value + (shortYear ? 2000 : 0));
    }
    const PatternPart forms[] = {{part.letter, 4}, {part.letter, 3}};
    if (!wordsOf(part).empty()) return readPart({forms, 1}) || readPart({forms + 1, 1});
    const PatternPart offset = part.letter == 'X' ? part : PatternPart{'Z', 1};
    return isOneOf(part.letter, "XZz") &&
           (readZone(offset) || (part.letter != 'X' && (skip("UTC") || skip("GMT"))));
  }

  bool within(char letter, int low, int high) const {
    return !fields[letter] || (fields[letter] >= low && fields[letter] <= high);
  }

  std::optional<int64_t> days() const {
    const int64_t year = fields['G'] == 1 ? 1 - fields['y'].value_or(1970) : fields['y'].value_or(1970);
    if (std::abs(year) > 290'000) return std::nullopt;
    if (!fields['D']) return makeDate(year, fields['M'].value_or(1), fields['d'].value_or(1));
    const int64_t days = daysFromCivil({year, 1, 1}) + *fields['D'] - 1;
    const CivilDate date = civilFromDays(days);
    const bool agrees =
        date.year == year && within('M', date.month, date.month) && within('d', date.day, date.day);
    return agrees ? std::optional(days) : std::nullopt;
  }

  std::optional<int64_t> time() const {
    if (!within('H', 0, 23) || !within('k', 1, 24) || !within('K', 0, 11) || !within('h', 1, 12) ||
        !within('m', 0, 59) || !within('s', 0, 59)) {
      return std::nullopt;
    }
    const int64_t ofHalf = fields['K'].value_or(fields['h'].value_or(0) % 12) + (fields['a'] == 2 ? 12 : 0);
    const int64_t hour = fields['H'].value_or(fields['k'].value_or(ofHalf) % 24);
    if (fields['a'] && *fields['a'] != hour / 12 + 1) return std::nullopt;
    return ((hour * 60 + fields['m'].value_or(0)) * 60 + fields['s'].value_or(0)) * kSecondMicros +
           fields['S'].value_or(0) / 1000;
  }
};

}  // namespace

std::optional<DatetimePattern::Reading> DatetimePattern::parse(std::string_view text) const {
  FieldReader reader{text};
  if (!reader.read(parts_) || !reader.text.empty()) return std::nullopt;
  const auto days = reader.days();
  const auto time = reader.time();
  if (!days || !time) return std::nullopt;
  return Reading{midnightOf(*days) + *time, std::move(reader.zone)};
}

bool DatetimePattern::fitsLoosely(std::string_view text) const {
  FieldReader reader{text};
  for (size_t i = 0; i < parts_.size(); ++i) {
    if (!reader.readLoosely(parts_[i], i + 1 < parts_.size() && isNumberPart(parts_[i + 1]))) return false;
  }
  return reader.days() && reader.time() && reader.within('S', 0, 999) && reader.within('y', 1, INT32_MAX);
}

}  // namespace sandur::dialect
