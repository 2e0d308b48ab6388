#include <algorithm>
#include <array>
#include <limits>

#include "base/error.h"
#include "sql/grammar.h"

namespace sandur::sql {
namespace {

constexpr int64_t kMicrosPerSecond = 1'000'000;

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
    {"day", IntervalUnit::kDay, 86'400 * kMicrosPerSecond},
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

  [[noreturn]] void reject(std::string_view reason) const {
    failAt(ErrorCode::kSyntax, position_, fmt::format("Invalid interval: {}", reason));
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
    total_ += sign * size;
    start_ = std::min(start_, unit.field);
    end_ = std::max(end_, unit.field);
    return size;
  }

  ExprPtr literal() const {
    const bool months = start_ <= IntervalUnit::kMonth;
    if (months && end_ > IntervalUnit::kMonth) {
      reject("years and months cannot be mixed with days and times; add two intervals, or use make_interval");
    }
    const Int128 most = months ? std::numeric_limits<int32_t>::max() : std::numeric_limits<int64_t>::max();
    if (total_ > most || total_ < -most - 1) reject("it is too long");
    return makeLiteral(Value::ofInt(static_cast<int64_t>(total_)), Type::interval(start_, end_), position_);
  }

 private:
  Position position_;
  Int128 total_ = 0;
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
  if (equalsIgnoreCase(trim(text).substr(0, 9), "interval ")) takeWord();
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
  if (to == nullptr || to <= from || to > &kIntervalUnits[static_cast<size_t>(IntervalUnit::kSecond)]) {
    sum.reject("its units must run from YEAR TO MONTH, or downward within DAY TO SECOND");
  }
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
}

bool atIntervalAmount(const Cursor& in, size_t ahead) {
  if (in.atAny({"+", "-"}, ahead)) ++ahead;
  return (in.atString(ahead) || in.peek(ahead).kind == Token::Kind::kNumber) &&
         findIntervalUnit(in.peek(ahead + 1).text) != nullptr;
}

}  // namespace

ExprPtr tryInterval(Cursor& in) {
  IntervalSum sum(in.position());
  if (!atIntervalAmount(in, 1)) {
    if (in.peek(1).kind == Token::Kind::kNumber)
      sum.reject("the number needs a unit, from YEAR to MICROSECOND");
    if (!in.atString(1)) return nullptr;
    in.take();
    addIntervalText(sum, readString(in));
    return sum.literal();
  }
  in.take();
  for (bool first = true; atIntervalAmount(in, 0); first = false) {
    int sign = in.at("-") ? -1 : 1;
    in.acceptAny({"+", "-"});
    const std::string written = in.atString() ? readString(in) : std::string(in.take().text);
    std::string_view amount = written;
    sign *= takeSign(amount);
    const auto* unit = findIntervalUnit(in.take().text);
    if (first && in.accept("TO")) {
      addIntervalFields(sum, sign, amount, unit, findIntervalUnit(in.take().text));
      break;
    }
    sum.add(sign, amount, *unit);
  }
  return sum.literal();
}

}  // namespace sandur::sql
