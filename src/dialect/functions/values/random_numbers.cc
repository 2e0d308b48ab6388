#include "dialect/functions/values/random_numbers.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/ids.h"
#include "base/murmur3.h"
#include "base/strings.h"
#include "table/value_text.h"

namespace sandur::dialect {
namespace {

constexpr uint64_t kGoldenGamma = 0x9e3779b97f4a7c15;
constexpr int kDoubleBits = 53;
constexpr std::string_view kAlphanumerics = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

uint64_t seedOf(std::string_view text) { return parseNumber<int64_t>(text).value_or(0); }

// Murmur3 of the number's big-endian bytes.
uint32_t murmurOf(uint64_t number, uint32_t seed) {
  const uint64_t bytes = __builtin_bswap64(number);
  return murmur3({reinterpret_cast<const char*>(&bytes), sizeof bytes}, seed);
}

}  // namespace

uint64_t scramble(uint64_t bits) {
  bits += kGoldenGamma;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

SparkRandom::SparkRandom(std::string_view seed) {
  constexpr uint32_t kScalasArraySeed = 0x3c074a61;
  const uint32_t low = murmurOf(seedOf(seed), kScalasArraySeed);
  start_ = state_ = uint64_t{murmurOf(seedOf(seed), low)} << 32 | low;
}

double SparkRandom::uniformAt(int64_t row) { return valueAt(row, &SparkRandom::nextUniform); }
double SparkRandom::normalAt(int64_t row) { return valueAt(row, &SparkRandom::nextNormal); }

double SparkRandom::valueAt(int64_t row, double (SparkRandom::*next)()) {
  if (row < row_) {
    state_ = start_;
    row_ = 0;
    spare_.reset();
  }
  for (; row_ < row; ++row_) value_ = (this->*next)();
  return value_;
}

std::string SparkRandom::textAt(int64_t row, int64_t length) {
  if (row <= row_) {
    state_ = start_;
    row_ = 0;
  }
  std::string text(length, '0');
  for (; row_ < row; ++row_) {
    for (char& c : text)
      c = kAlphanumerics[std::abs(static_cast<int32_t>(nextBits()) % std::ssize(kAlphanumerics))];
  }
  return text;
}

uint64_t SparkRandom::nextBits() {
  state_ ^= state_ << 21;
  state_ ^= state_ >> 35;
  return state_ ^= state_ << 4;
}

// Two steps of the xorshift generator give 26 and 27 bits.
double SparkRandom::nextUniform() {
  uint64_t bits = 0;
  for (const int count : {26, 27}) bits = bits << count | (nextBits() & ((uint64_t{1} << count) - 1));
  return std::ldexp(static_cast<double>(bits), -kDoubleBits);
}

// The polar method, which gives two values at a time.
double SparkRandom::nextNormal() {
  if (const auto spare = std::exchange(spare_, std::nullopt)) return *spare;
  while (true) {
    const double x = 2 * nextUniform() - 1;
    const double y = 2 * nextUniform() - 1;
    const double square = x * x + y * y;
    if (square >= 1 || square == 0) continue;
    const double scale = std::sqrt(-2 * std::log(square) / square);
    spare_ = y * scale;
    return x * scale;
  }
}

RandomBits::RandomBits(std::string_view seed) : seed_(scramble(seedOf(seed))) {}

uint64_t RandomBits::at(int64_t row, uint64_t stream) const {
  return scramble(scramble(seed_ ^ stream) + static_cast<uint64_t>(row) * kGoldenGamma);
}

uint64_t RandomBits::nextAt(int64_t row, uint64_t stream) {
  // The calls for the rows of one batch may take turns.
  constexpr size_t kRecentRows = 8192;
  recent_.resize(kRecentRows);
  const uint64_t bits = at(row, stream);
  Calls& calls = recent_[(static_cast<uint64_t>(row) + stream) % kRecentRows];
  if (calls.bits != bits) calls = {bits, 0};
  return scramble(bits + calls.count++ * kGoldenGamma);
}

double uniformOf(uint64_t bits) {
  return std::ldexp(static_cast<double>(bits >> (64 - kDoubleBits)), -kDoubleBits);
}

double normalOf(uint64_t bits) {
  return std::sqrt(-2 * std::log(1 - uniformOf(bits))) *
         std::cos(2 * std::numbers::pi * uniformOf(scramble(bits)));
}

std::string uuidOf(uint64_t bits, uint64_t seed) {
  std::string bytes;
  for (const uint64_t half : {bits, scramble(bits ^ scramble(seed))}) {
    for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(half >> shift);
  }
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x40);
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);
  return formatUuid(bytes);
}

std::string randomTextOf(std::string_view uuid, int64_t length) {
  std::array<uint64_t, 2> halves{};
  std::memcpy(halves.data(), parseUuid(uuid).value().data(), sizeof halves);
  std::string text(length, '0');
  for (char& c : text) {
    halves[0] = scramble(halves[0]);
    c = kAlphanumerics[scramble(halves[0] ^ halves[1]) % kAlphanumerics.size()];
  }
  return text;
}

std::vector<int64_t> permutationOf(uint64_t bits, int64_t count) {
  std::vector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 1);
  for (size_t i = 1; i < numbers.size(); ++i)
    std::swap(numbers[i], numbers[scramble(bits + i * kGoldenGamma) % (i + 1)]);
  return numbers;
}

}  // namespace sandur::dialect
