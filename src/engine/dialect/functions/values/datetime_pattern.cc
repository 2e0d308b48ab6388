#include "engine/dialect/functions/values/datetime_pattern.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/error.h"
#include "base/strings.h"
#include "engine/dialect/functions/values/calendar.h"
#include "engine/dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

using PatternPart = DatetimePattern::Part;

constexpr std::string_view kMonthNames[] = {"January", "February", "March",     "April",   "May",      "June",
                                            "July",    "August",   "September", "October", "November", "December"};
constexpr std::string_view kDayNames[] = {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
constexpr std::string_view kShortEras[] = {"BC", "AD"};
constexpr std::string_view kLongEras[] = {"Before Christ", "Anno Domini"};
constexpr std::string_view kDayHalves[] = {"AM", "PM"};
constexpr std::string_view kQuarters[] = {"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"};

bool isOneOf(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

// How often a letter may be repeated; 0 for those that Spark does not take.
int longestRun(char letter) {
  if (isOneOf(letter, "aF")) return 1;
  if (isOneOf(letter, "dHhKkmsV")) return 2;
  if (isOneOf(letter, "GMLEQqzO")) return 4;
  if (isOneOf(letter, "XxZ")) return 5;
  return letter == 'D' ? 3 : letter == 'y' ? 6 : letter == 'S' ? 9 : 0;
}

bool isNumberPart(const PatternPart& part) {
  return isOneOf(part.letter, "yDdHhKkmsS") || (isOneOf(part.letter, "MLQq") && part.count <= 2);
}

// Empty unless the part is written as one of a list of words.
std::span<const std::string_view> wordsOf(const PatternPart& part) {
  if (part.letter == 'G') return part.count == 4 ? kLongEras : kShortEras;
  if (part.letter == 'E') return kDayNames;
  if (part.letter == 'a') return kDayHalves;
  if (isOneOf(part.letter, "ML") && part.count > 2) return kMonthNames;
  return {};
}

std::string_view wordFor(const PatternPart& part, size_t index) {
  return wordsOf(part)[index].substr(0, part.count == 4 ? std::string_view::npos : 3);
}

std::string offsetText(const PatternPart& part, int64_t micros) {
  const int64_t seconds = std::abs(micros) / kSecondMicros;
  const bool localized = part.letter == 'O' || (part.letter == 'Z' && part.count == 4);
  const int style = localized ? 5 : part.letter == 'Z' && part.count < 4 ? 2 : part.count;
  if (micros == 0 && localized) return "GMT";
  if (micros == 0 && (part.letter == 'X' || (part.letter == 'Z' && style == 5))) return "Z";
  const bool brief = part.count == 1 && part.letter != 'Z';
  const std::string_view colon = style == 3 || style == 5 ? ":" : "";
  std::string text = fmt::format("{}{}{:0{}}", localized ? "GMT" : "", micros < 0 ? '-' : '+', seconds / 3600, brief && localized ? 1 : 2);
  if (!brief || seconds / 60 % 60 != 0) text += fmt::format("{}{:02}", colon, seconds / 60 % 60);
  if (style >= 4 && seconds % 60 != 0) text += fmt::format("{}{:02}", colon, seconds % 60);
  return text;
}

// Reading also takes a zero offset as digits, and minutes that writing would leave out.
bool spellsOffset(const PatternPart& part, std::string_view text, const TimeZone& zone) {
  const auto offset = zone.fixedOffset();
  if (!offset) return false;
  if (text == offsetText(part, *offset)) return true;
  const bool iso = isOneOf(part.letter, "Xx") || (part.letter == 'Z' && part.count == 5);
  return iso && (text == offsetText({'x', part.count}, *offset) || (part.count == 1 && text == offsetText({'x', 2}, *offset)));
}

[[noreturn]] void refuseLetter(char letter) {
  fail(ErrorCode::kUnsupported, "the datetime pattern letter '{}' is not supported here", letter);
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
    const int most = part.letter == 'S' ? part.count : part.count == 1 || year ? 9 : part.letter == 'D' ? 3 : part.count;
    const int length = std::clamp(available - reserved, least, most);
    if (length > available || (year && part.count >= 4 && !negative && plus != (length > part.count))) return false;
    int32_t value = parseNumber<int32_t>(text.substr(0, length)).value();
    text.remove_prefix(length);
    for (int digits = length; part.letter == 'S' && digits < 9; ++digits) value *= 10;
    return set(part.letter, negative ? -value : part.letter == 'y' && !year ? 2000 + value : value);
  }

  bool readZone(const PatternPart& part) {
    const bool named = isOneOf(part.letter, "Vz");
    for (size_t length = std::min<size_t>(text.size(), 40); length > 0; --length) {
      const std::string_view name = text.substr(0, length);
      if (!named && !isOneOf(name[0], "+-ZG")) return false;
      zone = TimeZone::find(name);
      if (!zone || (!named && !spellsOffset(part, name, *zone))) continue;
      // Java reads an abbreviation as some region that uses it.
      if (part.letter == 'z' && name.size() <= 4 && name != "UTC" && name != "GMT" && name != "Z") refuseLetter('z');
      text.remove_prefix(length);
      return true;
    }
    if (part.letter == 'z' && !text.empty() && isAsciiLetter(text[0])) refuseLetter('z');
    return false;
  }

  bool readPart(std::span<const PatternPart> parts) {
    const PatternPart& part = parts[0];
    if (part.letter == 0) return skip(part.text);
    if (isOneOf(part.letter, "EFQq")) fail(ErrorCode::kBadValue, "the pattern letter '{}' is only for formatting", part.letter);
    if (isNumberPart(part)) {
      int reserved = 0;
      for (size_t i = 1; i < parts.size() && isNumberPart(parts[i]) && parts[i].count > 1; ++i) reserved += parts[i].count;
      return readNumber(part, reserved);
    }
    for (size_t i = 0; i < wordsOf(part).size(); ++i) {
      if (skip(wordFor(part, i))) return set(part.letter, static_cast<int32_t>(i) + 1);
    }
    return wordsOf(part).empty() && readZone(part);
  }

  bool read(std::span<const PatternPart> parts) {
    for (size_t i = 0; i < parts.size(); ++i) {
      if (parts[i].letter == '[') {
        const size_t start = i + 1;
        for (int depth = 1; depth > 0 && ++i < parts.size();) depth += (parts[i].letter == '[') - (parts[i].letter == ']');
        FieldReader attempt = *this;
        if (attempt.read(parts.subspan(start, i - start))) *this = std::move(attempt);
      } else if (!readPart(parts.subspan(i))) {
        return false;
      }
    }
    return true;
  }

  bool within(char letter, int low, int high) const { return !fields[letter] || (fields[letter] >= low && fields[letter] <= high); }

  std::optional<int64_t> days() const {
    const int64_t year = fields['G'] == 1 ? 1 - fields['y'].value_or(1970) : fields['y'].value_or(1970);
    if (std::abs(year) > 290'000) return std::nullopt;
    if (!fields['D']) return makeDate(year, fields['M'].value_or(1), fields['d'].value_or(1));
    const int64_t days = daysFromCivil({year, 1, 1}) + *fields['D'] - 1;
    const CivilDate date = civilFromDays(days);
    const bool agrees = date.year == year && within('M', date.month, date.month) && within('d', date.day, date.day);
    return agrees ? std::optional(days) : std::nullopt;
  }

  std::optional<int64_t> time() const {
    if (!within('H', 0, 23) || !within('k', 1, 24) || !within('K', 0, 11) || !within('h', 1, 12) || !within('m', 0, 59) ||
        !within('s', 0, 59)) {
      return std::nullopt;
    }
    const int64_t ofHalf = fields['K'].value_or(fields['h'].value_or(0) % 12) + (fields['a'] == 2 ? 12 : 0);
    const int64_t hour = fields['H'].value_or(fields['k'].value_or(ofHalf) % 24);
    if (fields['a'] && *fields['a'] != hour / 12 + 1) return std::nullopt;
    return ((hour * 60 + fields['m'].value_or(0)) * 60 + fields['s'].value_or(0)) * kSecondMicros + fields['S'].value_or(0) / 1000;
  }
};

}  // namespace

DatetimePattern::DatetimePattern(std::string_view pattern) {
  const auto refuse = [&](std::string_view why) {
    fail(ErrorCode::kBadValue, "'{}' is not a datetime pattern of Spark 3: {}", pattern, why);
  };
  constexpr int kMaxSectionDepth = 32;
  int depth = 0;
  for (size_t at = 0; at < pattern.size();) {
    const char c = pattern[at++];
    if (isAsciiLetter(c)) {
      Part part{c, 1};
      for (; at < pattern.size() && pattern[at] == c; ++at) ++part.count;
      if (part.count > longestRun(c)) refuse(fmt::format("it has {}", std::string(part.count, c)));
      hasEra_ |= c == 'G';
      parts_.push_back(std::move(part));
    } else if (c == '[' || c == ']') {
      depth += c == '[' ? 1 : -1;
      if (depth < 0 || depth > kMaxSectionDepth) refuse("its brackets do not match");
      parts_.push_back({c});
    } else if (c != '\'') {
      if (isOneOf(c, "{}#")) refuse(fmt::format("{} is reserved", c));
      parts_.push_back({.text = std::string(1, c)});
    } else {
      std::string text;
      for (;; ++at) {
        if (at == pattern.size()) refuse("a quote is not closed");
        if (pattern[at] == '\'' && pattern.substr(++at, 1) != "'") break;
        text += pattern[at];
      }
      parts_.push_back({.text = text.empty() ? "'" : text});
    }
  }
}

std::string DatetimePattern::format(int64_t instant, const TimeZone& zone) const {
  const int64_t local = zone.toLocal(instant);
  const CivilDate date = civilFromDays(dayOf(local));
  const int64_t hour = timeOf(local) / kHourMicros;
  std::string out;
  for (const Part& part : parts_) {
    const auto number = [&](int64_t value) { fmt::format_to(std::back_inserter(out), "{:0{}}", value, part.count); };
    switch (part.letter) {
      case 0:
      case '[':
      case ']': out += part.text; break;
      case 'y': {
        const int64_t year = hasEra_ && date.year < 1 ? 1 - date.year : date.year;
        if (part.count != 2 && year < 0) out += '-';
        if (part.count >= 4 && year > 0 && fmt::formatted_size("{}", year) > part.count) out += '+';
        number(part.count == 2 ? std::abs(year) % 100 : std::abs(year));
        break;
      }
      case 'M':
      case 'L': part.count > 2 ? void(out += wordFor(part, date.month - 1)) : number(date.month); break;
      case 'Q':
      case 'q':
        out += part.count == 4 ? std::string(kQuarters[(date.month - 1) / 3])
                               : fmt::format("{}{}", part.count == 3 ? "Q" : part.count == 2 ? "0" : "", (date.month + 2) / 3);
        break;
      case 'G': out += wordFor(part, date.year > 0); break;
      case 'E': out += wordFor(part, weekdayOf(dayOf(local))); break;
      case 'a': out += wordFor(part, hour / 12); break;
      case 'D': number(dayOf(local) - daysFromCivil({date.year, 1, 1}) + 1); break;
      case 'd': number(date.day); break;
      case 'H': number(hour); break;
      case 'k': number((hour + 23) % 24 + 1); break;
      case 'K': number(hour % 12); break;
      case 'h': number((hour + 11) % 12 + 1); break;
      case 'm': number(timeOf(local) / kMinuteMicros % 60); break;
      case 's': number(timeOf(local) / kSecondMicros % 60); break;
      case 'S': out += fmt::format("{:06}000", timeOf(local) % kSecondMicros).substr(0, part.count); break;
      case 'V':
        if (zone.name() != "UTC" && zone.name().find('/') == std::string::npos) refuseLetter('V');
        out += zone.name();
        break;
      case 'z':
        if (zone.name() != "UTC") refuseLetter('z');
        out += part.count == 4 ? "Coordinated Universal Time" : "UTC";
        break;
      case 'F': refuseLetter('F');
      default: out += offsetText(part, local - instant);
    }
  }
  return out;
}

std::optional<int64_t> DatetimePattern::parse(std::string_view text, const TimeZone& zone, bool asLocal) const {
  FieldReader reader{text};
  if (!reader.read(parts_) || !reader.text.empty()) return std::nullopt;
  const auto days = reader.days();
  const auto time = reader.time();
  if (!days || !time || (asLocal && reader.zone)) return std::nullopt;
  const int64_t local = midnightOf(*days) + *time;
  return asLocal ? local : (reader.zone ? *reader.zone : zone).toInstant(local);
}

}  // namespace sandur::dialect
