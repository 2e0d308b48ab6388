#pragma once

#include <vector>

#include "dialect/functions/values/accumulator.h"
#include "table/type.h"

// Apache DataSketches' KLL sketch of quantiles, in its compact form. `kind` is kLong, kFloat or kDouble.
// Bytes that are no sketch of that kind throw KLL_SKETCH_INVALID_INPUT.
namespace sandur::dialect {

// Its items are the bytes of a bigint, or for the other kinds of a double.
std::unique_ptr<Accumulator> startKll(TypeKind kind, int k);

// Throws KLL_SKETCH_INCOMPATIBLE_MERGE instead.
std::string mergeKll(TypeKind kind, std::string_view a, std::string_view b);
int64_t countKll(TypeKind kind, std::string_view sketch);
std::string describeKll(TypeKind kind, std::string_view sketch);

// These two are inclusive, and throw for a sketch that is empty.
Value::Items kllQuantiles(TypeKind kind, std::string_view sketch, const Value::Items& ranks);
Value::Items kllRanks(TypeKind kind, std::string_view sketch, const Value::Items& values);

}  // namespace sandur::dialect
