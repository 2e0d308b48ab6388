#include "dialect/functions/values/value_cast.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/ids.h"
#include "base/strings.h"
#include "dialect/functions/types.h"
#include "dialect/functions/values/calendar.h"
#include "dialect/functions/values/interval_text.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/value_format.h"
#include "dialect/functions/values/value_of.h"
#include "dialect/functions/values/variant_builder.h"
#include "dialect/functions/values/variant_casts.h"
#include "sql/intervals.h"

namespace sandur::dialect {
namespace {

Value integerAs(Int128 value, TypeKind kind, CastMode mode) {
  const int64_t wrapped = wrapInteger(value, kind);
  return wrapped == value || mode == CastMode::kWrapping ? valueOf(wrapped) : Value{};
}

// Spark saturates at these two, which the engine keeps for its infinities.
Value unlessSaturated(Int128 micros) {
  if (micros >= INT64_MAX || micros <= INT64_MIN)
    fail(ErrorCode::kBadValue, "CAST_OVERFLOW"_class,
         "a number is too large for a timestamp: the cast takes it for seconds");
  return valueOf(static_cast<int64_t>(micros));
}

Value realAs(double value, const Type& to, CastMode mode) {
  using enum TypeKind;
  if (to.is(kBoolean)) return valueOf(value != 0);
  if (to.isFloating()) return valueOf(to.is(kFloat) ? double{static_cast<float>(value)} : value);
  if (!std::isfinite(value) && (!to.isIntegral() || mode == CastMode::kChecked)) return {};
  if (to.is(kDecimal)) return valueOf(Digits::of(value).toDecimal(to));
  if (to.is(kTimestampTz)) {
    const Value micros = realAs(value * kSecondMicros, Type::of(kLong), mode);
    return micros.isNull() ? micros : unlessSaturated(micros.asInt());
  }
  if (mode == CastMode::kChecked) {
    return std::abs(value) > 0x1p63 ? Value{} : integerAs(saturateToLong(value), to.kind, mode);
  }
  const int64_t whole = saturateToLong(value);
  return integerAs(to.is(kLong) ? whole : std::clamp<int64_t>(whole, INT32_MIN, INT32_MAX), to.kind, mode);
}

Value exactAs(Decimal value, const Type& to, CastMode mode) {
  using enum TypeKind;
  if (to.is(kBoolean)) return valueOf(value.unscaled != 0);
  if (to.is(kDecimal)) return valueOf(fitDecimal(value, to));
  if (to.isFloating()) return valueOf(decimalToReal(value, to.is(kFloat)));
  if (to.isIntegral())
    return integerAs(dropDigits(value.unscaled, value.scale, Rounding::kDown), to.kind, mode);
  if (to.is(kTimestampTz)) {
    const auto low =
        static_cast<uint64_t>(dropDigits(value.unscaled, std::max(value.scale - 6, 0), Rounding::kDown));
    return valueOf(low * static_cast<uint64_t>(tenToThe(std::max(6 - value.scale, 0))));
  }
  const auto amount = multiplyDecimals(value, {unitSize(to.endUnit), 0}, Type::decimal(kMaxDecimalDigits, 0));
  Value result =
      amount ? integerAs(*amount, to.is(kYearMonthInterval) ? kInt : kLong, CastMode::kChecked) : Value{};
  if (result.isNull() && mode == CastMode::kWrapping)
    fail(ErrorCode::kBadValue, "CAST_OVERFLOW"_class, "overflow in a cast to an interval");
  return result;
}

Value intervalAs(int64_t amount, const Type& from, const Type& to, CastMode mode) {
  if (to.kind == from.kind) {
    return valueOf(to.endUnit == IntervalUnit::kSecond ? amount : amount - amount % unitSize(to.endUnit));
  }
  const bool seconds = from.endUnit == IntervalUnit::kSecond;
  Value result = exactAs(seconds ? Decimal{amount, 6} : Decimal{amount / unitSize(from.endUnit), 0}, to,
                         CastMode::kChecked);
  if (result.isNull() && mode == CastMode::kWrapping)
    fail(ErrorCode::kBadValue,
         to.is(TypeKind::kDecimal) ? "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"_class
                                   : "CAST_OVERFLOW"_class,
         "overflow in a cast of an interval");
  return result;
}

bool isInstant(const Type& type) {
  return type.is(TypeKind::kTimestampTz) || type.is(TypeKind::kTimestampTzNs);
}

Value withNanos(int64_t micros, int64_t nanos, const Type& to) {
  if (!isNanoTimestamp(to)) return valueOf(micros);
  return integerAs(Int128{micros} * 1000 + nanos, TypeKind::kLong, CastMode::kChecked);
}

Value datetimeAs(int64_t ticks, const Type& from, const Type& to, const TimeZone& zone, CastMode mode) {
  using enum TypeKind;
  if (to.isNumeric() || to.is(kBoolean)) {
    if (!from.is(kTimestampTz)) return {};
    if (to.is(kBoolean)) return valueOf(ticks != 0);
    if (to.isIntegral()) return integerAs(floorDiv(ticks, kSecondMicros), to.kind, CastMode::kChecked);
    if (to.is(kDecimal)) return valueOf(fitDecimal({ticks, 6}, to));
    return realAs(static_cast<double>(ticks) / kSecondMicros, to, mode);
  }
  int64_t micros = from.is(kDate) ? midnightOf(ticks) : isNanoTimestamp(from) ? floorDiv(ticks, 1000) : ticks;
  if (isInstant(from) != isInstant(to))
    micros = isInstant(from) ? zone.toLocal(micros) : zone.toInstant(micros);
  if (to.is(kDate)) return valueOf(dayOf(micros));
  if (to.is(kTime)) return valueOf(truncatedTime(timeOf(micros), to.precision));
  return withNanos(micros, isNanoTimestamp(from) ? floorMod(ticks, 1000) : 0, to);
}

Value textAsBoolean(std::string_view text) {
  const std::string word = toLower(trimControls(text));
  if (word == "t" || word == "true" || word == "y" || word == "yes" || word == "1") return valueOf(true);
  if (word == "f" || word == "false" || word == "n" || word == "no" || word == "0") return valueOf(false);
  return {};
}

[[noreturn]] void failCast(const Value& value, const Type& from, const Type& to, const TimeZone& zone) {
  const bool isText = from.is(TypeKind::kString);
  const std::string text = valueToText(value, from, zone, TextStyle::kDisplay);
  ErrorClass kind =
      to.is(TypeKind::kDecimal) ? "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"_class : "CAST_OVERFLOW"_class;
  const auto number = isText && to.is(TypeKind::kDecimal) ? Digits::parse(trimControls(text)) : std::nullopt;
  if (number && number->point > kMaxDecimalDigits) kind = "NUMERIC_OUT_OF_SUPPORTED_RANGE"_class;
  if ((isText && !number) || (from.isFloating() && isTimestamp(to) && !std::isfinite(value.asDouble()))) {
    const std::string shown = isText ? fmt::format("'{}'", text) : text;
    const auto quoted = [](const Type& type) { return fmt::format(R"("{}")", toUpper(sqlTypeName(type))); };
    throw errorOfClass(ErrorCode::kBadValue, "CAST_INVALID_INPUT"_class,
                       fmt::format("the {} {} is not a valid {}; use try_cast to get NULL instead",
                                   sqlTypeName(from), shown, sqlTypeName(to)))
        .withParameters({{"expression", shown}, {"sourceType", quoted(from)}, {"targetType", quoted(to)}});
  }
  fail(ErrorCode::kBadValue, kind, "the {} {} does not fit the type {}; use try_cast to get NULL instead",
       sqlTypeName(from), text, sqlTypeName(to));
}

}  // namespace

Value castOrFail(const Value& value, const Type& from, const Type& to, const TimeZone& zone) {
  if (value.isNull()) return {};
  if (from.is(TypeKind::kVariant)) return castValue(value, from, to, zone, CastMode::kWrapping);
  if (from.isNested() && to.isNested()) {
    Value::Items items;
    items.reserve(value.items().size());
    for (const Value& item : value.items())
      items.push_back(castOrFail(item, itemType(from, items.size()), itemType(to, items.size()), zone));
    return valueOf(std::move(items));
  }
  Value result = castValue(value, from, to, zone, CastMode::kChecked);
  if (!result.isNull() || to.is(TypeKind::kCalendarInterval)) return result;
  if (from.isFloating() && to.is(TypeKind::kDecimal) && !std::isfinite(value.asDouble())) return {};
  if (!from.isFloating()) castValue(value, from, to, zone, CastMode::kWrapping);
  failCast(value, from, to, zone);
}

int64_t wrapInteger(Int128 value, TypeKind kind) {
  switch (kind) {
    case TypeKind::kByte: return static_cast<int8_t>(value);
    case TypeKind::kShort: return static_cast<int16_t>(value);
    case TypeKind::kInt:
    case TypeKind::kDate:
    case TypeKind::kYearMonthInterval: return static_cast<int32_t>(value);
    default: return static_cast<int64_t>(value);
  }
}

int64_t saturateToLong(double value) {
  if (std::isnan(value)) return 0;
  return value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : static_cast<int64_t>(value);
}

Value castText(std::string_view text, const Type& to, const TimeZone& zone, CastMode mode) {
  using enum TypeKind;
  if (to.isIntegral()) {
    const auto number = parseInteger(text, mode == CastMode::kWrapping);
    return number ? integerAs(*number, to.kind, CastMode::kChecked) : Value{};
  }
  if (isTimestamp(to)) {
    const auto parts = TimestampText::parse(text);
    if (!parts) return {};

    const auto micros = isInstant(to) ? parts->instant(zone) : parts->local();
    return micros ? withNanos(*micros, parts->nanosOfDay % 1000, to) : Value{};
  }
  switch (to.kind) {
    case kBoolean: return textAsBoolean(text);
    case kFloat:
    case kDouble: return valueOf(parseReal(text, to.is(kFloat)));
    case kDecimal: return valueOf(decimalFromText(text, to));
    case kDate: return valueOf(dateFromText(text));
    case kTime: {
      const auto micros = timeFromText(text);
      return micros ? valueOf(truncatedTime(*micros, to.precision)) : Value{};
    }
    case kCalendarInterval: return sql::calendarIntervalOf(text);
    case kUuid: return valueOf(parseUuid(text));
    case kFixed: return text.size() == to.length ? valueOf(text) : Value{};
    case kYearMonthInterval:
    case kDayTimeInterval: {
      const auto amount = intervalFromText(text, to);
      if (!amount && mode == CastMode::kWrapping)
        fail(ErrorCode::kBadValue,
             to.is(kDayTimeInterval) ? "INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING_WITH_NOTICE"_class
                                     : "INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING"_class,
             "'{}' is not an {}", text, sqlTypeName(to));
      return valueOf(amount);
    }
    default: return valueOf(text);
  }
}

Value castValue(const Value& value, const Type& from, const Type& to, const TimeZone& zone, CastMode mode) {
  using enum TypeKind;
  if (value.isNull()) return {};
  if (from.is(kVariant) && !to.is(kVariant))
    return castVariant(Variant(value), to, zone, mode == CastMode::kWrapping);
  if (to.is(kVariant) || to.isSpatial())
    return to.isSpatial() || from.is(kVariant) ? value : variantOf(value, from);
  if (to.is(kString)) {
    return valueOf(valueToText(value, from, zone,
                               mode == CastMode::kChecked ? TextStyle::kCheckedCast : TextStyle::kCast));
  }
  if (from.isNested()) {
    Value::Items items;
    items.reserve(value.items().size());
    for (const Value& item : value.items()) {
      const size_t field = items.size() % from.fields.size();
      items.push_back(castValue(item, from.fields[field].type, to.fields[field].type, zone, mode));
      if (from.is(kMap) && field == 0 && items.back().isNull()) return {};
    }
    return valueOf(std::move(items));
  }
  if (sameShape(from, to)) return value;
  if (from.is(kString) || from.is(kBinary) || from.is(kFixed))
    return castText(value.asString(), to, zone, mode);
  if (from.is(kUuid)) return castText(formatUuid(value.asString()), to, zone, mode);
  if (from.isFloating()) return realAs(value.asDouble(), to, mode);
  if (from.is(kDecimal)) return exactAs({value.asDecimal(), from.scale}, to, mode);
  if (from.is(kBoolean))
    return to.is(kTimestampTz) ? valueOf(value.asBool() ? 1 : 0) : exactAs({value.asBool(), 0}, to, mode);
  if (isAnsiInterval(from)) return intervalAs(value.asInt(), from, to, mode);
  if (from.is(kTime)) {
    return to.is(kTime) ? valueOf(truncatedTime(value.asInt(), to.precision))
                        : exactAs({value.asInt(), 6}, to, CastMode::kChecked);
  }
  if (!from.isIntegral()) return datetimeAs(value.asInt(), from, to, zone, mode);
  if (to.is(kTimestampTz)) return unlessSaturated(Int128{value.asInt()} * kSecondMicros);
  if (!to.is(kBinary)) return exactAs({value.asInt(), 0}, to, mode);
  std::string bytes;
  for (int shift = integerBits(from) - 8; shift >= 0; shift -= 8)
    bytes += static_cast<char>(value.asInt() >> shift);
  return valueOf(std::move(bytes));
}

}  // namespace sandur::dialect
