#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "dialect/functions/values/time_zone.h"
#include "table/type.h"

namespace sandur::dialect {

struct JsonStyle {
  const TimeZone& zone;
  bool keepNullFields = false;
  // Spells dates and timestamps. Without it they are in ISO's form, with every digit that is not zero.
  // With it, those that are a map's keys are numbers of days or microseconds, as in to_json().
  std::function<std::string(int64_t, const Type&)> datetime;
};

// As Spark's to_json().
void appendJson(std::string& out, const Value& value, const Type& type, const JsonStyle& style);

}  // namespace sandur::dialect
