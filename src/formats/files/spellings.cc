#include "formats/files/spellings.h"

#include "base/error.h"
#include "dialect/functions/values/calendar.h"
#include "dialect/functions/values/datetime_pattern.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/value_cast.h"
#include "dialect/functions/values/variant_json.h"
#include "formats/files/date_spellings.h"
#include "formats/files/number_spellings.h"
#include "formats/files/spelling_cursor.h"

namespace sandur::files {
namespace {

using Read = std::function<Value(std::string_view)>;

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
    "take one digit or two";

Value unlessFalse(bool fits) { return fits ? Value::ofBool(true) : Value{}; }

// Whether a fraction of a second goes on past the microseconds.
bool hasNanoseconds(std::string_view text) {
  for (SpellingCursor in{text}; !in.done();) {
    in.takeWhile([](char c) { return c != '.' && c != ','; });
    if (in.takeOneOf(".,") && in.digits().find_first_not_of('0', 6) != std::string_view::npos) return true;
  }
  return false;
}

// NULL unless all of the text is one JSON value.
Value variantInCell(std::string_view text) {
  try {
    dialect::JsonTokens tokens(text, {.singleQuotes = false});
    tokens.next();
    const Value variant = dialect::readVariant(tokens, false);
    return tokens.next() == dialect::JsonTokens::Kind::kEnd ? variant : Value{};
  } catch (const dialect::MalformedJson&) {
    return {};
  }
}

class SpellingList {
 public:
  explicit SpellingList(const SpellingRules& rules)
      : rules_(rules), separator_(propertyOr(rules.options, "decimalseparator", "")) {}

  std::vector<Spelling> ofType(const Type& type) && {
    if (type.isNumeric()) {
      addNumbers(
          {[type](std::string_view number) { return exactNumber(number, type); }, type},
          {[](std::string_view number) { return unlessFalse(dialect::Digits::parse(number).has_value()); }});
    } else if (type.is(TypeKind::kDate) || type.is(TypeKind::kTimestampTz) ||
               type.is(TypeKind::kTimestampNtz)) {
      addUserFormat(type);
      addDates(type);
    } else if (type.is(TypeKind::kVariant)) {
      all_.push_back({variantInCell, type});
    } else if (!type.isNested() && !type.is(TypeKind::kNull)) {
      all_.push_back({[type, zone = rules_.zone](std::string_view text) {
                        return dialect::castText(text, type, zone, dialect::CastMode::kChecked);
                      },
                      type});
    }
    return std::move(all_);
  }

  std::vector<Spelling> ofAnyType() && {
    const Type date = Type::of(TypeKind::kDate);
    const Type timestamp = Type::of(TypeKind::kTimestampTz);
    addUserFormat(date);
    addUserFormat(timestamp);
    const auto truth = [](std::string_view text) {
      const bool yes = equalsIgnoreCase(text, "true");
      return yes || equalsIgnoreCase(text, "false") ? Value::ofBool(yes) : Value{};
    };
    if (!rules_.onlyDates) add(truth, {.type = Type::of(TypeKind::kBoolean)});
    if (!rules_.onlyDates || !separator_.empty()) {
      addNumbers({guessedInteger, Type::of(TypeKind::kLong)}, {guessedReal, Type::of(TypeKind::kDouble)});
      add([](std::string_view text) { return unlessFalse(isNumberWithEitherMark(text)); },
          {.advice = "they mix decimal commas and points; mend the file"});
    }
    addDates(date);
    add([](std::string_view text) { return unlessFalse(looksLikeDate(text, false)); },
        {.advice = formatOf(date).empty() ? kDateAdvice : kDateMisfit});
    addDates(timestamp);
    add([](std::string_view text) { return unlessFalse(looksLikeDate(text, true)); },
        {.advice = formatOf(timestamp).empty() ? kTimestampAdvice : kTimestampMisfit});
    return std::move(all_);
  }

 private:
  // `read` is given the text without the spaces around it.
  template <typename Reader>
  void add(Reader read, Spelling spelling) {
    spelling.read = [read = std::move(read)](std::string_view text) { return read(trimAnySpaces(text)); };
    all_.push_back(std::move(spelling));
  }

  // Both take plain numbers.
  void addNumbers(const Spelling& narrow, const Spelling& wide) {
    const auto marksOf = [&](char fraction) {
      return NumberMarks{fraction, fraction == '.' || !separator_.empty(), !wide.type};
    };
    // Without a point or a comma, a number means the same under both conventions.
    add(
        [read = narrow.read, marks = marksOf('.')](std::string_view text) {
          for (const std::string_view mark : {".", ",", "．", "，"}) {
            if (text.find(mark) != std::string_view::npos) return Value{};
          }
          return read(plainNumber(text, marks));
        },
        {.type = narrow.type});
    for (const Spelling* own : {&narrow, &wide}) {
      if (separator_ != ",")
        add(own->read, {{}, own->type, Convention::kDecimalPoint, true, kSeparatorAdvice});
    }
    for (const char fraction : {'.', ','}) {
      if (!separator_.empty() && separator_[0] != fraction) continue;
      const Convention convention = fraction == '.' ? Convention::kDecimalPoint : Convention::kDecimalComma;
      for (const Spelling* own : {&narrow, &wide}) {
        add([read = own->read,
             marks = marksOf(fraction)](std::string_view text) { return read(plainNumber(text, marks)); },
            {{}, own->type, convention, false, kSeparatorAdvice});
      }
    }
  }

  std::string formatOf(const Type& type) const {
    return propertyOr(rules_.options, type.is(TypeKind::kDate) ? "dateformat" : "timestampformat", "");
  }

  void addUserFormat(const Type& type) {
    if (formatOf(type).empty()) return;
    add(
        [pattern = dialect::DatetimePattern(formatOf(type)), kind = type.kind,
         zone = rules_.zone](std::string_view text) {
          const auto reading = pattern.parse(text);
          if (!reading || hasNanoseconds(text)) return Value{};
          return Value::ofInt(kind == TypeKind::kDate           ? dialect::dayOf(reading->local)
                              : kind == TypeKind::kTimestampNtz ? reading->local
                                                                : reading->instant(zone));
        },
        {.type = type});
  }

  void addDates(const Type& type) {
    for (const auto& [order, convention] : {std::pair(DateOrder::kYearFirst, Convention::kNone),
                                            {DateOrder::kDayFirst, Convention::kDayFirst},
                                            {DateOrder::kMonthFirst, Convention::kMonthFirst},
                                            {DateOrder::kMonthName, Convention::kNone}}) {
      if (convention != Convention::kNone && !formatOf(type).empty()) continue;
      add([order, type,
           zone = rules_.zone](std::string_view text) { return readDate(text, order, type, zone); },
          {{}, type, convention, false, type.is(TypeKind::kDate) ? kDateAdvice : kTimestampAdvice});
    }
  }

  const SpellingRules& rules_;
  std::string separator_;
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

std::vector<Spelling> spellingsOf(const std::optional<Type>& declared, const SpellingRules& rules) {
  SpellingList list(rules);
  return declared ? std::move(list).ofType(*declared) : std::move(list).ofAnyType();
}

std::string_view trimAnySpaces(std::string_view text) {
  const auto isPlain = [](char c) { return static_cast<signed char>(c) > ' '; };
  if (text.empty() || (isPlain(text.front()) && isPlain(text.back()))) return text;
  for (size_t size = std::string_view::npos; size != text.size();) {
    size = text.size();
    text = trim(text);
    for (const std::string_view space : {"\u00A0", "\u3000"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

}  // namespace sandur::files
