#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "table/value.h"

namespace sandur {

// The types of Iceberg, Delta and Spark SQL together. Each of the three uses a part.
enum class TypeKind : uint8_t {
  kNull,  // Spark's void, Iceberg's unknown
  kBoolean,
  kByte,
  kShort,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kDecimal,
  kDate,
  kTime,
  kTimestampNtz,  // Iceberg's timestamp
  kTimestampTz,   // Iceberg's timestamptz, Spark's and Delta's timestamp
  kTimestampNtzNs,
  kTimestampTzNs,
  kString,
  kUuid,
  kFixed,
  kBinary,
  kVariant,
  kGeometry,
  kGeography,
  kYearMonthInterval,
  kDayTimeInterval,
  kCalendarInterval,
  kStruct,
  kList,
  kMap,
};

enum class IntervalUnit : uint8_t { kYear, kMonth, kDay, kHour, kMinute, kSecond };

// The spatial type whose values may each have another reference system.
constexpr int kAnySrid = -1;

struct Field;

struct Type {
  TypeKind kind = TypeKind::kNull;
  int precision = 0;  // of a decimal, and the digits of a time's fraction
  int scale = 0;
  int length = 0;                                // of fixed
  IntervalUnit startUnit = IntervalUnit::kYear;  // of a year-month or day-time interval
  IntervalUnit endUnit = IntervalUnit::kYear;
  std::vector<Field> fields;  // a struct's fields; a list's "element"; a map's "key" and "value"
  // The classes, as JSON, of a user-defined type whose values are held as this type. No comparison looks at
  // it.
  std::shared_ptr<const std::string> userType;
  std::string collation;  // of a string, as parseCollation() names it; empty unless one was named

  static Type of(TypeKind kind);
  static Type decimal(int precision, int scale);
  static Type fixed(int length);
  static Type time(int precision);
  static Type interval(IntervalUnit start, IntervalUnit end);
  // A geometry or a geography, whose precision is the id of its reference system. It checks that as
  // requireSrid.
  static Type spatial(TypeKind kind, int srid);
  static Type structOf(std::vector<Field> fields);
  static Type listOf(Type element);
  static Type mapOf(Type key, Type value);

  bool is(TypeKind other) const { return kind == other; }
  bool isIntegral() const { return kind >= TypeKind::kByte && kind <= TypeKind::kLong; }
  bool isFloating() const { return kind == TypeKind::kFloat || kind == TypeKind::kDouble; }
  bool isNumeric() const { return kind >= TypeKind::kByte && kind <= TypeKind::kDecimal; }
  bool isSpatial() const { return kind == TypeKind::kGeometry || kind == TypeKind::kGeography; }
  bool isNested() const { return kind >= TypeKind::kStruct; }
  // Whether it is a string that is not compared by its bytes.
  bool isCollated() const { return !collation.empty() && collation != "UTF8_BINARY"; }
  const Type& element() const;
  const Type& key() const;
  const Type& value() const;

  // Equal in everything, field ids and comments included. See also sameShape.
  bool operator==(const Type& other) const;
};

struct Field {
  int id = 0;  // 0 where there are no field ids, as in a query's result
  std::string name;
  Type type;
  bool required = false;
  std::string doc;
  Value initialDefault;  // what files written before the field existed read as
  Value writeDefault;
  std::string metadata;  // the entries of Spark's metadata but the comment, as a JSON object; empty for none

  bool operator==(const Field& other) const = default;
};

struct Schema {
  int id = 0;
  std::vector<Field> fields;
  std::vector<int> identifierFieldIds;

  // The field with this id at any depth, or null.
  const Field* find(int fieldId) const;
  // The fields from the top down to the one with this id; empty when there is none.
  std::vector<const Field*> pathTo(int fieldId) const;
  // The field at this path of names, compared as findField does, or null.
  const Field* find(const std::vector<std::string>& path) const;
  int highestFieldId() const;

  bool operator==(const Schema& other) const = default;
};

// The field of exactly this name, else the first that differs only in case, else null.
const Field* findField(const std::vector<Field>& fields, std::string_view name);

// Visits every field at any depth, parents first.
void forEachField(const std::vector<Field>& fields, const std::function<void(const Field&)>& visit);

// The struct as which Spark hands over a variant or a spatial value, and as which it is held. Any other type
// is its own layout.
const Type& layoutOf(const Type& type);

// Throws ST_INVALID_SRID_VALUE unless Spark knows this reference system for a geometry, or for a geography.
void requireSrid(TypeKind kind, int64_t srid);

// Equal but for field ids, nullability, comments and defaults.
bool sameShape(const Type& a, const Type& b);

// As Spark prints it: "bigint", "array<string>", "struct<a:int>".
std::string sqlTypeName(const Type& type);

}  // namespace sandur
