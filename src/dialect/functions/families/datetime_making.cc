// Making dates, times, timestamps and intervals from their parts.
#include <utility>

#include "dialect/functions/definition.h"
#include "dialect/functions/values/calendar.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

// The argument kSeconds, if it is given, has a fraction. A try_ function is computed as with ANSI off.
template <size_t kSeconds, int kPrecision>
ExprPtr resolveMaking(FunctionCall& call) {
  if (kSeconds < call.size()) call.cast(kSeconds, Type::decimal(kPrecision, 6));
  if (call.name.ends_with("make_timestamp")) call.result = usualTimestamp(call.context.modes);
  return kernelCall(withAnsi(call.context, call.ansi() && !call.name.starts_with("try_")), call.name,
                    call.args, call.result, call.overload);
}

int64_t microsArgument(const Row& r, size_t index) {
  return index < r.size() ? static_cast<int64_t>(r.unscaled(index)) : 0;
}

// Hours, minutes and seconds, from the argument `first` on.
Int128 clockMicros(const Row& r, size_t first) {
  return Int128{r.integerOr(first, 0)} * kHourMicros + Int128{r.integerOr(first + 1, 0)} * kMinuteMicros +
         microsArgument(r, first + 2);
}

// Whether those three are a time of day, with up to `mostMicros` in its minute.
bool isClockTime(const Row& r, size_t first, int64_t mostMicros) {
  const int64_t hour = r.integer(first);
  const int64_t minute = r.integer(first + 1);
  const int64_t micros = microsArgument(r, first + 2);
  return hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && micros >= 0 && micros <= mostMicros;
}

std::string clockText(const Row& r, size_t first) {
  return fmt::format("{}:{}:{}", r.integer(first), r.integer(first + 1),
                     formatDecimal(r.unscaled(first + 2), 6));
}

Value noSuchDate(const Row& r) {
  if (!r.modes().ansi) return {};
  fail(ErrorCode::kBadValue, "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION"_class,
       "there is no date {}-{}-{}", r.integer(0), r.integer(1), r.integer(2));
}

Value dateOfParts(Row& r) {
  const auto days = makeDate(r.integer(0), r.integer(1), r.integer(2));
  return days ? valueOf(*days) : noSuchDate(r);
}

Value timeOfParts(Row& r) {
  if (isClockTime(r, 0, kMinuteMicros - 1)) return valueOf(static_cast<int64_t>(clockMicros(r, 0)));
  fail(ErrorCode::kBadValue, "DATETIME_FIELD_OUT_OF_BOUNDS.WITHOUT_SUGGESTION"_class, "there is no time {}",
       clockText(r, 0));
}

// In the zone that the argument names, or else in the session's.
Value timestampAt(Row& r, int64_t days, int64_t micros, size_t zoneIndex) {
  const TimeZone& zone = r.size() > zoneIndex ? r.prepared<TimeZone>(zoneIndex) : r.zone();
  const int64_t local = checkedAdd(midnightOf(days), micros);
  return valueOf(r.resultType().is(kTimestampNtz) ? local : zone.toInstant(local));
}

// The second 60 is the first of the next minute.
Value timestampOfParts(Row& r) {
  const auto days = makeDate(r.integer(0), r.integer(1), r.integer(2));
  if (!days) return noSuchDate(r);
  if (isClockTime(r, 3, kMinuteMicros))
    return timestampAt(r, *days, static_cast<int64_t>(clockMicros(r, 3)), 6);
  if (!r.modes().ansi) return {};
  fail(ErrorCode::kBadValue,
       isClockTime(r, 3, kMinuteMicros + kSecondMicros - 1)
           ? "INVALID_FRACTION_OF_SECOND"_class
           : "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION"_class,
       "there is no time {}; use try_make_timestamp to get NULL instead", clockText(r, 3));
}

Value timestampOfDateAndTime(Row& r) { return timestampAt(r, r.integer(0), r.integerOr(1, 0), 2); }

template <typename Integer>
Value ansiIntervalOf(Int128 amount) {
  if (amount == static_cast<Integer>(amount)) return valueOf(static_cast<Integer>(amount));
  fail(ErrorCode::kBadValue, "INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION"_class,
       "overflow: the parts make too long an interval");
}

Value calendarIntervalOfParts(Row& r) {
  const int64_t months = r.integerOr(0, 0) * 12 + r.integerOr(1, 0);
  const int64_t days = r.integerOr(2, 0) * 7 + r.integerOr(3, 0);
  const Int128 micros = clockMicros(r, 4);
  if (std::in_range<int32_t>(months) && std::in_range<int32_t>(days) &&
      micros == static_cast<int64_t>(micros))
    return Value::ofItems({valueOf(months), valueOf(days), valueOf(static_cast<int64_t>(micros))});
  if (!r.modes().ansi) return {};
  fail(ErrorCode::kBadValue, "ARITHMETIC_OVERFLOW"_class,
       "overflow in make_interval; use try_make_interval to get NULL instead");
}

constexpr Definition kDatetimeMaking[] = {
    {"make_date", "int, int, int -> date", dateOfParts},
    {"make_time", "int, int, decimal -> time", resolveMaking<2, 16>, timeOfParts},
    {"make_timestamp make_timestamp_ltz try_make_timestamp try_make_timestamp_ltz",
     "int, int, int, int, int, decimal, string? -> timestamp", resolveMaking<5, 16>, timestampOfParts},
    {"make_timestamp_ntz try_make_timestamp_ntz", "int, int, int, int, int, decimal -> ntz",
     resolveMaking<5, 16>, timestampOfParts},
    {"make_timestamp try_make_timestamp", "=date, =time?, =string? -> timestamp", timestampOfDateAndTime},
    {"make_timestamp_ltz try_make_timestamp_ltz", "=date, =time, =string? -> timestamp",
     timestampOfDateAndTime},
    {"make_timestamp_ntz try_make_timestamp_ntz", "=date, =time -> ntz", timestampOfDateAndTime},

    {"make_ym_interval", "int?, int? -> ym",
     [](Row& r) { return ansiIntervalOf<int32_t>(r.integerOr(0, 0) * 12 + r.integerOr(1, 0)); }},
    {"make_dt_interval", "int?, int?, int?, decimal? -> dt", resolveMaking<3, 18>,
     [](Row& r) {
       return ansiIntervalOf<int64_t>(Int128{r.integerOr(0, 0)} * kDayMicros + clockMicros(r, 1));
     }},
    {"make_interval try_make_interval", "int?, int?, int?, int?, int?, int?, decimal? -> calendar",
     resolveMaking<6, 18>, calendarIntervalOfParts},
};

}  // namespace

Family datetimeMakingFamily() { return kDatetimeMaking; }

}  // namespace sandur::dialect
