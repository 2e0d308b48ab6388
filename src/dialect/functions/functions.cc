#include "dialect/functions/functions.h"

#include <algorithm>
#include <unordered_map>

#include "dialect/batch_calls.h"
#include "dialect/functions/char_padding.h"
#include "dialect/functions/collation_rules.h"
#include "dialect/functions/definition.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

using OverloadsByName = std::unordered_map<std::string_view, std::vector<Overload>>;

void addFamilies(OverloadsByName& index, FunctionKind kind, std::initializer_list<Family> families) {
  for (const Family family : families) {
    for (const Definition& definition : family) {
      for (std::string_view names = definition.names; !names.empty();) {
        const std::string_view name = names.substr(0, names.find(' '));
        index[name].push_back({&definition, kind});
        names.remove_prefix(std::min(name.size() + 1, names.size()));
      }
    }
  }
}

const OverloadsByName& overloadsByName() {
  static const OverloadsByName index = [] {
    OverloadsByName result;
    addFamilies(result, FunctionKind::kScalar,
                {castFamily(),       logicFamily(),      arithmeticFamily(), mathFamily(),
                 stringFamily(),     characterFamily(),  patternFamily(),    encodingFamily(),
                 formattingFamily(), hashFamily(),       datetimeFamily(),   datetimeArithmeticFamily(),
                 arrayFamily(),      arraySetFamily(),   sequenceFamily(),   mapFamily(),
                 lambdaFamily(),     jsonFamily(),       sessionFamily(),    cipherFamily(),
                 csvFamily(),        transformFamily(),  urlFamily(),        bitmapFamily(),
                 sentenceFamily(),   timeWindowFamily(), xpathFamily()});
    addFamilies(result, FunctionKind::kAggregate,
                {aggregateFamily(), statisticsFamily(), bitmapAggregateFamily(), summaryFamily()});
    addFamilies(result, FunctionKind::kScalar, {topItemFamily()});
    addFamilies(result, FunctionKind::kAggregate, {topItemAggregateFamily()});
    addFamilies(result, FunctionKind::kScalar,
                {variantFamily(), xmlFamily(), sketchFamily(), geospatialFamily()});
    addFamilies(result, FunctionKind::kAggregate, {variantAggregateFamily(), sketchAggregateFamily()});
    addFamilies(result, FunctionKind::kScalar, {datetimeMakingFamily(), timeFamily()});
    addFamilies(result, FunctionKind::kWindow, {windowFamily()});
    addFamilies(result, FunctionKind::kGenerator, {generatorFamily(), variantGeneratorFamily()});
    addFamilies(result, FunctionKind::kScalar, {collationFamily(), collatedStringFamily()});
    addFamilies(result, FunctionKind::kAggregate, {orderedAggregateFamily()});
    addFamilies(result, FunctionKind::kGenerator, {collationListFamily()});
    return result;
  }();
  return index;
}

bool canIgnoreNulls(std::string_view name) {
  constexpr std::string_view kNames[] = {"first",     "first_value", "last", "last_value",
                                         "any_value", "nth_value",   "lag",  "lead"};
  return std::ranges::find(kNames, name) != std::end(kNames);
}

}  // namespace

const std::vector<Overload>& definitionsOf(std::string_view name) {
  const auto found = overloadsByName().find(name);
  if (found == overloadsByName().end()) {
    fail(ErrorCode::kUnsupported, "UNRESOLVED_ROUTINE"_class,
         "the function `{}` is not supported; SHOW FUNCTIONS lists those that are", name);
  }
  return found->second;
}

std::optional<FunctionKind> functionKind(std::string_view name) {
  const auto found = overloadsByName().find(name);
  if (found == overloadsByName().end() || name.starts_with('_')) return std::nullopt;
  return found->second.front().kind;
}

ExprPtr FunctionCall::compute() {
  const Definition& definition = *definitionsOf(name)[overload].definition;
  if (definition.resolve != nullptr) return definition.resolve(*this);
  return definition.kernel != nullptr ? kernel(result) : apply(definition.op, result);
}

ExprPtr resolveFunction(const FunctionContext& context, std::string_view name,
                        std::vector<Argument> arguments, const CallOptions& options) {
  const std::vector<Overload>& overloads = definitionsOf(name);
  FunctionCall call{context, name, {}, arguments, options};
  for (const Argument& argument : arguments) call.args.push_back(argument.value);
  resolveCharArguments(context, name, call.args);
  if (options.ignoreNulls && !canIgnoreNulls(name)) call.mismatch("it has no IGNORE NULLS");
  for (const bool implicit : {false, true}) {
    for (call.overload = 0; call.overload < overloads.size(); ++call.overload) {
      const Definition& definition = *overloads[call.overload].definition;
      if (!fitSignature(call, definition.signature, implicit)) continue;
      return involvesCollations(call) ? computeWithCollations(call) : call.compute();
    }
  }
  std::vector<std::string> forms;
  bool countFits = false;
  bool takesLambda = false;
  for (const Overload& overload : overloads) {
    const std::string_view signature = overload.definition->signature;
    forms.push_back(fmt::format("({})", trim(signature.substr(0, signature.find("->")))));
    std::erase(forms.back(), '=');
    takesLambda |= signature.find("lambda") != std::string_view::npos;
    countFits |= takesCount(signature, call.size());
  }
  if (!takesLambda && std::ranges::find(call.args, nullptr) != call.args.end())
    call.mismatch("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION"_class, "it takes no lambda");
  if (!countFits) call.mismatch("WRONG_NUM_ARGS.WITHOUT_SUGGESTION"_class, "it takes " + join(forms, " or "));
  call.mismatch("it takes " + join(forms, " or "));
}

ExprPtr callFunction(const FunctionContext& context, std::string_view name, std::vector<ExprPtr> arguments) {
  std::vector<Argument> plain;
  for (ExprPtr& argument : arguments) plain.push_back({.value = std::move(argument)});
  return resolveFunction(context, name, std::move(plain));
}

std::vector<std::string> functionNames() {
  // These depend on the query around them, so the analyzer resolves them itself.
  std::vector<std::string> names = {"cast",
                                    "grouping",
                                    "grouping_id",
                                    "input_file_block_length",
                                    "input_file_block_start",
                                    "input_file_name",
                                    "monotonically_increasing_id",
                                    "session_window",
                                    "window"};
  for (const auto& [name, overloads] : overloadsByName()) {
    if (!name.starts_with('_') && name != "[]" && name != ":") names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::optional<Value> constantValue(const FunctionContext& context, const ExprPtr& expr) {
  if (isLiteral(expr)) return expr->value;
  const bool varies = anyNode(expr, [](const Expr& node) {
    return !node.deterministic || node.subquery || readsManyRows(node) || isBatchCall(node);
  });
  return varies || !freeColumns(expr).empty() ? std::nullopt : std::optional(context.evaluate(expr));
}

}  // namespace sandur::dialect
