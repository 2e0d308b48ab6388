// Times of day. Their parts are in datetime.cc, and their operators in datetime_arithmetic.cc.
#include "dialect/functions/definition.h"
#include "dialect/functions/values/calendar.h"
#include "dialect/functions/values/datetime_pattern.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

// The unit of time_trunc and time_diff.
struct ClockUnit {
  explicit ClockUnit(std::string_view written) {
    constexpr std::pair<std::string_view, int64_t> kUnits[] = {{"hour", kHourMicros},
                                                               {"minute", kMinuteMicros},
                                                               {"second", kSecondMicros},
                                                               {"millisecond", 1000},
                                                               {"microsecond", 1}};
    for (const auto& [name, size] : kUnits) {
      if (equalsIgnoreCase(name, written)) micros = size;
    }
    if (micros != 0) return;
    fail(ErrorCode::kBadValue, "INVALID_PARAMETER_VALUE.TIME_UNIT"_class,
         "'{}' is not HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND", written);
  }

  int64_t micros = 0;
};

Value timeOrNull(Row& r) {
  if (r.size() == 1) return valueOf(timeFromText(r.text(0)));
  const auto reading = r.prepared<DatetimePattern>(1).parse(r.text(0));
  return reading ? valueOf(timeOf(reading->local)) : Value{};
}

// It fails with ANSI off too.
Value timeOrFail(Row& r) {
  Value time = timeOrNull(r);
  if (!time.isNull()) return time;
  fail(ErrorCode::kBadValue, "CANNOT_PARSE_TIME"_class,
       "'{}' does not fit the pattern '{}'; use try_to_time to get NULL instead", r.text(0),
       r.textOr(1, "HH:mm:ss.SSSSSS"));
}

ExprPtr resolveCurrentTime(FunctionCall& call) {
  const Value precision = call.size() == 0 ? valueOf(6) : call.constant(0);
  if (precision.isNull())
    call.mismatch("DATATYPE_MISMATCH.UNEXPECTED_NULL"_class, "the precision must not be NULL");
  if (precision.asInt() < 0 || precision.asInt() > 6)
    call.mismatch("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE"_class, "the precision must be from 0 to 6");
  return castTo(call.context, call.call("now", {}), Type::time(static_cast<int>(precision.asInt())));
}

constexpr Definition kTimes[] = {
    {"time", "any -> time", [](FunctionCall& c) { return castTo(c.context, c.args[0], c.result); }},
    {"current_time", "int?", resolveCurrentTime},
    {"to_time", "=string, =string? -> time", timeOrFail},
    {"try_to_time", "=string, =string? -> time", timeOrNull},
    {"time_trunc", "string, time -> $2",
     [](Row& r) { return valueOf(r.integer(1) - r.integer(1) % r.prepared<ClockUnit>(0).micros); }},
    {"time_diff", "string, time, time -> bigint",
     [](Row& r) { return valueOf((r.integer(2) - r.integer(1)) / r.prepared<ClockUnit>(0).micros); }},
};

}  // namespace

Family timeFamily() { return kTimes; }

}  // namespace sandur::dialect
