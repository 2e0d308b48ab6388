// Java 17 develops the digits of a double one at a time, until they lie within half a unit in the last
// place. Its answers are part of Spark's: they reach casts to string and to decimal, and round().
#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <type_traits>

#include "dialect/functions/values/big_integer.h"
#include "dialect/functions/values/number_text.h"

namespace sandur::dialect {
namespace {

// The value is rest / unit * 10^exponent, give or take margin / unit.
template <typename T>
Digits developDigits(T rest, const T& unit, T margin, int exponent) {
  constexpr bool kBig = std::is_same_v<T, BigInteger>;
  const auto add = [](const T& a, const T& b) -> T {
    if constexpr (kBig) {
      return a + b;
    } else {
      return static_cast<T>(Int128{a} + b);  // wraps, as in Java
    }
  };
  const auto tenfold = [](const T& a) -> T {
    if constexpr (kBig) {
      return a * 10;
    } else {
      return static_cast<T>(Int128{a} * 10);
    }
  };
  const T whole = tenfold(unit);
  Digits result;
  bool low = false;
  bool high = false;
  for (bool first = true; !low && !high; first = false) {
    const auto digit = static_cast<char>(*BigInteger(rest / unit).toInt128());
    rest = tenfold(rest % unit);
    margin = tenfold(margin);
    const bool wrapped = !first && margin <= 0;
    low = wrapped || rest < margin;
    high = wrapped || (kBig ? add(rest, margin) >= whole : add(rest, margin) > whole);
    if (first && digit == 0 && !high) {
      --exponent;
    } else {
      result.digits += static_cast<char>('0' + digit);
    }
    if (first && (exponent < -3 || exponent >= 8)) low = high = false;  // "1.0E10" has two digits
  }
  result.point = exponent + 1;
  const auto side = (BigInteger(std::move(rest)) * 2) <=> BigInteger(unit * 1) * 10;
  if (high && (!low || side > 0 || (side == 0 && result.digits.back() % 2 != 0))) {
    result.digits += '9';
    result.round(static_cast<int64_t>(result.digits.size()) - 1 - result.point, Rounding::kHalfUp);
  }
  return result;
}

Digits shortestDigits(double value, bool single) {
  char buffer[32];
  const auto format = std::chars_format::scientific;
  const auto written = single ? std::to_chars(buffer, std::end(buffer), static_cast<float>(value), format)
                              : std::to_chars(buffer, std::end(buffer), value, format);
  return Digits::parse({buffer, written.ptr}).value();
}

Digits positiveDigits(double value, bool single) {
  const int exponent = std::ilogb(value);
  const int fullBits = single ? 24 : 53;
  const int bits = fullBits - std::max(0, (single ? -126 : -1022) - exponent);
  const double mantissa = std::scalbn(value, -exponent);
  auto odd = static_cast<uint64_t>(std::scalbn(mantissa, 52));
  odd >>= std::countr_zero(odd);
  const int oddBits = std::bit_width(odd);

  if (exponent <= 62 && oddBits <= exponent + 1) {
    const int noise = exponent - bits - 1 > 1 ? static_cast<int>((exponent - bits - 1) * std::log10(2.0)) : 0;
    return Digits::of(Decimal{dropDigits(static_cast<int64_t>(value), noise, Rounding::kHalfUp), -noise});
  }

  // Within these bounds, the two ways agree.
  if (oddBits > 1 && exponent <= 62 && bits == fullBits && value >= 1e-3)
    return shortestDigits(value, single);

  const auto estimate = static_cast<int>(
      std::floor((mantissa - 1.5) * 0.289529654 + 0.176091259 + exponent * 0.301029995663981));
  const int restFives = std::max(0, -estimate);
  const int unitFives = std::max(0, estimate);
  int restTwos = restFives + exponent - (oddBits - 1);
  int unitTwos = unitFives;
  int marginTwos = restFives + exponent - bits - (oddBits == 1 ? 1 : 0);
  const int shared = std::min({restTwos, unitTwos, marginTwos});
  restTwos -= shared;
  unitTwos -= shared;
  marginTwos -= shared;

  const auto bitsOfFives = [](int count) { return static_cast<int>(std::ceil(count * std::log2(5.0))); };
  const int width =
      std::max(oddBits + restTwos + bitsOfFives(restFives), unitTwos + 1 + bitsOfFives(unitFives + 1));
  if (width >= 64 && oddBits > 1 && exponent <= 62 && bits == fullBits) return shortestDigits(value, single);

  const auto scaled = [](int fives, int twos) {
    return BigInteger::power(5, fives) * BigInteger::power(2, twos);
  };
  BigInteger rest = BigInteger(odd) * scaled(restFives, restTwos);
  const BigInteger unit = scaled(unitFives, unitTwos);
  BigInteger margin = scaled(restFives, marginTwos);
  if (width >= 64) return developDigits(std::move(rest), unit, std::move(margin), estimate);
  if (width >= 32)
    return developDigits<int64_t>(*rest.toInt128(), *unit.toInt128(), *margin.toInt128(), estimate);
  return developDigits<int32_t>(*rest.toInt128(), *unit.toInt128(), *margin.toInt128(), estimate);
}

}  // namespace

Digits Digits::of(double value, bool single) {
  Digits result = value == 0 ? Digits{} : positiveDigits(std::abs(value), single);
  result.negative = std::signbit(value);
  result.digits.erase(result.digits.find_last_not_of('0') + 1);
  return result;
}

}  // namespace sandur::dialect
