#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/strings.h"
#include "dialect/functions/casts.h"
#include "dialect/functions/functions.h"
#include "dialect/functions/kernel.h"
#include "dialect/functions/types.h"
#include "dialect/functions/values/value_of.h"
#include "dialect/operations.h"
#include "sandur/error.h"
#include "table/value_text.h"

// How the files of families/ define functions.
namespace sandur::dialect {

// A call whose arguments have been cast to fit a definition's parameters.
struct FunctionCall {
  const FunctionContext& context;
  std::string_view name;
  std::vector<ExprPtr> args;  // null for a lambda
  const std::vector<Argument>& written;
  CallOptions options;
  size_t overload = 0;
  Type result;  // as the signature declares it

  size_t size() const { return args.size(); }
  const Type& type(size_t index) const { return args[index]->type; }
  void cast(size_t index, const Type& type) { args[index] = castTo(context, args[index], type); }
  // Casts args[first], args[first + step]... to their wider type, and returns that.
  Type widen(size_t first = 0, size_t step = 1);
  // Throws unless the argument is the same for all rows.
  Value constant(size_t index, ErrorClass otherwise = "DATATYPE_MISMATCH.NON_FOLDABLE_INPUT"_class) const;
  bool ansi() const { return context.modes.ansi; }

  // As the definition that fits says.
  ExprPtr compute();
  // An operation, or the definition's kernel, over `args`.
  ExprPtr apply(Op op, const Type& type) const { return operation(op, args, type); }
  ExprPtr kernel(const Type& type) const { return kernelCall(context, name, args, type, overload); }
  ExprPtr call(std::string_view function, std::vector<ExprPtr> arguments) const {
    return callFunction(context, function, std::move(arguments));
  }

  // Of the class DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE, unless another is given.
  [[noreturn]] void mismatch(std::string_view reason, std::optional<SqlPosition> named = {}) const;
  [[noreturn]] void mismatch(ErrorClass errorClass, std::string_view reason,
                             std::optional<SqlPosition> named = {}) const;
  [[noreturn]] void unsupported(std::string_view form) const;
};

using Resolver = ExprPtr (*)(FunctionCall&);
enum NullArguments : uint8_t { kNullGivesNull, kTakesNulls };

// One overload. A call takes the first whose parameters accept its arguments as they are, or else the first
// that Spark's implicit casts can reach.
//
// `names` are separated by spaces; one that starts with "_" is not for users. A `signature` reads like
// "string|binary, int, int? -> $1". A parameter is a type, or one of any, lambda, numeric, integral, decimal,
// array, map, struct, ntz, ym, dt and calendar (the intervals), or local: a timestamp as the session's clock
// shows it. "?" marks it optional, "..." any number of them, and "=" before it one that takes no implicit
// cast but that of a NULL. The result is a type, or that of an argument; a resolver may give another.
//
// The last column says how to compute the call: by one operation over its arguments; by a kernel; or by a
// resolver, which composes operations and other functions, and may call the kernel beside it.
struct Definition {
  std::string_view names;
  std::string_view signature;
  Op op{};
  Resolver resolve = nullptr;
  Kernel kernel = nullptr;
  NullArguments nulls = kNullGivesNull;

  constexpr Definition(std::string_view names, std::string_view signature, Op op)
      : names(names), signature(signature), op(op) {}
  constexpr Definition(std::string_view names, std::string_view signature, Kernel kernel,
                       NullArguments nulls = kNullGivesNull)
      : names(names), signature(signature), kernel(kernel), nulls(nulls) {}
  constexpr Definition(std::string_view names, std::string_view signature, Resolver resolve,
                       Kernel kernel = nullptr, NullArguments nulls = kNullGivesNull)
      : names(names), signature(signature), resolve(resolve), kernel(kernel), nulls(nulls) {}
};

using Family = std::span<const Definition>;
Family aggregateFamily();
Family arithmeticFamily();
Family arrayFamily();
Family arraySetFamily();
Family bitmapFamily();
Family bitmapAggregateFamily();
Family castFamily();
Family characterFamily();
Family cipherFamily();
Family collatedStringFamily();
Family collationFamily();
Family collationListFamily();
Family csvFamily();
Family datetimeFamily();
Family datetimeArithmeticFamily();
Family datetimeMakingFamily();
Family encodingFamily();
Family formattingFamily();
Family generatorFamily();
Family geospatialFamily();
Family hashFamily();
Family jsonFamily();
Family lambdaFamily();
Family logicFamily();
Family mapFamily();
Family mathFamily();
Family orderedAggregateFamily();
Family patternFamily();
Family sentenceFamily();
Family sequenceFamily();
Family sessionFamily();
Family sketchFamily();
Family sketchAggregateFamily();
Family statisticsFamily();
Family stringFamily();
Family summaryFamily();
Family timeFamily();
Family timeWindowFamily();
Family topItemFamily();
Family topItemAggregateFamily();
Family transformFamily();
Family urlFamily();
Family variantFamily();
Family variantAggregateFamily();
Family variantGeneratorFamily();
Family windowFamily();
Family xmlFamily();
Family xpathFamily();

struct Overload {
  const Definition* definition;
  FunctionKind kind;
};
const std::vector<Overload>& definitionsOf(std::string_view name);

// Casts the arguments of `call` and sets its result, if they fit. Only with `implicit` may types change.
bool fitSignature(FunctionCall& call, std::string_view signature, bool implicit);

bool takesCount(std::string_view signature, size_t count);

inline bool isLiteral(const ExprPtr& expr) { return expr->kind == Expr::Kind::kLiteral; }
inline ExprPtr intLiteral(int64_t value) { return literal(valueOf(value), Type::of(TypeKind::kInt)); }
inline ExprPtr boolLiteral(bool value) { return literal(valueOf(value), Type::of(TypeKind::kBoolean)); }
inline ExprPtr stringLiteral(std::string_view text) {
  return literal(valueOf(text), Type::of(TypeKind::kString));
}

}  // namespace sandur::dialect
