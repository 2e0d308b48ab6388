#pragma once

#include <string_view>

#include "table/value.h"

namespace sandur::sql {

// The months, days and microseconds of "1 month 2 days". NULL for any other text.
Value calendarIntervalOf(std::string_view text);

}  // namespace sandur::sql
