#pragma once

#include <memory>
#include <string>

#include "dialect/functions/values/accumulator.h"
#include "dialect/functions/values/variant.h"

namespace sandur::dialect {

// As schema_of_variant(): "OBJECT<a: BIGINT, b: ARRAY<VARIANT>>".
std::string schemaOfVariant(const Variant& variant);

// The same of many. Its items are those of variantItem().
std::unique_ptr<Accumulator> startVariantSchema();
std::string variantItem(std::string_view value, std::string_view metadata);

}  // namespace sandur::dialect
