#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The values of seeded draws. A seed is given as decimal text, and rows count from 1.
namespace sandur::dialect {

// A one-to-one mix of the bits, as in SplitMix64.
uint64_t scramble(uint64_t bits);

// What Spark's rand(seed) and randn(seed) give on its first partition. Fast while the rows ascend.
class SparkRandom {
 public:
  explicit SparkRandom(std::string_view seed);

  double uniformAt(int64_t row);
  double normalAt(int64_t row);
  std::string textAt(int64_t row, int64_t length);  // as randstr

 private:
  double valueAt(int64_t row, double (SparkRandom::*next)());
  uint64_t nextBits();
  double nextUniform();
  double nextNormal();

  uint64_t start_ = 0;
  uint64_t state_ = 0;
  int64_t row_ = 0;
  double value_ = 0;  // of `row_`
  std::optional<double> spare_;
};

// 64 random bits for any row, in any order. Each `stream` has its own.
class RandomBits {
 public:
  explicit RandomBits(std::string_view seed);

  uint64_t at(int64_t row, uint64_t stream) const;
  // Other bits for each call with one row, as a lambda needs them.
  uint64_t nextAt(int64_t row, uint64_t stream);

 private:
  struct Calls {
    uint64_t bits = 0;
    uint64_t count = 0;
  };

  uint64_t seed_;
  std::vector<Calls> recent_;
};

double uniformOf(uint64_t bits);
double normalOf(uint64_t bits);
// Of version 4, as text. The seed adds to the 64 bits.
std::string uuidOf(uint64_t bits, uint64_t seed);
// Letters and digits that follow from a random UUID.
std::string randomTextOf(std::string_view uuid, int64_t length);
// The numbers from 1 to `count`.
std::vector<int64_t> permutationOf(uint64_t bits, int64_t count);

}  // namespace sandur::dialect
