#include "dialect/functions/values/datetime_pattern.h"

#include <span>

#include "base/error.h"
#include "base/strings.h"
#include "dialect/functions/values/calendar.h"
#include "dialect/functions/values/legacy_pattern.h"
#include "dialect/functions/values/pattern_parts.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

constexpr std::string_view kMonthNames[] = {"January",   "February", "March",    "April",
                                            "May",       "June",     "July",     "August",
                                            "September", "October",  "November", "December"};
constexpr std::string_view kDayNames[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                          "Friday", "Saturday", "Sunday"};
constexpr std::string_view kShortEras[] = {"BC", "AD"};
constexpr std::string_view kLongEras[] = {"Before Christ", "Anno Domini"};
constexpr std::string_view kDayHalves[] = {"AM", "PM"};
constexpr std::string_view kQuarters[] = {"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"};

// How often a letter may be repeated; 0 for those that Spark does not take.
int longestRun(char letter) {
  if (isOneOf(letter, "aF")) return 1;
  if (isOneOf(letter, "dHhKkmsV")) return 2;
  if (isOneOf(letter, "GMLEQqzO")) return 4;
  if (isOneOf(letter, "XxZ")) return 5;
  return letter == 'D' ? 3 : letter == 'y' ? 6 : letter == 'S' ? 9 : 0;
}

std::string zoneText(const PatternPart& part, int64_t instant, const TimeZone& zone) {
  const std::string& name = zone.name();
  if (name.starts_with('+') || name.starts_with('-')) return offsetText({'X', 5}, zone.offsetAt(0));
  if (part.letter == 'V' && (name == "UTC" || name.find('/') != std::string::npos)) return name;
  std::string shown = part.letter == 'z' ? zone.shownName(instant, part.count == 4) : "";
  if (shown.empty()) refuseLetter(part.letter);
  return shown;
}

// Of a pattern that is refused for this letter, or for none.
ErrorClass classOfBadPattern(std::string_view pattern, char letter) {
  try {
    const LegacyPattern ofSpark2(pattern);
    return "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION"_class;
  } catch (const Error&) {
    if (isOneOf(letter, "ec")) return "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN"_class;
    if (isOneOf(letter, "ABnNp")) return "INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER"_class;
    return isOneOf(letter, "Qq") ? "INVALID_DATETIME_PATTERN.LENGTH"_class
                                 : "INVALID_DATETIME_PATTERN.WITH_SUGGESTION"_class;
  }
}

}  // namespace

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
  std::string text = fmt::format("{}{}{:0{}}", localized ? "GMT" : "", micros < 0 ? '-' : '+', seconds / 3600,
                                 brief && localized ? 1 : 2);
  if (!brief || seconds / 60 % 60 != 0) text += fmt::format("{}{:02}", colon, seconds / 60 % 60);
  if (style >= 4 && seconds % 60 != 0) text += fmt::format("{}{:02}", colon, seconds % 60);
  return text;
}

void refuseLetter(char letter) {
  fail(ErrorCode::kUnsupported, "the datetime pattern letter '{}' is not supported here", letter);
}

DatetimePattern::DatetimePattern(std::string_view pattern) {
  const auto refuse = [&](std::string_view why, char letter = 0) {
    fail(ErrorCode::kBadValue, classOfBadPattern(pattern, letter),
         "'{}' is not a datetime pattern of Spark 3: {}", pattern, why);
  };
  constexpr int kMaxSectionDepth = 32;
  int depth = 0;
  for (size_t at = 0; at < pattern.size();) {
    const char c = pattern[at++];
    if (isAsciiLetter(c)) {
      Part part{c, 1};
      for (; at < pattern.size() && pattern[at] == c; ++at) ++part.count;
      if (part.count > longestRun(c) || (c == 'V' && part.count == 1) || (c == 'O' && part.count % 3 != 1))
        refuse(fmt::format("it has {}", std::string(part.count, c)), c);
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
    const auto number = [&](int64_t value) {
      fmt::format_to(std::back_inserter(out), "{:0{}}", value, part.count);
    };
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
                               : fmt::format("{}{}",
                                             part.count == 3   ? "Q"
                                             : part.count == 2 ? "0"
                                                               : "",
                                             (date.month + 2) / 3);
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
      case 'z': out += zoneText(part, instant, zone); break;
      case 'F': number((date.day - 1) % 7 + 1); break;
      default: out += offsetText(part, local - instant);
    }
  }
  return out;
}

}  // namespace sandur::dialect
