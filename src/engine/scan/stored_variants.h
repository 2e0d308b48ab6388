#pragma once

#include <duckdb/common/types/vector.hpp>

#include "table/type.h"

// Variants as Parquet stores them: a group of metadata and value, and in VariantShredding.md of typed_value
// too.
namespace sandur::engine {

// Whether a group of this type can be a variant.
bool isStoredVariant(const Type& stored);

// `input` is of the type `stored`, and `output` a variant. Throws MALFORMED_VARIANT.
void assembleVariants(const Type& stored, duckdb::Vector& input, duckdb::Vector& output, duckdb::idx_t count);

}  // namespace sandur::engine
