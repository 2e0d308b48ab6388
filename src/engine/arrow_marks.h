#pragma once

#include <duckdb/common/arrow/arrow.hpp>
#include <optional>

#include "table/type.h"

// In Arrow, Spark tells a variant or a spatial value from a struct by the metadata of its second field.
namespace sandur::engine {

// `schema` is that of layoutOf(type).
void markLayout(ArrowSchema& schema, const Type& type);

// The type that a struct which reads as `plain` is marked as, if any.
std::optional<Type> markedType(const ArrowSchema& schema, const Type& plain);

}  // namespace sandur::engine
