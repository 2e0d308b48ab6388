#pragma once

#include "dialect/functions/values/accumulator.h"

// Apache DataSketches' HyperLogLog, in the updatable form of HLL_8 that Spark writes. Bytes that are no such
// sketch throw HLL_INVALID_INPUT_SKETCH_BUFFER.
namespace sandur::dialect {

// A sketch has 2^lgK registers.
constexpr int kLeastHllLgK = 4;
constexpr int kUsualHllLgK = 12;
constexpr int kMostHllLgK = 21;

// Its items are the bytes to hash.
std::unique_ptr<Accumulator> startHll(int lgK);
// Its items are sketches. The result has the size of the first, or that of a smaller one that is dense.
std::unique_ptr<Accumulator> startHllUnion(bool mixesSizes);

std::string uniteHll(std::string_view a, std::string_view b, bool mixesSizes);
double estimateHll(std::string_view sketch);

}  // namespace sandur::dialect
