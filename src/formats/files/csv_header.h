#pragma once

#include <string>
#include <vector>

#include "table/type.h"

namespace sandur::files {

// String columns. As in Spark, one without a name is _c2, and those that share one are a0 and a3.
std::vector<Field> textColumns(const std::vector<std::string>& header);

}  // namespace sandur::files
