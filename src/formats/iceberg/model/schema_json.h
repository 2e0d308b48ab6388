#pragma once

#include "table/json.h"
#include "table/type.h"

// Schemas and values as parts of a larger JSON document.
namespace sandur::iceberg {

Schema readSchema(const JsonValue& json);
void writeSchema(JsonWriter& out, const Schema& schema);

// Which default of a struct's fields stands for those that its value leaves out.
using DefaultOf = Value Field::*;

Value readValue(const JsonValue& json, const Type& type, DefaultOf defaultOf);
void writeValue(JsonWriter& out, const Type& type, const Value& value, DefaultOf defaultOf);

}  // namespace sandur::iceberg
