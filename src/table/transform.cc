#include "table/transform.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/murmur3.h"
#include "base/strings.h"
#include "table/value_bytes.h"
#include "table/value_text.h"

namespace sandur {
namespace {

using TransformKind = Transform::Kind;

constexpr std::array<std::string_view, 8> kTransformNames = {"identity", "bucket", "truncate", "year",
                                                             "month",    "day",    "hour",     "void"};

bool takesParameter(TransformKind kind) {
  return kind == TransformKind::kBucket || kind == TransformKind::kTruncate;
}

bool isAnyTimestamp(const Type& type) {
  return type.kind >= TypeKind::kTimestampNtz && type.kind <= TypeKind::kTimestampTzNs;
}

// Iceberg's spec, Appendix B: an int, a date and a time hash as longs, and nanoseconds as microseconds.
uint32_t bucketHash(const Type& source, const Value& value) {
  if (!std::holds_alternative<int64_t>(value.data)) return murmur3(valueToBytes(source, value));
  const bool nanos = source.is(TypeKind::kTimestampNtzNs) || source.is(TypeKind::kTimestampTzNs);
  const int64_t number = nanos ? floorDiv(value.asInt(), 1000) : value.asInt();
  return murmur3(valueToBytes(Type::of(TypeKind::kLong), Value::ofInt(number)));
}

// Near an integer type's minimum the result wraps around, as it does in Java.
Value truncated(const Type& source, const Value& value, int width) {
  if (source.is(TypeKind::kString))
    return Value::ofString(std::string(firstCodePoints(value.asString(), width)));
  if (source.is(TypeKind::kBinary)) return Value::ofString(value.asString().substr(0, width));
  const Int128 number = source.is(TypeKind::kDecimal) ? value.asDecimal() : value.asInt();
  const Int128 result = number - (number % width + width) % width;
  if (source.is(TypeKind::kDecimal)) return Value::ofDecimal(result);
  return Value::ofInt(source.is(TypeKind::kLong) ? static_cast<int64_t>(result)
                                                 : static_cast<int32_t>(result));
}

int64_t periodsSince1970(TransformKind kind, const Type& source, int64_t ticks) {
  if (kind == TransformKind::kHour) return floorDiv(ticks, ticksPerDay(source) / 24);
  const int64_t days = floorDiv(ticks, ticksPerDay(source));
  if (kind == TransformKind::kDay) return days;
  const CivilDate date = civilFromDays(days);
  return kind == TransformKind::kYear ? date.year - 1970 : (date.year - 1970) * 12 + date.month - 1;
}

}  // namespace

Transform Transform::parse(std::string_view text) {
  const std::string lower = toLower(text);
  const size_t bracket = lower.find('[');
  const auto* known = std::ranges::find(kTransformNames, trim(std::string_view(lower).substr(0, bracket)));
  const auto kind = static_cast<Kind>(known - kTransformNames.begin());
  if (kind != Kind::kUnknown && !takesParameter(kind) && bracket == std::string::npos) return {.kind = kind};
  if (takesParameter(kind) && bracket != std::string::npos && lower.ends_with(']')) {
    const auto number = parseNumber<int>(trim(text.substr(bracket + 1, text.size() - bracket - 2)));
    if (number > 0) return {.kind = kind, .parameter = *number};
  }
  return {.kind = Kind::kUnknown, .unknownName = std::string(text)};
}

std::string Transform::name() const {
  if (is(Kind::kUnknown)) return unknownName;
  const std::string_view base = kTransformNames.at(static_cast<size_t>(kind));
  return takesParameter(kind) ? fmt::format("{}[{}]", base, parameter) : std::string(base);
}

bool Transform::accepts(const Type& source) const {
  const bool exactNumber = source.isIntegral() || source.is(TypeKind::kDecimal);
  switch (kind) {
    case Kind::kIdentity: return source.kind <= TypeKind::kBinary;
    case Kind::kBucket:
      return parameter > 0 &&
             (exactNumber || (source.kind >= TypeKind::kDate && source.kind <= TypeKind::kBinary));
    case Kind::kTruncate:
      return parameter > 0 && (exactNumber || source.is(TypeKind::kString) || source.is(TypeKind::kBinary));
    case Kind::kYear:
    case Kind::kMonth:
    case Kind::kDay: return source.is(TypeKind::kDate) || isAnyTimestamp(source);
    case Kind::kHour: return isAnyTimestamp(source);
    case Kind::kVoid: return true;
    case Kind::kUnknown: break;
  }
  return false;
}

Type Transform::resultType(const Type& source) const {
  switch (kind) {
    case Kind::kIdentity:
    case Kind::kTruncate:
    case Kind::kVoid: return source;
    case Kind::kDay: return Type::of(TypeKind::kDate);
    case Kind::kUnknown: return Type::of(TypeKind::kString);
    default: return Type::of(TypeKind::kInt);
  }
}

Value Transform::apply(const Type& source, const Value& value) const {
  if (!accepts(source)) {
    fail(ErrorCode::kUnsupported, "The transform {} cannot be applied to {}.", name(), sqlTypeName(source));
  }
  if (value.isNull() || is(Kind::kVoid)) return {};
  switch (kind) {
    case Kind::kIdentity: return value;
    case Kind::kBucket:
      return Value::ofInt((bucketHash(source, value) & std::numeric_limits<int32_t>::max()) % parameter);
    case Kind::kTruncate: return truncated(source, value, parameter);
    default: return Value::ofInt(static_cast<int32_t>(periodsSince1970(kind, source, value.asInt())));
  }
}

}  // namespace sandur
