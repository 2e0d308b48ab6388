#pragma once

#include <string>

#include "dialect/functions/values/json_tokens.h"
#include "dialect/functions/values/time_zone.h"
#include "dialect/functions/values/variant.h"

// Variants to and from JSON text.
namespace sandur::dialect {

// The value that starts at the current token; it goes to the last token of that. Throws MalformedJson, also
// for an object that repeats a key unless the last wins.
Value readVariant(JsonTokens& tokens, bool lastKeyWins);

std::string variantJson(const Variant& variant, const TimeZone& zone);

}  // namespace sandur::dialect
