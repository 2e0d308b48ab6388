#pragma once

#include <limits>
#include <string>
#include <vector>

#include "table/type.h"

// Types as Spark's printSchema shows them.
namespace sandur {

// "long", "integer", "array".
std::string treeName(const Type& type);

// "root", and a line for each field down to this depth.
std::string typeTree(const std::vector<Field>& columns, int levels = std::numeric_limits<int>::max());

}  // namespace sandur
