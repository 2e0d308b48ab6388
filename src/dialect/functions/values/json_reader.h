#pragma once

#include <string_view>
#include <vector>

#include "dialect/functions/values/json_tokens.h"
#include "dialect/functions/values/text_options.h"
#include "table/type.h"

namespace sandur::dialect {

JsonLeniency leniencyOf(const TextOptions& options);

// As from_json(). `type` is a struct, an array, a map or a variant.
Value readJson(std::string_view text, const Type& type, const TextOptions& options);

// A record of a file, which is an object or an array of them. Gives a struct of `type` for each, and false if
// the record is malformed: then the structs hold what could be read, and there is at least one.
bool readJsonRows(std::string_view text, const Type& type, const TextOptions& options,
                  const JsonLeniency& leniency, std::vector<Value>& rows);

}  // namespace sandur::dialect
