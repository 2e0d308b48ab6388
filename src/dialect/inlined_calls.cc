#include "dialect/inlined_calls.h"

#include <algorithm>
#include <unordered_map>

#include "dialect/batch_calls.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

// Puts arguments wherever their parameters are read, in subqueries too.
class ParameterSubstitution {
 public:
  // Takes those that `fits` out of `arguments`.
  ParameterSubstitution(InlinedArguments& arguments, bool (*fits)(const ExprPtr&)) {
    InlinedArguments left;
    for (size_t i = 0; i < arguments.values.size(); ++i) {
      if (fits(arguments.values[i])) {
        values_.emplace(arguments.parameters[i], arguments.values[i]);
      } else {
        left.parameters.push_back(arguments.parameters[i]);
        left.values.push_back(arguments.values[i]);
      }
    }
    arguments = std::move(left);
  }

  ExprPtr in(const ExprPtr& expr) {
    return replaceNodes(expr, [&](const ExprPtr& node) -> ExprPtr {
      if (node->kind == Expr::Kind::kColumn && values_.contains(node->column))
        return values_.at(node->column);
      if (!node->subquery) return nullptr;
      Expr copy = *node;
      for (ExprPtr& arg : copy.args) arg = in(arg);
      copy.subquery = in(copy.subquery);
      return std::make_shared<const Expr>(std::move(copy));
    });
  }

  PlanPtr in(const PlanPtr& plan) {
    if (values_.empty() || plan->kind == Plan::Kind::kScan) return plan;
    if (const auto found = done_.find(plan); found != done_.end()) return found->second;
    Plan step = *plan;
    for (PlanPtr& input : step.inputs) input = in(input);
    forEachOwnExpr(step, [&](ExprPtr& expr) { expr = in(expr); });
    return done_[plan] = std::make_shared<const Plan>(std::move(step));
  }

 private:
  std::unordered_map<ColumnId, ExprPtr> values_;
  std::unordered_map<PlanPtr, PlanPtr> done_;
};

bool mayBeRepeated(const ExprPtr& value) {
  return isDeterministic(value) && !hasSubquery(value) && !hasBatchCall(value);
}

bool isSameForAllRows(const ExprPtr& value) { return mayBeRepeated(value) && freeColumns(value).empty(); }

bool isInlinedCall(const Expr& node) { return node.subquery && !node.parameters.empty(); }

bool hasInlinedCall(const ExprPtr& expr) { return !expr->args.empty() && anyNode(expr, isInlinedCall); }

// `input` with a column for each parameter that it does not have yet.
PlanPtr withParameters(PlanPtr input, const std::vector<ColumnId>& parameters,
                       const std::vector<ExprPtr>& values) {
  std::vector<Column> columns;
  std::vector<ExprPtr> exprs;
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::ranges::count(input->output, parameters[i], &Column::id) > 0) continue;
    columns.push_back({parameters[i], "", values[i]->type, true});
    exprs.push_back(values[i]);
  }
  return extend(std::move(input), columns, exprs);
}

}  // namespace

ExprPtr inlinedValue(ExprPtr body, InlinedArguments arguments) {
  const bool needsColumns = hasSubquery(body) || hasBatchCall(body);
  // With a constant in its place, a filter in the subquery can skip files.
  if (needsColumns) body = ParameterSubstitution(arguments, isSameForAllRows).in(body);
  if (arguments.values.empty()) return body;
  Expr call{.kind = needsColumns ? Expr::Kind::kScalarSubquery : Expr::Kind::kComposition,
            .type = body->type,
            .args = std::move(arguments.values),
            .parameters = std::move(arguments.parameters)};
  if (needsColumns) {
    call.subquery = project(oneRow(), {{"value", std::move(body)}});
  } else {
    call.args.push_back(std::move(body));
  }
  return std::make_shared<const Expr>(std::move(call));
}

PlanPtr inlinedRows(PlanPtr body, InlinedArguments arguments) {
  body = ParameterSubstitution(arguments, mayBeRepeated).in(body);
  if (arguments.values.empty()) return body;
  const PlanPtr row = withParameters(oneRow(), arguments.parameters, arguments.values);
  return keep(joinPlans(JoinKind::kInner, row, body, nullptr, true), body->output);
}

PlanPtr withArgumentsComputed(const Plan& step) {
  Plan result = step;
  bool hasCalls = false;
  forEachOwnExpr(result, [&](ExprPtr& expr) { hasCalls = hasCalls || hasInlinedCall(expr); });
  if (!hasCalls) return nullptr;
  // Only an inner join has a subquery in its condition.
  if (step.kind == Plan::Kind::kJoin) {
    result.condition = nullptr;
    return filter(std::make_shared<const Plan>(std::move(result)), step.condition);
  }
  forEachOwnExpr(result, [&](ExprPtr& expr) {
    expr = replaceNodes(expr, [&](const ExprPtr& node) -> ExprPtr {
      if (!isInlinedCall(*node)) return nullptr;
      const ExprPtr& body = node->subquery->exprs[0];
      if (!result.inputs.empty()) {
        result.inputs[0] = withParameters(result.inputs[0], node->parameters, node->args);
        return body;
      }
      const PlanPtr value =
          project(withParameters(oneRow(), node->parameters, node->args), {{"value", body}});
      return std::make_shared<const Expr>(Expr{.kind = node->kind, .type = node->type, .subquery = value});
    });
  });
  return std::make_shared<const Plan>(std::move(result));
}

}  // namespace sandur::dialect
