#pragma once

#include <cstdint>
#include <string_view>

// HyperLogLog++ with 2^precision registers. A sketch has a byte for each: one more than the most leading
// zeros that it has seen, or zero.
namespace sandur::dialect {

constexpr int kLeastSketchPrecision = 4;
constexpr int kGreatestSketchPrecision = 18;

// A mark is the number of a register times this, plus the least that the register must hold.
constexpr int kMarksPerRegister = 64;

int64_t sketchMark(uint64_t hash, int precision);

// Throws kUnsupported where that takes a correction that is known only for the precision 9.
int64_t estimateDistinct(std::string_view sketch);

}  // namespace sandur::dialect
