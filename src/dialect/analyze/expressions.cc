#include "dialect/analyze/expressions.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/analyze/aggregation.h"
#include "dialect/analyze/written_forms.h"
#include "dialect/functions/casts.h"
#include "dialect/functions/char_padding.h"
#include "dialect/functions/collation_rules.h"

namespace sandur::dialect {
namespace {

using SqlKind = sql::Expr::Kind;

bool isConnective(const sql::Expr& expr) {
  return expr.kind == SqlKind::kCall && expr.name.size() == 1 && !expr.window && !expr.filter &&
         (expr.name[0] == "and" || expr.name[0] == "or" || expr.name[0] == "not");
}

// The constant of `a = true` or `a = false`, which Spark reads as `a` and `NOT a`.
std::optional<bool> comparedTruth(const sql::Expr& expr) {
  if (expr.kind != SqlKind::kCall || expr.name != sql::Name{"="}) return std::nullopt;
  for (const sql::ExprPtr& arg : expr.args) {
    if (arg->kind == SqlKind::kLiteral && arg->type.is(TypeKind::kBoolean) && !arg->value.isNull()) {
      return arg->value.asBool();
    }
  }
  return std::nullopt;
}

// The parser has bound the others.
[[noreturn]] void failUnbound(const sql::Expr& parameter) {
  fail("UNBOUND_SQL_PARAMETER"_class, "No value was given for {}",
       parameter.name.empty() ? fmt::format("parameter {}", parameter.value.asInt() + 1)
                              : "the parameter :" + parameter.name[0]);
}

// A node whose arguments are plain expressions.
ExprPtr combine(const sql::Expr& expr, std::vector<ExprPtr> args, const AnalysisContext& context) {
  const FunctionContext& functions = context.functions;
  switch (expr.kind) {
    case SqlKind::kTypedText:
      return typedLiteral(functions, expr.type.kind, expr.value.asString(),
                          expr.name == sql::Name{"TIMESTAMP"});
    case SqlKind::kParameter: failUnbound(expr);
    case SqlKind::kCast: return writtenCast(functions, withoutCharLength(args[0]), expr.type, false);
    case SqlKind::kTryCast: return writtenCast(functions, withoutCharLength(args[0]), expr.type, true);
    case SqlKind::kCase: return callFunction(functions, "when", std::move(args));
    case SqlKind::kField:
      args.push_back(literal(Value::ofString(expr.name[0]), Type::of(TypeKind::kString)));
      [[fallthrough]];
    case SqlKind::kSubscript: return callFunction(functions, "[]", std::move(args));
    case SqlKind::kAlias: return args[0];
    default: return callFunction(functions, expr.name[0], std::move(args));
  }
}

// In HAVING, an expression that is grouped by means that key, even where aliases have its columns' names.
ExprPtr asGroupingKey(const sql::Expr& expr, const Scope& scope) {
  const std::function<bool(const sql::Expr&)> isPlain = [&](const sql::Expr& node) {
    return !node.query &&
           std::ranges::all_of(node.args, [&](const sql::ExprPtr& arg) { return isPlain(*arg); });
  };
  if (!isPlain(expr)) return nullptr;
  try {
    ExprPtr key =
        resolveExpr(expr, {.environment = scope.environment, .columns = scope.columns, .forms = scope.forms});
    return scope.aggregation->groupsBy(key) ? key : nullptr;
  } catch (const Error&) {
    return nullptr;  // it needs the aliases or aggregates
  }
}

ExprPtr resolveAt(const sql::Expr& expr, const Scope& scope, Polarity polarity);

ExprPtr resolveNode(const sql::Expr& expr, const Scope& around, Polarity polarity) {
  if (expr.kind == SqlKind::kLiteral) return writtenLiteral(around.functions(), expr.value, expr.type);
  if (expr.kind == SqlKind::kName) return resolveName(expr, around);
  if (around.items && around.itemRule == Scope::ItemRule::kHaving) {
    if (ExprPtr key = asGroupingKey(expr, around)) return key;
  }
  Scope scope = around;
  scope.environment.depth = around.environment.deeper(expr.position).depth;
  switch (expr.kind) {
    case SqlKind::kStar:
      sql::failAt("INVALID_USAGE_OF_STAR_OR_REGEX"_class, expr.position, "* is not allowed here");
    case SqlKind::kLambda:
      sql::failAt(ErrorCode::kAnalysis, expr.position, "A lambda can only be the argument of a function");
    case SqlKind::kNamedArgument:
      sql::failAt(
          "NAMED_PARAMETERS_NOT_SUPPORTED"_class, expr.position,
          fmt::format("The named argument {} is not supported here. Give it by position", expr.name[0]));
    case SqlKind::kScalarSubquery:
    case SqlKind::kExists:
    case SqlKind::kInSubquery: return resolveSubquery(expr, scope, polarity);
    default: break;
  }
  if (isConnective(expr)) {
    polarity.negated ^= expr.name[0] == "not";
  } else if (const std::optional<bool> truth = comparedTruth(expr)) {
    polarity.negated ^= !*truth;
  } else if (expr.kind == SqlKind::kCall) {
    return resolveCall(expr, scope);
  } else {
    polarity = {};
  }
  std::vector<ExprPtr> args;
  for (const sql::ExprPtr& arg : expr.args) args.push_back(resolveAt(*arg, scope, polarity));
  ExprPtr result;
  withPosition(expr.position, [&] { result = combine(expr, std::move(args), scope.environment.context); });
  return result;
}

ExprPtr resolveAt(const sql::Expr& expr, const Scope& scope, Polarity polarity) {
  ExprPtr result = resolveNode(expr, scope, polarity);
  if (scope.notes) (*scope.notes)[&expr].resolved = result;
  if (scope.forms) scope.forms->record(expr, result);
  return result;
}

}  // namespace

ExprPtr resolveExpr(const sql::Expr& expr, const Scope& scope) { return resolveAt(expr, scope, {}); }

ExprPtr resolveHaving(const sql::Expr& expr, const Scope& scope) {
  ExprPtr condition = resolveAt(expr, scope, {.inCondition = true});
  withPosition(expr.position,
               [&] { condition = castTo(scope.functions(), condition, Type::of(TypeKind::kBoolean)); });
  return condition;
}

ExprPtr resolveCondition(const sql::Expr& expr, const Scope& scope, ErrorClass ifNotBoolean) {
  ExprPtr condition = resolveAt(expr, scope, {.inCondition = true});
  if (!condition->type.is(TypeKind::kBoolean)) {
    sql::failAt(ifNotBoolean, expr.position,
                fmt::format("A condition must be boolean, not {}", sqlTypeName(condition->type)));
  }
  return condition;
}

ExprPtr resolveConstant(const sql::Expr& expr, const Environment& environment, std::string_view what) {
  const ExprPtr resolved = resolveExpr(expr, {.environment = environment, .clause = "a constant"});
  std::optional<Value> value;
  withPosition(expr.position, [&] { value = constantValue(environment.functions(), resolved); });
  if (!value) sql::failAt(ErrorCode::kAnalysis, expr.position, fmt::format("{} must be constant", what));
  return literal(std::move(*value), resolved->type);
}

ExprPtr analyzeExpression(const sql::Expr& expr, const std::vector<ScopeColumn>& columns,
                          const AnalysisContext& context) {
  return resolveExpr(expr, {.environment = {context}, .columns = columns});
}

ExprPtr analyzeCondition(const sql::Expr& expr, const std::vector<ScopeColumn>& columns,
                         const AnalysisContext& context) {
  return resolveCondition(expr, {.environment = {context},
                                 .columns = columns,
                                 .clause = "a condition",
                                 .ifAggregate = "INVALID_WHERE_CONDITION"_class});
}

ExprPtr analyzeConstant(const sql::Expr& expr, const AnalysisContext& context) {
  return resolveConstant(expr, {context}, "This value");
}

}  // namespace sandur::dialect
