#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

// Aggregates that take the values of a group one by one, as bytes, and keep only a summary.
namespace sandur::dialect {

class Accumulator {
 public:
  virtual ~Accumulator() = default;

  // These three may throw an Error.
  virtual void add(std::string_view item) = 0;
  // `other` is of the same request.
  virtual void merge(const Accumulator& other) = 0;
  virtual std::string finish() const = 0;
  // About how much memory it holds.
  virtual int64_t bytes() const = 0;
};

enum class Accumulation : uint8_t {
  kVariantSchema,
  kHll,
  kHllUnion,
  kTheta,
  kThetaUnion,
  kThetaIntersection,
  kKllBigint,
  kKllFloat,
  kKllDouble,
};

// A request is one number, so that a literal can carry it.
int64_t accumulationRequest(Accumulation what, int64_t parameter);
std::unique_ptr<Accumulator> startAccumulator(int64_t request);

}  // namespace sandur::dialect
