#include "engine/native/conditions_in_turn.h"

#include <algorithm>
#include <duckdb/common/error_data.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <exception>
#include <memory>

namespace sandur::engine {
namespace {

using duckdb::idx_t;
using BoundConditions = duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>;

struct TurnBinding final : duckdb::FunctionData {
  TurnBinding(Connective connective, std::shared_ptr<const BoundConditions> conditions)
      : connective(connective), conditions(std::move(conditions)) {}
  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<TurnBinding>(connective, conditions);
  }
  bool Equals(const FunctionData& other) const override {
    return conditions == other.Cast<TurnBinding>().conditions;
  }

  Connective connective;
  std::shared_ptr<const BoundConditions> conditions;  // over the function's arguments
};

class Turns final : public duckdb::FunctionLocalState {
 public:
  Turns(duckdb::ClientContext& context, const TurnBinding& binding) : binding_(binding) {
    for (const auto& condition : *binding.conditions)
      order_.push_back(std::make_unique<duckdb::ExpressionExecutor>(context, *condition));
  }

  void compute(duckdb::DataChunk& arguments, duckdb::Vector& result) {
    result.SetVectorType(duckdb::VectorType::FLAT_VECTOR);
    std::fill_n(duckdb::FlatVector::GetData<bool>(result), arguments.size(),
                binding_.connective != Connective::kOr);
    duckdb::FlatVector::Validity(result).Reset();
    open_ = duckdb::SelectionVector(idx_t{0}, arguments.size());
    openCount_ = arguments.size();
    std::exception_ptr first;
    size_t failures = 0;  // since the last condition that was computed
    for (size_t next = 0; next < order_.size() && openCount_ > 0;) {
      try {
        settle(*order_[next], arguments, result);
        ++next;
        failures = 0;
      } catch (const std::exception& error) {
        if (!duckdb::Exception::IsExecutionError(duckdb::ErrorData(error).Type())) throw;
        if (failures++ == 0) first = std::current_exception();
        if (failures == order_.size() - next) std::rethrow_exception(first);
        std::rotate(order_.begin() + next, order_.begin() + next + 1, order_.end());
      }
    }
    if (arguments.AllConstant() && arguments.size() == 1)
      result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
  }

 private:
  // Computes one condition for the open rows, and closes those that it decides.
  void settle(duckdb::ExpressionExecutor& condition, duckdb::DataChunk& arguments, duckdb::Vector& result) {
    duckdb::DataChunk rows;
    const bool whole = openCount_ == arguments.size();
    if (!whole) {
      rows.InitializeEmpty(arguments.GetTypes());
      rows.Slice(arguments, open_, openCount_);
    }
    duckdb::Vector answers(duckdb::LogicalType::BOOLEAN);
    condition.ExecuteExpression(whole ? arguments : rows, answers);
    duckdb::UnifiedVectorFormat format;
    answers.ToUnifiedFormat(openCount_, format);
    const bool* truths = duckdb::UnifiedVectorFormat::GetData<bool>(format);
    const bool decisive = binding_.connective == Connective::kOr;
    bool* results = duckdb::FlatVector::GetData<bool>(result);
    duckdb::ValidityMask& known = duckdb::FlatVector::Validity(result);
    duckdb::SelectionVector left(openCount_);
    idx_t leftCount = 0;
    for (idx_t i = 0; i < openCount_; ++i) {
      const idx_t row = open_.get_index(i);
      const idx_t place = format.sel->get_index(i);
      const bool isNull = !format.validity.RowIsValid(place);
      if (isNull ? binding_.connective == Connective::kFilter : truths[place] == decisive) {
        results[row] = decisive;
        known.SetValid(row);
        continue;
      }
      if (isNull) known.SetInvalid(row);
      left.set_index(leftCount++, row);
    }
    open_ = std::move(left);
    openCount_ = leftCount;
  }

  TurnBinding binding_;
  std::vector<std::unique_ptr<duckdb::ExpressionExecutor>> order_;  // kept for the next rows
  duckdb::SelectionVector open_;
  idx_t openCount_ = 0;
};

duckdb::unique_ptr<duckdb::FunctionLocalState> startTurns(duckdb::ExpressionState& state,
                                                          const duckdb::BoundFunctionExpression&,
                                                          duckdb::FunctionData* binding) {
  return duckdb::make_uniq<Turns>(state.GetContext(), binding->Cast<TurnBinding>());
}

void runTurns(duckdb::DataChunk& chunk, duckdb::ExpressionState& state, duckdb::Vector& result) {
  duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<Turns>().compute(chunk, result);
}

}  // namespace

void takeColumns(duckdb::unique_ptr<duckdb::Expression>& expr, BoundConditions& columns) {
  const duckdb::ExpressionClass kind = expr->GetExpressionClass();
  if (kind != duckdb::ExpressionClass::BOUND_COLUMN_REF && kind != duckdb::ExpressionClass::BOUND_REF) {
    duckdb::ExpressionIterator::EnumerateChildren(
        *expr, [&](duckdb::unique_ptr<duckdb::Expression>& child) { takeColumns(child, columns); });
    return;
  }
  const auto known = std::ranges::find_if(columns, [&](const auto& column) { return column->Equals(*expr); });
  auto reference = duckdb::make_uniq<duckdb::BoundReferenceExpression>(expr->GetName(), expr->return_type,
                                                                       known - columns.begin());
  if (known == columns.end()) columns.push_back(std::move(expr));
  expr = std::move(reference);
}

duckdb::unique_ptr<duckdb::Expression> conditionsInTurn(Connective connective, BoundConditions conditions) {
  BoundConditions columns;
  for (auto& condition : conditions) takeColumns(condition, columns);
  duckdb::vector<duckdb::LogicalType> types;
  for (const auto& column : columns) types.push_back(column->return_type);
  duckdb::ScalarFunction function(connective == Connective::kOr ? "any_in_turn" : "all_in_turn",
                                  std::move(types), duckdb::LogicalType::BOOLEAN, runTurns);
  function.SetInitStateCallback(startTurns);
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  function.SetFallible();
  if (std::ranges::any_of(conditions, [](const auto& condition) { return condition->IsVolatile(); }))
    function.SetVolatile();
  auto binding = duckdb::make_uniq<TurnBinding>(
      connective, std::make_shared<const BoundConditions>(std::move(conditions)));
  return duckdb::make_uniq<duckdb::BoundFunctionExpression>(duckdb::LogicalType::BOOLEAN, std::move(function),
                                                            std::move(columns), std::move(binding));
}

}  // namespace sandur::engine
