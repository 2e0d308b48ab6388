#include "engine/native/counted_aggregates.h"

#include <algorithm>
#include <duckdb/function/create_sort_key.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/planner/expression/bound_aggregate_expression.hpp>
#include <duckdb/planner/expression/bound_window_expression.hpp>
#include <duckdb/planner/operator/logical_aggregate.hpp>

#include "engine/native/memory_account.h"

namespace sandur::engine {
namespace {

using duckdb::AggregateFunction;
using duckdb::AggregateInputData;
using duckdb::data_ptr_t;
using duckdb::idx_t;
using duckdb::UnifiedVectorFormat;
using duckdb::Vector;
using Arguments = duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>;

// A counted aggregate's state is the inner one's, followed by the bytes that it was charged.
struct Inner final : duckdb::AggregateFunctionInfo {
  Inner(AggregateFunction wrapped, duckdb::unique_ptr<duckdb::FunctionData> binding,
        duckdb::DatabaseInstance& database)
      : function(std::move(wrapped)),
        binding(std::move(binding)),
        stateBytes(duckdb::AlignValue(function.state_size(function))),
        memory(database) {}

  int64_t& chargeOf(data_ptr_t state) const { return *reinterpret_cast<int64_t*>(state + stateBytes); }

  void chargeAtLeast(data_ptr_t state, int64_t bytes) {
    if (bytes <= chargeOf(state)) return;
    memory.take(bytes - chargeOf(state));
    chargeOf(state) = bytes;
  }

  AggregateInputData dataFrom(const AggregateInputData& outer) const {
    return {binding.get(), outer.allocator, outer.combine_type};
  }

  AggregateFunction function;
  duckdb::unique_ptr<duckdb::FunctionData> binding;
  idx_t stateBytes;
  MemoryAccount memory;
};

// Some callbacks get the function, and the others only its binding.
struct InnerBinding final : duckdb::FunctionData {
  explicit InnerBinding(duckdb::shared_ptr<Inner> inner) : inner(std::move(inner)) {}
  duckdb::unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<InnerBinding>(inner); }
  bool Equals(const FunctionData& other) const override { return inner == other.Cast<InnerBinding>().inner; }

  duckdb::shared_ptr<Inner> inner;
};

Inner& innerOf(const AggregateInputData& data) { return *data.bind_data->Cast<InnerBinding>().inner; }

const Inner& innerOf(const AggregateFunction& function) { return function.function_info->Cast<Inner>(); }

bool isCopiedToHeap(const duckdb::LogicalType& type) {
  return !duckdb::TypeIsConstantSize(type.InternalType());
}

template <typename T, typename Visit>
void forEachValid(Vector& values, idx_t count, const Visit& visit) {
  UnifiedVectorFormat format;
  values.ToUnifiedFormat(count, format);
  for (idx_t row = 0; row < count; ++row) {
    const idx_t index = format.sel->get_index(row);
    if (format.validity.RowIsValid(index)) visit(row, UnifiedVectorFormat::GetData<T>(format)[index]);
  }
}

// A nested value is kept as its sort key.
void addCopySizes(Vector& values, std::vector<int64_t>& sizes) {
  if (values.GetType().InternalType() != duckdb::PhysicalType::VARCHAR) {
    Vector keys(duckdb::LogicalTypeId::BLOB, sizes.size());
    const duckdb::OrderModifiers order(duckdb::OrderType::ASCENDING, duckdb::OrderByNullType::NULLS_LAST);
    duckdb::CreateSortKeyHelpers::CreateSortKey(values, sizes.size(), order, keys);
    return addCopySizes(keys, sizes);
  }
  forEachValid<duckdb::string_t>(values, sizes.size(), [&](idx_t row, const duckdb::string_t& text) {
    if (!text.IsInlined()) sizes[row] += static_cast<int64_t>(text.GetSize()) + MemoryAccount::kBlockOverhead;
  });
}

void updateCounted(Vector inputs[], AggregateInputData& data, idx_t inputCount, Vector& states, idx_t count) {
  if (count == 0) return;
  Inner& inner = innerOf(data);
  std::vector<int64_t> sizes(count);
  for (idx_t i = 0; i < inputCount; ++i) {
    if (isCopiedToHeap(inputs[i].GetType())) addCopySizes(inputs[i], sizes);
  }
  forEachValid<data_ptr_t>(states, count,
                           [&](idx_t row, data_ptr_t state) { inner.chargeAtLeast(state, sizes[row]); });
  AggregateInputData own = inner.dataFrom(data);
  inner.function.update(inputs, own, inputCount, states, count);
}

void combineCounted(Vector& sources, Vector& targets, AggregateInputData& data, idx_t count) {
  Inner& inner = innerOf(data);
  const auto* target = duckdb::FlatVector::GetData<data_ptr_t>(targets);
  forEachValid<data_ptr_t>(sources, count, [&](idx_t row, data_ptr_t source) {
    inner.chargeAtLeast(target[row], inner.chargeOf(source));
  });
  AggregateInputData own = inner.dataFrom(data);
  inner.function.combine(sources, targets, own, count);
}

void finalizeCounted(Vector& states, AggregateInputData& data, Vector& result, idx_t count, idx_t offset) {
  AggregateInputData own = innerOf(data).dataFrom(data);
  innerOf(data).function.finalize(states, own, result, count, offset);
}

void destroyCounted(Vector& states, AggregateInputData& data, idx_t count) {
  Inner& inner = innerOf(data);
  int64_t bytes = 0;
  forEachValid<data_ptr_t>(
      states, count, [&](idx_t, data_ptr_t state) { bytes += std::exchange(inner.chargeOf(state), 0); });
  AggregateInputData own = inner.dataFrom(data);
  inner.function.destructor(states, own, count);
  inner.memory.giveBack(bytes);
}

bool copiesToHeap(const AggregateFunction& function, const Arguments& arguments) {
  const std::string& name = function.name;
  const bool keepsOneRow =
      name == "min" || name == "max" || name == "first" || name == "last" || name.starts_with("arg_");
  return keepsOneRow && function.destructor != nullptr && function.window == nullptr &&
         std::ranges::any_of(arguments,
                             [](const auto& argument) { return isCopiedToHeap(argument->return_type); });
}

void makeCounted(AggregateFunction& function, duckdb::unique_ptr<duckdb::FunctionData>& binding,
                 const Arguments& arguments, duckdb::DatabaseInstance& database) {
  if (!copiesToHeap(function, arguments)) return;
  const auto inner = duckdb::make_shared_ptr<Inner>(function, std::move(binding), database);
  binding = duckdb::make_uniq<InnerBinding>(inner);
  function.function_info = inner;
  function.state_size = [](const AggregateFunction& self) -> idx_t {
    return innerOf(self).stateBytes + sizeof(int64_t);
  };
  function.initialize = [](const AggregateFunction& self, data_ptr_t state) {
    innerOf(self).function.initialize(innerOf(self).function, state);
    innerOf(self).chargeOf(state) = 0;
  };
  function.update = updateCounted;
  function.simple_update = nullptr;
  function.combine = combineCounted;
  function.finalize = finalizeCounted;
  function.destructor = destroyCounted;
}

// It comes after DuckDB's optimizers, which know these aggregates by their callbacks and bindings.
void countInPlan(duckdb::OptimizerExtensionInput& input, duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
  for (auto& child : plan->children) countInPlan(input, child);
  const bool grouped = plan->type == duckdb::LogicalOperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY &&
                       !plan->Cast<duckdb::LogicalAggregate>().groups.empty();
  for (auto& expression : plan->expressions) {
    if (grouped && expression->GetExpressionClass() == duckdb::ExpressionClass::BOUND_AGGREGATE) {
      auto& call = expression->Cast<duckdb::BoundAggregateExpression>();
      makeCounted(call.function, call.bind_info, call.children, *input.context.db);
    } else if (expression->GetExpressionType() == duckdb::ExpressionType::WINDOW_AGGREGATE) {
      auto& call = expression->Cast<duckdb::BoundWindowExpression>();
      makeCounted(*call.aggregate, call.bind_info, call.children, *input.context.db);
    }
  }
}

}  // namespace

void countAggregateMemory(duckdb::DBConfig& config) {
  duckdb::OptimizerExtension extension;
  extension.optimize_function = countInPlan;
  duckdb::OptimizerExtension::Register(config, extension);
}

}  // namespace sandur::engine
