#include "engine/dialect/native/quantile_function.h"

#include <duckdb/execution/expression_executor.hpp>

#include "engine/dialect/functions/values/quantiles.h"
#include "engine/errors.h"

namespace sandur::dialect {
namespace {

using duckdb::AggregateFunction;
using duckdb::AggregateInputData;
using duckdb::idx_t;

using Observations = std::vector<Observation>;

struct RequestBinding final : duckdb::FunctionData {
  explicit RequestBinding(QuantileRequest request) : request(std::move(request)) {}
  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<RequestBinding>(request);
  }
  bool Equals(const FunctionData& other) const override {
    return request.encode() == other.Cast<RequestBinding>().request.encode();
  }

  QuantileRequest request;
};

// DuckDB moves a state as plain bytes, so it holds a bare pointer, which Destroy frees.
struct QuantileState {
  Observations* observations;

  Observations& open() { return *(observations != nullptr ? observations : observations = new Observations); }
};

struct QuantileOperation {
  template <typename State>
  static void Initialize(State& state) {
    state.observations = nullptr;
  }
  template <typename X, typename Frequency, typename State, typename Self>
  static void Operation(State& state, const X& x, const Frequency& frequency, duckdb::AggregateBinaryInput&) {
    if (frequency < 0)
      throw duckdb::InvalidInputException("the frequency of a percentile must not be negative");
    if (frequency > 0) state.open().push_back({x, frequency});
  }
  template <typename State, typename Self>
  static void Combine(const State& source, State& target, AggregateInputData&) {
    if (source.observations == nullptr) return;
    Observations& all = target.open();
    all.insert(all.end(), source.observations->begin(), source.observations->end());
  }
  template <typename Result, typename State>
  static void Finalize(State& state, Result& result, duckdb::AggregateFinalizeData& output) {
    const QuantileRequest& request = output.input.bind_data->Cast<RequestBinding>().request;
    if (state.observations == nullptr || request.fractions.empty()) return output.ReturnNull();
    result = {duckdb::ListVector::GetListSize(output.result), request.fractions.size()};
    engine::insideDuck([&] {
      for (const double value : request.answer(*state.observations)) {
        duckdb::ListVector::PushBack(output.result, duckdb::Value::DOUBLE(value));
      }
    });
  }
  template <typename State>
  static void Destroy(State& state, AggregateInputData&) {
    delete state.observations;
  }
  static bool IgnoreNull() { return true; }
};

void updateQuantiles(duckdb::Vector inputs[], AggregateInputData& data, idx_t, duckdb::Vector& states,
                     idx_t count) {
  duckdb::AggregateExecutor::BinaryScatter<QuantileState, double, int64_t, QuantileOperation>(
      data, inputs[0], inputs[1], states, count);
}

void updateOneGroup(duckdb::Vector inputs[], AggregateInputData& data, idx_t, duckdb::data_ptr_t state,
                    idx_t count) {
  duckdb::AggregateExecutor::BinaryUpdate<QuantileState, double, int64_t, QuantileOperation>(
      data, inputs[0], inputs[1], state, count);
}

duckdb::unique_ptr<duckdb::FunctionData> bindRequest(
    duckdb::ClientContext& context, AggregateFunction&,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  const std::string text = duckdb::ExpressionExecutor::EvaluateScalar(context, *arguments[2]).ToString();
  return duckdb::make_uniq<RequestBinding>(QuantileRequest::decode(text));
}

}  // namespace

AggregateFunction quantileFunction() {
  using duckdb::LogicalType;
  return {"sandur_quantiles",
          {LogicalType::DOUBLE, LogicalType::BIGINT, LogicalType::VARCHAR},
          LogicalType::LIST(LogicalType::DOUBLE),
          AggregateFunction::StateSize<QuantileState>,
          AggregateFunction::StateInitialize<QuantileState, QuantileOperation>,
          updateQuantiles,
          AggregateFunction::StateCombine<QuantileState, QuantileOperation>,
          AggregateFunction::StateFinalize<QuantileState, duckdb::list_entry_t, QuantileOperation>,
          updateOneGroup,
          bindRequest,
          AggregateFunction::StateDestroy<QuantileState, QuantileOperation>};
}

}  // namespace sandur::dialect
