#pragma once

#include <optional>
#include <string>

#include "sql/modes.h"
#include "table/type.h"

// Questions about types that casts and functions share.
namespace sandur::dialect {

inline bool isTimestamp(const Type& type) {
  return type.kind >= TypeKind::kTimestampNtz && type.kind <= TypeKind::kTimestampTzNs;
}
inline bool isNanoTimestamp(const Type& type) {
  return type.is(TypeKind::kTimestampNtzNs) || type.is(TypeKind::kTimestampTzNs);
}
inline bool isDatetime(const Type& type) { return type.is(TypeKind::kDate) || isTimestamp(type); }
// What TIMESTAMP means, by spark.sql.timestampType.
inline Type usualTimestamp(const sql::Modes& modes) {
  return Type::of(modes.timestampType == "timestamp_ntz" ? TypeKind::kTimestampNtz : TypeKind::kTimestampTz);
}
inline bool isAnsiInterval(const Type& type) {
  return type.is(TypeKind::kYearMonthInterval) || type.is(TypeKind::kDayTimeInterval);
}
inline bool isInterval(const Type& type) {
  return isAnsiInterval(type) || type.is(TypeKind::kCalendarInterval);
}
inline int integerBits(const Type& type) {
  return 8 << (static_cast<int>(type.kind) - static_cast<int>(TypeKind::kByte));
}

// The type of one of the items of a nested Value.
inline const Type& itemType(const Type& type, size_t index) {
  return type.fields[index % type.fields.size()].type;
}

// An array type whose schema says that no element is NULL.
Type listWithoutNulls(Type element);

// Whether `type` is, or holds at any depth, a type of this kind.
bool holdsKind(const Type& type, TypeKind kind);
// Throws kAnalysis, naming `what`, for a type whose values have no order.
void checkOrderable(const Type& type, std::string_view what);

// The smallest decimal that Spark takes to hold every value of a numeric type.
Type decimalTypeFor(const Type& type);
// Cuts precision and scale to 38.
Type boundedDecimal(int precision, int scale);

// The wider type, where that loses nothing but a float's or a double's precision.
std::optional<Type> tightestType(const sql::Modes& modes, const Type& a, const Type& b);

// Whether a cast can turn a value into NULL, which a map's key cannot be.
bool castMayGiveNull(const Type& from, const Type& to);

enum class CastRule { kCast, kAnsiCast, kTryCast, kAssignment };
inline CastRule castRuleOf(const sql::Modes& modes) {
  return modes.ansi ? CastRule::kAnsiCast : CastRule::kCast;
}
bool canCast(const Type& from, const Type& to, CastRule rule);

// Whether a cast between the two changes no value: only names and lengths may differ.
bool sameLayout(const Type& a, const Type& b);

}  // namespace sandur::dialect
