#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace sandur {

using Int128 = __int128;

// One value, read together with a Type that is kept elsewhere.
//
//   bool     boolean
//   int64_t  integers; a date in days; time and timestamps in microseconds (the Ns kinds in nanoseconds);
//            a year-month interval in months; a day-time interval in microseconds
//   double   double, and float widened exactly
//   Int128   a decimal's unscaled value
//   string   UTF-8 text; the bytes of binary, fixed and uuid
//   items    a struct's fields; a list's elements; a map as key, value, key, value...;
//            a calendar interval as months, days, microseconds; a variant or a spatial value as layoutOf()
//            says
struct Value {
  using Items = std::vector<Value>;

  std::variant<std::monostate, bool, int64_t, double, Int128, std::string, Items> data;

  static Value ofBool(bool value) { return {value}; }
  static Value ofInt(int64_t value) { return {value}; }
  static Value ofDouble(double value) { return {value}; }
  static Value ofDecimal(Int128 unscaled) { return {unscaled}; }
  static Value ofString(std::string value) { return {std::move(value)}; }
  static Value ofItems(Items items) { return {std::move(items)}; }

  bool isNull() const { return data.index() == 0; }
  bool isNan() const;
  bool asBool() const { return std::get<bool>(data); }
  int64_t asInt() const { return std::get<int64_t>(data); }
  double asDouble() const { return std::get<double>(data); }
  Int128 asDecimal() const { return std::get<Int128>(data); }
  const std::string& asString() const { return std::get<std::string>(data); }
  const Items& items() const { return std::get<Items>(data); }

  // Spark's order of two values of one type: NULL first, NaN last and equal to itself, -0.0 equal to
  // 0.0, strings by their bytes.
  friend std::weak_ordering operator<=>(const Value& a, const Value& b);
  friend bool operator==(const Value& a, const Value& b) { return (a <=> b) == 0; }
};

}  // namespace sandur
