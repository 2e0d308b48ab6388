#pragma once

#include <optional>

#include "table/type.h"

// Exact decimal arithmetic. A result is rounded half up to the scale of `type`, and is empty when it
// does not fit its precision or when the divisor is zero.
namespace sandur::dialect {

constexpr int kMaxDecimalDigits = 38;

struct Decimal {
  Int128 unscaled = 0;
  int scale = 0;
};

enum class Rounding { kHalfUp, kHalfEven, kFloor, kCeiling, kDown };

// For exponents from 0 to 38.
Int128 tenToThe(int exponent);

// `value / 10^digits`, for any digits from 0 up.
Int128 dropDigits(Int128 value, int digits, Rounding rounding);

std::optional<Int128> fitDecimal(Decimal value, const Type& type);
std::optional<Int128> addDecimals(Decimal a, Decimal b, const Type& type);
std::optional<Int128> multiplyDecimals(Decimal a, Decimal b, const Type& type);
std::optional<Int128> divideDecimals(Decimal a, Decimal b, const Type& type,
                                     Rounding rounding = Rounding::kHalfUp);  // or kDown
std::optional<Int128> decimalRemainder(Decimal a, Decimal b, const Type& type);

// The nearest double, or with `single` the nearest float.
double decimalToReal(Decimal value, bool single = false);

}  // namespace sandur::dialect
