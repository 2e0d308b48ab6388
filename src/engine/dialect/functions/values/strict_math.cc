#include "engine/dialect/functions/values/strict_math.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace sandur::dialect {
namespace {

// ln 2, in two parts
constexpr double kLogTwoHigh = 6.93147180369123816490e-01;
constexpr double kLogTwoLow = 1.90821492927058770002e-10;

int32_t highWord(double x) { return static_cast<int32_t>(std::bit_cast<uint64_t>(x) >> 32); }

}  // namespace

double strictExp(double x) {
  if (!(std::abs(x) < 746)) return std::exp(x);
  if (std::abs(x) < 0x1p-28) return 1 + x;
  const int k = highWord(std::abs(x)) > 0x3fd62e42 ? static_cast<int>(std::numbers::log2e * x + std::copysign(0.5, x)) : 0;
  const double high = x - k * kLogTwoHigh;
  const double low = k * kLogTwoLow;
  const double r = high - low;
  const double t = r * r;
  const double c = r - t * (1.66666666666666019037e-01 +
                            t * (-2.77777777770155933842e-03 +
                                 t * (6.61375632143793436117e-05 + t * (-1.65339022054652515390e-06 + t * 4.13813679705723846039e-08))));
  return k == 0 ? 1 - (r * c / (c - 2) - r) : std::scalbn(1 - ((low - r * c / (2 - c)) - high), k);
}

double strictLog(double x) {
  if (!(x > 0) || std::isinf(x)) return std::log(x);
  int k = std::ilogb(x);
  const int32_t fraction = highWord(std::scalbn(x, -k)) & 0xfffff;
  if (fraction + 0x95f64 >= 0x100000) ++k;  // past the square root of two
  const double f = std::scalbn(x, -k) - 1;
  const double high = k * kLogTwoHigh;
  const double low = k * kLogTwoLow;
  if (((fraction + 2) & 0xfffff) < 3) return high - ((f * f * (0.5 - 0.33333333333333333 * f) - low) - f);
  const double s = f / (2 + f);
  const double z = s * s;
  const double w = z * z;
  const double even = w * (3.999999999940941908e-01 + w * (2.222219843214978396e-01 + w * 1.531383769920937332e-01));
  const double odd = z * (6.666666666666735130e-01 + w * (2.857142874366239149e-01 + w * (1.818357216161805012e-01 + w * 1.479819860511658591e-01)));
  const double series = odd + even;
  if (fraction < 0x6147a || fraction > 0x6b851) return high - ((s * (f - series) - low) - f);
  const double half = 0.5 * f * f;
  return high - ((half - (s * (half + series) + low)) - f);
}

double strictLog10(double x) {
  if (!(x > 0) || std::isinf(x)) return std::log10(x);
  const int k = std::ilogb(x) + (x < 1 ? 1 : 0);
  return (k * 3.69423907715893078616e-13 + std::numbers::log10e * strictLog(std::scalbn(x, -k))) + k * 3.01029995663611771306e-01;
}

}  // namespace sandur::dialect
