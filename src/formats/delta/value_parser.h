#pragma once

#include <optional>
#include <string_view>

#include "table/type.h"

// Private to this layer.
namespace sandur::delta {

// A primitive value as partition values and statistics spell it, also from before its column was
// widened. A timestamp without an offset is taken as UTC. Empty when the text is no such value.
std::optional<Value> parseValue(std::string_view text, const Type& type);

// Whether a timestamp ends in "Z" or an offset.
bool hasZone(std::string_view timestamp);

}  // namespace sandur::delta
