// The parts of dates, times and timestamps, and their conversions to and from numbers and text.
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
  const Value name = call.constant(0, "NON_FOLDABLE_ARGUMENT"_class);
  if (name.isNull()) return literal({}, Type::of(kDouble));
  const auto* field = std::ranges::find_if(kExtractFields, [&](const ExtractField& candidate) {
    return listsWord(candidate.names, toLower(name.asString()));
  });
  const Type source = call.type(1);
  if (field == std::end(kExtractFields) || (isInterval(source) && field->size == 0 && field->cycle == 0) ||
      (source.is(kTime) && field->unit < IntervalUnit::kHour) ||
      (isAnsiInterval(source) && (field->unit < source.startUnit || field->unit > source.endUnit))) {
    call.mismatch("INVALID_EXTRACT_FIELD"_class, fmt::format("there is no field '{}'", name.asString()));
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
  const FunctionContext context = withAnsi(call.context, call.ansi() && !call.name.starts_with("try_"));
  if (call.name.ends_with("to_timestamp")) call.result = usualTimestamp(context.modes);
  if (call.result.is(kTimestampNtz) && call.type(0).isNumeric()) call.cast(0, Type::of(kString));
  const Type instant = Type::of(call.result.is(kTimestampNtz) ? kTimestampNtz : kTimestampTz);
  if (call.size() == 1) return castTo(context, call.args[0], call.result);
  if (!isTimestamp(call.type(0))) call.cast(0, Type::of(call.type(0).is(kDate) ? kTimestampTz : kString));
  // Spark ignores the pattern for a timestamp, and keeps its microseconds even if the result is of the other
  // kind.
  if (isTimestamp(call.type(0))) return castTo(context, shiftedMicros(call.args[0], instant), call.result);
  const bool legacy = instant.is(kTimestampTz) && context.modes.timeParserPolicy == "legacy";
  if (legacy) call.args.push_back(wholeNumber(context.startMicros));
  const char* parser = legacy ? "_legacy_parse_timestamp" : "_parse_timestamp";
  return castTo(context, kernelCall(context, parser, call.args, instant), call.result);
}

// For text that does not fit its pattern.
Value unparsed(const Row& r) {
  if (!r.modes().ansi) return {};
  fail(ErrorCode::kBadValue, "CANNOT_PARSE_TIMESTAMP"_class,
       "'{}' does not fit the pattern '{}'; use try_to_timestamp or try_to_date to get NULL instead",
       r.text(0), r.text(1));
}

Value parseByPattern(Row& r) {
  const DatetimePattern& pattern = r.prepared<DatetimePattern>(1);
  const bool isLocal = r.resultType().is(kTimestampNtz);
  if (const auto reading = pattern.parse(r.text(0)))
    return valueOf(isLocal ? reading->local : reading->instant(r.zone()));
  if (!isLocal && r.modes().timeParserPolicy == "exception" && pattern.fitsLoosely(r.text(0))) {
    fail(ErrorCode::kBadValue, "INCONSISTENT_BEHAVIOR_CROSS_VERSION.PARSE_DATETIME_BY_NEW_PARSER"_class,
         "'{}' does not exactly fit the pattern '{}'; correct the pattern, or set "
         "spark.sql.legacy.timeParserPolicy to LEGACY to read it, or to CORRECTED to get NULL",
         r.text(0), r.text(1));
  }
  return unparsed(r);
}

Value parseByLegacyPattern(Row& r) {
  const auto instant = r.prepared<LegacyPattern>(1).parse(r.text(0), r.zone(), r.integer(2));
  return instant ? valueOf(*instant) : unparsed(r);
}

ExprPtr withDefaultPattern(const FunctionCall& call, std::string_view function, ExprPtr first) {
  return call.call(function,
                   {std::move(first), call.size() > 1 ? call.args[1] : stringLiteral("yyyy-MM-dd HH:mm:ss")});
}

ExprPtr resolveUnixTimestamp(FunctionCall& call) {
  if (call.size() == 0) call.args = {call.call("now", {})};
  if (!call.written.empty() && call.written[0].value->type.isNumeric())
    call.mismatch("it takes a string, a date or a timestamp");
  const ExprPtr instant = call.type(0).is(kTimestampNtz)
                              ? call.args[0]
                              : withDefaultPattern(call, "to_timestamp_ltz", call.args[0]);
  return compose({instant}, [&](Operands x) {
    const ExprPtr micros = operation(Op::kToEpochMicros, x, call.result);
    return operation(Op::kQuotient, {micros, wholeNumber(kSecondMicros)}, call.result);
  });
}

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
    {"hour", "local|time -> int", Op::kHour},
    {"minute", "local|time -> int", Op::kMinute},
    {"second", "local|time -> int", Op::kSecond},
    {"_exact_second", "local|time", resolveExactSecond},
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
    {"_legacy_parse_timestamp", "", parseByLegacyPattern},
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
};

}  // namespace

Family datetimeFamily() { return kDatetime; }

}  // namespace sandur::dialect
