#include "sql/intervals.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/error.h"
#include "sql/grammar.h"

namespace sandur::sql {
namespace {

constexpr int64_t kMicrosPerSecond = 1'000'000;
constexpr int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;

struct UnitOfInterval {
  std::string_view name;
  IntervalUnit field;
  int64_t size;   // in months or microseconds
  char lead = 0;  // what stands before it in '1-2' or '1 02:03:04'
};

// The first six are in the order of IntervalUnit.
constexpr std::array<UnitOfInterval, 9> kIntervalUnits = {{
    {"year", IntervalUnit::kYear, 12},
    {"month", IntervalUnit::kMonth, 1, '-'},
    {"day", IntervalUnit::kDay, kMicrosPerDay},
    {"hour", IntervalUnit::kHour, 3'600 * kMicrosPerSecond, ' '},
    {"minute", IntervalUnit::kMinute, 60 * kMicrosPerSecond, ':'},
    {"second", IntervalUnit::kSecond, kMicrosPerSecond, ':'},
    {"week", IntervalUnit::kDay, 604'800 * kMicrosPerSecond},
    {"millisecond", IntervalUnit::kSecond, 1'000},
    {"microsecond", IntervalUnit::kSecond, 1},
}};

const UnitOfInterval* findIntervalUnit(std::string_view word) {
  if (word.ends_with('s') || word.ends_with('S')) word.remove_suffix(1);
  for (const auto& unit : kIntervalUnits) {
    if (equalsIgnoreCase(unit.name, word)) return &unit;
  }
  return nullptr;
}

// Removes a leading sign and returns it as 1 or -1.
int takeSign(std::string_view& text) {
  text = trim(text);
  const int sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text = trim(text.substr(1));
  return sign;
}

class IntervalSum {
 public:
  explicit IntervalSum(Position position) : position_(position) {}

  // The classes of the errors in the form that is being read.
  ErrorClass ifMalformed = "INVALID_INTERVAL_FORMAT.INVALID_VALUE"_class;
  ErrorClass ifTooLong = "INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION"_class;

  [[noreturn]] void reject(std::string_view reason) const { reject(ifMalformed, reason); }
  [[noreturn]] void reject(ErrorClass errorClass, std::string_view reason) const {
    throw errorOfClass(ErrorCode::kSyntax, errorClass, fmt::format("Invalid interval: {}", reason))
        .at(position_);
  }

  // Returns the size of what was added.
  Int128 add(int sign, std::string_view amount, const UnitOfInterval& unit) {
    const size_t point = std::min(amount.find('.'), amount.size());
    const auto whole = parseNumber<uint64_t>(point == 0 && amount.size() > 1 ? "0" : amount.substr(0, point));
    std::string fraction(amount.substr(std::min(point + 1, amount.size())));
    if (!whole || !std::ranges::all_of(fraction, isAsciiDigit) || fraction.size() > 9) {
      reject(fmt::format("'{:.40}' is not a number of {}s", amount, unit.name));
    }
    if (!fraction.empty() && unit.name != "second") reject("only seconds can have a fraction");
    fraction.resize(6, '0');
    const Int128 size = Int128{*whole} * unit.size + parseNumber<int>(fraction).value_or(0);
    (unit.field <= IntervalUnit::kMonth ? months_
     : unit.field == IntervalUnit::kDay ? wholeDays_
                                        : clock_) += sign * size;
    start_ = std::min(start_, unit.field);
    end_ = std::max(end_, unit.field);
    return size;
  }

  void carryIntoDays() {
    wholeDays_ += clock_ - clock_ % kMicrosPerDay;
    clock_ %= kMicrosPerDay;
  }

  Value calendarValue() const {
    return Value::ofItems(
        {fitting<int32_t>(months_), fitting<int32_t>(wholeDays_ / kMicrosPerDay), fitting<int64_t>(clock_)});
  }

  ExprPtr literal(const Modes& modes) const {
    if (modes.legacyIntervals)
      return makeLiteral(calendarValue(), Type::of(TypeKind::kCalendarInterval), position_);
    const bool months = start_ <= IntervalUnit::kMonth;
    if (months && end_ > IntervalUnit::kMonth) {
      reject("years and months cannot be mixed with days and times; add two intervals, or use make_interval");
    }
    return makeLiteral(months ? fitting<int32_t>(months_) : fitting<int64_t>(wholeDays_ + clock_),
                       Type::interval(start_, end_), position_);
  }

 private:
  template <typename Integer>
  Value fitting(Int128 amount) const {
    if (amount != static_cast<Integer>(amount)) reject(ifTooLong, "it is too long");
    return Value::ofInt(static_cast<Integer>(amount));
  }

  Position position_;
  Int128 months_ = 0;
  Int128 wholeDays_ = 0;  // in microseconds too
  Int128 clock_ = 0;
  IntervalUnit start_ = IntervalUnit::kSecond;
  IntervalUnit end_ = IntervalUnit::kYear;
};

// INTERVAL '1 day 2 hours'
void addIntervalText(IntervalSum& sum, std::string_view text) {
  const auto takeWord = [&text] {
    text = trim(text);
    const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n"));
    text.remove_prefix(word.size());
    return word;
  };
  sum.ifMalformed = "INVALID_TYPED_LITERAL"_class;
  if (const std::string_view whole = text; !equalsIgnoreCase(takeWord(), "interval")) text = whole;
  do {
    const int sign = takeSign(text);
    const std::string_view amount = takeWord();
    const auto* unit = findIntervalUnit(takeWord());
    if (unit == nullptr) sum.reject("each number needs a unit, as in '1 day 2 hours'");
    sum.add(sign, amount, *unit);
  } while (!trim(text).empty());
}

// INTERVAL '1 02:03' DAY TO MINUTE
void addIntervalFields(IntervalSum& sum, int sign, std::string_view text, const UnitOfInterval* from,
                       const UnitOfInterval* to) {
  const bool months = from->field <= IntervalUnit::kMonth;
  const IntervalUnit last = months ? IntervalUnit::kMonth : IntervalUnit::kSecond;
  if (to == nullptr || to <= from || to > &kIntervalUnits[static_cast<size_t>(last)]) {
    sum.reject("INVALID_INTERVAL_FORMAT.UNSUPPORTED_FROM_TO_EXPRESSION"_class,
               "its units must run from YEAR TO MONTH, or downward within DAY TO SECOND");
  }
  sum.ifMalformed = months ? "INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING"_class
                           : "INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING_WITH_NOTICE"_class;
  sum.ifTooLong = "INVALID_INTERVAL_FORMAT.INTERVAL_PARSING"_class;
  text = trim(text);
  if (text.starts_with('-')) sign = -sign;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  for (const auto* unit = from; unit <= to; ++unit) {
    const size_t end = unit == to ? text.size() : text.find(unit[1].lead);
    if (end == std::string_view::npos) {
      sum.reject(
          "its text does not fit its units, as '1-2' fits YEAR TO MONTH and '1 02:03:04' DAY TO SECOND");
    }
    if (const Int128 size = sum.add(sign, text.substr(0, end), *unit);
        unit != from && size >= unit[-1].size) {
      sum.reject(fmt::format("it has too many {}s", unit->name));
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  sum.carryIntoDays();
}

bool atIntervalAmount(const Cursor& in, size_t ahead) {
  if (in.atAny({"+", "-"}, ahead)) ++ahead;
  const Token& amount = in.peek(ahead);
  const bool isNegativeParameter = amount.kind == Token::Kind::kValue && amount.text.starts_with('-');
  return (in.atString(ahead) || amount.kind == Token::Kind::kNumber || isNegativeParameter) &&
         findIntervalUnit(in.peek(ahead + 1).text) != nullptr;
}

}  // namespace

Value calendarIntervalOf(std::string_view text) {
  try {
    IntervalSum sum({});
    addIntervalText(sum, text);
    return sum.calendarValue();
  } catch (const Error&) {
    return {};
  }
}

ExprPtr tryInterval(Cursor& in) {
  IntervalSum sum(in.position());
  if (!atIntervalAmount(in, 1)) {
    if (in.peek(1).kind == Token::Kind::kNumber)
      sum.reject(in.atAny({"NANOSECOND", "NANOSECONDS"}, 2) ? "INVALID_INTERVAL_FORMAT.INVALID_UNIT"_class
                                                            : "PARSE_SYNTAX_ERROR"_class,
                 "the number needs a unit, from YEAR to MICROSECOND");
    if (!in.atString(1)) return nullptr;
    in.take();
    addIntervalText(sum, readString(in));
    return sum.literal(in.modes());
  }
  in.take();
  for (bool first = true; atIntervalAmount(in, 0); first = false) {
    int sign = in.at("-") ? -1 : 1;
    in.acceptAny({"+", "-"});
    const std::string written = in.atString() ? readString(in) : std::string(in.take().text);
    std::string_view amount = written;
    const auto* unit = findIntervalUnit(in.take().text);
    if (first && in.accept("TO")) {
      addIntervalFields(sum, sign, amount, unit, findIntervalUnit(in.take().text));
      break;
    }
    sign *= takeSign(amount);
    sum.add(sign, amount, *unit);
  }
  return sum.literal(in.modes());
}

}  // namespace sandur::sql
