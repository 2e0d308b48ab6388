#pragma once

#include <cstdint>
#include <functional>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sandur::dialect {

struct Observation {
  double value = 0;
  int64_t frequency = 1;  // positive
};

// The values of a group. They need not fit in memory, and can be gone through more than once.
class Observations {
 public:
  virtual ~Observations() = default;
  virtual int64_t size() const = 0;
  virtual void forEach(const std::function<void(std::span<const Observation>)>& visit) const = 0;
};

// What a percentile function asks of a group's values. It travels as text, in the last argument of
// sandur_quantiles(value, frequency, request).
struct QuantileRequest {
  enum class Method : uint8_t {
    kContinuous,
    kDiscrete,
    kApproximate,
    kLowerNeighbour,  // the first of the two values between which kContinuous lies
  };

  Method method = Method::kContinuous;
  bool descending = false;
  int64_t accuracy = 0;  // of kApproximate
  std::vector<double> fractions;

  std::string encode() const;
  static QuantileRequest decode(std::string_view text);

  // One value for each fraction. `observations` is not empty. The work is done in `memory`.
  std::vector<double> answer(const Observations& observations, std::pmr::memory_resource& memory) const;
};

}  // namespace sandur::dialect
