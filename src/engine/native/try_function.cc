#include "engine/native/try_function.h"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_operator_expression.hpp>
#include <memory>

#include "engine/native/conditions_in_turn.h"

namespace sandur::engine {
namespace {

struct AttemptBinding final : duckdb::FunctionData {
  explicit AttemptBinding(std::shared_ptr<const duckdb::Expression> attempt) : attempt(std::move(attempt)) {}
  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<AttemptBinding>(attempt);
  }
  bool Equals(const FunctionData& other) const override {
    return attempt == other.Cast<AttemptBinding>().attempt;
  }

  std::shared_ptr<const duckdb::Expression> attempt;  // over the function's arguments
};

struct AttemptState final : duckdb::FunctionLocalState {
  AttemptState(duckdb::ClientContext& context, const AttemptBinding& binding)
      : attempt(binding.attempt), executor(context, *attempt) {}

  std::shared_ptr<const duckdb::Expression> attempt;
  duckdb::ExpressionExecutor executor;
};

duckdb::unique_ptr<duckdb::FunctionLocalState> startAttempt(duckdb::ExpressionState& state,
                                                            const duckdb::BoundFunctionExpression&,
                                                            duckdb::FunctionData* binding) {
  return duckdb::make_uniq<AttemptState>(state.GetContext(), binding->Cast<AttemptBinding>());
}

void runAttempt(duckdb::DataChunk& chunk, duckdb::ExpressionState& state, duckdb::Vector& result) {
  duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<AttemptState>().executor.ExecuteExpression(
      chunk, result);
}

duckdb::unique_ptr<duckdb::Expression> bindTry(duckdb::FunctionBindExpressionInput& input) {
  auto attempt = duckdb::make_uniq<duckdb::BoundOperatorExpression>(duckdb::ExpressionType::OPERATOR_TRY,
                                                                    input.children[0]->return_type);
  attempt->children.push_back(std::move(input.children[0]));
  return attempt;
}

}  // namespace

duckdb::ScalarFunction tryFunction() {
  const duckdb::LogicalType any = duckdb::LogicalType::ANY;
  duckdb::ScalarFunction function("sandur_try", {any}, any, duckdb::ScalarFunction::NopFunction);
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  function.SetBindExpressionCallback(bindTry);
  return function;
}

duckdb::unique_ptr<duckdb::Expression> overOwnRows(duckdb::unique_ptr<duckdb::Expression> attempt) {
  duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> columns;
  takeColumns(attempt, columns);
  duckdb::vector<duckdb::LogicalType> types;
  for (const auto& column : columns) types.push_back(column->return_type);
  const duckdb::LogicalType type = attempt->return_type;
  duckdb::ScalarFunction function("attempt", std::move(types), type, runAttempt);
  function.SetInitStateCallback(startAttempt);
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  auto binding =
      duckdb::make_uniq<AttemptBinding>(std::shared_ptr<const duckdb::Expression>(attempt.release()));
  return duckdb::make_uniq<duckdb::BoundFunctionExpression>(type, std::move(function), std::move(columns),
                                                            std::move(binding));
}

}  // namespace sandur::engine
