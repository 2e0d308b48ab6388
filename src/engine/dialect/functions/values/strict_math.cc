#include "engine/dialect/functions/values/strict_math.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <numbers>
#include <utility>

namespace sandur::dialect {
namespace {

// Constants in two parts, of which the second is what the first leaves out.
constexpr double kLogTwoHigh = 6.93147180369123816490e-01;
constexpr double kLogTwoLow = 1.90821492927058770002e-10;
constexpr double kHalfPi = std::numbers::pi / 2;
constexpr double kHalfPiLow = 6.12323399573676603587e-17;

int32_t highWord(double x) { return static_cast<int32_t>(std::bit_cast<uint64_t>(x) >> 32); }
double fromHighWord(int32_t word) { return std::bit_cast<double>(static_cast<uint64_t>(word) << 32); }
// The product of two such numbers is exact.
double chopped(double x) { return fromHighWord(highWord(x)); }

// By Horner's rule; the constant term comes first.
double polynomial(double x, std::initializer_list<double> terms) {
  double sum = 0;
  for (auto term = std::rbegin(terms); term != std::rend(terms); ++term) sum = *term + x * sum;
  return sum;
}

double expKernel(double r) {
  return r - r * r *
                 polynomial(r * r, {1.66666666666666019037e-01, -2.77777777770155933842e-03,
                                    6.61375632143793436117e-05, -1.65339022054652515390e-06,
                                    4.13813679705723846039e-08});
}

// The multiple of ln 2 that is nearest to x.
int twosIn(double x) {
  return highWord(std::abs(x)) > 0x3fd62e42
             ? static_cast<int>(std::numbers::log2e * x + std::copysign(0.5, x))
             : 0;
}

constexpr double kLogTerms[] = {6.666666666666735130e-01, 3.999999999940941908e-01, 2.857142874366239149e-01,
                                2.222219843214978396e-01, 1.818357216161805012e-01, 1.531383769920937332e-01,
                                1.479819860511658591e-01};

// log2(x) as a chopped number and the rest.
std::pair<double, double> wideLog2(double x) {
  int n = std::ilogb(x);
  const int32_t fraction = highWord(std::scalbn(x, -n)) & 0xfffff;
  if (fraction >= 0xbb67a) ++n;
  x = std::scalbn(x, -n);
  const bool middle = fraction > 0x3988e && fraction < 0xbb67a;
  const double centre = middle ? 1.5 : 1;
  const double centreLog = middle ? 5.84962487220764160156e-01 : 0;
  const double inverse = 1 / (x + centre);
  const double s = (x - centre) * inverse;
  const double sHigh = chopped(s);
  const double sumHigh = fromHighWord(((highWord(x) >> 1) | 0x20000000) + 0x80000 + (middle ? 1 << 18 : 0));
  const double sLow = inverse * (((x - centre) - sHigh * sumHigh) - sHigh * (x - (sumHigh - centre)));
  const double square = s * s;
  const double rest = square * square *
                          polynomial(square, {5.99999999999994648725e-01, 4.28571428578550184252e-01,
                                              3.33333329818377432918e-01, 2.72728123808534006489e-01,
                                              2.30660745775561754067e-01, 2.06975017800338417784e-01}) +
                      sLow * (sHigh + s);
  const double seriesHigh = chopped(3 + sHigh * sHigh + rest);
  const double u = sHigh * seriesHigh;
  const double v = sLow * seriesHigh + (rest - ((seriesHigh - 3) - sHigh * sHigh)) * s;
  const double product = chopped(u + v);
  const double high = 9.61796700954437255859e-01 * product;
  const double low = -7.02846165095275826516e-09 * product +
                     (v - (product - u)) * 9.61796693925975554329e-01 +
                     (middle ? 1.35003920212974897128e-08 : 0);
  const double sum = chopped(high + low + centreLog + n);
  return {sum, low - (((sum - n) - centreLog) - high)};
}

std::pair<double, double> wideLog2NearOne(double x) {
  const double t = x - 1;
  const double u = 1.44269502162933349609e+00 * t;
  const double v =
      t * 1.92596299112661746887e-08 - (t * t) * (0.5 - t * (1.0 / 3 - t * 0.25)) * std::numbers::log2e;
  const double high = chopped(u + v);
  return {high, v - (high - u)};
}

// (asin(x) - x) / x, given the square of x.
double asinKernel(double t) {
  return t *
         polynomial(t,
                    {1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01,
                     -4.00555345006794114027e-02, 7.91534994289814532176e-04, 3.47933107596021167570e-05}) /
         polynomial(t, {1, -2.40339491173441421878e+00, 2.02094576023350569471e+00,
                        -6.88283971605453293030e-01, 7.70381505559019352791e-02});
}

// e^x / 2, for an x so large that e^-x does not count.
double halfExp(double x) {
  if (highWord(x) < 0x40862e42) return 0.5 * strictExp(x);
  const double root = strictExp(0.5 * x);
  return 0.5 * root * root;
}

}  // namespace

double strictExp(double x) {
  if (!(std::abs(x) < 746)) return std::exp(x);
  if (std::abs(x) < 0x1p-28) return 1 + x;
  const int k = twosIn(x);
  const double high = x - k * kLogTwoHigh;
  const double low = k * kLogTwoLow;
  const double r = high - low;
  const double c = expKernel(r);
  return k == 0 ? 1 - (r * c / (c - 2) - r) : std::scalbn(1 - ((low - r * c / (2 - c)) - high), k);
}

double strictExpm1(double x) {
  if (!(x > -39 && x < 710) || std::abs(x) < 0x1p-54) return std::expm1(x);
  const int k = twosIn(x);
  const double high = x - k * kLogTwoHigh;
  const double low = k * kLogTwoLow;
  const double r = high - low;
  const double lost = (high - r) - low;
  const double half = r * (0.5 * r);
  const double series = polynomial(
      half, {1, -3.33333333333331316428e-02, 1.58730158725481460165e-03, -7.93650757867487942473e-05,
             4.00821782732936239552e-06, -2.01099218183624371326e-07});
  const double t = 3 - series * (0.5 * r);
  double e = half * ((series - t) / (6 - r * t));
  if (k == 0) return r - (r * e - half);
  e = r * (e - lost) - lost - half;
  if (k == -1) return 0.5 * (r - e) - 0.5;
  if (k == 1) return r < -0.25 ? -2 * (e - (r + 0.5)) : 1 + 2 * (r - e);
  if (k < 0 || k > 56) return std::scalbn(1 - (e - r), k) - 1;
  const double unit = std::scalbn(1.0, -k);
  return std::scalbn(k < 20 ? (1 - unit) - (e - r) : (r - (e + unit)) + 1, k);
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
  const auto& c = kLogTerms;
  const double series = z * polynomial(w, {c[0], c[2], c[4], c[6]}) + w * polynomial(w, {c[1], c[3], c[5]});
  if (fraction < 0x6147a || fraction > 0x6b851) return high - ((s * (f - series) - low) - f);
  const double half = 0.5 * f * f;
  return high - ((half - (s * (half + series) + low)) - f);
}

double strictLog1p(double x) {
  if (!(x > -1) || std::isinf(x)) return std::log1p(x);
  if (std::abs(x) < 0x1p-29) return x - x * x * 0.5;
  int k = 0;
  double f = x;
  double lost = 0;
  bool nearOne = false;
  if (highWord(std::abs(x)) > (x < 0 ? 0x3fd2bec3 : 0x3fda8279)) {
    const double u = x < 0x1p53 ? 1 + x : x;
    k = std::ilogb(u);
    if (x < 0x1p53) lost = (k > 0 ? 1 - (u - x) : x - (u - 1)) / u;
    const int32_t fraction = highWord(u) & 0xfffff;
    if (fraction >= 0x6a09e) ++k;
    f = std::scalbn(u, -k) - 1;
    nearOne = fraction == 0 || fraction > 0xffffc;
  }
  const double half = 0.5 * f * f;
  const double high = k * kLogTwoHigh;
  const double low = k * kLogTwoLow + lost;
  if (nearOne) return high - ((half * (1 - 0.66666666666666666 * f) - low) - f);
  const double s = f / (2 + f);
  const auto& c = kLogTerms;
  const double series = polynomial(s * s, {0, c[0], c[1], c[2], c[3], c[4], c[5], c[6]});
  return high - ((half - (s * (half + series) + (k == 0 ? 0 : low))) - f);
}

double strictLog10(double x) {
  if (!(x > 0) || std::isinf(x)) return std::log10(x);
  const int k = std::ilogb(x) + (x < 1 ? 1 : 0);
  return (k * 3.69423907715893078616e-13 + std::numbers::log10e * strictLog(std::scalbn(x, -k))) +
         k * 3.01029995663611771306e-01;
}

double strictPow(double x, double y) {
  if (std::abs(x) == 1 && !std::isfinite(y)) return std::nan("");
  if (y == 2) return x * x;
  if (std::abs(y) == 1) return y > 0 ? x : 1 / x;
  const double estimate = std::pow(x, y);
  if (estimate == 0 || !std::isfinite(estimate) || y == 0) return estimate;
  if (y == 0.5) return std::sqrt(x);
  const auto [logHigh, logLow] =
      highWord(std::abs(y)) > 0x41e00000 ? wideLog2NearOne(std::abs(x)) : wideLog2(std::abs(x));
  const double low = (y - chopped(y)) * logHigh + y * logLow;
  double high = chopped(y) * logHigh;
  const double twos = highWord(std::abs(low + high)) > 0x3fe00000 ? std::round(low + high) : 0;
  high -= twos;
  const double t = chopped(low + high);
  const double u = t * 6.93147182464599609375e-01;
  const double v = (low - (t - high)) * std::numbers::ln2 + t * -1.90465429995776804525e-09;
  const double z = u + v;
  const double lost = v - (z - u);
  const double c = expKernel(z);
  return std::copysign(std::scalbn(1 - ((z * c / (c - 2) - (lost + z * lost)) - z), static_cast<int>(twos)),
                       estimate);
}

double strictCbrt(double x) {
  if (x == 0 || !std::isfinite(x)) return x;
  const double size = std::abs(x);
  double t = fromHighWord(std::isnormal(x) ? highWord(size) / 3 + 715094163
                                           : highWord(size * 0x1p54) / 3 + 696219795);
  const double s = 19.0 / 35 + t * t / size * t;
  t *= 5.0 / 14 + 45.0 / 28 / (s + 99.0 / 70 - 864.0 / 1225 / s);
  t = fromHighWord(highWord(t) + 1);
  const double r = size / (t * t);
  return std::copysign(t + t * ((r - t) / (t + t + r)), x);
}

double strictHypot(double x, double y) {
  if (!std::isfinite(x) || !std::isfinite(y) || x == 0 || y == 0) return std::hypot(x, y);
  const int twos = std::max(std::ilogb(x), std::ilogb(y));
  const double a = std::scalbn(std::max(std::abs(x), std::abs(y)), -twos);
  const double b = std::scalbn(std::min(std::abs(x), std::abs(y)), -twos);
  const double gap = a - b;
  const double high = chopped(a);
  const double square =
      gap > b ? high * high + (b * b + (a - high) * (a + high))
              : 2 * high * chopped(b) + (gap * gap + (2 * high * (b - chopped(b)) + 2 * (a - high) * b));
  return std::scalbn(std::sqrt(square), twos);
}

double strictAsin(double x) {
  const double size = std::abs(x);
  if (!(size < 1) || size < 0x1p-27) return std::asin(x);
  if (size < 0.5) return x + x * asinKernel(x * x);
  const double t = (1 - size) * 0.5;
  const double s = std::sqrt(t);
  if (highWord(size) >= 0x3fef3333)
    return std::copysign(kHalfPi - (2 * (s + s * asinKernel(t)) - kHalfPiLow), x);
  const double high = chopped(s);
  const double p = 2 * s * asinKernel(t) - (kHalfPiLow - 2 * ((t - high * high) / (s + high)));
  return std::copysign(kHalfPi / 2 - (p - (kHalfPi / 2 - 2 * high)), x);
}

double strictAcos(double x) {
  if (!(std::abs(x) < 1)) return std::acos(x);
  if (std::abs(x) < 0.5) return kHalfPi - (x - (kHalfPiLow - x * asinKernel(x * x)));
  const double t = (1 - std::abs(x)) * 0.5;
  const double s = std::sqrt(t);
  if (x < 0) return std::numbers::pi - 2 * (s + (asinKernel(t) * s - kHalfPiLow));
  const double high = chopped(s);
  return 2 * (high + (asinKernel(t) * s + (t - high * high) / (s + high)));
}

double strictAtan(double x) {
  const double size = std::abs(x);
  if (!(size < 0x1p66) || size < 0x1p-29) return std::atan(x);
  // The angle of the nearest of 0, 0.5, 1, 1.5 and infinity, and the tangent of what is left.
  struct Step {
    double high, low, rest;
  };
  const auto [high, low, rest] =
      size < 0.4375 ? Step{0, 0, size}
      : size < 0.6875
          ? Step{4.63647609000806093515e-01, 2.26987774529616870924e-17, (2 * size - 1) / (2 + size)}
      : size < 1.1875 ? Step{kHalfPi / 2, kHalfPiLow / 2, (size - 1) / (size + 1)}
      : size < 2.4375
          ? Step{9.82793723247329054082e-01, 1.39033110312309984516e-17, (size - 1.5) / (1 + 1.5 * size)}
          : Step{kHalfPi, kHalfPiLow, -1 / size};
  const double z = rest * rest;
  const double w = z * z;
  const double odd =
      z * polynomial(w, {3.33333333333329318027e-01, 1.42857142725034663711e-01, 9.09088713343650656196e-02,
                         6.66107313738753120669e-02, 4.97687799461593236017e-02, 1.62858201153657823623e-02});
  const double even = w * polynomial(w, {-1.99999999998764832476e-01, -1.11111104054623557880e-01,
                                         -7.69187620504482999495e-02, -5.83357013379057348645e-02,
                                         -3.65315727442169155270e-02});
  return std::copysign(high - ((rest * (odd + even) - low) - rest), x);
}

double strictAtan2(double y, double x) {
  if (!std::isfinite(x) || !std::isfinite(y) || x == 0 || y == 0) return std::atan2(y, x);
  const double angle = strictAtan(std::abs(y / x));
  return std::copysign(x > 0 ? angle : std::numbers::pi - (angle - 2 * kHalfPiLow), y);
}

double strictSinh(double x) {
  const double size = std::abs(x);
  if (!std::isfinite(x) || size < 0x1p-28) return x;
  if (size >= 22) return std::copysign(halfExp(size), x);
  const double t = strictExpm1(size);
  return std::copysign(0.5, x) * (size < 1 ? 2 * t - t * t / (t + 1) : t + t / (t + 1));
}

double strictCosh(double x) {
  const double size = std::abs(x);
  if (!(size < 22)) return halfExp(size);
  if (highWord(size) >= 0x3fd62e43) return 0.5 * strictExp(size) + 0.5 / strictExp(size);
  const double t = strictExpm1(size);
  return 1 + t * t / (2 * (1 + t));
}

double strictTanh(double x) {
  const double size = std::abs(x);
  if (!(size < 22) || size < 0x1p-55) return std::tanh(x);
  const double t = strictExpm1(size >= 1 ? 2 * size : -2 * size);
  return std::copysign(size >= 1 ? 1 - 2 / (t + 2) : -t / (t + 2), x);
}

}  // namespace sandur::dialect
