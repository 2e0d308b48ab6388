#pragma once

#include "dialect/functions/values/accumulator.h"

// Apache DataSketches' theta sketch, in the compact and compressed form that Spark writes. Bytes that are no
// such sketch throw THETA_INVALID_INPUT_SKETCH_BUFFER.
namespace sandur::dialect {

// Each keeps at most 2^lgK hashes. The items of the first are the bytes to hash, and of the others sketches.
std::unique_ptr<Accumulator> startTheta(int lgK);
std::unique_ptr<Accumulator> startThetaUnion(int lgK);
std::unique_ptr<Accumulator> startThetaIntersection();

std::string subtractTheta(std::string_view a, std::string_view b);
double estimateTheta(std::string_view sketch);

}  // namespace sandur::dialect
