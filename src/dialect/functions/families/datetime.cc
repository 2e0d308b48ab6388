// The parts of dates and timestamps, and making them from parts, numbers and text.
#include <algorithm>
#include <cmath>

#include "dialect/functions/definition.h"
#include "dialect/functions/values/calendar.h"
#include "dialect/functions/values/datetime_pattern.h"
#include "dialect/functions/values/decimal.h"
#include "dialect/functions/values/legacy_pattern.h"
#include "dialect/functions/values/value_cast.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

bool listsWord(std::string_view words, std::string_view word) {
  const std::vector<std::string> all = split(words, ' ');
  return std::ranges::find(all, word) != all.end();
}

struct ExtractField {
  std::string_view names;
  std::string_view function;
  IntervalUnit unit = IntervalUnit::kYear;
  // Of an interval, the field is its months or microseconds, divided by `size`, modulo `cycle`. Either may be
  // 0 for none, and both are for a field that intervals lack.
  int64_t size = 0;
  int64_t cycle = 0;
};

constexpr ExtractField kExtractFields[] = {
    {"year y years yr yrs", "year", IntervalUnit::kYear, 12},
    {"month mon mons months", "month", IntervalUnit::kMonth, 0, 12},
    {"day d days", "day", IntervalUnit::kDay, kDayMicros},
    {"hour h hours hr hrs", "hour", IntervalUnit::kHour, kHourMicros, 24},
    {"minute m min mins minutes", "minute", IntervalUnit::kMinute, kMinuteMicros, 60},
    {"second s sec seconds secs", "_exact_second", IntervalUnit::kSecond, 0, kMinuteMicros},
    {"yearofweek", "_year_of_week"},
    {"quarter qtr", "quarter"},
    {"week w weeks", "weekofyear"},
    {"dayofweek dow", "dayofweek"},
    {"dayofweek_iso dow_iso", "_iso_day_of_week"},
    {"doy", "dayofyear"},
};

ExprPtr microsAsSeconds(const ExprPtr& micros) {
  return operation(Op::kMultiply, {micros, literal(Value::ofDecimal(1), Type::decimal(7, 6))},
                   Type::decimal(8, 6));
}

ExprPtr resolveExactSecond(FunctionCall& call) {
  return compose(call.args, [](Operands x) {
    return microsAsSeconds(operation(Op::kMicrosOfMinute, x, Type::of(kLong)));
  });
}

template <Op kWeekday, int kShift>
ExprPtr resolveWeekday(FunctionCall& call) {
  return compose(call.args, [&](Operands x) {
    const ExprPtr day = operation(kWeekday, x, Type::of(kLong));
    return operation(kShift < 0 ? Op::kSubtract : Op::kAdd, {day, wholeNumber(std::abs(kShift))},
                     call.result);
  });
}

ExprPtr resolveExtract(FunctionCall& call) {
  const Value name = call.constant(0);
  if (name.isNull()) return literal({}, Type::of(kDouble));
  const auto* field = std::ranges::find_if(kExtractFields, [&](const ExtractField& candidate) {
    return listsWord(candidate.names, toLower(name.asString()));
  });
  const Type source = call.type(1);
  if (field == std::end(kExtractFields) || (isInterval(source) && field->size == 0 && field->cycle == 0) ||
      (isAnsiInterval(source) && (field->unit < source.startUnit || field->unit > source.endUnit))) {
    call.mismatch(fmt::format("there is no field '{}'", name.asString()));
  }
  if (!isInterval(source)) return call.call(field->function, {call.args[1]});
  const bool leading = field->unit == IntervalUnit::kYear || field->unit == IntervalUnit::kDay;
  const ExprPtr amount =
      isAnsiInterval(source)
          ? call.args[1]
          : kernelCall(call.context, "_interval_part",
                       {call.args[1], intLiteral(static_cast<int>(field->unit))}, Type::of(kLong));
  return compose({amount}, [&](Operands x) {
    ExprPtr part = x[0];
    const Type number = Type::of(source.is(kYearMonthInterval) ? kInt : kLong);
    if (field->size != 0) part = operation(Op::kQuotient, {part, wholeNumber(field->size)}, number);
    if (field->cycle != 0) part = operation(Op::kRemainder, {part, wholeNumber(field->cycle)}, number);
    return field->unit == IntervalUnit::kSecond
               ? microsAsSeconds(part)
               : operation(Op::kIdentity, {part}, Type::of(leading ? kInt : kByte));
  });
}

// What date_trunc and trunc cut down to.
struct Truncation {
  explicit Truncation(std::string_view written) {
    const std::string name = toLower(written);
    months = listsWord("year yyyy yy", name)   ? 12
             : name == "quarter"               ? 3
             : listsWord("month mm mon", name) ? 1
                                               : 0;
    week = name == "week";
    constexpr std::pair<std::string_view, int64_t> kUnits[] = {
        {"day dd", kDayMicros},    {"hour", kHourMicros}, {"minute", kMinuteMicros},
        {"second", kSecondMicros}, {"millisecond", 1000}, {"microsecond", 1}};
    for (const auto& [names, size] : kUnits) {
      if (listsWord(names, name)) micros = size;
    }
  }

  std::optional<int64_t> ofDate(int64_t days) const {
    if (week) return days - weekdayOf(days);
    if (months == 0) return std::nullopt;
    const CivilDate date = civilFromDays(days);
    return daysFromCivil({date.year, date.month - (date.month - 1) % months, 1});
  }

  std::optional<int64_t> ofInstant(int64_t instant, const TimeZone& zone) const {
    const int64_t local = zone.toLocal(instant);
    if (micros != 0) return zone.toInstant(local - floorMod(local, micros), instant);
    const auto days = ofDate(dayOf(local));
    return days ? std::optional(zone.toInstant(midnightOf(*days))) : std::nullopt;
  }

  int months = 0;
  bool week = false;
  int64_t micros = 0;
};

ExprPtr resolveDateFormat(FunctionCall& call) {
  if (call.context.modes.timeParserPolicy == "legacy")
    return kernelCall(call.context, "_legacy_date_format", call.args, call.result);
  return call.kernel(call.result);
}

// to_date, to_timestamp and their like
ExprPtr resolveToDatetime(FunctionCall& call) {
  const Type instant = Type::of(call.result.is(kTimestampNtz) ? kTimestampNtz : kTimestampTz);
  if (call.size() == 1) return castTo(call.context, call.args[0], call.result);
  if (!isTimestamp(call.type(0))) call.cast(0, Type::of(call.type(0).is(kDate) ? kTimestampTz : kString));
  // Spark ignores the pattern for a timestamp, and keeps its microseconds even if the result is of the other
  // kind.
  if (isTimestamp(call.type(0)))
    return castTo(call.context, shiftedMicros(call.args[0], instant), call.result);
  const std::string_view policy =
      instant.is(kTimestampTz) ? std::string_view(call.context.modes.timeParserPolicy) : "corrected";
  const bool legacy = policy == "legacy";
  call.args.push_back(legacy ? wholeNumber(call.context.startMicros) : boolLiteral(policy == "exception"));
  const char* parser = legacy ? "_legacy_parse_timestamp" : "_parse_timestamp";
  return castTo(call.context, kernelCall(call.context, parser, call.args, instant), call.result);
}

// The third argument tells whether text that only Spark 2 would read is an error, as it is in Spark 3 by
// default.
Value parseByPattern(Row& r) {
  const DatetimePattern& pattern = r.prepared<DatetimePattern>(1);
  if (const auto reading = pattern.parse(r.text(0))) {
    return valueOf(r.resultType().is(kTimestampNtz) ? reading->local : reading->instant(r.zone()));
  }
  if (r.flag(2) && pattern.fitsLoosely(r.text(0))) {
    fail(ErrorCode::kBadValue,
         "'{}' does not exactly fit the pattern '{}'; correct the pattern, or set "
         "spark.sql.legacy.timeParserPolicy to LEGACY to read it, or to CORRECTED to get NULL",
         r.text(0), r.text(1));
  }
  return {};
}

ExprPtr withDefaultPattern(const FunctionCall& call, std::string_view function, ExprPtr first) {
  return call.call(function,
                   {std::move(first), call.size() > 1 ? call.args[1] : stringLiteral("yyyy-MM-dd HH:mm:ss")});
}

ExprPtr resolveUnixTimestamp(FunctionCall& call) {
  if (call.size() == 0) call.args = {call.call("now", {})};
  if (!call.written.empty() && call.written[0].value->type.isNumeric())
    call.mismatch("it takes a string, a date or a timestamp");
  const ExprPtr instant =
      call.type(0).is(kTimestampNtz) ? call.args[0] : withDefaultPattern(call, "to_timestamp", call.args[0]);
  return compose({instant}, [&](Operands x) {
    const ExprPtr micros = operation(Op::kToEpochMicros, x, call.result);
    return operation(Op::kQuotient, {micros, wholeNumber(kSecondMicros)}, call.result);
  });
}

ExprPtr withSecondsArgument(FunctionCall& call, size_t index, int precision) {
  if (index < call.size()) call.cast(index, Type::decimal(precision, 6));
  return call.kernel(call.result);
}

int64_t microsArgument(const Row& r, size_t index) {
  return index < r.size() ? static_cast<int64_t>(r.unscaled(index)) : 0;
}

Value makeTimestamp(Row& r) {
  const auto days = makeDate(r.integer(0), r.integer(1), r.integer(2));
  const int64_t hour = r.integer(3);
  const int64_t minute = r.integer(4);
  const int64_t micros = microsArgument(r, 5);
  if (!days || hour < 0 || hour > 23 || minute < 0 || minute > 59 || micros < 0 || micros > kMinuteMicros)
    return {};
  const int64_t local = checkedAdd(midnightOf(*days), hour * kHourMicros + minute * kMinuteMicros + micros);
  if (r.resultType().is(kTimestampNtz)) return valueOf(local);
  return valueOf((r.size() > 6 ? r.prepared<TimeZone>(6) : r.zone()).toInstant(local));
}

// Hours, minutes and seconds, from the argument `first` on.
int64_t clockMicros(const Row& r, size_t first) {
  return checkedAdd(
      checkedAdd(r.integerOr(first, 0) * kHourMicros, r.integerOr(first + 1, 0) * kMinuteMicros),
      microsArgument(r, first + 2));
}

Value fittingInt(int64_t value) { return value == static_cast<int32_t>(value) ? valueOf(value) : Value{}; }

Value secondsToTimestamp(Row& r) {
  if (r.type(0).scale > 6 && r.unscaled(0) % tenToThe(r.type(0).scale - 6) != 0) {
    fail(ErrorCode::kBadValue, "timestamp_seconds takes no more than six decimals; round the number");
  }
  if (r.type(0).isIntegral()) return valueOf(checkedMultiply(r.integer(0), kSecondMicros));
  return castValue(r.value(0), r.type(0), r.resultType(), r.zone(), CastMode::kWrapping);
}

constexpr Definition kDatetime[] = {
    {"year", "date -> int", Op::kYear},
    {"quarter", "date -> int", Op::kQuarter},
    {"month", "date -> int", Op::kMonth},
    {"day dayofmonth", "date -> int", Op::kDay},
    {"dayofyear", "date -> int", Op::kDayOfYear},
    {"dayofweek", "date -> int", resolveWeekday<Op::kDaysSinceSunday, 1>},
    {"weekday", "date -> int", resolveWeekday<Op::kIsoDayOfWeek, -1>},
    {"_iso_day_of_week", "date -> int", Op::kIsoDayOfWeek},
    {"weekofyear", "date -> int", Op::kIsoWeek},
    {"_year_of_week", "date -> int", Op::kIsoYear},
    {"hour", "local -> int", Op::kHour},
    {"minute", "local -> int", Op::kMinute},
    {"second", "local -> int", Op::kSecond},
    {"_exact_second", "local", resolveExactSecond},
    {"extract date_part datepart", "string, any", resolveExtract},
    {"_interval_part", "",
     [](Row& r) {
       const Value::Items parts = r.items(0);
       const auto unit = static_cast<IntervalUnit>(r.integer(1));
       if (unit != IntervalUnit::kDay) return parts[unit < IntervalUnit::kDay ? 0 : 2];
       return valueOf(midnightOf(parts[1].asInt() + parts[2].asInt() / kDayMicros));
     }},
    {"last_day", "date -> date", Op::kLastDayOfMonth},
    {"trunc", "date, string -> date",
     [](Row& r) { return valueOf(r.prepared<Truncation>(1).ofDate(r.integer(0))); }},
    {"date_trunc", "string, timestamp -> timestamp",
     [](Row& r) { return valueOf(r.prepared<Truncation>(0).ofInstant(r.integer(1), r.zone())); }},

    {"date_format", "timestamp, string -> string", resolveDateFormat,
     [](Row& r) { return valueOf(r.prepared<DatetimePattern>(1).format(r.integer(0), r.zone())); }},
    {"dayname monthname", "date",
     [](FunctionCall& c) {
       return c.call("date_format", {c.args[0], stringLiteral(c.name == "dayname" ? "EEE" : "MMM")});
     }},
    {"_parse_timestamp", "", parseByPattern},
    {"_legacy_date_format", "",
     [](Row& r) { return valueOf(r.prepared<LegacyPattern>(1).format(r.integer(0), r.zone())); }},
    {"_legacy_parse_timestamp", "",
     [](Row& r) { return valueOf(r.prepared<LegacyPattern>(1).parse(r.text(0), r.zone(), r.integer(2))); }},
    {"to_date try_to_date", "string|date|timestamp|ntz, string? -> date", resolveToDatetime},
    {"to_timestamp to_timestamp_ltz try_to_timestamp",
     "string|date|timestamp|ntz|numeric, string? -> timestamp", resolveToDatetime},
    {"to_timestamp_ntz", "string|date|timestamp|ntz, string? -> ntz", resolveToDatetime},
    {"unix_timestamp to_unix_timestamp", "string|date|timestamp|ntz?, string? -> bigint",
     resolveUnixTimestamp},
    {"from_unixtime", "bigint, string?",
     [](FunctionCall& c) {
       return withDefaultPattern(c, "date_format", c.call("timestamp_seconds", {c.args[0]}));
     }},

    {"unix_date", "date -> int", [](Row& r) { return valueOf(r.integer(0)); }},
    {"unix_seconds", "timestamp -> bigint",
     [](Row& r) { return valueOf(floorDiv(r.integer(0), kSecondMicros)); }},
    {"unix_millis", "timestamp -> bigint", [](Row& r) { return valueOf(floorDiv(r.integer(0), 1000)); }},
    {"unix_micros", "timestamp -> bigint", Op::kToEpochMicros},
    {"date_from_unix_date", "int -> date",
     [](FunctionCall& c) {
       return operation(Op::kAdd, {literal(valueOf(0), c.result), c.args[0]}, c.result);
     }},
    {"timestamp_seconds", "numeric -> timestamp", secondsToTimestamp},
    {"timestamp_millis", "integral -> timestamp",
     [](Row& r) { return valueOf(checkedMultiply(r.integer(0), 1000)); }},
    {"timestamp_micros", "integral -> timestamp", [](Row& r) { return valueOf(r.integer(0)); }},

    {"make_date", "int, int, int -> date",
     [](Row& r) { return valueOf(makeDate(r.integer(0), r.integer(1), r.integer(2))); }},
    {"make_timestamp make_timestamp_ltz", "int, int, int, int, int, decimal, string? -> timestamp",
     [](FunctionCall& c) { return withSecondsArgument(c, 5, 16); }, makeTimestamp},
    {"make_timestamp_ntz", "int, int, int, int, int, decimal -> ntz",
     [](FunctionCall& c) { return withSecondsArgument(c, 5, 16); }, makeTimestamp},
    {"make_ym_interval", "int?, int? -> ym",
     [](Row& r) {
       Value months = fittingInt(r.integerOr(0, 0) * 12 + r.integerOr(1, 0));
       if (months.isNull()) fail(ErrorCode::kBadValue, "overflow in make_ym_interval");
       return months;
     }},
    {"make_dt_interval", "int?, int?, int?, decimal? -> dt",
     [](FunctionCall& c) { return withSecondsArgument(c, 3, 18); },
     [](Row& r) { return valueOf(checkedAdd(midnightOf(r.integerOr(0, 0)), clockMicros(r, 1))); }},
    {"make_interval", "int?, int?, int?, int?, int?, int?, decimal? -> calendar",
     [](FunctionCall& c) { return withSecondsArgument(c, 6, 18); },
     [](Row& r) {
       const Value months = fittingInt(r.integerOr(0, 0) * 12 + r.integerOr(1, 0));
       const Value days = fittingInt(r.integerOr(2, 0) * 7 + r.integerOr(3, 0));
       return months.isNull() || days.isNull() ? Value{}
                                               : Value::ofItems({months, days, valueOf(clockMicros(r, 4))});
     }},
};

}  // namespace

Family datetimeFamily() { return kDatetime; }

}  // namespace sandur::dialect
