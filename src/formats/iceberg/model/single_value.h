#pragma once

#include <string>
#include <string_view>

#include "table/value_bytes.h"

// Iceberg's JSON form of one value.
namespace sandur::iceberg {

// The form of defaults, as JSON text.
std::string valueToJson(const Type& type, const Value& value);
// Fields that a struct's value leaves out take their initial defaults. Throws kCorrupt.
Value valueFromJson(const Type& type, std::string_view json);

}  // namespace sandur::iceberg
