#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/strings.h"
#include "dialect/functions/definition.h"
#include "dialect/functions/values/arithmetic_errors.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/value_cast.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

Value logarithm(double x, double (*function)(double)) { return x <= 0 ? Value{} : valueOf(function(x)); }

// round, bround, and ceil and floor with a scale
ExprPtr resolveRounding(FunctionCall& call) {
  if (call.size() == 1) call.args.push_back(intLiteral(0));
  const Value written = call.constant(1);
  call.args[1] = literal(written, call.type(1));
  const Type type = call.type(0);
  if (!type.is(kDecimal)) return call.kernel(type);
  const int scale = written.isNull() ? 0 : static_cast<int>(std::clamp<int64_t>(written.asInt(), -100, 100));
  const int whole = type.precision - type.scale + 1;
  const int kept = std::clamp(scale, 0, type.scale);
  const Type result = boundedDecimal(scale < 0 ? std::max(whole, 1 - scale) : whole + kept, kept);
  const bool isCast = call.name == "round" && !written.isNull() && scale >= 0;
  return isCast ? tryCastTo(call.context, call.args[0], result) : call.kernel(result);
}

template <Rounding kRounding>
Value roundKernel(Row& r) {
  const Type& type = r.type(0);
  const auto scale = static_cast<int>(std::clamp<int64_t>(r.integer(1), -400, 400));
  if (type.isFloating()) {
    if (!std::isfinite(r.real(0))) return valueOf(r.real(0));
    Digits digits = Digits::of(r.real(0));
    digits.round(scale, kRounding);
    return valueOf(digits.digits.empty() ? 0.0 : digits.toReal(type.is(kFloat)));
  }
  const int dropped = std::max(0, type.scale - scale);
  const Decimal rounded{dropDigits(type.is(kDecimal) ? r.unscaled(0) : r.integer(0), dropped, kRounding),
                        type.scale - dropped};
  if (type.is(kDecimal)) return valueOf(fitDecimal(rounded, r.resultType()));
  const Int128 whole = fitDecimal(rounded, Type::decimal(kMaxDecimalDigits, 0)).value_or(0);
  const int64_t wrapped = wrapInteger(whole, type.kind);
  if (wrapped != whole && r.modes().ansi) failOverflowIn(fmt::format("rounding {}", r.integer(0)), type);
  return valueOf(wrapped);
}

// ceil and floor
ExprPtr resolveToWhole(FunctionCall& call) {
  if (call.size() == 2 &&
      (!call.written[1].value->type.isIntegral() || call.constant(1, "NON_FOLDABLE_ARGUMENT"_class).isNull()))
    call.mismatch("NON_FOLDABLE_ARGUMENT"_class, "the scale must be a constant int");
  if (call.size() == 1 && call.type(0).is(kDecimal) && call.type(0).scale == 0) return call.args[0];
  if (call.type(0).is(kDecimal)) return resolveRounding(call);
  return call.type(0).is(kLong) ? castTo(call.context, call.args[0], call.type(0))
                                : call.kernel(Type::of(kLong));
}

// As Java's Long.toString(radix), of an unsigned number.
std::string inRadix(uint64_t value, int radix) {
  char buffer[64];
  return toUpper({buffer, std::to_chars(buffer, std::end(buffer), value, radix).ptr});
}

Value convertRadix(Row& r) {
  std::string_view text = r.text(0);
  text = text.substr(std::min(text.size(), text.find_first_not_of(' ')));
  const int64_t from = r.integer(1);
  const int64_t to = std::abs(r.integer(2));
  if (text.empty() || from < 2 || from > 36 || to < 2 || to > 36) return {};
  bool negative = text[0] == '-';
  uint64_t value = 0;
  const auto parsed = std::from_chars(text.data() + (negative ? 1 : 0), text.data() + text.size(), value,
                                      static_cast<int>(from));
  if (parsed.ec == std::errc::result_out_of_range) {
    if (r.modes().ansi) failOverflowIn("conv", Type::of(kLong));
    value = UINT64_MAX;
  }
  const bool high = static_cast<int64_t>(value) < 0;
  if (r.integer(2) > 0) return valueOf(inRadix(!negative ? value : high ? UINT64_MAX : -value, to));
  negative |= high;
  return valueOf((negative ? "-" : "") + inRadix(high ? -value : value, to));
}

Value widthBucket(Row& r) {
  const auto number = [&](size_t i) {
    return r.type(i).is(kDouble) ? r.real(i) : static_cast<double>(r.integer(i));
  };
  const double value = number(0);
  const double first = number(1);
  const double last = number(2);
  const int64_t count = r.integer(3);
  if (count <= 0 || count == INT64_MAX || std::isnan(value) || first == last || !std::isfinite(first) ||
      !std::isfinite(last))
    return {};
  if (first < last ? value < first : value > first) return valueOf(0);
  if (first < last ? value >= last : value <= last) return valueOf(count + 1);
  // The product may be infinite, and then Java's sum wraps.
  const Int128 below = saturateToLong(static_cast<double>(count) * (value - first) / (last - first));
  return valueOf(wrapInteger(below + 1, kLong));
}

Value signOf(Row& r) {
  const double x = r.type(0).is(kDouble) ? r.real(0) : static_cast<double>(r.integer(0));
  return valueOf(x > 0 ? 1 : x < 0 ? -1 : x);
}

// The C library's root of a double misses some whole cubes, such as 3375.
Value cubeRoot(Row& r) {
  return valueOf(static_cast<double>(std::cbrt(static_cast<long double>(r.real(0)))));
}

// C gives 1 where Java gives NaN.
Value powerOf(Row& r) {
  const bool undefined = std::abs(r.real(0)) == 1 && !std::isfinite(r.real(1));
  return valueOf(undefined ? std::nan("") : std::pow(r.real(0), r.real(1)));
}

Value inverseSinh(Row& r) {
  const double x = r.real(0);
  return valueOf(std::isinf(x) ? x : std::log(x + std::sqrt(x * x + 1)));
}

ExprPtr resolveIsNan(FunctionCall& call) {
  return compose(call.args, [](Operands x) {
    return testOf(Op::kCoalesce, {testOf(Op::kIsNan, x), boolLiteral(false)});
  });
}

ExprPtr resolveNanvl(FunctionCall& call) {
  call.widen();
  return compose(call.args, [](Operands x) { return caseWhen(testOf(Op::kIsNan, {x[0]}), x[1], x[0]); });
}

ExprPtr resolveFactorial(FunctionCall& call) {
  return compose(call.args, [&](Operands x) {
    const ExprPtr fits = testOf(Op::kAnd, {testOf(Op::kGreaterOrEqual, {x[0], wholeNumber(0)}),
                                           testOf(Op::kLessOrEqual, {x[0], wholeNumber(20)})});
    return caseWhen(fits, operation(Op::kFactorial, x, call.result));
  });
}

constexpr Definition kMath[] = {
    {"e", "-> double", [](Row&) { return valueOf(std::numbers::e); }},
    {"pi", "-> double", [](Row&) { return valueOf(std::numbers::pi); }},
    {"sqrt", "double -> double", [](Row& r) { return valueOf(std::sqrt(r.real(0))); }},
    {"cbrt", "double -> double", cubeRoot},
    {"pow power", "double, double -> double", powerOf},
    {"hypot", "double, double -> double", [](Row& r) { return valueOf(std::hypot(r.real(0), r.real(1))); }},
    {"exp", "double -> double", [](Row& r) { return valueOf(std::exp(r.real(0))); }},
    {"expm1", "double -> double", [](Row& r) { return valueOf(std::expm1(r.real(0))); }},
    {"ln log", "double -> double",
     [](Row& r) { return logarithm(r.real(0), [](double x) { return std::log(x); }); }},
    {"log", "double, double -> double",
     [](Row& r) {
       return r.real(0) <= 0 || r.real(1) <= 0 ? Value{} : valueOf(std::log(r.real(1)) / std::log(r.real(0)));
     }},
    {"log2", "double -> double",
     [](Row& r) { return logarithm(r.real(0), [](double x) { return std::log(x) / std::numbers::ln2; }); }},
    {"log10", "double -> double",
     [](Row& r) { return logarithm(r.real(0), [](double x) { return std::log10(x); }); }},
    {"log1p", "double -> double",
     [](Row& r) { return r.real(0) <= -1 ? Value{} : valueOf(std::log1p(r.real(0))); }},
    {"sin", "double -> double", [](Row& r) { return valueOf(std::sin(r.real(0))); }},
    {"cos", "double -> double", [](Row& r) { return valueOf(std::cos(r.real(0))); }},
    {"tan", "double -> double", [](Row& r) { return valueOf(std::tan(r.real(0))); }},
    {"csc", "double -> double", [](Row& r) { return valueOf(1 / std::sin(r.real(0))); }},
    {"sec", "double -> double", [](Row& r) { return valueOf(1 / std::cos(r.real(0))); }},
    {"cot", "double -> double", [](Row& r) { return valueOf(1 / std::tan(r.real(0))); }},
    {"asin", "double -> double", [](Row& r) { return valueOf(std::asin(r.real(0))); }},
    {"acos", "double -> double", [](Row& r) { return valueOf(std::acos(r.real(0))); }},
    {"atan", "double -> double", [](Row& r) { return valueOf(std::atan(r.real(0))); }},
    {"atan2", "double, double -> double",
     [](Row& r) { return valueOf(std::atan2(r.real(0) + 0.0, r.real(1) + 0.0)); }},
    {"sinh", "double -> double", [](Row& r) { return valueOf(std::sinh(r.real(0))); }},
    {"cosh", "double -> double", [](Row& r) { return valueOf(std::cosh(r.real(0))); }},
    {"tanh", "double -> double", [](Row& r) { return valueOf(std::tanh(r.real(0))); }},
    {"asinh", "double -> double", inverseSinh},
    {"acosh", "double -> double",
     [](Row& r) { return valueOf(std::log(r.real(0) + std::sqrt(r.real(0) * r.real(0) - 1))); }},
    {"atanh", "double -> double",
     [](Row& r) { return valueOf(0.5 * (std::log1p(r.real(0)) - std::log1p(-r.real(0)))); }},
    {"degrees", "double -> double", [](Row& r) { return valueOf(r.real(0) * (180 / std::numbers::pi)); }},
    {"radians", "double -> double", [](Row& r) { return valueOf(r.real(0) * (std::numbers::pi / 180)); }},
    {"sign signum", "double|ym|dt -> double", signOf},
    {"rint", "double -> double", [](Row& r) { return valueOf(std::nearbyint(r.real(0))); }},
    {"round", "numeric, int?", resolveRounding, roundKernel<Rounding::kHalfUp>},
    {"bround", "numeric, int?", resolveRounding, roundKernel<Rounding::kHalfEven>},
    {"ceil ceiling", "double|decimal|bigint", resolveToWhole,
     [](Row& r) {
       return r.size() == 2 ? roundKernel<Rounding::kCeiling>(r)
                            : valueOf(saturateToLong(std::ceil(r.real(0))));
     }},
    {"ceil ceiling", "decimal, int", resolveToWhole, roundKernel<Rounding::kCeiling>},
    {"floor", "double|decimal|bigint", resolveToWhole,
     [](Row& r) {
       return r.size() == 2 ? roundKernel<Rounding::kFloor>(r)
                            : valueOf(saturateToLong(std::floor(r.real(0))));
     }},
    {"floor", "decimal, int", resolveToWhole, roundKernel<Rounding::kFloor>},
    {"isnan", "double|float -> boolean", resolveIsNan},
    {"nanvl", "double|float, double|float", resolveNanvl},
    {"factorial", "int -> bigint", resolveFactorial},
    {"width_bucket", "double|ym|dt, double|ym|dt, double|ym|dt, bigint -> bigint",
     [](FunctionCall& c) {
       if (c.type(0).kind != c.type(1).kind || c.type(0).kind != c.type(2).kind)
         c.mismatch("DATATYPE_MISMATCH.DATA_DIFF_TYPES"_class,
                    "the value and the bounds must be of one type");
       return c.kernel(c.result);
     },
     widthBucket},
    {"bin", "bigint -> string", [](Row& r) { return valueOf(inRadix(r.integer(0), 2)); }},
    {"hex", "bigint|binary|string -> string",
     [](Row& r) {
       return valueOf(r.type(0).is(kLong) ? inRadix(r.integer(0), 16) : toUpper(formatHex(r.text(0))));
     }},
    {"conv", "string, int, int -> string", convertRadix},
};

}  // namespace

Family mathFamily() { return kMath; }

}  // namespace sandur::dialect
