#pragma once

#include <string>

#include "dialect/functions/values/time_zone.h"
#include "table/type.h"

namespace sandur::dialect {

enum class TextStyle {
  kCast,
  kCheckedCast,  // decimals have no exponent
  kDisplay,      // nor here, and binary is in hexadecimal
};

// As Spark's cast to string. A variant is shown as JSON, with its timestamps in UTC.
std::string valueToText(const Value& value, const Type& type, const TimeZone& zone, TextStyle style);

}  // namespace sandur::dialect
