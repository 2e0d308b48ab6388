// Sums and differences of dates, timestamps and intervals, and shifts between zones.
#include <cmath>

#include "dialect/functions/definition.h"
#include "dialect/functions/values/calendar.h"
#include "dialect/functions/values/decimal.h"
#include "dialect/functions/values/value_cast.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

Type fullInterval(const Type& type) {
  using enum IntervalUnit;
  return type.is(kYearMonthInterval) ? Type::interval(kYear, kMonth)
         : type.is(kDayTimeInterval) ? Type::interval(kDay, kSecond)
                                     : type;
}

// A date, timestamp or string moved by an interval, forward or back.
ExprPtr movedBy(const FunctionCall& call, ExprPtr start, const ExprPtr& amount, bool back) {
  const Type from = start->type;
  const Type& interval = amount->type;
  const bool wholeDays = interval.is(kDayTimeInterval) && interval.endUnit == IntervalUnit::kDay;
  if (from.is(kDate) && wholeDays) {
    return compose({start, amount}, [&](Operands x) {
      const ExprPtr days = operation(Op::kQuotient, {x[1], wholeNumber(kDayMicros)}, Type::of(kInt));
      return operation(back ? Op::kSubtract : Op::kAdd, {x[0], days}, from);
    });
  }
  if (!isDatetime(from) && !from.is(kNull) && (!from.is(kString) || interval.is(kYearMonthInterval))) {
    call.mismatch("an interval moves a date or a timestamp");
  }
  const bool staysDate = from.is(kDate) && !interval.is(kDayTimeInterval);
  const Type moved =
      staysDate ? from
                : Type::of(from.is(kTimestampNtz) || from.is(kTimestampNtzNs) ? kTimestampNtz : kTimestampTz);
  if (isNanoTimestamp(from)) call.unsupported("on timestamps with nanoseconds");
  start = kernelCall(call.context, "_move",
                     {castTo(call.context, start, moved), amount, intLiteral(back ? -1 : 1)}, moved);
  return from.is(kString) ? castTo(call.context, start, from) : start;
}

Value moveKernel(Row& r) {
  const int64_t sign = r.integer(2);
  int64_t months = 0;
  int64_t days = 0;
  int64_t micros = 0;
  if (r.type(1).is(kCalendarInterval)) {
    const Value::Items parts = r.items(1);
    months = parts[0].asInt();
    days = parts[1].asInt();
    micros = parts[2].asInt();
  } else if (r.type(1).is(kYearMonthInterval)) {
    months = r.integer(1);
  } else {
    days = r.integer(1) / kDayMicros;
    micros = r.integer(1) % kDayMicros;
  }
  const auto move = [&](int64_t instant, const TimeZone& zone) {
    return addToTimestamp(instant, months * sign, days * sign, checkedMultiply(micros, sign), zone);
  };
  if (!r.type(0).is(kDate))
    return valueOf(move(r.integer(0), r.type(0).is(kTimestampTz) ? r.zone() : TimeZone()));
  if (micros == 0) return valueOf(dayOf(move(midnightOf(r.integer(0)), {})));
  return valueOf(dayOf(r.zone().toLocal(move(r.zone().toInstant(midnightOf(r.integer(0))), r.zone()))));
}

ExprPtr resolveTimeSum(FunctionCall& call) {
  const bool back = call.name == "_subtract_times";
  call.name = back ? "-" : "+";
  if (!back && ((isInterval(call.type(0)) && !isInterval(call.type(1))) || call.type(0).isIntegral() ||
                call.type(0).is(kNull))) {
    std::swap(call.args[0], call.args[1]);
  }
  const Type a = call.type(0);
  const Type b = call.type(1);
  if (isInterval(a) || (a.is(kNull) && isInterval(b))) {
    if (!a.is(kNull) && !b.is(kNull) && a.kind != b.kind)
      call.mismatch("the intervals are of different kinds");
    const Type type = call.widen();
    return call.apply(back ? Op::kSubtract : Op::kAdd, type);
  }
  if (isInterval(b)) return movedBy(call, call.args[0], call.args[1], back);
  if (a.is(kDate) && ((b.isIntegral() && !b.is(kLong)) || b.is(kNull)))
    return call.call(back ? "date_sub" : "date_add", call.args);
  const auto subtractable = [](const Type& type) {
    return isDatetime(type) || type.is(kString) || type.is(kNull);
  };
  if (!back || !subtractable(a) || !subtractable(b))
    call.mismatch("use an interval, or an int number of days with a date");
  if (b.is(kString) || (a.is(kString) && isTimestamp(b)))
    call.mismatch("cast the string to a date or a timestamp");
  if (!isTimestamp(a) && !isTimestamp(b)) {
    return compose({call.call("datediff", call.args)}, [](Operands x) {
      return operation(Op::kMultiply, {plainCast(x[0], Type::of(kLong)), wholeNumber(kDayMicros)},
                       Type::interval(IntervalUnit::kDay, IntervalUnit::kDay));
    });
  }
  if (isNanoTimestamp(a) || isNanoTimestamp(b)) call.unsupported("on timestamps with nanoseconds");
  // The difference is that of the local times.
  for (size_t i = 0; i < 2; ++i) {
    if (!a.is(kTimestampNtz) && !b.is(kTimestampNtz)) call.cast(i, Type::of(kTimestampTz));
    call.cast(i, Type::of(kTimestampNtz));
  }
  return compose(call.args, [](Operands x) {
    const auto micros = [&](size_t i) { return operation(Op::kToEpochMicros, {x[i]}, Type::of(kLong)); };
    return operation(Op::kSubtract, {micros(0), micros(1)}, fullInterval(Type::of(kDayTimeInterval)));
  });
}

ExprPtr resolveScaling(FunctionCall& call) {
  const bool divides = call.name == "_divide_interval";
  if (!divides && !isInterval(call.type(0))) std::swap(call.args[0], call.args[1]);
  if (call.type(1).is(kString) || call.type(1).is(kNull)) call.cast(1, Type::of(kDouble));
  if (call.type(0).is(kCalendarInterval) && call.type(1).isNumeric()) call.cast(1, Type::of(kDouble));
  const bool fits = isInterval(call.type(0)) && call.type(1).isNumeric();
  if (fits) return call.kernel(fullInterval(call.type(0)));
  call.name = divides ? "/" : "*";

  call.mismatch("it takes an interval and a number");
}

// A fraction of a month is dropped, and a fraction of a day becomes time.
Value scaledCalendarInterval(const Value::Items& parts, double factor, bool divides) {
  const auto scaled = [&](size_t i) {
    return divides ? parts[i].asInt() / factor : parts[i].asInt() * factor;
  };
  const double days = std::trunc(scaled(1));
  const double micros = std::floor(scaled(2) + kDayMicros * (scaled(1) - days) + 0.5);
  if (!(std::abs(scaled(0)) <= INT32_MAX && std::abs(days) <= INT32_MAX && std::abs(micros) < 0x1p63)) {
    fail(ErrorCode::kBadValue, "an interval overflows, or is divided by zero");
  }
  return Value::ofItems(
      {valueOf(saturateToLong(scaled(0))), valueOf(saturateToLong(days)), valueOf(saturateToLong(micros))});
}

template <bool kDivides>
Value scaleKernel(Row& r) {
  if (r.type(0).is(kCalendarInterval)) return scaledCalendarInterval(r.items(0), r.real(1), kDivides);
  std::optional<Int128> amount;
  if (r.type(1).isFloating()) {
    const auto start = static_cast<double>(r.integer(0));
    const double scaled = std::round(kDivides ? start / r.real(1) : start * r.real(1));
    if (std::abs(scaled) < 0x1p64) amount = static_cast<Int128>(scaled);
  } else {
    const Decimal factor{r.type(1).is(kDecimal) ? r.unscaled(1) : r.integer(1), r.type(1).scale};
    const Type whole = Type::decimal(kMaxDecimalDigits, 0);
    amount = kDivides ? divideDecimals({r.integer(0)}, factor, whole)
                      : multiplyDecimals({r.integer(0)}, factor, whole);
  }
  if (!amount || wrapInteger(*amount, r.type(0).kind) != *amount) {
    fail(ErrorCode::kBadValue,
         "an interval overflows, or is divided by zero; try_multiply and try_divide give NULL instead");
  }
  return valueOf(static_cast<int64_t>(*amount));
}

// The unit of timestampadd and timestampdiff.
struct TimeUnit {
  explicit TimeUnit(std::string_view written) {
    const std::string name = toLower(written);
    months = name == "year" ? 12 : name == "quarter" ? 3 : name == "month" ? 1 : 0;
    constexpr std::pair<std::string_view, int64_t> kUnits[] = {
        {"week", 7 * kDayMicros}, {"day", kDayMicros},       {"dayofyear", kDayMicros},
        {"hour", kHourMicros},    {"minute", kMinuteMicros}, {"second", kSecondMicros},
        {"millisecond", 1000},    {"microsecond", 1}};
    for (const auto& [unit, size] : kUnits) {
      if (unit == name) micros = size;
    }
    if (months == 0 && micros == 0) fail(ErrorCode::kBadValue, "'{}' is not a unit of time", written);
  }

  int64_t months = 0;
  int64_t micros = 0;
};

Value timestampAdd(Row& r) {
  const TimeUnit& unit = r.prepared<TimeUnit>(0);
  const int64_t micros = checkedMultiply(r.integer(1), unit.micros);
  const int64_t days = unit.micros >= kDayMicros ? micros / kDayMicros : 0;
  return valueOf(addToTimestamp(r.integer(2), r.integer(1) * unit.months, days, micros - days * kDayMicros,
                                r.type(2).is(kTimestampTz) ? r.zone() : TimeZone()));
}

int64_t monthsApart(const CivilDate& from, const CivilDate& to) {
  return (to.year - from.year) * 12 + to.month - from.month;
}

Value timestampDiff(Row& r) {
  const TimeUnit& unit = r.prepared<TimeUnit>(0);
  const int64_t start = r.zone().toLocal(r.integer(1));
  const int64_t end = r.zone().toLocal(r.integer(2));
  if (unit.months == 0) return valueOf(checkedAdd(end, -start) / unit.micros);
  int64_t lastDay = dayOf(end);
  if (lastDay > dayOf(start) && timeOf(end) < timeOf(start)) --lastDay;
  if (lastDay < dayOf(start) && timeOf(end) > timeOf(start)) ++lastDay;
  const CivilDate from = civilFromDays(dayOf(start));
  const CivilDate to = civilFromDays(lastDay);
  return valueOf((monthsApart(from, to) * 32 + to.day - from.day) / 32 / unit.months);
}

Value monthsBetween(Row& r) {
  CivilDate dates[2];
  int64_t seconds[2];
  for (size_t i = 0; i < 2; ++i) {
    const int64_t day = dayOf(r.zone().toLocal(r.integer(i)));
    dates[i] = civilFromDays(day);
    seconds[i] =
        (dates[i].day * kDayMicros + r.integer(i) - r.zone().toInstant(midnightOf(day))) / kSecondMicros;
  }
  const auto endsMonth = [](const CivilDate& date) { return date.day == daysInMonth(date.year, date.month); };
  const auto whole = static_cast<double>(monthsApart(dates[1], dates[0]));
  if (dates[0].day == dates[1].day || (endsMonth(dates[0]) && endsMonth(dates[1]))) return valueOf(whole);
  const double months = whole + static_cast<double>(seconds[0] - seconds[1]) / (31 * 86400.0);
  return valueOf(r.size() < 3 || r.flag(2) ? std::floor(months * 1e8 + 0.5) / 1e8 : months);
}

Value nextDay(Row& r) {
  constexpr std::string_view kDays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday"};
  const std::string name = toLower(r.text(1));
  for (int day = 0; day < 7; ++day) {
    if (name == kDays[day] || ((name.size() == 2 || name.size() == 3) && kDays[day].starts_with(name))) {
      return valueOf(r.integer(0) + 1 + floorMod(day - 1 - weekdayOf(r.integer(0)), 7));
    }
  }
  return {};
}

constexpr Definition kDatetimeArithmetic[] = {
    {"_add_times _subtract_times", "any, any", resolveTimeSum},
    {"_move", "", moveKernel},
    {"_multiply_interval", "any, any", resolveScaling, scaleKernel<false>},
    {"_divide_interval", "any, any", resolveScaling, scaleKernel<true>},
    {"date_add dateadd", "date, int -> date", Op::kAdd},
    {"date_sub", "date, int -> date", Op::kSubtract},
    {"datediff date_diff", "date, date -> int", Op::kSubtract},
    {"add_months", "date, int -> date",
     [](Row& r) { return valueOf(addMonths(r.integer(0), r.integer(1))); }},
    {"next_day", "date, string -> date", nextDay},
    {"months_between", "timestamp, timestamp, boolean? -> double", monthsBetween},
    {"timestampadd dateadd date_add", "string, int, timestamp|ntz -> $3", timestampAdd},
    {"timestampdiff datediff date_diff", "string, timestamp, timestamp -> bigint", timestampDiff},

    {"from_utc_timestamp", "timestamp, string -> timestamp",
     [](Row& r) { return valueOf(r.prepared<TimeZone>(1).toLocal(r.integer(0))); }},
    {"to_utc_timestamp", "timestamp, string -> timestamp",
     [](Row& r) { return valueOf(r.prepared<TimeZone>(1).toInstant(r.integer(0))); }},
    {"convert_timezone", "string, ntz -> ntz",
     [](Row& r) { return valueOf(r.prepared<TimeZone>(0).toLocal(r.zone().toInstant(r.integer(1)))); }},
    {"convert_timezone", "string, string, ntz -> ntz",
     [](Row& r) {
       return valueOf(r.prepared<TimeZone>(1).toLocal(r.prepared<TimeZone>(0).toInstant(r.integer(2))));
     }},
};

}  // namespace

Family datetimeArithmeticFamily() { return kDatetimeArithmetic; }

}  // namespace sandur::dialect
