#include "dialect/functions/values/decimal.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "dialect/functions/values/big_integer.h"
#include "table/value_text.h"

namespace sandur::dialect {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<Int128, kMaxDecimalDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

std::optional<Int128> withinPrecision(std::optional<Int128> value, const Type& type) {
  const Int128 limit = tenToThe(type.precision);
  return value && *value < limit && *value > -limit ? value : std::nullopt;
}

std::optional<Int128> addDigits(Int128 value, int digits) {
  Int128 result = 0;
  if (digits > kMaxDecimalDigits) return value == 0 ? std::optional(result) : std::nullopt;
  if (__builtin_mul_overflow(value, tenToThe(digits), &result)) return std::nullopt;
  return result;
}

BigInteger atScale(Decimal value, int scale) {
  return BigInteger(value.unscaled) * BigInteger::power(10, scale - value.scale);
}

std::optional<Int128> fitBig(const BigInteger& value, int scale, const Type& type) {
  if (scale <= type.scale) {
    return withinPrecision((value * BigInteger::power(10, type.scale - scale)).toInt128(), type);
  }
  const BigInteger half = BigInteger::power(10, scale - type.scale - 1) * BigInteger(value < 0 ? -5 : 5);
  return withinPrecision(((value + half) / BigInteger::power(10, scale - type.scale)).toInt128(), type);
}

}  // namespace

Int128 tenToThe(int exponent) { return kPowersOfTen.at(exponent); }

Int128 dropDigits(Int128 value, int digits, Rounding rounding) {
  if (digits == 0) return value;
  const bool allGo = digits > kMaxDecimalDigits;
  const Int128 quotient = allGo ? 0 : value / tenToThe(digits);
  const Int128 rest = allGo ? value : value - quotient * tenToThe(digits);
  const Int128 size = rest < 0 ? -rest : rest;
  const Int128 half = tenToThe(allGo ? kMaxDecimalDigits : digits) / (allGo ? 1 : 2);
  bool away = false;
  switch (rounding) {
    case Rounding::kHalfUp: away = size >= half; break;
    case Rounding::kHalfEven: away = size > half || (size == half && quotient % 2 != 0); break;
    case Rounding::kFloor: away = rest < 0; break;
    case Rounding::kCeiling: away = rest > 0; break;
    case Rounding::kDown: break;
  }
  return away ? quotient + (value < 0 ? -1 : 1) : quotient;
}

std::optional<Int128> fitDecimal(Decimal value, const Type& type) {
  if (value.scale < type.scale)
    return withinPrecision(addDigits(value.unscaled, type.scale - value.scale), type);
  return withinPrecision(dropDigits(value.unscaled, value.scale - type.scale, Rounding::kHalfUp), type);
}

std::optional<Int128> addDecimals(Decimal a, Decimal b, const Type& type) {
  const int scale = std::max(a.scale, b.scale);
  const auto left = addDigits(a.unscaled, scale - a.scale);
  const auto right = addDigits(b.unscaled, scale - b.scale);
  Int128 sum = 0;
  if (left && right && !__builtin_add_overflow(*left, *right, &sum)) return fitDecimal({sum, scale}, type);
  return fitBig(atScale(a, scale) + atScale(b, scale), scale, type);
}

std::optional<Int128> multiplyDecimals(Decimal a, Decimal b, const Type& type) {
  const int scale = a.scale + b.scale;
  Int128 product = 0;
  if (scale - type.scale <= kMaxDecimalDigits && !__builtin_mul_overflow(a.unscaled, b.unscaled, &product)) {
    return fitDecimal({product, scale}, type);
  }
  return fitBig(BigInteger(a.unscaled) * BigInteger(b.unscaled), scale, type);
}

std::optional<Int128> divideDecimals(Decimal a, Decimal b, const Type& type, Rounding rounding) {
  if (b.unscaled == 0) return std::nullopt;
  // One digit more than the result's decides its rounding.
  const int scale = std::max(type.scale + (rounding == Rounding::kHalfUp ? 1 : 0), a.scale - b.scale);
  const auto dividend = addDigits(a.unscaled, scale + b.scale - a.scale);
  if (rounding == Rounding::kHalfUp) {
    if (dividend) return fitDecimal({*dividend / b.unscaled, scale}, type);
    return fitBig(atScale(a, scale + b.scale) / BigInteger(b.unscaled), scale, type);
  }
  const auto quotient =
      dividend ? *dividend / b.unscaled : (atScale(a, scale + b.scale) / BigInteger(b.unscaled)).toInt128();
  return quotient ? withinPrecision(dropDigits(*quotient, scale - type.scale, rounding), type) : std::nullopt;
}

std::optional<Int128> decimalRemainder(Decimal a, Decimal b, const Type& type) {
  if (b.unscaled == 0) return std::nullopt;
  const int scale = std::max(a.scale, b.scale);
  const auto left = addDigits(a.unscaled, scale - a.scale);
  const auto right = addDigits(b.unscaled, scale - b.scale);
  if (left && right) return fitDecimal({*left % *right, scale}, type);
  return fitBig(atScale(a, scale) % atScale(b, scale), scale, type);
}

double decimalToReal(Decimal value, bool single) {
  // The quotient of two exact doubles is correctly rounded.
  constexpr Int128 kExact = Int128{1} << 53;
  if (!single && value.unscaled < kExact && value.unscaled > -kExact && value.scale <= 22) {
    return static_cast<double>(static_cast<int64_t>(value.unscaled)) /
           static_cast<double>(tenToThe(value.scale));
  }
  const std::string text = formatDecimal(value.unscaled, value.scale);
  return single ? parseNumber<float>(text).value_or(0) : parseNumber<double>(text).value_or(0);
}

}  // namespace sandur::dialect
