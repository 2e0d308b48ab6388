#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sandur::dialect {

struct Observation {
  double value = 0;
  int64_t frequency = 1;  // positive
};

// What a percentile function asks of a group's values. It travels as text, in the last argument of
// sandur_quantiles(value, frequency, request).
struct QuantileRequest {
  enum class Method : uint8_t { kContinuous, kDiscrete, kApproximate };

  Method method = Method::kContinuous;
  bool descending = false;
  int64_t accuracy = 0;  // of kApproximate
  std::vector<double> fractions;

  std::string encode() const;
  static QuantileRequest decode(std::string_view text);

  // One value for each fraction. `observations` is not empty, and may be reordered.
  std::vector<double> answer(std::span<Observation> observations) const;
};

}  // namespace sandur::dialect
