// The arithmetic and bitwise operators on numbers.
#include <algorithm>
#include <bit>
#include <cmath>

#include "dialect/functions/definition.h"
#include "dialect/functions/values/decimal.h"
#include "dialect/functions/values/value_cast.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

Type operandDecimal(const Expr& operand) {
  if (!isWrittenLiteral(operand) || operand.value.isNull() || !operand.type.isIntegral() ||
      operand.type.is(kByte)) {
    return decimalTypeFor(operand.type);
  }
  const int64_t value = operand.value.asInt();
  return Type::decimal(static_cast<int>(std::to_string(value).size()) - (value < 0 ? 1 : 0), 0);
}

// Gives both operands one type, or else each a decimal type of its own. Returns the first one's.
Type coerceOperands(FunctionCall& call) {
  for (size_t i = 0; i < 2; ++i) {
    if (call.type(i).is(kString)) call.cast(i, Type::of(kDouble));
  }
  for (size_t i = 0; i < 2; ++i) {
    if (call.type(i).is(kNull))
      call.cast(i, call.type(1 - i).is(kNull) ? Type::of(kDouble) : call.type(1 - i));
    if (!call.type(i).isNumeric()) call.mismatch("it takes numbers, or dates, timestamps and intervals");
  }
  const Type wider = widerType(call.context.modes, {call.type(0), call.type(1)}).value();
  for (size_t i = 0; i < 2; ++i) call.cast(i, wider.is(kDecimal) ? operandDecimal(*call.args[i]) : wider);
  return call.type(0);
}

// Past 38 digits, Spark gives up fraction digits, down to six.
Type adjustedDecimal(int precision, int scale) {
  if (precision <= kMaxDecimalDigits) return Type::decimal(precision, scale);
  return Type::decimal(kMaxDecimalDigits,
                       std::max(kMaxDecimalDigits - (precision - scale), std::min(scale, 6)));
}

int wholeDigits(const Type& type) { return type.precision - type.scale; }
Decimal decimalAt(const Row& row, size_t index) { return {row.unscaled(index), row.type(index).scale}; }

bool isTemporal(const FunctionCall& call) {
  return std::ranges::any_of(
      call.args, [](const ExprPtr& arg) { return isDatetime(arg->type) || isInterval(arg->type); });
}

// The try_ functions give NULL where the operators wrap around or fail.
bool isTry(const FunctionCall& call) { return call.name.starts_with("try_"); }
bool foldsNow(const FunctionCall& call) { return std::ranges::all_of(call.args, isLiteral); }

ExprPtr temporalCall(const FunctionCall& call, std::string_view name) {
  const ExprPtr result = call.call(name, call.args);
  if (isTry(call) && !isDeterministic(result)) call.unsupported("on a random date, timestamp or interval");
  return isTry(call) && !isLiteral(result) ? operation(Op::kTry, {result}, result->type) : result;
}

ExprPtr integerOperation(const FunctionCall& call, Op wrapping) {
  return isTry(call) ? call.kernel(call.type(0)) : call.apply(wrapping, call.type(0));
}

ExprPtr resolveSum(FunctionCall& call) {
  const bool adds = call.name == "+" || call.name == "try_add";
  if (isTemporal(call)) return temporalCall(call, adds ? "_add_times" : "_subtract_times");
  const Type a = coerceOperands(call);
  const Type b = call.type(1);
  const Op exact = adds ? Op::kAdd : Op::kSubtract;
  if (a.isIntegral()) return integerOperation(call, adds ? Op::kWrappingAdd : Op::kWrappingSubtract);
  if (a.isFloating()) return call.apply(exact, a);
  const int scale = std::max(a.scale, b.scale);
  const int precision = std::max(wholeDigits(a), wholeDigits(b)) + scale + 1;
  const Type type = adjustedDecimal(precision, scale);
  if (foldsNow(call) || precision > kMaxDecimalDigits) return call.kernel(type);
  // The sum of two decimals of 64 bits is computed in 64 bits.
  if (precision > 18 && a.precision <= 18 && b.precision <= 18) call.cast(0, type);
  return call.apply(exact, type);
}

ExprPtr resolveProduct(FunctionCall& call) {
  if (isTemporal(call)) return temporalCall(call, "_multiply_interval");
  const Type a = coerceOperands(call);
  const Type b = call.type(1);
  if (a.isIntegral()) return integerOperation(call, Op::kWrappingMultiply);
  if (a.isFloating()) return call.apply(Op::kMultiply, a);
  const Type type = adjustedDecimal(a.precision + b.precision + 1, a.scale + b.scale);
  if (foldsNow(call) || type.scale != a.scale + b.scale) return call.kernel(type);
  if (type.precision <= 18) return call.apply(Op::kMultiply, type);
  for (size_t i = 0; i < 2; ++i) {
    if (call.type(i).precision < 10) call.cast(i, Type::decimal(10, call.type(i).scale));
  }
  return call.apply(Op::kWideMultiply, type);
}

ExprPtr resolveQuotient(FunctionCall& call) {
  if (isTemporal(call)) return temporalCall(call, "_divide_interval");
  if (!call.type(0).is(kDecimal) && !call.type(1).is(kDecimal)) {
    for (size_t i = 0; i < 2; ++i) {
      if (call.type(i).isNumeric()) call.cast(i, Type::of(kDouble));
    }
  }
  const Type a = coerceOperands(call);
  const Type b = call.type(1);
  if (!a.is(kDecimal)) return call.apply(Op::kDivideOrNull, a);
  const int scale = std::max(6, a.scale + b.precision + 1);
  return call.kernel(adjustedDecimal(wholeDigits(a) + b.scale + scale, scale));
}

// With a positive divisor, integer division cannot overflow.
bool hasPlainDivisor(const FunctionCall& call) {
  return call.type(1).isIntegral() && isLiteral(call.args[1]) && call.args[1]->value > valueOf(0);
}

ExprPtr resolveRemainder(FunctionCall& call) {
  const Type a = coerceOperands(call);
  const Type b = call.type(1);
  if (a.is(kDecimal)) {
    const int scale = std::max(a.scale, b.scale);
    return call.kernel(adjustedDecimal(std::min(wholeDigits(a), wholeDigits(b)) + scale, scale));
  }
  if (!hasPlainDivisor(call)) return call.kernel(a);
  if (call.name != "pmod") return call.apply(Op::kRemainder, a);
  return compose(call.args, [&](Operands x) {
    const ExprPtr rest = operation(Op::kRemainder, x, a);
    const ExprPtr zero = literal(valueOf(0), a);
    return operation(Op::kAdd, {rest, caseWhen(testOf(Op::kLess, {rest, zero}), x[1], zero)}, a);
  });
}

ExprPtr resolveWholeQuotient(FunctionCall& call) {
  if (isAnsiInterval(call.type(0)) && call.type(0).kind == call.type(1).kind) return call.kernel(call.result);
  if (coerceOperands(call).isFloating()) call.mismatch("it takes integers, decimals or intervals");
  return hasPlainDivisor(call) ? call.apply(Op::kQuotient, call.result) : call.kernel(call.result);
}

Value roundedAs(double value, const Type& type) {
  return valueOf(type.is(kFloat) ? double{static_cast<float>(value)} : value);
}
Value unlessOverflown(Int128 value, const Type& type) {
  return wrapInteger(value, type.kind) == value ? valueOf(static_cast<int64_t>(value)) : Value{};
}

template <int kSign>
Value sumKernel(Row& r) {
  const Type& type = r.resultType();
  if (type.isIntegral()) return unlessOverflown(r.integer(0) + Int128{r.integer(1)} * kSign, type);
  return valueOf(addDecimals(decimalAt(r, 0), {r.unscaled(1) * kSign, r.type(1).scale}, type));
}

Value productKernel(Row& r) {
  const Type& type = r.resultType();
  if (type.isIntegral()) return unlessOverflown(Int128{r.integer(0)} * r.integer(1), type);
  return valueOf(multiplyDecimals(decimalAt(r, 0), decimalAt(r, 1), type));
}

template <bool kPositive>
Value remainderKernel(Row& r) {
  const Type& type = r.resultType();
  if (type.isFloating()) {
    const double divisor = r.real(1);
    if (divisor == 0) return {};
    const double rest = std::fmod(r.real(0), divisor);
    return valueOf(kPositive && rest < 0 ? std::fmod(roundedAs(rest + divisor, type).asDouble(), divisor)
                                         : rest);
  }
  if (type.isIntegral()) {
    const int64_t divisor = r.integer(1);
    if (divisor == 0) return {};
    const int64_t rest = divisor == -1 ? 0 : r.integer(0) % divisor;
    if (!kPositive || rest >= 0) return valueOf(rest);
    return valueOf(wrapInteger(Int128{rest} + divisor, std::max(type.kind, kInt)) % divisor);
  }
  const Type wide = Type::decimal(kMaxDecimalDigits, std::max(r.type(0).scale, r.type(1).scale));
  auto rest = decimalRemainder(decimalAt(r, 0), decimalAt(r, 1), wide);
  if (kPositive && rest && *rest < 0 && r.unscaled(1) > 0)
    rest = addDecimals({*rest, wide.scale}, decimalAt(r, 1), wide);
  return rest ? valueOf(fitDecimal({*rest, wide.scale}, type)) : Value{};
}

Value wholeQuotientKernel(Row& r) {
  if (r.type(0).is(kDecimal)) {
    const auto whole = divideDecimals(decimalAt(r, 0), decimalAt(r, 1), Type::decimal(kMaxDecimalDigits, 0),
                                      Rounding::kDown);
    return whole ? valueOf(static_cast<int64_t>(*whole)) : Value{};
  }
  const int64_t divisor = r.integer(1);
  if (divisor == 0) return {};
  return valueOf(divisor == -1 ? -static_cast<uint64_t>(r.integer(0)) : r.integer(0) / divisor);
}

ExprPtr resolveNegation(FunctionCall& call) {
  if (!call.result.isIntegral()) return call.apply(Op::kNegate, call.result);
  return call.call("-", {computedLiteral(valueOf(0), call.result), call.args[0]});
}

ExprPtr resolveAbsolute(FunctionCall& call) {
  if (!call.result.isIntegral()) return call.apply(Op::kAbsolute, call.result);
  return compose(call.args, [&](Operands x) {
    const ExprPtr zero = literal(valueOf(0), call.result);
    return caseWhen(testOf(Op::kLess, {x[0], zero}),
                    operation(Op::kWrappingSubtract, {zero, x[0]}, call.result), x[0]);
  });
}

ExprPtr resolveBitwise(FunctionCall& call) {
  if (!coerceOperands(call).isIntegral()) call.mismatch("it takes integers");
  return call.apply(call.name == "&"   ? Op::kBitAnd
                    : call.name == "|" ? Op::kBitOr
                                       : Op::kBitXor,
                    call.type(0));
}

int shiftCount(const Row& r) { return static_cast<int>(r.integer(1) & (integerBits(r.type(0)) - 1)); }

constexpr Definition kArithmetic[] = {
    {"+ try_add", "any, any", resolveSum, sumKernel<1>},
    {"- try_subtract", "any, any", resolveSum, sumKernel<-1>},
    {"* try_multiply", "any, any", resolveProduct, productKernel},
    {"/ try_divide", "any, any", resolveQuotient,
     [](Row& r) { return valueOf(divideDecimals(decimalAt(r, 0), decimalAt(r, 1), r.resultType())); }},
    {"% mod try_mod", "any, any", resolveRemainder, remainderKernel<false>},
    {"pmod", "any, any", resolveRemainder, remainderKernel<true>},
    {"div", "any, any -> bigint", resolveWholeQuotient, wholeQuotientKernel},
    {"+ positive", "numeric|ym|dt|calendar -> $1", Op::kIdentity},
    {"- negative", "numeric|ym|dt|calendar -> $1", resolveNegation},
    {"abs", "numeric|ym|dt -> $1", resolveAbsolute},
    {"& | ^", "any, any", resolveBitwise},
    {"~", "integral -> $1", Op::kBitNot},
    {"shiftleft", "int|bigint, int -> $1",
     [](Row& r) { return valueOf(wrapInteger(Int128{r.integer(0)} << shiftCount(r), r.type(0).kind)); }},
    {"shiftright", "int|bigint, int -> $1", [](Row& r) { return valueOf(r.integer(0) >> shiftCount(r)); }},
    {"shiftrightunsigned", "int|bigint, int -> $1",
     [](Row& r) {
       const uint64_t bits =
           r.type(0).is(kInt) ? static_cast<uint32_t>(r.integer(0)) : static_cast<uint64_t>(r.integer(0));
       return valueOf(wrapInteger(bits >> shiftCount(r), r.type(0).kind));
     }},
    {"bit_count", "integral|boolean -> int",
     [](FunctionCall& c) {
       return compose(c.args, [&](Operands x) {
         return operation(Op::kBitCount, {plainCast(x[0], Type::of(kLong))}, c.result);
       });
     }},
    {"bit_get getbit", "integral, int -> tinyint",
     [](Row& r) {
       if (r.integer(1) < 0 || r.integer(1) >= integerBits(r.type(0))) {
         fail(ErrorCode::kBadValue, "a {} has no bit {}", sqlTypeName(r.type(0)), r.integer(1));
       }
       return valueOf(r.integer(0) >> r.integer(1) & 1);
     }},
};

}  // namespace

Family arithmeticFamily() { return kArithmetic; }

}  // namespace sandur::dialect
