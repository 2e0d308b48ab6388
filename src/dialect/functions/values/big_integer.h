#pragma once

#include <compare>
#include <memory>
#include <optional>

#include "table/value.h"

struct bignum_st;

namespace sandur::dialect {

// An integer of any size, for the rare values that 128 bits do not hold. Division truncates.
class BigInteger {
 public:
  BigInteger(Int128 value = 0);
  static BigInteger power(int base, int exponent);

  std::optional<Int128> toInt128() const;

  friend BigInteger operator+(const BigInteger& a, const BigInteger& b);
  friend BigInteger operator*(const BigInteger& a, const BigInteger& b);
  friend BigInteger operator/(const BigInteger& a, const BigInteger& b);
  friend BigInteger operator%(const BigInteger& a, const BigInteger& b);
  friend std::strong_ordering operator<=>(const BigInteger& a, const BigInteger& b);

 private:
  std::unique_ptr<bignum_st, void (*)(bignum_st*)> number_;
};

}  // namespace sandur::dialect
