// Sums and differences of dates, times, timestamps and intervals, and shifts between zones.
#include <algorithm>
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

// Where Spark has no rule for the two types, and takes the operator for that of numbers.
[[noreturn]] void refuseTemporalOperands(const FunctionCall& call, std::string_view reason) {
  const auto takesOthersType = [&](size_t i) {
    return call.type(i).is(kNull) ||
           (call.ansi() && call.type(i).is(kString) && !isInterval(call.type(1 - i)));
  };
  const bool areAlike = call.type(0).kind == call.type(1).kind || takesOthersType(0) || takesOthersType(1);
  call.mismatch(areAlike ? "DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE"_class
                         : "DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES"_class,
                reason);
}

// A date, time, timestamp or string moved by an interval, forward or back.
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
  if (from.is(kTime) && interval.is(kDayTimeInterval)) {
    const Type moved = interval.endUnit == IntervalUnit::kSecond ? Type::of(kTime) : from;
    return kernelCall(call.context, "_move_time", {start, amount, intLiteral(back ? -1 : 1)}, moved);
  }
  constexpr std::string_view kReason = "an interval moves a date or a timestamp";
  if (!isDatetime(from) && interval.is(kYearMonthInterval)) refuseTemporalOperands(call, kReason);
  if (!isDatetime(from) && !from.is(kString)) call.mismatch(kReason);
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
  if (r.modes().ansi) {
    fail(ErrorCode::kBadValue, "INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION"_class,
         "an interval with hours, minutes or seconds cannot move a date; cast that to a timestamp");
  }
  return valueOf(dayOf(r.zone().toLocal(move(r.zone().toInstant(midnightOf(r.integer(0))), r.zone()))));
}

int64_t monthsApart(const CivilDate& from, const CivilDate& to) {
  return (to.year - from.year) * 12 + to.month - from.month;
}

Value moveTimeKernel(Row& r) {
  const Int128 moved = r.integer(0) + Int128{r.integer(1)} * r.integer(2);
  if (moved >= 0 && moved < kDayMicros) return valueOf(static_cast<int64_t>(moved));
  fail(ErrorCode::kBadValue, "DATETIME_OVERFLOW"_class, "the interval moves the time {} out of its day",
       timeToText(r.integer(0)));
}

Value fittingInterval(std::optional<Int128> amount, TypeKind kind, std::string_view tolerant) {
  if (amount && wrapInteger(*amount, kind) == *amount) return valueOf(static_cast<int64_t>(*amount));
  fail(ErrorCode::kBadValue, "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION"_class,
       "an interval overflows; use {} to get NULL instead", tolerant);
}

Value intervalSumKernel(Row& r) {
  const auto sum = [&](const Value& a, const Value& b, TypeKind kind) {
    return fittingInterval(a.asInt() + Int128{b.asInt()} * r.integer(2), kind,
                           r.integer(2) > 0 ? "try_add" : "try_subtract");
  };
  if (!r.type(0).is(kCalendarInterval)) return sum(r.value(0), r.value(1), r.type(0).kind);
  const Value::Items a = r.items(0);
  const Value::Items b = r.items(1);
  return Value::ofItems({sum(a[0], b[0], kInt), sum(a[1], b[1], kInt), sum(a[2], b[2], kLong)});
}

Value negatedIntervalKernel(Row& r) {
  const auto negated = [](const Value& amount, TypeKind kind) {
    if (const Int128 other = -Int128{amount.asInt()}; wrapInteger(other, kind) == other)
      return valueOf(static_cast<int64_t>(other));
    fail(ErrorCode::kBadValue, "INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION"_class,
         "the negation of an interval overflows");
  };
  if (!r.type(0).is(kCalendarInterval)) return negated(r.value(0), r.type(0).kind);
  const Value::Items parts = r.items(0);
  return Value::ofItems({negated(parts[0], kInt), negated(parts[1], kInt), negated(parts[2], kLong)});
}

// What spark.sql.legacy.interval.enabled makes of it: months and days for dates, and time for timestamps.
Value legacyDifferenceKernel(Row& r) {
  if (!r.type(0).is(kDate))
    return Value::ofItems({valueOf(0), valueOf(0),
                           fittingInterval(Int128{r.integer(0)} - r.integer(1), kLong, "try_subtract")});
  const CivilDate end = civilFromDays(r.integer(0));
  const CivilDate start = civilFromDays(r.integer(1));
  int64_t months = monthsApart(start, end);
  int64_t days = end.day - start.day;
  if (months > 0 && days < 0) {
    days = r.integer(0) - addMonths(r.integer(1), --months);
  } else if (months < 0 && days > 0) {
    ++months;
    days -= daysInMonth(end.year, end.month);
  }
  return Value::ofItems({valueOf(months), valueOf(days), valueOf(0)});
}

ExprPtr microsBetween(Operands x, const Type& result) {
  const auto micros = [&](size_t i) { return operation(Op::kToEpochMicros, {x[i]}, Type::of(kLong)); };
  return operation(Op::kSubtract, {micros(0), micros(1)}, result);
}

// Of two dates or timestamps.
ExprPtr datetimeDifference(FunctionCall& call) {
  const Type a = call.type(0);
  const Type b = call.type(1);
  if (isNanoTimestamp(a) || isNanoTimestamp(b)) call.unsupported("on timestamps with nanoseconds");
  const Type common = a.is(kTimestampNtz) || b.is(kTimestampNtz) ? Type::of(kTimestampNtz)
                      : isTimestamp(a)                           ? a
                                                                 : b;
  for (size_t i = 0; i < 2; ++i) call.cast(i, common);
  if (call.context.modes.legacyIntervals)
    return kernelCall(call.context, "_legacy_difference", call.args, Type::of(kCalendarInterval));
  if (common.is(kDate)) {
    return compose({call.call("datediff", call.args)}, [](Operands x) {
      return operation(Op::kMultiply, {plainCast(x[0], Type::of(kLong)), wholeNumber(kDayMicros)},
                       Type::interval(IntervalUnit::kDay, IntervalUnit::kDay));
    });
  }
  // The difference is that of the local times.
  for (size_t i = 0; i < 2; ++i) call.cast(i, Type::of(kTimestampNtz));
  return compose(call.args, [](Operands x) { return microsBetween(x, Type::of(kDayTimeInterval)); });
}

// A NULL or a string takes its type from the other operand.
void typeLooseOperands(FunctionCall& call, bool back) {
  for (size_t i = 0; i < 2; ++i) {
    const Type other = call.type(1 - i);
    if (call.type(i).is(kNull)) call.cast(i, back || isInterval(other) ? other : Type::of(kDayTimeInterval));
    if (call.type(i).is(kString) && !isInterval(other) &&
        (call.ansi() || (back && i == 0 && other.is(kDate))))
      call.cast(i, other);
  }
}

ExprPtr resolveTimeSum(FunctionCall& call) {
  const bool back = call.name == "_subtract_times";
  call.name = back ? "-" : "+";
  typeLooseOperands(call, back);
  if (!back && ((isInterval(call.type(0)) && !isInterval(call.type(1))) ||
                (call.type(1).is(kDate) && !isInterval(call.type(0)))))
    std::swap(call.args[0], call.args[1]);
  const Type a = call.type(0);
  const Type b = call.type(1);
  if (isInterval(a) && a.kind == b.kind) {
    const Type type = call.widen();
    return kernelCall(call.context, "_interval_sum", {call.args[0], call.args[1], intLiteral(back ? -1 : 1)},
                      type);
  }
  if (isInterval(a) && isInterval(b) && !back) call.mismatch("the intervals are of different kinds");
  if (isInterval(b)) return movedBy(call, call.args[0], call.args[1], back);
  if (back && isDatetime(a) && isDatetime(b)) return datetimeDifference(call);
  if (back && a.is(kTime) && b.is(kTime)) {
    return compose(call.args, [](Operands x) {
      return microsBetween(x, Type::interval(IntervalUnit::kHour, IntervalUnit::kSecond));
    });
  }
  if (a.is(kDate) && b.isIntegral() && !b.is(kLong))
    return call.call(back ? "date_sub" : "date_add", call.args);
  const std::string_view reason = a.is(kString) || b.is(kString)
                                      ? "cast the string to a date, a timestamp or an interval"
                                      : "use an interval, or an int number of days with a date";
  if (a.is(kDate) || (back && (isTimestamp(a) || isDatetime(b)))) call.mismatch(reason);
  refuseTemporalOperands(call, reason);
}

// date_add and date_sub
ExprPtr resolveDayShift(FunctionCall& call) {
  if (call.type(1).is(kString) && !call.ansi()) {
    const Value text = call.constant(1, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE"_class);
    if (!text.isNull() && castText(text.asString(), Type::of(kInt), {}, CastMode::kChecked).isNull())
      call.mismatch("SECOND_FUNCTION_ARGUMENT_NOT_INTEGER"_class, "the days must be an int");
  }
  call.cast(1, Type::of(kInt));
  return call.apply(call.name == "date_sub" ? Op::kSubtract : Op::kAdd, call.result);
}

ExprPtr resolveScaling(FunctionCall& call) {
  const bool divides = call.name == "_divide_interval";
  if (!divides && !isInterval(call.type(0))) std::swap(call.args[0], call.args[1]);
  if (isInterval(call.type(0))) {
    if (call.type(1).is(kString) || call.type(1).is(kNull) ||
        (call.type(0).is(kCalendarInterval) && call.type(1).isNumeric()))
      call.cast(1, Type::of(kDouble));
    if (call.type(1).isNumeric()) return call.kernel(fullInterval(call.type(0)));
  }
  call.name = divides ? "/" : "*";
  constexpr std::string_view kReason = "it takes an interval and a number";
  if (isInterval(call.type(0))) call.mismatch(kReason);
  if (isInterval(call.type(1))) call.mismatch("DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES"_class, kReason);
  refuseTemporalOperands(call, kReason);
}

// A fraction of a month is dropped, and a fraction of a day becomes time.
Value scaledCalendarInterval(const Value::Items& parts, double factor, bool divides) {
  const auto scaled = [&](size_t i) {
    return divides ? parts[i].asInt() / factor : parts[i].asInt() * factor;
  };
  const double days = std::trunc(scaled(1));
  const double micros = std::floor(scaled(2) + kDayMicros * (scaled(1) - days) + 0.5);
  if (!(std::abs(scaled(0)) <= INT32_MAX && std::abs(days) <= INT32_MAX && std::abs(micros) < 0x1p63))
    fail(ErrorCode::kBadValue, "ARITHMETIC_OVERFLOW"_class, "an interval overflows");
  return Value::ofItems(
      {valueOf(saturateToLong(scaled(0))), valueOf(saturateToLong(days)), valueOf(saturateToLong(micros))});
}

template <bool kDivides>
Value scaleKernel(Row& r) {
  const bool isCalendar = r.type(0).is(kCalendarInterval);
  const bool isReal = r.type(1).isFloating();
  const Decimal factor{isReal ? 0 : r.type(1).is(kDecimal) ? r.unscaled(1) : r.integer(1), r.type(1).scale};
  if (kDivides && (isReal ? r.real(1) == 0 : factor.unscaled == 0)) {
    if (isCalendar && !r.modes().ansi) return {};
    fail(ErrorCode::kBadValue, "INTERVAL_DIVIDED_BY_ZERO"_class,
         "an interval is divided by zero; use try_divide to get NULL instead");
  }
  if (isCalendar) return scaledCalendarInterval(r.items(0), r.real(1), kDivides);
  std::optional<Int128> amount;
  if (isReal) {
    const auto start = static_cast<double>(r.integer(0));
    const double scaled = std::round(kDivides ? start / r.real(1) : start * r.real(1));
    if (std::abs(scaled) < 0x1p64) amount = static_cast<Int128>(scaled);
  } else {
    const Type whole = Type::decimal(kMaxDecimalDigits, 0);
    amount = kDivides ? divideDecimals({r.integer(0)}, factor, whole)
                      : multiplyDecimals({r.integer(0)}, factor, whole);
  }
  return fittingInterval(amount, r.type(0).kind, kDivides ? "try_divide" : "try_multiply");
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
    if (months == 0 && micros == 0)
      fail(ErrorCode::kBadValue, "INVALID_PARAMETER_VALUE.DATETIME_UNIT"_class, "'{}' is not a unit of time",
           written);
  }

  int64_t months = 0;
  int64_t micros = 0;
};

Value timestampAdd(Row& r) {
  const TimeUnit& unit = r.prepared<TimeUnit>(0);
  try {
    const int64_t micros = checkedMultiply(r.integer(1), unit.micros);
    const int64_t days = unit.micros >= kDayMicros ? micros / kDayMicros : 0;
    // More months than these overflow from any start.
    const int64_t months = std::clamp<int64_t>(r.integer(1), INT32_MIN, INT32_MAX) * unit.months;
    return valueOf(addToTimestamp(r.integer(2), months, days, micros - days * kDayMicros,
                                  r.type(2).is(kTimestampTz) ? r.zone() : TimeZone()));
  } catch (const Error&) {
    fail(ErrorCode::kBadValue, "DATETIME_OVERFLOW"_class, "overflow in adding {} {} to a timestamp",
         r.integer(1), r.text(0));
  }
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
  if (!r.modes().ansi) return {};
  fail(ErrorCode::kBadValue, "ILLEGAL_DAY_OF_WEEK"_class, "'{}' is not a day of the week", r.text(1));
}

constexpr Definition kDatetimeArithmetic[] = {
    {"_add_times _subtract_times", "any, any", resolveTimeSum},
    {"_move", "", moveKernel},
    {"_move_time", "", moveTimeKernel},
    {"_interval_sum", "", intervalSumKernel},
    {"_negate_interval", "any -> $1", negatedIntervalKernel},
    {"_legacy_difference", "", legacyDifferenceKernel},
    {"_multiply_interval", "any, any", resolveScaling, scaleKernel<false>},
    {"_divide_interval", "any, any", resolveScaling, scaleKernel<true>},
    {"date_add dateadd date_sub", "date, =int|smallint|tinyint|string -> date", resolveDayShift},
    {"datediff date_diff", "date, date -> int", Op::kSubtract},
    {"add_months", "date, int -> date",
     [](Row& r) { return valueOf(addMonths(r.integer(0), r.integer(1))); }},
    {"next_day", "date, string -> date", nextDay},
    {"months_between", "timestamp, timestamp, boolean? -> double", monthsBetween},
    {"timestampadd", "string, bigint, timestamp|ntz -> $3", timestampAdd},
    {"timestampdiff", "string, timestamp, timestamp -> bigint", timestampDiff},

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
