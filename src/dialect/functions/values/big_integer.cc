#include "dialect/functions/values/big_integer.h"

#include <openssl/bn.h>

#include "base/error.h"

namespace sandur::dialect {
namespace {

BN_CTX* bignumScratch() {
  thread_local const std::unique_ptr<BN_CTX, void (*)(BN_CTX*)> scratch(BN_CTX_new(), BN_CTX_free);
  return scratch.get();
}

void checkBignum(bool succeeded) {
  if (!succeeded) fail(ErrorCode::kInternal, "arithmetic on a large number failed");
}

}  // namespace

BigInteger::BigInteger(Int128 value) : number_(nullptr, BN_free) {
  const __uint128_t magnitude = value < 0 ? -static_cast<__uint128_t>(value) : value;
  number_.reset(BN_native2bn(reinterpret_cast<const unsigned char*>(&magnitude), sizeof magnitude, nullptr));
  checkBignum(number_ != nullptr);
  BN_set_negative(number_.get(), value < 0);
}

BigInteger BigInteger::power(int base, int exponent) {
  BigInteger result;
  checkBignum(BN_exp(result.number_.get(), BigInteger(base).number_.get(), BigInteger(exponent).number_.get(),
                     bignumScratch()));
  return result;
}

std::optional<Int128> BigInteger::toInt128() const {
  if (BN_num_bits(number_.get()) > 127) return std::nullopt;
  Int128 magnitude = 0;
  BN_bn2nativepad(number_.get(), reinterpret_cast<unsigned char*>(&magnitude), sizeof magnitude);
  return BN_is_negative(number_.get()) ? -magnitude : magnitude;
}

BigInteger operator+(const BigInteger& a, const BigInteger& b) {
  BigInteger result;
  checkBignum(BN_add(result.number_.get(), a.number_.get(), b.number_.get()));
  return result;
}

BigInteger operator*(const BigInteger& a, const BigInteger& b) {
  BigInteger result;
  checkBignum(BN_mul(result.number_.get(), a.number_.get(), b.number_.get(), bignumScratch()));
  return result;
}

BigInteger operator/(const BigInteger& a, const BigInteger& b) {
  BigInteger result;
  checkBignum(BN_div(result.number_.get(), nullptr, a.number_.get(), b.number_.get(), bignumScratch()));
  return result;
}

BigInteger operator%(const BigInteger& a, const BigInteger& b) {
  BigInteger result;
  checkBignum(BN_div(nullptr, result.number_.get(), a.number_.get(), b.number_.get(), bignumScratch()));
  return result;
}

std::strong_ordering operator<=>(const BigInteger& a, const BigInteger& b) {
  return BN_cmp(a.number_.get(), b.number_.get()) <=> 0;
}

}  // namespace sandur::dialect
