#include "dialect/functions/values/arithmetic_errors.h"

#include "base/error.h"

namespace sandur::dialect {
namespace {

[[noreturn]] void failZeroDivisor(ErrorClass errorClass, std::string_view remedy) {
  throw errorOfClass(ErrorCode::kBadValue, errorClass,
                     fmt::format("the divisor is zero; use {} to get NULL instead", remedy))
      .withParameters({{"config", R"("spark.sql.ansi.enabled")"}});
}

}  // namespace

void failIntegerOverflow(int64_t a, char symbol, int64_t b, int bits) {
  const bool negates = a == 0;
  fail(ErrorCode::kBadValue,
       bits < 32 && !negates ? "BINARY_ARITHMETIC_OVERFLOW"_class : "ARITHMETIC_OVERFLOW"_class,
       "{} {} {} overflows an integer of {} bits; cast to a wider type, or use {} to get NULL instead", a,
       symbol, b, bits,
       symbol == '+'   ? "try_add"
       : symbol == '-' ? "try_subtract"
                       : "try_multiply");
}

void failOverflowIn(std::string_view what, const Type& type, std::string_view remedy) {
  fail(ErrorCode::kBadValue, "ARITHMETIC_OVERFLOW"_class, "{} overflows the type {}{}", what,
       sqlTypeName(type), remedy.empty() ? "" : fmt::format("; use {} to get NULL instead", remedy));
}

void failDecimalOverflow(const Type& type) {
  fail(ErrorCode::kBadValue, "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"_class,
       "a result does not fit the type {}; use try_add, try_multiply or their like to get NULL instead",
       sqlTypeName(type));
}

void failDivisionByZero() { failZeroDivisor("DIVIDE_BY_ZERO"_class, "try_divide"); }
void failRemainderByZero() { failZeroDivisor("REMAINDER_BY_ZERO"_class, "try_mod"); }

}  // namespace sandur::dialect
