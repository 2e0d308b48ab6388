// Comparisons, boolean operators and conditionals.
#include <algorithm>
#include <bit>
#include <cmath>

#include "dialect/collation_keys.h"
#include "dialect/functions/definition.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

std::optional<Type> comparisonType(const sql::Modes& modes, const Type& a, const Type& b) {
  if (a.is(kString) == b.is(kString)) return widerType(modes, {a, b}, false);
  if (modes.ansi) return widerType(modes, {a, b});
  const Type& other = a.is(kString) ? b : a;
  if (other.is(kDecimal) && other.scale > 0) return Type::of(kDouble);
  if (other.is(kNull) || other.is(kUuid)) return a.is(kString) ? a : b;
  if (other.is(kFixed)) return Type::of(kBinary);
  return other.isNested() || isInterval(other) ? std::nullopt : std::optional(other);
}

// Whether the cast keeps different values apart, and with `ordered`, in their order.
bool castKeepsApart(const Type& from, const Type& to, bool ordered) {
  if (to.is(kString)) return from.is(kUuid) || (!ordered && (from.isIntegral() || from.is(kDate)));
  if (to.is(kDouble))
    return from.is(kFloat) || (from.isIntegral() && !from.is(kLong)) ||
           (from.is(kDecimal) && from.precision <= 15);
  if (to.isIntegral()) return from.isIntegral();
  if (to.is(kDecimal))
    return to.scale >= from.scale && to.precision - to.scale >= decimalTypeFor(from).precision - from.scale;
  return (from.is(kDate) && isTimestamp(to)) || (from.is(kFixed) && to.is(kBinary));
}

// Casts `value` and `others` to `common`. Where literals can take the value's own type instead, they do: a
// filter on a column that is not cast reaches the scan.
void castForComparison(const FunctionContext& context, ExprPtr& value, std::span<ExprPtr> others,
                       const Type& common, bool ordered) {
  for (ExprPtr& other : others) other = castTo(context, other, common);
  std::vector<ExprPtr> narrowed;
  if (!sameShape(value->type, common) && castKeepsApart(value->type, common, ordered)) {
    for (const ExprPtr& other : others) {
      if (!isLiteral(other)) break;
      ExprPtr narrow = castTo(context, other, value->type);
      if (!isLiteral(narrow)) break;
      const ExprPtr back = castTo(context, narrow, common);
      if (isLiteral(back) && back->value == other->value) narrowed.push_back(std::move(narrow));
    }
  }
  if (!narrowed.empty() && narrowed.size() == others.size()) {
    std::ranges::copy(narrowed, others.begin());
  } else {
    value = castTo(context, value, common);
  }
}

Op comparisonNamed(std::string_view name) {
  constexpr std::pair<std::string_view, Op> kComparisons[] = {
      {"=", Op::kEqual}, {"==", Op::kEqual},       {"!=", Op::kNotEqual}, {"<>", Op::kNotEqual},
      {"<", Op::kLess},  {"<=", Op::kLessOrEqual}, {">", Op::kGreater},   {">=", Op::kGreaterOrEqual}};
  for (const auto& [spelling, op] : kComparisons) {
    if (spelling == name) return op;
  }
  return Op::kNotDistinct;  // <=> and equal_null
}

ExprPtr resolveComparison(FunctionCall& call) {
  const Op op = comparisonNamed(call.name);
  const bool equality = op == Op::kEqual || op == Op::kNotEqual || op == Op::kNotDistinct;
  for (size_t i = 0; i < 2; ++i) {
    if (equality && !call.ansi() && call.type(i).is(kBoolean) && call.type(1 - i).isNumeric())
      call.cast(i, call.type(1 - i));
    // n > 1.5 is n > 1, which needs no cast of n.
    if (!equality && isLiteral(call.args[i]) && call.type(i).is(kDecimal) && call.type(1 - i).isIntegral()) {
      call.args[i] = call.call((op == Op::kGreater || op == Op::kLessOrEqual) == (i == 1) ? "floor" : "ceil",
                               {call.args[i]});
    }
  }
  coerceForComparison(call.context, call.args[0], call.args[1]);
  if (!equality)
    call.args = {orderingKey(call.context, call.args[0]), orderingKey(call.context, call.args[1])};
  return call.apply(op, call.result);
}

bool isNestedAlike(const Type& a, const Type& b) { return a.isNested() && sameLayout(a, b); }

ExprPtr resolveIn(FunctionCall& call) {
  std::vector<Type> types;
  for (size_t i = 0; i < call.size(); ++i) {
    if (isNestedAlike(call.type(0), call.type(i))) call.cast(i, call.type(0));
    types.push_back(call.type(i));
  }
  const auto common = widerType(call.context.modes, types);
  if (!common) call.mismatch("DATATYPE_MISMATCH.DATA_DIFF_TYPES"_class, "they have no common type");
  checkOrderable(*common, "IN");
  castForComparison(call.context, call.args[0], std::span(call.args).subspan(1), *common, false);
  return call.apply(Op::kIn, call.result);
}

ExprPtr resolveConnective(FunctionCall& call) {
  std::vector<Type> types;
  for (const ExprPtr& arg : call.args) types.push_back(arg->type);
  const auto common = widerType(call.context.modes, types);
  if (!common || !(common->is(kBoolean) || common->is(kNull))) {
    call.mismatch(common ? "DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE"_class
                         : "DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES"_class,
                  "it takes booleans");
  }
  for (size_t i = 0; i < call.size(); ++i) call.cast(i, call.result);
  return call.apply(call.name == "and" ? Op::kAnd : Op::kOr, call.result);
}

ExprPtr resolveCase(FunctionCall& call) {
  const auto isCondition = [&](size_t i) { return i % 2 == 0 && i + 1 < call.size(); };
  std::vector<Type> types;
  for (size_t i = 0; i < call.size(); ++i) {
    if (!isCondition(i)) {
      types.push_back(call.type(i));
    } else if (!call.type(i).is(kBoolean) && !call.type(i).is(kNull)) {
      call.mismatch("a condition must be boolean");
    }
  }
  const auto type = widerType(call.context.modes, types);
  if (!type) call.mismatch("DATATYPE_MISMATCH.DATA_DIFF_TYPES"_class, "the results have no common type");
  for (size_t i = 0; i < call.size(); ++i) call.cast(i, isCondition(i) ? Type::of(kBoolean) : *type);
  return call.apply(Op::kCase, *type);
}

ExprPtr resolveCoalesce(FunctionCall& call) {
  const Type type = call.widen();
  return call.apply(Op::kCoalesce, type);
}

ExprPtr resolveExtreme(FunctionCall& call) {
  std::vector<Type> types;
  for (const ExprPtr& arg : call.args) types.push_back(arg->type);
  if (!widerType(call.context.modes, types, false))
    call.mismatch("DATATYPE_MISMATCH.DATA_DIFF_TYPES"_class, "they have no common type");
  const Type type = call.widen();
  checkOrderable(type, call.name);
  if (type.isNested())
    return call.call(call.name == "least" ? "array_min" : "array_max", {call.call("array", call.args)});
  // Among floats, the sign of a zero would be lost.
  for (size_t i = 0; type.is(kFloat) && i < call.size(); ++i) call.cast(i, Type::of(kDouble));
  return call.apply(call.name == "least" ? Op::kLeast : Op::kGreatest, type);
}

// decode(value, search, result, search, result... [default])
ExprPtr resolveDecode(FunctionCall& call) {
  std::vector<ExprPtr> branches(call.args.begin() + 1, call.args.end());
  for (size_t i = 0; i + 1 < branches.size(); i += 2)
    branches[i] = call.call("<=>", {call.args[0], branches[i]});
  return call.call("when", std::move(branches));
}

// Bytes whose order is that of the values.
void appendOrderingBytes(std::string& out, const Value& value) {
  const auto appendNumber = [&](Int128 number, int bits) {
    out += static_cast<char>((number >> (bits - 8)) ^ 0x80);
    for (int shift = bits - 16; shift >= 0; shift -= 8) out += static_cast<char>(number >> shift);
  };
  out += value.isNull() ? '\1' : '\2';
  if (const auto* flag = std::get_if<bool>(&value.data)) out += static_cast<char>(*flag);
  if (const auto* integer = std::get_if<int64_t>(&value.data)) appendNumber(*integer, 64);
  if (const auto* unscaled = std::get_if<Int128>(&value.data)) appendNumber(*unscaled, 128);
  if (const auto* real = std::get_if<double>(&value.data)) {
    const auto size = std::isnan(*real) ? INT64_MAX : std::bit_cast<int64_t>(std::abs(*real));
    appendNumber(*real < 0 ? -size : size, 64);
  }
  if (const auto* text = std::get_if<std::string>(&value.data)) {
    for (const char c : *text)
      out.append(c == '\0' ? std::string_view("\0\xff", 2) : std::string_view(&c, 1));
    out.append(2, '\0');
  }
  if (const auto* items = std::get_if<Value::Items>(&value.data)) {
    for (const Value& item : *items) appendOrderingBytes(out, item);
    out += '\0';
  }
}

constexpr Definition kLogic[] = {
    {"= == != <> < <= > >= <=> equal_null", "any, any -> boolean", resolveComparison},
    {"in", "any, any, any... -> boolean", resolveIn},
    {"between", "any, any, any",
     [](FunctionCall& c) {
       return c.call("and", {c.call(">=", {c.args[0], c.args[1]}), c.call("<=", {c.args[0], c.args[2]})});
     }},
    {"and or", "any, any... -> boolean", resolveConnective},
    {"not !", "boolean -> boolean", Op::kNot},
    {"isnull", "any -> boolean", Op::kIsNull},
    {"isnotnull", "any -> boolean", Op::kIsNotNull},
    {"when", "any, any, any...", resolveCase},
    {"if", "any, any, any", resolveCase},
    {"coalesce", "any, any...", resolveCoalesce},
    {"ifnull nvl", "any, any", resolveCoalesce},
    {"nvl2", "any, any, any",
     [](FunctionCall& c) { return c.call("if", {c.call("isnotnull", {c.args[0]}), c.args[1], c.args[2]}); }},
    {"nullif", "any, any",
     [](FunctionCall& c) { return c.call("if", {c.call("=", c.args), literal({}, c.type(0)), c.args[0]}); }},
    {"nullifzero", "any", [](FunctionCall& c) { return c.call("nullif", {c.args[0], intLiteral(0)}); }},
    {"zeroifnull", "any", [](FunctionCall& c) { return c.call("coalesce", {c.args[0], intLiteral(0)}); }},
    {"decode", "any, any, any, any...", resolveDecode},
    {"greatest least", "any, any, any...", resolveExtreme},
    {"_ordering_key", "",
     [](Row& r) {
       std::string bytes;
       appendOrderingBytes(bytes, r.value(0));
       return valueOf(std::move(bytes));
     }},
};

}  // namespace

Family logicFamily() { return kLogic; }

void coerceForComparison(const FunctionContext& context, ExprPtr& left, ExprPtr& right) {
  const auto common = isNestedAlike(left->type, right->type)
                          ? left->type
                          : comparisonType(context.modes, left->type, right->type);
  if (!common)
    fail("DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES"_class, "cannot compare {} with {}", sqlTypeName(left->type),
         sqlTypeName(right->type));
  checkOrderable(*common, "a comparison");
  const bool swapped = isLiteral(left);
  castForComparison(context, swapped ? right : left, {swapped ? &left : &right, 1}, *common, true);
}

ExprPtr orderingKey(const FunctionContext& context, ExprPtr expr) {
  expr = collationKey(std::move(expr));
  if (!expr->type.isNested()) return expr;
  return kernelCall(context, "_ordering_key", {std::move(expr)}, Type::of(kBinary));
}

}  // namespace sandur::dialect
