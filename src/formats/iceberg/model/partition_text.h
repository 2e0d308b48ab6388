#pragma once

#include <string>

#include "table/transform.h"

namespace sandur::iceberg {

// A transform's result as partition folders spell it, before escaping: "2024-01", "2024-01-31-09", "null".
std::string partitionValueText(const Transform& transform, const Type& source, const Value& result);

}  // namespace sandur::iceberg
