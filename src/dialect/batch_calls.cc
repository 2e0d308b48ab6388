#include "dialect/batch_calls.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "dialect/functions/kernel.h"
#include "dialect/operations.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

bool readsOnly(const ExprPtr& expr, const Plan& plan) {
  return std::ranges::all_of(freeColumns(expr), [&](ColumnId id) {
    return std::ranges::find(plan.output, id, &Column::id) != plan.output.end();
  });
}

PlanPtr filterByAll(PlanPtr input, std::vector<ExprPtr> parts) {
  return parts.empty() ? input : filter(std::move(input), testOf(Op::kAnd, std::move(parts)));
}

ExprPtr computedIn(PlanPtr& plan, const ExprPtr& value) {
  const Column column{newColumnId(), "", value->type, true};
  plan = extend(plan, {column}, {value});
  return columnRef(column);
}

// An optimizer may move a test, or make several of it. It moves no column.
PlanPtr filterInPlace(PlanPtr input, std::vector<ExprPtr> parts) {
  if (parts.empty()) return input;
  const ExprPtr holds = computedIn(input, testOf(Op::kAnd, std::move(parts)));
  return filter(input, holds);
}

// Whether the rows of the left or right side that fail a part of the condition may go before the join.
bool mayFilterSide(JoinKind kind, size_t side) {
  return kind == JoinKind::kInner || (kind != JoinKind::kFull && (kind == JoinKind::kRight) == (side == 0));
}

// Gives each call that reads no lambda's parameter to `replacement`, the innermost first.
ExprPtr replaceCalls(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replacement) {
  std::set<ColumnId> parameters;
  anyNode(expr, [&](const Expr& node) {
    parameters.insert(node.parameters.begin(), node.parameters.end());
    return false;
  });
  return replaceNodes(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (!isBatchCall(*node) ||
        std::ranges::any_of(freeColumns(node), [&](ColumnId id) { return parameters.contains(id); }))
      return nullptr;
    Expr call = *node;
    for (ExprPtr& argument : call.args) argument = replaceCalls(argument, replacement);
    return replacement(call.args == node->args ? node : std::make_shared<const Expr>(call));
  });
}

PlanPtr withCallsComputed(const Plan& step) {
  Plan result = step;
  std::vector<std::pair<ExprPtr, Column>> calls;
  size_t uses = 0;
  forEachOwnExpr(result, [&](ExprPtr& expr) {
    if (!hasBatchCall(expr)) return;
    expr = replaceCalls(expr, [&](const ExprPtr& call) {
      ++uses;
      for (const auto& [known, column] : calls) {
        if (known == call || sameExpr(known, call)) return columnRef(column);
      }
      return columnRef(calls.emplace_back(call, Column{newColumnId(), "", call->type, true}).second);
    });
  });
  // This is the shape of the steps that are added below.
  if (uses == 0 || (uses == 1 && step.kind == Plan::Kind::kProject && step.exprs.back() == calls[0].first))
    return nullptr;
  for (const auto& [call, column] : calls) result.inputs[0] = extend(result.inputs[0], {column}, {call});
  return std::make_shared<const Plan>(std::move(result));
}

// `test` over the input of a projection, or null if it reads what that computes.
ExprPtr testBefore(const Plan& projection, const ExprPtr& test) {
  bool computed = false;
  const ExprPtr result = replaceNodes(test, [&](const ExprPtr& node) -> ExprPtr {
    if (node->kind != Expr::Kind::kColumn) return nullptr;
    const auto column = std::ranges::find(projection.output, node->column, &Column::id);
    if (column == projection.output.end()) return nullptr;
    const ExprPtr& source = projection.exprs[column - projection.output.begin()];
    computed |= source->kind != Expr::Kind::kColumn;
    return source;
  });
  return computed ? nullptr : result;
}

// `plan` with the filter below a projection of it that has calls, or null if it cannot get below one.
PlanPtr filteredBeforeCalls(const Plan& plan, ExprPtr test, int steps) {
  const bool projects = plan.kind == Plan::Kind::kProject;
  if (steps == 0 || (!projects && plan.kind != Plan::Kind::kFilter)) return nullptr;
  const auto isSteady = [](const ExprPtr& expr) {
    return expr->args.empty() ? expr->deterministic : isDeterministic(expr);
  };
  if (!std::ranges::all_of(plan.exprs, isSteady)) return nullptr;
  if (projects) test = testBefore(plan, test);
  if (!test) return nullptr;
  PlanPtr input = filteredBeforeCalls(*plan.inputs[0], test, steps - 1);
  if (!input && std::ranges::any_of(plan.exprs, hasBatchCall)) input = filter(plan.inputs[0], test);
  if (!input) return nullptr;
  Plan step = plan;
  step.inputs = {input};
  return std::make_shared<const Plan>(std::move(step));
}

// An optimizer leaves a test that may fail where it is, and Spark moves it.
PlanPtr withFilterBeforeCalls(const Plan& step) {
  constexpr int kMostStepsDown = 24;
  PlanPtr input = step.inputs[0];
  std::vector<ExprPtr> left;
  for (const ExprPtr& part : conjunctsOf(step.condition)) {
    const PlanPtr filtered = hasSubquery(part) ? nullptr : filteredBeforeCalls(*input, part, kMostStepsDown);
    if (filtered) {
      input = filtered;
    } else {
      left.push_back(part);
    }
  }
  return input == step.inputs[0] ? nullptr : filterByAll(input, std::move(left));
}

}  // namespace

BatchCall batchCallIn(const FunctionContext& context, BatchCall::Form form) {
  constexpr std::array kPrefixes{"spark.sql.execution.", "spark.sql.legacy.execution.", "spark.sql.pyspark.",
                                 "spark.sql.python."};
  BatchCall call{.form = form, .timeZone = context.timeZone};
  if (context.settings == nullptr) return call;
  for (const auto& setting : *context.settings) {
    if (std::ranges::any_of(kPrefixes, [&](const char* prefix) { return setting.first.starts_with(prefix); }))
      call.settings.insert(setting);
  }
  return call;
}

ExprPtr batchCall(BatchCall::Member member, std::vector<ExprPtr> arguments, const FunctionContext& context) {
  const BatchFunctionPtr function = member.function;
  const bool scalar = function->kind == FunctionKind::kScalar;
  BatchCall call = batchCallIn(context, scalar ? BatchCall::Form::kScalar : BatchCall::Form::kAggregate);
  call.members = {std::move(member)};
  call.output = {{.name = "value", .type = function->result}};
  for (const ExprPtr& argument : arguments) call.input.push_back({.type = argument->type});
  return std::make_shared<const Expr>(Expr{.kind = Expr::Kind::kKernel,
                                           .type = function->result,
                                           .args = std::move(arguments),
                                           .kernel = batchKernel(std::move(call)),
                                           .deterministic = function->deterministic || !scalar});
}

bool isBatchCall(const Expr& node) { return node.kernel && node.kernel->batch; }

bool hasBatchCall(const ExprPtr& expr) {
  return expr->args.empty() ? isBatchCall(*expr) : anyNode(expr, isBatchCall);
}

PlanPtr filterByCalls(PlanPtr input, const ExprPtr& condition) {
  // The WHERE of a list of tables joins them.
  if (input->kind == Plan::Kind::kJoin && input->join == JoinKind::kInner && !input->condition &&
      !input->lateral)
    return joinOnCalls(JoinKind::kInner, input->inputs[0], input->inputs[1], condition);
  std::vector<ExprPtr> plain;
  std::vector<ExprPtr> calling;
  for (const ExprPtr& part : conjunctsOf(condition)) (hasBatchCall(part) ? calling : plain).push_back(part);
  return keep(filterInPlace(filterByAll(input, std::move(plain)), std::move(calling)), input->output);
}

PlanPtr joinOnCalls(JoinKind kind, PlanPtr left, PlanPtr right, const ExprPtr& condition) {
  std::vector<Column> output = joinPlans(kind, left, right, nullptr)->output;
  std::array sides{std::move(left), std::move(right)};
  std::array<std::vector<ExprPtr>, 2> before;
  const auto testEarly = [&](const ExprPtr& test) {
    for (size_t side = 0; side < sides.size(); ++side) {
      if (!mayFilterSide(kind, side) || !readsOnly(test, *sides[side])) continue;
      before[side].push_back(test);
      return true;
    }
    return false;
  };
  std::vector<ExprPtr> joining;
  for (const ExprPtr& part : conjunctsOf(condition)) {
    if (isDeterministic(part) && testEarly(part)) continue;
    joining.push_back(part);
    // As in Spark, a NULL key reaches no function.
    for (const ExprPtr& key : part->is(Op::kEqual) ? part->args : std::vector<ExprPtr>{}) {
      if (key->kind == Expr::Kind::kColumn) testEarly(testOf(Op::kIsNotNull, {key}));
    }
  }
  for (size_t side = 0; side < sides.size(); ++side)
    sides[side] = filterByAll(sides[side], std::move(before[side]));

  std::vector<ExprPtr> on;
  std::vector<ExprPtr> after;
  for (ExprPtr part : joining) {
    part = replaceCalls(part, [&](const ExprPtr& call) {
      for (PlanPtr& side : sides) {
        if (readsOnly(call, *side)) return computedIn(side, call);
      }
      return call;
    });
    (hasBatchCall(part) ? after : on).push_back(part);
  }
  if (!after.empty() && kind != JoinKind::kInner) {
    constexpr std::array kNames{"INNER", "LEFT OUTER", "RIGHT OUTER", "FULL OUTER", "LEFT SEMI", "LEFT ANTI"};
    fail(ErrorCode::kAnalysis, "UNSUPPORTED_FEATURE.PYTHON_UDF_IN_ON_CLAUSE"_class,
         "A Python UDF in the ON clause of a {} JOIN may read only one of its sides",
         kNames.at(static_cast<size_t>(kind)));
  }
  const PlanPtr joined = joinPlans(kind, sides[0], sides[1], on.empty() ? nullptr : testOf(Op::kAnd, on));
  return keep(filterInPlace(joined, std::move(after)), std::move(output));
}

PlanPtr withCallsInPlace(const Plan& step) {
  if (step.kind == Plan::Kind::kFilter) return withFilterBeforeCalls(step);
  const bool mayHaveCalls =
      !step.calls.empty() || !step.order.empty() || std::ranges::any_of(step.exprs, hasBatchCall);
  return mayHaveCalls ? withCallsComputed(step) : nullptr;
}

}  // namespace sandur::dialect
