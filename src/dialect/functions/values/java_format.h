#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "table/type.h"

namespace sandur::dialect {

struct FormatArgument {
  Value value;
  const Type& type;
};

// Java's String.format over values as Spark holds them: a date is an int, and a timestamp a long. Throws
// kBadValue where Java does.
std::string javaFormat(std::string_view format, const std::vector<FormatArgument>& arguments);

}  // namespace sandur::dialect
