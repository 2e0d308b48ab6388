#pragma once

#include <cstdint>
#include <string_view>

// HyperLogLog++ with 2^precision registers. A sketch is a string of bits, 64 for each register, in which a
// bit tells that the register has seen that many leading zeros. So sketches merge by a bitwise or.
namespace sandur::dialect {

constexpr int kLeastSketchPrecision = 4;
constexpr int kGreatestSketchPrecision = 18;

// The bit that a value with this hash sets, counted from the highest bit of the first byte.
int64_t sketchBit(uint64_t hash, int precision);

// Throws kUnsupported where that takes a correction that is known only for the precision 9.
int64_t estimateDistinct(std::string_view sketch);

}  // namespace sandur::dialect
