#pragma once

#include <string>
#include <string_view>

#include "table/type.h"

namespace sandur::dialect {

// As schema_of_json() and its like spell a type: "STRUCT<a: BIGINT, b: ARRAY<STRING>>".
std::string schemaText(const Type& type, std::string_view structWord = "STRUCT");

}  // namespace sandur::dialect
