#pragma once

#include <string>

#include "dialect/functions/values/time_zone.h"
#include "sql/modes.h"
#include "table/type.h"

namespace sandur::dialect {

// As the spark-sql shell prints a value that is not NULL, which is also how Spark's own tests record one.
std::string shellText(const Value& value, const Type& type, const TimeZone& zone, const sql::Modes& modes);

}  // namespace sandur::dialect
