#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/table/type.h"
#include "engine/dialect/functions/values/time_zone.h"

namespace sandur::dialect {

struct JsonStyle {
  const TimeZone& zone;
  bool keepNullFields = false;
  // Spells dates and timestamps. Without it they are in ISO's form, with every digit that is not zero.
  std::function<std::string(int64_t, const Type&)> datetime;
};

// As Spark's to_json().
void appendJson(std::string& out, const Value& value, const Type& type, const JsonStyle& style);
void appendJsonString(std::string& out, std::string_view text);

std::string encodeBase64(std::string_view bytes);

}  // namespace sandur::dialect
