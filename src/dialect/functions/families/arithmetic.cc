// The arithmetic and bitwise operators on numbers.
#include <algorithm>
#include <bit>
#include <cmath>

#include "dialect/functions/definition.h"
#include "dialect/functions/values/arithmetic_errors.h"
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

// The try_ functions give NULL where the operators wrap around or fail.
bool isTry(const FunctionCall& call) { return call.name.starts_with("try_"); }
bool failsOnError(const FunctionCall& call) { return call.ansi() && !isTry(call); }
bool foldsNow(const FunctionCall& call) { return std::ranges::all_of(call.args, isLiteral); }

// Its kernel sees ANSI mode only if it is to fail.
ExprPtr arithmeticKernel(const FunctionCall& call, const Type& type) {
  return kernelCall(withAnsi(call.context, failsOnError(call)), call.name, call.args, type, call.overload);
}

[[noreturn]] void refuseOperands(const FunctionCall& call, std::string_view reason) {
  call.mismatch(sameShape(call.type(0), call.type(1)) ? "DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE"_class
                                                      : "DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES"_class,
                reason);
}

// A string is a double, or under ANSI whatever it has in common with the other operand. So is a NULL, which
// beside another is of the kind `ofNulls`.
void typeOperands(FunctionCall& call, TypeKind ofNulls) {
  const bool hasText = call.type(0).is(kString) || call.type(1).is(kString);
  const auto common =
      hasText && call.ansi() ? widerType(call.context.modes, {call.type(0), call.type(1)}) : std::nullopt;
  for (ExprPtr& arg : call.args) {
    if (common) {
      arg = (isTry(call) ? tryCastTo : castTo)(call.context, arg, *common);
    } else if (arg->type.is(kString) && !call.ansi()) {
      arg = castTo(call.context, arg, Type::of(kDouble));
    }
  }
  for (size_t i = 0; i < 2; ++i) {
    if (call.type(i).is(kNull))
      call.cast(i, call.type(1 - i).is(kNull) ? Type::of(ofNulls) : call.type(1 - i));
  }
  if (!call.type(0).isNumeric() || !call.type(1).isNumeric())
    refuseOperands(call, "it takes numbers, or dates, timestamps and intervals");
}

// Gives both operands one type, or else each a decimal type of its own. Returns the first one's.
Type coerceOperands(FunctionCall& call) {
  typeOperands(call, kDouble);
  const Type wider = widerType(call.context.modes, {call.type(0), call.type(1)}).value();
  for (size_t i = 0; i < 2; ++i) call.cast(i, wider.is(kDecimal) ? operandDecimal(*call.args[i]) : wider);
  return call.type(0);
}

// Past 38 digits, Spark gives up fraction digits, down to six, unless it is told to lose no precision.
Type adjustedDecimal(const FunctionCall& call, int precision, int scale) {
  if (precision <= kMaxDecimalDigits || !call.context.modes.allowsPrecisionLoss)
    return boundedDecimal(precision, scale);
  return Type::decimal(kMaxDecimalDigits,
                       std::max(kMaxDecimalDigits - (precision - scale), std::min(scale, 6)));
}

int wholeDigits(const Type& type) { return type.precision - type.scale; }
Decimal decimalAt(const Row& row, size_t index) { return {row.unscaled(index), row.type(index).scale}; }

bool hasOperand(const FunctionCall& call, bool (*test)(const Type&)) {
  return test(call.type(0)) || test(call.type(1));
}

bool isTemporalSum(const FunctionCall& call, bool adds) {
  const auto isMoment = [](const Type& type) { return isDatetime(type) || type.is(kTime); };
  const auto either = [&](TypeKind kind) { return call.type(0).is(kind) || call.type(1).is(kind); };
  return hasOperand(call, isInterval) || either(kDate) ||
         ((!adds || either(kNull)) && hasOperand(call, isMoment));
}

ExprPtr temporalCall(const FunctionCall& call, std::string_view name) {
  const ExprPtr result = call.call(name, call.args);
  if (isTry(call) && !isDeterministic(result)) call.unsupported("on a random date, timestamp or interval");
  return isTry(call) && !isLiteral(result) ? operation(Op::kTry, {result}, result->type) : result;
}

ExprPtr integerOperation(const FunctionCall& call, Op wrapping, Op exact) {
  if (isTry(call) || (call.ansi() && foldsNow(call))) return arithmeticKernel(call, call.type(0));
  return call.apply(call.ansi() ? exact : wrapping, call.type(0));
}

ExprPtr resolveSum(FunctionCall& call) {
  const bool adds = call.name == "+" || call.name == "try_add";
  if (isTemporalSum(call, adds)) return temporalCall(call, adds ? "_add_times" : "_subtract_times");
  const Type a = coerceOperands(call);
  const Type b = call.type(1);
  if (a.isIntegral()) {
    return adds ? integerOperation(call, Op::kWrappingAdd, Op::kExactAdd)
                : integerOperation(call, Op::kWrappingSubtract, Op::kExactSubtract);
  }
  const Op plain = adds ? Op::kAdd : Op::kSubtract;
  if (a.isFloating()) return call.apply(plain, a);
  const int scale = std::max(a.scale, b.scale);
  const int precision = std::max(wholeDigits(a), wholeDigits(b)) + scale + 1;
  const Type type = adjustedDecimal(call, precision, scale);
  if (foldsNow(call) || precision > kMaxDecimalDigits) return arithmeticKernel(call, type);
  // The sum of two decimals of 64 bits is computed in 64 bits.
  if (precision > 18 && a.precision <= 18 && b.precision <= 18) call.cast(0, type);
  return call.apply(plain, type);
}

ExprPtr resolveProduct(FunctionCall& call) {
  if (hasOperand(call, isInterval)) return temporalCall(call, "_multiply_interval");
  const Type a = coerceOperands(call);
  const Type b = call.type(1);
  if (a.isIntegral()) return integerOperation(call, Op::kWrappingMultiply, Op::kExactMultiply);
  if (a.isFloating()) return call.apply(Op::kMultiply, a);
  const Type type = adjustedDecimal(call, a.precision + b.precision + 1, a.scale + b.scale);
  if (foldsNow(call) || type.scale != a.scale + b.scale) return arithmeticKernel(call, type);
  if (type.precision <= 18) return call.apply(Op::kMultiply, type);
  for (size_t i = 0; i < 2; ++i) {
    if (call.type(i).precision < 10) call.cast(i, Type::decimal(10, call.type(i).scale));
  }
  const bool mayFail = failsOnError(call) && a.precision + b.precision > kMaxDecimalDigits;
  return call.apply(mayFail ? Op::kExactWideMultiply : Op::kWideMultiply, type);
}

Type quotientDecimal(const FunctionCall& call, const Type& a, const Type& b) {
  int whole = wholeDigits(a) + b.scale;
  int scale = std::max(6, a.scale + b.precision + 1);
  if (call.context.modes.allowsPrecisionLoss) return adjustedDecimal(call, whole + scale, scale);
  // Both parts give up about half of the digits that are too many.
  whole = std::min(whole, kMaxDecimalDigits);
  scale = std::min(scale, kMaxDecimalDigits);
  const int excess = whole + scale - kMaxDecimalDigits;
  return excess > 0 ? Type::decimal(kMaxDecimalDigits, scale - excess / 2 - 1)
                    : Type::decimal(whole + scale, scale);
}

ExprPtr resolveQuotient(FunctionCall& call) {
  if (isInterval(call.type(0))) return temporalCall(call, "_divide_interval");
  if (isInterval(call.type(1))) refuseOperands(call, "nothing is divided by an interval");
  typeOperands(call, kDouble);
  if (!call.type(0).is(kDecimal) && !call.type(1).is(kDecimal)) {
    for (size_t i = 0; i < 2; ++i) call.cast(i, Type::of(kDouble));
  }
  const Type a = coerceOperands(call);
  if (a.is(kDecimal)) return arithmeticKernel(call, quotientDecimal(call, a, call.type(1)));
  const bool mayBeZero = !isLiteral(call.args[1]) || call.args[1]->value == valueOf(0.0);
  return call.apply(failsOnError(call) && mayBeZero ? Op::kExactDivide : Op::kDivideOrNull, a);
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
    return arithmeticKernel(call,
                            adjustedDecimal(call, std::min(wholeDigits(a), wholeDigits(b)) + scale, scale));
  }
  if (!hasPlainDivisor(call)) return arithmeticKernel(call, a);
  if (call.name != "pmod") return call.apply(Op::kRemainder, a);
  return compose(call.args, [&](Operands x) {
    const ExprPtr rest = operation(Op::kRemainder, x, a);
    const ExprPtr zero = literal(valueOf(0), a);
    return operation(Op::kAdd, {rest, caseWhen(testOf(Op::kLess, {rest, zero}), x[1], zero)}, a);
  });
}

ExprPtr resolveWholeQuotient(FunctionCall& call) {
  if (isAnsiInterval(call.type(0)) && call.type(0).kind == call.type(1).kind) return call.kernel(call.result);
  typeOperands(call, kLong);
  if (call.type(0).isFloating() || call.type(1).isFloating())
    refuseOperands(call, "it takes integers, decimals or intervals");
  coerceOperands(call);
  return hasPlainDivisor(call) ? call.apply(Op::kQuotient, call.result) : call.kernel(call.result);
}

Value roundedAs(double value, const Type& type) {
  return valueOf(type.is(kFloat) ? double{static_cast<float>(value)} : value);
}

Value integerResult(const Row& r, char symbol, Int128 value) {
  const Type& type = r.resultType();
  if (wrapInteger(value, type.kind) == value) return valueOf(static_cast<int64_t>(value));
  if (r.modes().ansi) failIntegerOverflow(r.integer(0), symbol, r.integer(1), integerBits(type));
  return {};
}

Value decimalResult(const Row& r, std::optional<Int128> value) {
  if (!value && r.modes().ansi) failDecimalOverflow(r.resultType());
  return valueOf(value);
}

// Under ANSI it calls `refuse` rather than say so.
bool dividesByZero(const Row& r, void (*refuse)()) {
  const bool zero = r.type(1).isFloating()   ? r.real(1) == 0
                    : r.type(1).is(kDecimal) ? r.unscaled(1) == 0
                                             : r.integer(1) == 0;
  if (zero && r.modes().ansi) refuse();
  return zero;
}

template <int kSign>
Value sumKernel(Row& r) {
  const Type& type = r.resultType();
  if (type.isIntegral())
    return integerResult(r, kSign > 0 ? '+' : '-', r.integer(0) + Int128{r.integer(1)} * kSign);
  return decimalResult(r, addDecimals(decimalAt(r, 0), {r.unscaled(1) * kSign, r.type(1).scale}, type));
}

Value productKernel(Row& r) {
  const Type& type = r.resultType();
  if (type.isIntegral()) return integerResult(r, '*', Int128{r.integer(0)} * r.integer(1));
  return decimalResult(r, multiplyDecimals(decimalAt(r, 0), decimalAt(r, 1), type));
}

Value quotientKernel(Row& r) {
  if (dividesByZero(r, failDivisionByZero)) return {};
  return decimalResult(r, divideDecimals(decimalAt(r, 0), decimalAt(r, 1), r.resultType()));
}

template <bool kPositive>
Value remainderKernel(Row& r) {
  const Type& type = r.resultType();
  if (dividesByZero(r, failRemainderByZero)) return {};
  if (type.isFloating()) {
    const double divisor = r.real(1);
    const double rest = std::fmod(r.real(0), divisor);
    return valueOf(kPositive && rest < 0 ? std::fmod(roundedAs(rest + divisor, type).asDouble(), divisor)
                                         : rest);
  }
  if (type.isIntegral()) {
    const int64_t divisor = r.integer(1);
    const int64_t rest = divisor == -1 ? 0 : r.integer(0) % divisor;
    if (!kPositive || rest >= 0) return valueOf(rest);
    return valueOf(wrapInteger(Int128{rest} + divisor, std::max(type.kind, kInt)) % divisor);
  }
  const Type wide = Type::decimal(kMaxDecimalDigits, std::max(r.type(0).scale, r.type(1).scale));
  auto rest = decimalRemainder(decimalAt(r, 0), decimalAt(r, 1), wide);
  if (kPositive && rest && *rest < 0 && r.unscaled(1) > 0)
    rest = addDecimals({*rest, wide.scale}, decimalAt(r, 1), wide);
  return decimalResult(r, rest ? fitDecimal({*rest, wide.scale}, type) : std::nullopt);
}

Value wholeQuotientKernel(Row& r) {
  if (dividesByZero(r, failDivisionByZero)) return {};
  if (r.type(0).is(kDecimal)) {
    const auto whole = divideDecimals(decimalAt(r, 0), decimalAt(r, 1), Type::decimal(kMaxDecimalDigits, 0),
                                      Rounding::kDown);
    if (!whole && r.modes().ansi) failDecimalOverflow(Type::decimal(kMaxDecimalDigits, 0));
    return whole ? valueOf(static_cast<int64_t>(*whole)) : Value{};
  }
  const int64_t divisor = r.integer(1);
  if (divisor == -1 && r.integer(0) == INT64_MIN && r.type(0).is(kLong) && r.modes().ansi)
    failOverflowIn("a quotient", r.resultType(), "try_divide");
  return valueOf(divisor == -1 ? -static_cast<uint64_t>(r.integer(0)) : r.integer(0) / divisor);
}

ExprPtr resolveNegation(FunctionCall& call) {
  if (isInterval(call.result)) return call.call("_negate_interval", call.args);
  if (!call.result.isIntegral()) return call.apply(Op::kNegate, call.result);
  return call.call("-", {computedLiteral(valueOf(0), call.result), call.args[0]});
}

ExprPtr resolveAbsolute(FunctionCall& call) {
  if (!call.result.isIntegral()) return call.apply(Op::kAbsolute, call.result);
  return compose(call.args, [&](Operands x) {
    const ExprPtr zero = literal(valueOf(0), call.result);
    return caseWhen(
        testOf(Op::kLess, {x[0], zero}),
        operation(call.ansi() ? Op::kExactSubtract : Op::kWrappingSubtract, {zero, x[0]}, call.result), x[0]);
  });
}

ExprPtr resolveBitwise(FunctionCall& call) {
  typeOperands(call, kInt);
  if (!call.type(0).isIntegral() || !call.type(1).isIntegral()) refuseOperands(call, "it takes integers");
  coerceOperands(call);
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
    {"/ try_divide", "any, any", resolveQuotient, quotientKernel},
    {"% mod try_mod", "any, any", resolveRemainder, remainderKernel<false>},
    {"pmod", "any, any", resolveRemainder, remainderKernel<true>},
    {"div", "any, any -> bigint", resolveWholeQuotient, wholeQuotientKernel},
    {"+ positive", "numeric|ym|dt|calendar -> $1", Op::kIdentity},
    {"- negative", "numeric|ym|dt|calendar -> $1", resolveNegation},
    {"abs", "numeric|ym|dt -> $1", resolveAbsolute},
    {"& | ^", "any, any", resolveBitwise},
    {"~", "integral -> $1", Op::kBitNot},
    {"shiftleft <<", "int|bigint, int -> $1",
     [](Row& r) { return valueOf(wrapInteger(Int128{r.integer(0)} << shiftCount(r), r.type(0).kind)); }},
    {"shiftright >>", "int|bigint, int -> $1", [](Row& r) { return valueOf(r.integer(0) >> shiftCount(r)); }},
    {"shiftrightunsigned >>>", "int|bigint, int -> $1",
     [](Row& r) {
       const uint64_t bits =
           r.type(0).is(kInt) ? static_cast<uint32_t>(r.integer(0)) : static_cast<uint64_t>(r.integer(0));
       return valueOf(wrapInteger(bits >> shiftCount(r), r.type(0).kind));
     }},
    {"bit_count", "=integral|boolean -> int",
     [](FunctionCall& c) {
       return compose(c.args, [&](Operands x) {
         return operation(Op::kBitCount, {plainCast(x[0], Type::of(kLong))}, c.result);
       });
     }},
    {"bit_get getbit", "integral, int -> tinyint",
     [](Row& r) {
       if (r.integer(1) < 0 || r.integer(1) >= integerBits(r.type(0))) {
         fail(ErrorCode::kBadValue, "INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE"_class, "a {} has no bit {}",
              sqlTypeName(r.type(0)), r.integer(1));
       }
       return valueOf(r.integer(0) >> r.integer(1) & 1);
     }},
};

}  // namespace

Family arithmeticFamily() { return kArithmetic; }

}  // namespace sandur::dialect
