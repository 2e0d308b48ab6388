#include <algorithm>
#include <set>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "dialect/analyze/aggregation.h"
#include "dialect/analyze/expressions.h"
#include "dialect/analyze/input_files.h"
#include "dialect/analyze/named_arguments.h"
#include "dialect/analyze/routines.h"
#include "dialect/analyze/time_windows.h"
#include "dialect/analyze/user_calls.h"
#include "dialect/analyze/within_group.h"
#include "dialect/functions/collation_rules.h"
#include "dialect/operations.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

[[noreturn]] void refuseCall(const sql::Expr& call, std::string_view reason) {
  sql::failAt(ErrorCode::kAnalysis, call.position, fmt::format("{}() {}", call.name.back(), reason));
}

[[noreturn]] void refuseCall(ErrorClass errorClass, const sql::Expr& call, std::string_view reason) {
  sql::failAt(errorClass, call.position, fmt::format("{}() {}", call.name.back(), reason));
}

// The name that struct() gives to a field made of `arg`.
std::string argumentName(const sql::Expr& arg) {
  using enum sql::Expr::Kind;
  if (arg.kind == kName || arg.kind == kField || arg.kind == kAlias) return arg.name.back();
  if (arg.kind == kCall && arg.name[0] == ":" && arg.args.size() > 2) return arg.args[2]->value.asString();
  const bool byKey =
      arg.kind == kSubscript && arg.args[1]->kind == kLiteral && arg.args[1]->type.is(TypeKind::kString);
  return byKey ? arg.args[1]->value.asString() : "";
}

Argument lambdaArgument(const sql::Expr& lambda, const Scope& scope) {
  std::set<std::string> names;
  for (const std::string& name : lambda.name) {
    if (!names.insert(toLower(name)).second) {
      sql::failAt("INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES"_class, lambda.position,
                  fmt::format("The lambda has two parameters named {}", name));
    }
  }
  const auto body = [&lambda, scope](const std::vector<ExprPtr>& parameters) {
    Scope inside = scope;
    for (size_t i = 0; i < lambda.name.size(); ++i)
      inside.lambdaParameters.push_back({lambda.name[i], parameters.at(i)});
    return resolveExpr(*lambda.args[0], inside);
  };
  return {.parameterCount = lambda.name.size(), .body = body};
}

// A plan has no subquery inside a lambda, so each is computed around the call and named by a parameter.
ExprPtr liftSubqueries(const ExprPtr& call) {
  std::set<ColumnId> parameters;
  anyNode(call, [&](const Expr& node) {
    parameters.insert(node.parameters.begin(), node.parameters.end());
    return false;
  });
  const ColumnId variable = newColumnId();
  std::vector<ExprPtr> subqueries;
  std::vector<Field> fields;
  const ExprPtr body = replaceNodes(call, [&](const ExprPtr& node) -> ExprPtr {
    if (!node->subquery) return nullptr;
    if (std::ranges::any_of(freeColumns(node), [&](ColumnId id) { return parameters.contains(id); })) {
      fail(ErrorCode::kUnsupported, "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION"_class,
           "A subquery that reads a lambda's parameter is not supported");
    }
    subqueries.push_back(node);
    fields.push_back({.type = node->type});
    return structField(columnRef(variable, Type::structOf(fields)), fields.size() - 1);
  });
  if (subqueries.empty()) return call;
  const Type row = Type::structOf(fields);
  const ExprPtr computed = operation(Op::kArray, {makeStruct(std::move(subqueries), row)}, Type::listOf(row));
  const ExprPtr results =
      operation(Op::kTransform, {computed, lambda({variable}, body)}, Type::listOf(call->type));
  return operation(Op::kElement, {results, wholeNumber(1)}, call->type);
}

// Iceberg's functions are system.bucket and the like, with or without a catalog in front.
std::string functionName(const sql::Expr& call) {
  const sql::Name& name = call.name;
  if (name.size() == 1) return name[0];
  return toLower(join({name.end() - (name.size() == 3 ? 2 : std::ssize(name)), name.end()}, "."));
}

ExprPtr applyFunction(const sql::Expr& call, const Scope& scope) {
  if (const auto user = userFunctionOf(call, scope.functions())) return resolveUserCall(user, call, scope);
  std::vector<Argument> arguments = resolveArguments(call, scope);
  std::string name = functionName(call);
  applyWithinGroup(call, scope, name, arguments);
  ExprPtr result;
  withPosition(call.position, [&] {
    const bool hasLambda =
        std::ranges::any_of(arguments, [](const Argument& argument) { return !argument.value; });
    result = resolveFunction(scope.functions(), name, std::move(arguments),
                             {call.distinct, call.ignoreNulls, call.window != nullptr});
    if (hasLambda) result = liftSubqueries(result);
  });
  return writtenCall(scope.functions(), name, std::move(result));
}

// The arguments of an aggregate or window call read the input's rows, not the select list.
Scope argumentScope(const Scope& scope, std::string_view clause) {
  const bool inList =
      scope.itemRule == Scope::ItemRule::kLateral || scope.itemRule == Scope::ItemRule::kInCall;
  return {.environment = scope.environment,
          .columns = scope.columns,
          .clause = clause,
          .items = inList ? scope.items : nullptr,
          .itemRule = Scope::ItemRule::kInCall,
          .notes = scope.notes,
          .forms = scope.forms,
          .ifAggregate = scope.ifAggregate};
}

constexpr std::string_view kFilterClause = "FILTER";

ExprPtr resolveAggregateFilter(const sql::Expr& filter, const Scope& scope) {
  Scope inside = argumentScope(scope, kFilterClause);
  inside.ifAggregate = "INVALID_AGGREGATE_FILTER.CONTAINS_AGGREGATE"_class;
  ExprPtr condition = resolveCondition(filter, inside, "INVALID_AGGREGATE_FILTER.NOT_BOOLEAN"_class);
  if (!isDeterministic(condition)) {
    sql::failAt("INVALID_AGGREGATE_FILTER.NON_DETERMINISTIC"_class, filter.position,
                "FILTER cannot take a random value. Compute that in a subquery");
  }
  return condition;
}

ExprPtr resolveAggregateCall(const sql::Expr& call, const Scope& scope) {
  Scope inside = argumentScope(scope, "the argument of another aggregate function");
  inside.ifAggregate = "NESTED_AGGREGATE_FUNCTION"_class;
  Call result{.expr = applyFunction(call, inside), .distinct = call.distinct};
  if (!isDeterministic(result.expr)) {
    refuseCall("AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION"_class, call,
               "cannot take a random value. Non-deterministic values belong in a subquery");
  }
  if (call.filter) result.filter = resolveAggregateFilter(*call.filter, scope);
  std::set<ColumnId> read;
  forEachExpr(result, [&](ExprPtr& part) { read.merge(freeColumns(part)); });
  // An aggregate of outer columns alone belongs to the outer query.
  const Scope* owner = &scope;
  const auto isOwn = [&](ColumnId id) { return owner->hasColumn(id); };
  while (!read.empty() && owner->environment.outer && std::ranges::none_of(read, isOwn)) {
    owner = owner->environment.outer;
  }
  if (!owner->aggregation)
    refuseCall(owner == &scope ? scope.ifAggregate
                               : "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.CORRELATED_REFERENCE"_class,
               call, fmt::format("is an aggregate function, and is not allowed in {}", owner->clause));
  if (std::ranges::any_of(read, [&](ColumnId id) { return owner->aggregation->isCall(id); }))
    refuseCall("NESTED_AGGREGATE_FUNCTION"_class, call, "cannot take another aggregate function");
  return owner->aggregation->addCall(std::move(result));
}

ExprPtr resolveWindowCall(const sql::Expr& call, const Scope& scope, FunctionKind kind) {
  if (!scope.windows) {
    refuseCall(scope.clause == kFilterClause ? "INVALID_AGGREGATE_FILTER.CONTAINS_WINDOW_FUNCTION"_class
                                             : "UNSUPPORTED_EXPR_FOR_OPERATOR"_class,
               call, fmt::format("with OVER is not allowed in {}", scope.clause));
  }
  if (call.distinct)
    refuseCall("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED"_class, call, "with OVER takes no DISTINCT");
  if (call.filter) refuseCall(call, "with OVER takes no FILTER");
  if (kind == FunctionKind::kWindow && call.window->orderBy.empty())
    refuseCall(call, "needs ORDER BY in its window");
  Scope inside = argumentScope(scope, "a window");
  inside.aggregation = scope.aggregation;
  inside.windows = scope.windows;
  Call result{
      .id = newColumnId(), .expr = applyFunction(call, inside), .window = resolveWindow(call, inside)};
  scope.windows->push_back(result);
  return columnRef(result.id, result.expr->type);
}

// As in Spark with one partition.
ExprPtr resolveIncreasingId(const sql::Expr& call, const Scope& scope) {
  if (!call.args.empty()) refuseCall(call, "takes no arguments");
  if (!scope.windows) refuseCall(call, fmt::format("is not supported in {}", scope.clause));
  const ExprPtr id = operation(Op::kRowPosition, {}, Type::of(TypeKind::kLong));
  scope.windows->push_back({.id = newColumnId(), .expr = id, .window = Window{}});
  return columnRef(scope.windows->back().id, id->type);
}

ExprPtr resolveGroupingCall(const sql::Expr& call, const Scope& scope) {
  if (!scope.aggregation)
    refuseCall("UNSUPPORTED_GROUPING_EXPRESSION"_class, call,
               fmt::format("is not allowed in {}", scope.clause));
  std::vector<ExprPtr> keys;
  for (const sql::ExprPtr& arg : call.args)
    keys.push_back(resolveExpr(*arg, argumentScope(scope, "grouping()")));
  return scope.aggregation->addGrouping(std::move(keys), call.name[0] == "grouping_id", call.position);
}

}  // namespace

std::vector<Argument> resolveArguments(const sql::Expr& call, const Scope& scope) {
  const sql::Modes& modes = scope.functions().modes;
  if (call.name[0] == "count" && call.args.empty()) {
    if (modes.allowsParameterlessCount) return {{literal({}, {})}};
    refuseCall("WRONG_NUM_ARGS.WITH_SUGGESTION"_class, call, "needs an argument. Write count(*)");
  }
  std::vector<Argument> arguments;
  for (const sql::ExprPtr& arg : positionalArguments(call)) {
    if (arg->kind == sql::Expr::Kind::kLambda) {
      arguments.push_back(lambdaArgument(*arg, scope));
    } else if (isStar(*arg, scope.functions())) {
      const bool ofTable = arg->kind == sql::Expr::Kind::kStar && !arg->name.empty();
      if (call.name[0] == "count" && call.args.size() == 1 && ofTable && !call.distinct &&
          !modes.allowsQualifiedStarInCount) {
        refuseCall(call, "does not take table.*. Write count(*), or list the columns");
      }
      std::vector<std::string> names;
      for (const NamedExpr& column : expandStar(*arg, scope)) {
        arguments.push_back({column.expr, column.name});
        names.push_back(column.name);
      }
      if (scope.notes) (*scope.notes)[arg.get()].text = join(names, ", ");
    } else {
      arguments.push_back({resolveExpr(*arg, scope), argumentName(*arg)});
    }
  }
  return arguments;
}

ExprPtr resolveCall(const sql::Expr& call, const Scope& scope) {
  const std::string name = functionName(call);
  if (name == "grouping" || name == "grouping_id") return resolveGroupingCall(call, scope);
  if (name == "window" || name == "session_window") return resolveTimeWindow(call, scope);
  if (isInputFileFunction(name)) return resolveInputFileCall(call, scope);
  if (name == "monotonically_increasing_id") return resolveIncreasingId(call, scope);
  const BatchFunctionPtr user = userFunctionOf(call, scope.functions());
  const std::optional<FunctionKind> kind = user ? user->kind : functionKind(name);
  if (ExprPtr inlined = trySqlFunction(call, scope, kind.has_value())) return inlined;
  if (!kind) {
    throw errorOfClass(
        ErrorCode::kUnsupported, "UNRESOLVED_ROUTINE"_class,
        fmt::format("The function `{}` is not supported{}; SHOW FUNCTIONS lists those that are", name,
                    didYouMean(name, functionNames())))
        .at(call.position);
  }
  if (kind == FunctionKind::kGenerator) {
    if (call.window)
      refuseCall("UNSUPPORTED_EXPR_FOR_WINDOW"_class, call, "is not supported within a window function");
    const bool takesRows = scope.windows || scope.clause == "FROM" || scope.clause == "LATERAL VIEW";
    refuseCall(takesRows ? "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS"_class
                         : "UNSUPPORTED_GENERATOR.OUTSIDE_SELECT"_class,
               call, "gives rows. It can be a whole select item, or stand in FROM or LATERAL VIEW");
  }
  if (kind == FunctionKind::kAggregate || kind == FunctionKind::kWindow) {
    if (call.window) return resolveWindowCall(call, scope, *kind);
    if (kind == FunctionKind::kWindow)
      refuseCall("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE"_class, call, "needs an OVER clause");
    return resolveAggregateCall(call, scope);
  }
  if (call.window || call.filter || call.distinct || call.ignoreNulls) {
    refuseCall(call.window && call.withinGroup.empty()
                   ? "UNSUPPORTED_EXPR_FOR_WINDOW"_class
                   : "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX"_class,
               call, "is not an aggregate, and takes no OVER, FILTER, DISTINCT or IGNORE NULLS");
  }
  return applyFunction(call, scope);
}

}  // namespace sandur::dialect
