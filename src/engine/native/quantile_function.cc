#include "engine/native/quantile_function.h"

#include <bit>
#include <duckdb/execution/expression_executor.hpp>

#include "dialect/functions/values/quantiles.h"
#include "engine/errors.h"
#include "engine/native/spilling_series.h"

namespace sandur::engine {
namespace {

using duckdb::AggregateFunction;
using duckdb::AggregateInputData;
using duckdb::idx_t;

struct RequestBinding final : duckdb::FunctionData {
  RequestBinding(dialect::QuantileRequest request, std::shared_ptr<SeriesStore> store)
      : request(std::move(request)), store(std::move(store)) {}
  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<RequestBinding>(request, store);
  }
  bool Equals(const FunctionData& other) const override {
    return request.encode() == other.Cast<RequestBinding>().request.encode();
  }

  dialect::QuantileRequest request;
  std::shared_ptr<SeriesStore> store;
};

// The values of one group.
class GroupValues final : public dialect::Observations {
 public:
  explicit GroupValues(std::shared_ptr<SeriesStore> store)
      : store_(std::move(store)), single_(*store_), repeated_(*store_) {
    store_->memory.take(sizeof *this);
  }
  GroupValues(const GroupValues&) = delete;
  GroupValues& operator=(const GroupValues&) = delete;
  ~GroupValues() override { store_->memory.giveBack(sizeof *this); }

  void add(double value, int64_t frequency) {
    if (frequency == 1) return single_.add(value);
    repeated_.add(value);
    repeated_.add(std::bit_cast<double>(frequency));
  }

  void append(const GroupValues& other) {
    single_.append(other.single_);
    repeated_.append(other.repeated_);
  }

  int64_t size() const override { return single_.size() + repeated_.size() / 2; }

  void forEach(const std::function<void(std::span<const dialect::Observation>)>& visit) const override {
    std::vector<dialect::Observation> batch;
    single_.forEach([&](std::span<const double> values) {
      batch.resize(values.size());
      for (size_t i = 0; i < values.size(); ++i) batch[i] = {values[i], 1};
      visit(batch);
    });
    repeated_.forEach([&](std::span<const double> pairs) {
      batch.resize(pairs.size() / 2);
      for (size_t i = 0; i < batch.size(); ++i)
        batch[i] = {pairs[2 * i], std::bit_cast<int64_t>(pairs[2 * i + 1])};
      visit(batch);
    });
  }

 private:
  std::shared_ptr<SeriesStore> store_;
  SpillingSeries single_;
  SpillingSeries repeated_;  // each value, then the bits of its frequency
};

// DuckDB moves a state as plain bytes, so it holds a bare pointer, which Destroy frees.
struct QuantileState {
  GroupValues* observations;

  GroupValues& open(const AggregateInputData& data) {
    if (observations == nullptr) observations = new GroupValues(data.bind_data->Cast<RequestBinding>().store);
    return *observations;
  }
};

struct QuantileOperation {
  template <typename State>
  static void Initialize(State& state) {
    state.observations = nullptr;
  }
  template <typename X, typename Frequency, typename State, typename Self>
  static void Operation(State& state, const X& x, const Frequency& frequency,
                        duckdb::AggregateBinaryInput& row) {
    if (frequency < 0)
      throw duckdb::InvalidInputException("the frequency of a percentile must not be negative");
    if (frequency > 0) state.open(row.input).add(x, frequency);
  }
  template <typename State, typename Self>
  static void Combine(const State& source, State& target, AggregateInputData& data) {
    if (source.observations != nullptr) target.open(data).append(*source.observations);
  }
  template <typename Result, typename State>
  static void Finalize(State& state, Result& result, duckdb::AggregateFinalizeData& output) {
    const auto& binding = output.input.bind_data->Cast<RequestBinding>();
    const dialect::QuantileRequest& request = binding.request;
    if (state.observations == nullptr || request.fractions.empty()) return output.ReturnNull();
    result = {duckdb::ListVector::GetListSize(output.result), request.fractions.size()};
    insideDuck([&] {
      for (const double value : request.answer(*state.observations, binding.store->memory)) {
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
  return duckdb::make_uniq<RequestBinding>(dialect::QuantileRequest::decode(text),
                                           std::make_shared<SeriesStore>(context));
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

}  // namespace sandur::engine
