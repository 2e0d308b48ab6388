#pragma once

#include <string>
#include <string_view>

#include "base/table/type.h"
#include "engine/dialect/functions/values/text_options.h"

namespace sandur::dialect {

// As from_json(). `type` is a struct, an array or a map.
Value readJson(std::string_view text, const Type& type, const TextOptions& options);

// As schema_of_json(). Throws kBadValue for malformed text.
Type inferJsonType(std::string_view text, const TextOptions& options);

}  // namespace sandur::dialect
