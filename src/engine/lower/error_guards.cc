#include "engine/lower/error_guards.h"

#include <algorithm>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/function/lambda_functions.hpp>
#include <duckdb/main/database.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/optimizer/matcher/expression_matcher.hpp>
#include <duckdb/optimizer/optimizer.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/optimizer/rule.hpp>
#include <duckdb/planner/expression/list.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/logical_any_join.hpp>
#include <duckdb/planner/operator/logical_comparison_join.hpp>
#include <duckdb/planner/operator/logical_filter.hpp>

#include "engine/native/arithmetic_functions.h"
#include "engine/native/batch_functions.h"
#include "engine/native/conditions_in_turn.h"
#include "engine/native/kernel_function.h"
#include "engine/native/try_function.h"

namespace sandur::engine {
namespace {

using duckdb::Expression;
using duckdb::ExpressionClass;
using duckdb::ExpressionType;
using duckdb::LogicalOperator;
using duckdb::LogicalOperatorType;
using duckdb::make_uniq;
using BoundExpr = duckdb::unique_ptr<Expression>;
using BoundPlan = duckdb::unique_ptr<LogicalOperator>;

// In the place of a function's mark, while it is hidden.
constexpr const char* kHiddenMark = "fallible";
// In the place of a cast to a narrower integer, which DuckDB always takes to be able to fail. Its second
// argument gives only the type.
constexpr const char* kNarrowFunction = "sandur_narrow";

const duckdb::BoundFunctionExpression* asBoundCall(const Expression& expr) {
  return expr.GetExpressionClass() == ExpressionClass::BOUND_FUNCTION
             ? &expr.Cast<duckdb::BoundFunctionExpression>()
             : nullptr;
}

// DuckDB's iterators do not enter it.
BoundExpr* lambdaBodyOf(const Expression& expr) {
  const auto* call = asBoundCall(expr);
  auto* lambda = call == nullptr ? nullptr : dynamic_cast<duckdb::ListLambdaBindData*>(call->bind_info.get());
  return lambda != nullptr && lambda->lambda_expr ? &lambda->lambda_expr : nullptr;
}

bool anyBoundNode(const Expression& expr, bool (*test)(const Expression&)) {
  const BoundExpr* body = lambdaBodyOf(expr);
  bool found = test(expr) || (body != nullptr && anyBoundNode(**body, test));
  duckdb::ExpressionIterator::EnumerateChildren(
      expr, [&](const Expression& child) { found = found || anyBoundNode(child, test); });
  return found;
}

bool anyBoundNode(LogicalOperator& op, bool (*test)(const Expression&)) {
  bool found = false;
  duckdb::LogicalOperatorVisitor::EnumerateExpressions(
      op, [&](BoundExpr* expr) { found = found || anyBoundNode(**expr, test); });
  return found ||
         std::ranges::any_of(op.children, [&](const BoundPlan& child) { return anyBoundNode(*child, test); });
}

bool hasAnsiErrors(const Expression& node) {
  const auto* call = asBoundCall(node);
  return call != nullptr && (call->function.name.starts_with(kExactPrefix) || isAnsiKernel(*call));
}

// An overflow is too rare to slow a join down for.
bool failsOnCommonValues(const Expression& node) {
  const auto* call = asBoundCall(node);
  return call != nullptr && (call->function.name == "sandur_exact_divide" || isAnsiKernel(*call));
}

bool isAttempt(const Expression& node) { return node.GetExpressionType() == ExpressionType::OPERATOR_TRY; }

bool isHidden(const Expression& node) {
  const auto* call = asBoundCall(node);
  return call != nullptr &&
         (call->function.extra_info == kHiddenMark || call->function.name == kNarrowFunction);
}

BoundExpr onlyWhere(BoundExpr condition, BoundExpr value) {
  auto none = make_uniq<duckdb::BoundConstantExpression>(duckdb::Value(value->return_type));
  return make_uniq<duckdb::BoundCaseExpression>(std::move(condition), std::move(value), std::move(none));
}

// Some of DuckDB's rules compute a constant and let its error through, though no row may reach it. They leave
// a volatile one alone.
void foldOrKeep(duckdb::ClientContext& context, BoundExpr& expr) {
  duckdb::ExpressionIterator::EnumerateChildren(*expr, [&](BoundExpr& child) { foldOrKeep(context, child); });
  const auto* call = asBoundCall(*expr);
  if (call == nullptr || call->function.GetErrorMode() == duckdb::FunctionErrors::CANNOT_ERROR ||
      !call->IsFoldable())
    return;
  if (duckdb::Value value; duckdb::ExpressionExecutor::TryEvaluateScalar(context, *expr, value)) {
    expr = make_uniq<duckdb::BoundConstantExpression>(std::move(value));
  } else {
    expr->Cast<duckdb::BoundFunctionExpression>().function.SetVolatile();
  }
}

void foldOrKeep(duckdb::ClientContext& context, LogicalOperator& op) {
  for (const BoundPlan& child : op.children) foldOrKeep(context, *child);
  duckdb::LogicalOperatorVisitor::EnumerateExpressions(op,
                                                       [&](BoundExpr* expr) { foldOrKeep(context, *expr); });
}

// The same for a constant that the optimizer makes: to see whether a filter drops the rows that an outer join
// has padded, it computes the filter with NULL for their columns.
class KeepFailingConstants final : public duckdb::Rule {
 public:
  explicit KeepFailingConstants(duckdb::ExpressionRewriter& rewriter) : Rule(rewriter) {
    root = make_uniq<duckdb::FoldableConstantMatcher>();
  }

  BoundExpr Apply(LogicalOperator& /*op*/, duckdb::vector<duckdb::reference<Expression>>& bindings,
                  bool& /*changed*/, bool /*isRoot*/) override {
    Expression& constant = bindings[0];
    duckdb::Value value;
    if (anyBoundNode(constant, isHidden) &&
        !duckdb::ExpressionExecutor::TryEvaluateScalar(GetContext(), constant, value))
      keep(constant);
    return nullptr;
  }

 private:
  static void keep(Expression& expr) {
    if (isHidden(expr)) expr.Cast<duckdb::BoundFunctionExpression>().function.SetVolatile();
    duckdb::ExpressionIterator::EnumerateChildren(expr, [](Expression& child) { keep(child); });
  }
};

// DuckDB makes a join of a long IN list, and so computes the value for all rows. A list of more candidates is
// too slow to search for each row.
void searchInPlace(duckdb::Optimizer& optimizer, BoundExpr& in) {
  constexpr size_t kFewestJoined = 5;
  constexpr size_t kMostSearched = 1000;
  auto& operands = in->Cast<duckdb::BoundOperatorExpression>().children;
  const size_t count = operands.size() - 1;
  if (count < kFewestJoined || count > kMostSearched || operands[0]->return_type.IsNested() ||
      !anyBoundNode(*operands[0], hasAnsiErrors)) {
    return;
  }
  duckdb::vector<duckdb::Value> candidates(count);
  for (size_t i = 0; i < count; ++i) {
    const Expression& candidate = *operands[i + 1];
    if (!candidate.IsFoldable() ||
        !duckdb::ExpressionExecutor::TryEvaluateScalar(optimizer.context, candidate, candidates[i]))
      return;
  }
  const bool hasNull = std::ranges::any_of(candidates, &duckdb::Value::IsNull);
  auto list = make_uniq<duckdb::BoundConstantExpression>(
      duckdb::Value::LIST(operands[0]->return_type, std::move(candidates)));
  in = optimizer.BindScalarFunction("list_contains", std::move(list), std::move(operands[0]));
  if (hasNull)
    in = onlyWhere(std::move(in), make_uniq<duckdb::BoundConstantExpression>(duckdb::Value::BOOLEAN(true)));
}

// What occurs twice is computed once for all rows, unless it stands in a CASE. This puts `coalesce` in one
// whose condition always holds, but is no constant.
void keepFromSharing(BoundExpr& coalesce) {
  BoundExpr test;
  duckdb::ExpressionIterator::VisitExpression<duckdb::BoundColumnRefExpression>(
      *coalesce, [&](const duckdb::BoundColumnRefExpression& column) { test = column.Copy(); });
  if (!test) return;
  for (int i = 0; i < 2; ++i) {
    auto present = make_uniq<duckdb::BoundOperatorExpression>(ExpressionType::OPERATOR_IS_NOT_NULL,
                                                              duckdb::LogicalType::BOOLEAN);
    present->children.push_back(std::move(test));
    test = std::move(present);
  }
  coalesce = onlyWhere(std::move(test), std::move(coalesce));
}

bool isEquiJoinKey(const Expression& expr) {
  if (expr.GetExpressionType() != ExpressionType::COMPARE_EQUAL) return false;
  const auto& equality = expr.Cast<duckdb::BoundComparisonExpression>();
  return !equality.left->IsFoldable() && !equality.right->IsFoldable();
}

bool isEquiJoinCondition(const duckdb::JoinCondition& condition) {
  return condition.comparison == ExpressionType::COMPARE_EQUAL ||
         condition.comparison == ExpressionType::COMPARE_NOT_DISTINCT_FROM;
}

bool joinsByKey(const LogicalOperator& op) {
  if (op.type == LogicalOperatorType::LOGICAL_COMPARISON_JOIN)
    return std::ranges::any_of(op.Cast<duckdb::LogicalComparisonJoin>().conditions, isEquiJoinCondition);
  return op.type == LogicalOperatorType::LOGICAL_FILTER &&
         (std::ranges::any_of(op.expressions, [](const BoundExpr& expr) { return isEquiJoinKey(*expr); }) ||
          joinsByKey(*op.children[0]));
}

// A hash join computes both sides of `a.x / a.y > b.z` for all rows, where Spark does so for those whose keys
// match. Inside a CASE, the comparison is a filter after the join.
void compareAfterKeys(BoundPlan& op) {
  if (!joinsByKey(*op)) return;
  if (op->type == LogicalOperatorType::LOGICAL_COMPARISON_JOIN) {
    auto& join = op->Cast<duckdb::LogicalComparisonJoin>();
    if (join.join_type != duckdb::JoinType::INNER) return;
    auto filter = make_uniq<duckdb::LogicalFilter>();
    for (duckdb::JoinCondition& condition : std::exchange(join.conditions, {})) {
      if (!isEquiJoinCondition(condition) && (anyBoundNode(*condition.left, failsOnCommonValues) ||
                                              anyBoundNode(*condition.right, failsOnCommonValues))) {
        filter->expressions.push_back(duckdb::JoinCondition::CreateExpression(std::move(condition)));
      } else {
        join.conditions.push_back(std::move(condition));
      }
    }
    if (filter->expressions.empty()) return;
    filter->children.push_back(std::move(op));
    op = std::move(filter);
  }
  for (BoundExpr& expr : op->expressions) {
    if (expr->GetExpressionClass() != ExpressionClass::BOUND_COMPARISON) continue;
    const auto& comparison = expr->Cast<duckdb::BoundComparisonExpression>();
    if (isEquiJoinKey(comparison) ||
        comparison.GetExpressionType() == ExpressionType::COMPARE_NOT_DISTINCT_FROM ||
        comparison.left->IsFoldable() || comparison.right->IsFoldable() ||
        !anyBoundNode(comparison, failsOnCommonValues)) {
      continue;
    }
    expr =
        onlyWhere(std::move(expr), make_uniq<duckdb::BoundConstantExpression>(duckdb::Value::BOOLEAN(true)));
  }
}

void hideMarks(duckdb::Optimizer& optimizer, BoundExpr& expr, bool sharesParts) {
  if (expr->GetExpressionClass() == ExpressionClass::BOUND_AGGREGATE) {
    // The arguments are computed before FILTER is applied.
    auto& aggregate = expr->Cast<duckdb::BoundAggregateExpression>();
    for (BoundExpr& argument : aggregate.children) {
      if (aggregate.filter && !aggregate.filter->IsVolatile() && anyBoundNode(*argument, hasAnsiErrors))
        argument = onlyWhere(aggregate.filter->Copy(), std::move(argument));
    }
  }
  if (expr->GetExpressionType() == ExpressionType::COMPARE_IN) searchInPlace(optimizer, expr);
  duckdb::ExpressionIterator::EnumerateChildren(
      *expr, [&](BoundExpr& child) { hideMarks(optimizer, child, sharesParts); });
  if (expr->GetExpressionClass() == ExpressionClass::BOUND_FUNCTION) {
    duckdb::ScalarFunction& function = expr->Cast<duckdb::BoundFunctionExpression>().function;
    const bool fails =
        function.GetErrorMode() != duckdb::FunctionErrors::CANNOT_ERROR || lambdaBodyOf(*expr) != nullptr;
    if (!fails || function.name == kBatchFunction) return;
    function.SetErrorMode(duckdb::FunctionErrors::CANNOT_ERROR);
    function.extra_info = kHiddenMark;
  } else if (expr->GetExpressionClass() == ExpressionClass::BOUND_CAST) {
    auto& cast = expr->Cast<duckdb::BoundCastExpression>();
    if (!cast.try_cast && cast.return_type.IsIntegral() && cast.child->return_type.IsIntegral() &&
        cast.CanThrow()) {
      expr = optimizer.BindScalarFunction(
          kNarrowFunction, std::move(cast.child),
          make_uniq<duckdb::BoundConstantExpression>(duckdb::Value(cast.return_type)));
    }
  } else if (sharesParts && expr->GetExpressionType() == ExpressionType::OPERATOR_COALESCE) {
    const auto& operands = expr->Cast<duckdb::BoundOperatorExpression>().children;
    if (std::any_of(operands.begin() + 1, operands.end(),
                    [](const BoundExpr& operand) { return anyBoundNode(*operand, hasAnsiErrors); }))
      keepFromSharing(expr);
  }
}

void hideMarks(duckdb::Optimizer& optimizer, BoundPlan& op) {
  for (BoundPlan& child : op->children) hideMarks(optimizer, child);
  const bool sharesParts = op->type == LogicalOperatorType::LOGICAL_PROJECTION ||
                           op->type == LogicalOperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY;
  duckdb::LogicalOperatorVisitor::EnumerateExpressions(
      *op, [&](BoundExpr* expr) { hideMarks(optimizer, *expr, sharesParts); });
  compareAfterKeys(op);
}

// Leaves the conditions that cannot fail, and after them one for all that can.
void takeInTurn(Connective connective, duckdb::vector<BoundExpr>& conditions) {
  const auto safeEnd =
      std::stable_partition(conditions.begin(), conditions.end(),
                            [](const BoundExpr& condition) { return !condition->CanThrow(); });
  if (conditions.end() - safeEnd < 2) return;
  duckdb::vector<BoundExpr> fallible(std::make_move_iterator(safeEnd),
                                     std::make_move_iterator(conditions.end()));
  conditions.erase(safeEnd, conditions.end());
  conditions.push_back(conditionsInTurn(connective, std::move(fallible)));
}

void restoreMarks(duckdb::ClientContext& context, BoundExpr& expr, bool filters = false) {
  const bool isConnective = expr->GetExpressionClass() == ExpressionClass::BOUND_CONJUNCTION;
  duckdb::ExpressionIterator::EnumerateChildren(
      *expr, [&](BoundExpr& child) { restoreMarks(context, child, filters && isConnective); });
  if (BoundExpr* body = lambdaBodyOf(*expr)) restoreMarks(context, *body);
  if (isConnective && expr->CanThrow()) {
    auto& conditions = expr->Cast<duckdb::BoundConjunctionExpression>().children;
    std::ranges::stable_partition(conditions,
                                  [](const BoundExpr& condition) { return !condition->CanThrow(); });
    const Connective connective = expr->GetExpressionType() == ExpressionType::CONJUNCTION_OR
                                      ? Connective::kOr
                                  : filters ? Connective::kFilter
                                            : Connective::kAnd;
    expr = conditionsInTurn(connective, std::move(conditions));
  } else if (isAttempt(*expr)) {
    expr = overOwnRows(std::move(expr));
  } else if (isHidden(*expr)) {
    auto& call = expr->Cast<duckdb::BoundFunctionExpression>();
    call.function.extra_info.clear();
    call.function.SetFallible();
    if (call.function.name == kNarrowFunction)
      expr =
          duckdb::BoundCastExpression::AddCastToType(context, std::move(call.children[0]), call.return_type);
  }
}

void restoreMarks(duckdb::ClientContext& context, LogicalOperator& op) {
  for (const BoundPlan& child : op.children) restoreMarks(context, *child);
  const bool filters =
      op.type == LogicalOperatorType::LOGICAL_FILTER || op.type == LogicalOperatorType::LOGICAL_ANY_JOIN;
  duckdb::LogicalOperatorVisitor::EnumerateExpressions(
      op, [&](BoundExpr* expr) { restoreMarks(context, *expr, filters); });
  // A filter computes each of its conditions for the rows that passed those before.
  if (op.type == LogicalOperatorType::LOGICAL_FILTER) takeInTurn(Connective::kFilter, op.expressions);
}

void isolateAttempts(BoundExpr& expr) {
  duckdb::ExpressionIterator::EnumerateChildren(*expr, [](BoundExpr& child) { isolateAttempts(child); });
  if (BoundExpr* body = lambdaBodyOf(*expr)) isolateAttempts(*body);
  if (isAttempt(*expr)) expr = overOwnRows(std::move(expr));
}

void isolateAttempts(LogicalOperator& op) {
  for (const BoundPlan& child : op.children) isolateAttempts(*child);
  duckdb::LogicalOperatorVisitor::EnumerateExpressions(op, [](BoundExpr* expr) { isolateAttempts(*expr); });
}

duckdb::ScalarFunction narrowFunction() {
  const duckdb::LogicalType any = duckdb::LogicalType::ANY;
  duckdb::ScalarFunction function(
      kNarrowFunction, {any, any}, any,
      [](duckdb::DataChunk& chunk, duckdb::ExpressionState&, duckdb::Vector& result) {
        duckdb::VectorOperations::DefaultCast(chunk.data[0], result, chunk.size());
      },
      [](duckdb::ClientContext&, duckdb::ScalarFunction& bound,
         duckdb::vector<BoundExpr>& arguments) -> duckdb::unique_ptr<duckdb::FunctionData> {
        bound.return_type = arguments[1]->return_type;
        return nullptr;
      });
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  return function;
}

}  // namespace

bool hidesFailure(const Expression& expr) {
  return anyBoundNode(expr, isHidden) || anyBoundNode(expr, isAttempt);
}

void guardErrors(duckdb::DatabaseInstance& database) {
  duckdb::ExtensionLoader(database, "sandur").RegisterFunction(narrowFunction());
  duckdb::OptimizerExtension extension;
  extension.pre_optimize_function = [](duckdb::OptimizerExtensionInput& input, BoundPlan& plan) {
    foldOrKeep(input.context, *plan);
    if (!anyBoundNode(*plan, hasAnsiErrors)) return;
    hideMarks(input.optimizer, plan);
    auto& rules = input.optimizer.rewriter.rules;
    rules.insert(rules.begin(), make_uniq<KeepFailingConstants>(input.optimizer.rewriter));
  };
  extension.optimize_function = [](duckdb::OptimizerExtensionInput& input, BoundPlan& plan) {
    if (anyBoundNode(*plan, [](const Expression& node) { return isHidden(node) || hasAnsiErrors(node); })) {
      restoreMarks(input.context, *plan);
    } else {
      isolateAttempts(*plan);
    }
  };
  duckdb::OptimizerExtension::Register(database.config, extension);
}

}  // namespace sandur::engine
