#include "engine/native/mode_function.h"

#include <algorithm>
#include <duckdb/function/create_sort_key.hpp>
#include <duckdb/planner/expression.hpp>
#include <string>
#include <unordered_map>

#include "engine/native/accounted_state.h"

namespace sandur::engine {
namespace {

using duckdb::AggregateFunction;
using duckdb::AggregateInputData;
using duckdb::CreateSortKeyHelpers;
using duckdb::idx_t;

duckdb::OrderModifiers keyOrder() {
  return {duckdb::OrderType::ASCENDING, duckdb::OrderByNullType::NULLS_LAST};
}

struct KeyHash {
  using is_transparent = void;
  size_t operator()(std::string_view key) const { return std::hash<std::string_view>()(key); }
};

// How often each value of a group was seen, by its sort key.
using Tally = std::pmr::unordered_map<std::pmr::string, int64_t, KeyHash, std::equal_to<>>;
using ModeState = AccountedState<Tally>;

void addTo(Tally& tally, std::string_view key, int64_t count) {
  auto found = tally.find(key);
  if (found == tally.end()) found = tally.emplace(key, 0).first;
  found->second += count;
}

// Of tied values the least, so that every run gives the same.
std::string_view commonestIn(const Tally& tally) {
  const auto isRarer = [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second < b.second : a.first > b.first;
  };
  return std::ranges::max_element(tally, isRarer)->first;
}

struct ModeOperation : AccountedOperation {
  template <typename Input, typename State, typename Self>
  static void Operation(State& state, const Input& key, duckdb::AggregateUnaryInput& row) {
    ConstantOperation<Input, State, Self>(state, key, row, 1);
  }
  template <typename Input, typename State, typename Self>
  static void ConstantOperation(State& state, const Input& key, duckdb::AggregateUnaryInput& row,
                                idx_t count) {
    addTo(state.open(row.input), {key.GetData(), key.GetSize()}, static_cast<int64_t>(count));
  }
  template <typename State, typename Self>
  static void Combine(const State& source, State& target, AggregateInputData& data) {
    // A copy would take as much memory again.
    if (target.held == nullptr && data.combine_type == duckdb::AggregateCombineType::ALLOW_DESTRUCTIVE)
      std::swap(target.held, const_cast<State&>(source).held);
    if (source.held == nullptr) return;
    for (const auto& [key, count] : source.held->values) addTo(target.open(data), key, count);
  }
  template <typename State>
  static void Finalize(State& state, duckdb::AggregateFinalizeData& output) {
    if (state.held == nullptr) return output.ReturnNull();
    const std::string_view key = commonestIn(state.held->values);
    CreateSortKeyHelpers::DecodeSortKey({key.data(), static_cast<uint32_t>(key.size())}, output.result,
                                        output.result_idx, keyOrder());
  }
};

void updateModes(duckdb::Vector inputs[], AggregateInputData& data, idx_t, duckdb::Vector& states,
                 idx_t count) {
  duckdb::Vector keys(duckdb::LogicalTypeId::BLOB, std::max<idx_t>(count, 1));
  CreateSortKeyHelpers::CreateSortKeyWithValidity(inputs[0], keys, keyOrder(), count);
  duckdb::AggregateExecutor::UnaryScatter<ModeState, duckdb::string_t, ModeOperation>(keys, states, data,
                                                                                      count);
}

duckdb::unique_ptr<duckdb::FunctionData> bindMode(
    duckdb::ClientContext& context, AggregateFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  function.arguments[0] = function.return_type = arguments[0]->return_type;
  return duckdb::make_uniq<AccountBinding>(context);
}

}  // namespace

AggregateFunction modeFunction() {
  return {"sandur_mode",
          {duckdb::LogicalTypeId::ANY},
          duckdb::LogicalTypeId::ANY,
          AggregateFunction::StateSize<ModeState>,
          AggregateFunction::StateInitialize<ModeState, ModeOperation>,
          updateModes,
          AggregateFunction::StateCombine<ModeState, ModeOperation>,
          AggregateFunction::StateVoidFinalize<ModeState, ModeOperation>,
          nullptr,
          bindMode,
          AggregateFunction::StateDestroy<ModeState, ModeOperation>};
}

}  // namespace sandur::engine
