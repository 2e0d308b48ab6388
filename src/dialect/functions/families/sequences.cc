// Arrays of evenly spaced integers, dates or timestamps.
#include "dialect/functions/families/collections.h"
#include "dialect/functions/values/calendar.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;
using Items = Value::Items;

ExprPtr resolveSequence(FunctionCall& call) {
  if (!isDatetime(call.type(0))) {
    if (!call.widen().isIntegral())
      call.mismatch("DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES"_class,
                    "it takes integers, or dates or timestamps and an interval");
    return call.kernel(Type::listOf(call.type(0)));
  }
  const auto type = tightestType(call.context.modes, call.type(0), call.type(1));
  if (!type || isNanoTimestamp(*type) || (call.size() > 2 && !isInterval(call.type(2))))
    call.mismatch("DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES"_class, "the step must be an interval");
  call.cast(0, *type);
  call.cast(1, *type);
  return call.kernel(Type::listOf(*type));
}

Value sequenceOf(Row& r) {
  const Type& type = r.type(0);
  int64_t start = r.integer(0);
  int64_t stop = r.integer(1);
  int64_t months = 0;
  int64_t days = 0;
  int64_t units = 0;  // microseconds, or those of an integer
  if (r.size() < 3) {
    (type.isIntegral() ? units : days) = start <= stop ? 1 : -1;
  } else if (r.type(2).is(kCalendarInterval)) {
    const Items parts = r.items(2);
    months = parts[0].asInt();
    days = parts[1].asInt();
    units = parts[2].asInt();
  } else if (r.type(2).is(kDayTimeInterval)) {
    days = r.integer(2) / kDayMicros;
    units = r.integer(2) % kDayMicros;
  } else {
    (type.isIntegral() ? units : months) = r.integer(2);
  }
  const TimeZone zone = type.is(kTimestampNtz) || (type.is(kDate) && units == 0) ? TimeZone() : r.zone();
  if (type.is(kDate)) {
    start = zone.toInstant(midnightOf(start));
    stop = zone.toInstant(midnightOf(stop));
  }
  const Int128 step = Int128{months * 28 + days} * kDayMicros + units;
  if ((step <= 0 && start < stop) || (step >= 0 && start > stop) ||
      (type.is(kDate) && months == 0 && days == 0)) {
    fail(ErrorCode::kBadValue, "the step of a sequence does not lead from its start to its end");
  }
  const Int128 estimate = step == 0 ? 0 : (Int128{stop} - start) / step;
  checkElementCount(estimate);
  Items items;
  for (int64_t i = 0; i <= estimate + (months != 0 || days != 0 ? 1 : 0); ++i) {
    const int64_t item = addToTimestamp(start, i * months, i * days, checkedMultiply(i, units), zone);
    if (step > 0 ? item > stop : item < stop) break;
    items.push_back(valueOf(type.is(kDate) ? dayOf(zone.toLocal(item)) : item));
  }
  return valueOf(std::move(items));
}

constexpr Definition kSequences[] = {
    {"sequence", "any, any, any?", resolveSequence, sequenceOf},
};

}  // namespace

Family sequenceFamily() { return kSequences; }

}  // namespace sandur::dialect
