#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "dialect/functions/values/decimal.h"

// Numbers to and from text, as Spark on Java 17 does it. `single` means float instead of double.
namespace sandur::dialect {

// The number 0.DIGITS * 10^point. Zero has no digits, and no other number starts with a zero.
struct Digits {
  bool negative = false;
  std::string digits;
  int64_t point = 0;

  static Digits of(Decimal value);
  // The digits that Java prints for a finite number. They are not always the fewest that identify it.
  static Digits of(double value, bool single = false);
  static std::optional<Digits> parse(std::string_view text);

  // Keeps `scale` digits after the point. Takes kHalfUp and kHalfEven.
  void round(int64_t scale, Rounding rounding);
  // The digit for 10^place.
  char at(int64_t place) const;
  // Without a sign, and with commas between thousands if `grouped`.
  std::string fixed(int scale, bool grouped) const;
  double toReal(bool single) const;
  std::optional<Int128> toDecimal(const Type& type) const;
};

std::string formatReal(double value, bool single);
// As Java's BigDecimal, which writes very small numbers with an exponent.
std::string formatScientific(Decimal value);

// Without the white space and control characters around it.
std::string_view trimControls(std::string_view text);

std::optional<Int128> decimalFromText(std::string_view text, const Type& type);
std::optional<double> parseReal(std::string_view text, bool single);
std::optional<int64_t> parseInteger(std::string_view text, bool dropFraction);

}  // namespace sandur::dialect
