#include "lakehouse/text_spellings.h"

#include <array>

#include "base/error.h"
#include "base/table/type.h"
#include "engine/dialect/functions/casts.h"
#include "engine/dialect/functions/functions.h"

namespace sandur::lakehouse {
namespace {

using dialect::ExprPtr;
using dialect::native;

constexpr std::string_view kSeparatorAdvice =
    "say whether the comma or the point stands before the fraction with --decimal-separator";
constexpr std::string_view kDateAdvice =
    "give the order of day, month and year with --date-format, as in d/M/yyyy";
constexpr std::string_view kTimestampAdvice =
    "give the order of day, month and year with --timestamp-format, as in 'd/M/yyyy H:mm'";
constexpr std::string_view kDateMisfit =
    "they do not fit the pattern of --date-format; give one like d/M/yyyy, whose d and M take one digit or "
    "two";
constexpr std::string_view kTimestampMisfit =
    "they do not fit the pattern of --timestamp-format; give one like 'd/M/yyyy H:mm:ss', whose d, M and H "
    "take "
    "one digit or two";

// A double holds every whole number of 15 digits. 7E1 is more often a code than a number.
constexpr std::string_view kRealPattern =
    R"(-?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+|\d(\.\d*)?(e[-+]?|E[-+])\d{1,3}|\d\.\d+[eE]\d{1,3}|(?i:nan|inf|infinity)))";
constexpr std::string_view kDigitsPattern = R"([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)";
constexpr std::string_view kMonthPattern = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
constexpr std::string_view kTimeOfDayPattern = R"(([ T]\d\d?:\d\d(:\d\d(\.\d{1,6}0*)?)?)?)";
constexpr std::string_view kTwelveHourPattern = R"( \d\d?:\d\d(:\d\d)? (?i:[ap]m))";
constexpr std::string_view kZonePattern = R"(( ?(Z|UTC|[-+]\d\d(:?\d\d)?))?)";

struct DateOrder {
  std::string_view pattern;
  std::string_view iso;
  Convention convention = Convention::kNone;
};

constexpr std::array<DateOrder, 4> kDateOrders = {{
    {R"((\d{4})[-/年](\d\d?)[-/月](\d\d?)日?)", R"(\1-\2-\3)"},
    {R"((\d{4})\.(\d\d)\.(\d\d))", R"(\1-\2-\3)"},
    {R"((\d\d?)[-/.](\d\d?)[-/.](\d{4}))", R"(\3-\2-\1)", Convention::kDayFirst},
    {R"((\d\d?)[-/.](\d\d?)[-/.](\d{4}))", R"(\3-\1-\2)", Convention::kMonthFirst},
}};

ExprPtr textLiteral(std::string_view text) {
  return dialect::literal(Value::ofString(std::string(text)), Type::of(TypeKind::kString));
}

ExprPtr condition(const char* code, std::vector<ExprPtr> args) {
  return native(code, std::move(args), Type::of(TypeKind::kBoolean));
}

ExprPtr matchesWhole(const ExprPtr& text, std::string_view pattern) {
  return condition("regexp_full_match($1, $2)", {text, textLiteral(fmt::format(" *({}) *", pattern))});
}

Spelling where(ExprPtr shape, const ExprPtr& value) {
  return {condition("$1 AND $2 IS NOT NULL", {std::move(shape), value}), value};
}

class SpellingList {
 public:
  SpellingList(const ExprPtr& text, const SpellingRules& rules)
      : rules_(rules),
        text_(text),
        trimmed_(native("trim($1)", {text}, text->type)),
        separator_(propertyOr(rules.options, "decimalseparator", "")) {}

  std::vector<Spelling> ofType(const Type& type) && {
    if (type.isNumeric()) {
      declaredNumber_ = true;
      addNumbers([&](const ExprPtr& number) {
        return std::vector{numberOfType(number, type),
                           Spelling{.fits = matchesWhole(number, kDigitsPattern)}};
      });
    } else if (type.is(TypeKind::kDate) || type.is(TypeKind::kTimestampTz) ||
               type.is(TypeKind::kTimestampNtz)) {
      addUserFormat(type);
      addDates(type);
    } else {
      all_.push_back(where(condition("$1 IS NOT NULL", {text_}), cast(text_, type)));
    }
    return std::move(all_);
  }

  std::vector<Spelling> ofAnyType() && {
    const Type date = Type::of(TypeKind::kDate);
    const Type timestamp = Type::of(TypeKind::kTimestampTz);
    addUserFormat(date);
    addUserFormat(timestamp);
    if (!rules_.onlyDates) {
      all_.push_back({matchesWhole(text_, "(?i:true|false)"), condition("$1::BOOLEAN", {trimmed_})});
    }
    if (!rules_.onlyDates || !separator_.empty()) {
      addNumbers(anyNumber);
      addRefusal(R"(-?((0|[1-9]\d{0,14})([.,]\d+)?|[1-9]\d?\d?((,\d{3})+(\.\d+)?|(\.\d{3})+,\d+)))",
                 "they mix decimal commas and points; mend the file");
    }
    addDates(date);
    const std::string anyDate = fmt::format(
        R"(\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?/\d\d?/\d\d|[0-3]\d\.[01]\d\.\d\d|\d\d?[- ]{}[- ]\d\d)",
        kMonthPattern);
    addRefusal(anyDate, rules_.options.contains(formatOption(date)) ? kDateMisfit : kDateAdvice);
    addDates(timestamp);
    addRefusal(fmt::format(R"(({})(,? \d\d?:\d\d.*)?)", anyDate),
               rules_.options.contains(formatOption(timestamp)) ? kTimestampMisfit : kTimestampAdvice);
    return std::move(all_);
  }

 private:
  ExprPtr cast(const ExprPtr& text, const Type& type) const {
    return dialect::tryCastTo(rules_.functions, text, type);
  }

  void addRefusal(std::string_view pattern, std::string_view advice) {
    all_.push_back({.fits = matchesWhole(text_, pattern), .advice = advice});
  }

  // With a point before the fraction, and no marks between thousands. Other text becomes no number.
  ExprPtr plainNumber(const std::string& separator) const {
    const std::string mark = separator == "," ? "." : ",";
    // Minus signs, full-width characters, and the no-break spaces and apostrophes between thousands.
    const ExprPtr ascii = native(
        "translate($1, $2, $3)",
        {trimmed_, textLiteral("−－０１２３４５６７８９．，\u00A0\u202F’"), textLiteral("--0123456789.,'''")},
        text_->type);
    // 192.168.100.200 is an address.
    const char* groups = mark == "." && separator_.empty() ? "{1,2}" : "+";
    // 612 345 678 is a phone number.
    const char* gaps = declaredNumber_ ? "' " : "'";
    const ExprPtr grouped = matchesWhole(
        ascii,
        fmt::format(
            R"([-+]?[1-9]\d?\d?(([{0}]\d{{3}}){2}|([{3}]\d{{3}})+|(([{0}]\d{{3}})+|([' ]\d{{3}})+)[{1}]\d+))",
            mark, separator, groups, gaps));
    return native("replace(translate($1, $2, CASE WHEN $3 THEN '' ELSE 'xxx' END), $4, '.')",
                  {ascii, textLiteral(mark + "' "), grouped, textLiteral(separator)}, text_->type);
  }

  template <typename Read>
  void addNumbers(const Read& read) {
    // Without a point or a comma, a number means the same under both conventions.
    for (const ExprPtr& number : {trimmed_, plainNumber(".")}) {
      const Spelling first = read(number)[0];
      all_.push_back(
          {condition("$1 AND NOT regexp_matches($2, '[.,．，]')", {first.fits, text_}), first.value});
    }
    const auto add = [&](const ExprPtr& number, Convention convention, bool plain) {
      for (const Spelling& spelling : read(number)) {
        all_.push_back({spelling.fits, spelling.value, convention, plain, kSeparatorAdvice});
      }
    };
    if (separator_ != ",") {
      add(trimmed_, Convention::kDecimalPoint, true);
      add(plainNumber("."), Convention::kDecimalPoint, false);
    }
    if (separator_ != ".") add(plainNumber(","), Convention::kDecimalComma, false);
  }

  static std::vector<Spelling> anyNumber(const ExprPtr& number) {
    // An exponent can take the value past the largest double.
    const ExprPtr inRange =
        condition("NOT (regexp_matches($1, '[0-9][eE]') AND isinf(TRY_CAST($1 AS DOUBLE)))", {number});
    return {{condition("TRY_CAST($1 AS BIGINT)::VARCHAR = $1", {number}),
             dialect::duckCast(number, Type::of(TypeKind::kLong))},
            {condition("$1 AND $2", {matchesWhole(number, kRealPattern), inRange}),
             dialect::duckCast(number, Type::of(TypeKind::kDouble))}};
  }

  Spelling numberOfType(const ExprPtr& number, const Type& type) const {
    if (type.isFloating()) {
      const ExprPtr value = cast(number, type);
      const ExprPtr digits = matchesWhole(number, kDigitsPattern);
      return where(condition("($1 AND isfinite($2) OR $3)",
                             {digits, value, matchesWhole(number, "[-+]?(?i:nan|inf|infinity)")}),
                   value);
    }
    if (type.isIntegral()) {
      const ExprPtr whole = native(R"(regexp_replace($1, '\.0*$', ''))", {number}, number->type);
      return where(matchesWhole(whole, R"([-+]?\d+)"), cast(whole, type));
    }
    return where(matchesWhole(number, fmt::format(R"([-+]?\d*(\.\d{{0,{}}}0*)?)", type.scale)),
                 cast(number, type));
  }

  static const char* formatOption(const Type& type) {
    return type.is(TypeKind::kDate) ? "dateformat" : "timestampformat";
  }

  void addUserFormat(const Type& type) {
    const std::string format = propertyOr(rules_.options, formatOption(type), "");
    if (format.empty()) return;
    const char* timestamp = type.is(TypeKind::kTimestampTz) ? "to_timestamp" : "to_timestamp_ntz";
    const ExprPtr value = dialect::callFunction(
        rules_.functions, type.is(TypeKind::kDate) ? "to_date" : timestamp, {trimmed_, textLiteral(format)});
    all_.push_back({condition("TRY($1) IS NOT NULL", {value}), value});
  }

  void addDates(const Type& type) {
    const bool date = type.is(TypeKind::kDate);
    const std::string tail =
        date ? ""
             : fmt::format("({}{}|{})", kTimeOfDayPattern,
                           type.is(TypeKind::kTimestampTz) ? kZonePattern : "", kTwelveHourPattern);
    const auto valueOf = [&](const ExprPtr& iso) {
      if (date) return cast(iso, type);
      return cast(native("CASE WHEN ends_with(upper($2), 'M') THEN try_strptime($1, ['%Y-%m-%d %I:%M %p', "
                         "'%Y-%m-%d %I:%M:%S %p'])::VARCHAR ELSE $1 END",
                         {iso, trimmed_}, text_->type),
                  type);
    };
    for (const auto& [pattern, iso, convention] : kDateOrders) {
      if (convention != Convention::kNone && rules_.options.contains(formatOption(type))) continue;
      const ExprPtr rewritten = native("regexp_replace($1, $2, $3)",
                                       {trimmed_, textLiteral(pattern), textLiteral(iso)}, text_->type);
      const Spelling spelling = where(matchesWhole(text_, std::string(pattern) + tail), valueOf(rewritten));
      all_.push_back(
          {spelling.fits, spelling.value, convention, false, date ? kDateAdvice : kTimestampAdvice});
    }
    const std::string named = fmt::format(R"((?:\d\d?[-. ]+{0}|{0}\.? \d\d?)[-,. ]+\d{{4}})", kMonthPattern);
    const ExprPtr iso = native(
        "strftime(try_strptime(regexp_replace(regexp_extract($1, $2), '[-,. ]+', ' ', 'g'), "
        "['%d %b %Y', '%d %B %Y', '%b %d %Y', '%B %d %Y']), '%Y-%m-%d') || regexp_replace($1, $2, '')",
        {trimmed_, textLiteral(named)}, text_->type);
    all_.push_back(where(matchesWhole(text_, named + tail), valueOf(iso)));
  }

  const SpellingRules& rules_;
  ExprPtr text_;
  ExprPtr trimmed_;
  std::string separator_;
  bool declaredNumber_ = false;
  std::vector<Spelling> all_;
};

}  // namespace

Convention rivalOf(Convention convention) {
  using enum Convention;
  switch (convention) {
    case kDecimalPoint: return kDecimalComma;
    case kDecimalComma: return kDecimalPoint;
    case kDayFirst: return kMonthFirst;
    case kMonthFirst: return kDayFirst;
    default: return kNone;
  }
}

std::vector<Spelling> spellingsOf(const ExprPtr& text, const std::optional<Type>& declared,
                                  const SpellingRules& rules) {
  SpellingList list(text, rules);
  return declared ? std::move(list).ofType(*declared) : std::move(list).ofAnyType();
}

}  // namespace sandur::lakehouse
