#include "engine/native/accumulate_function.h"

#include "dialect/functions/values/accumulator.h"
#include "engine/errors.h"
#include "engine/native/accounted_state.h"

namespace sandur::engine {
namespace {

class CountedAccumulator {
 public:
  explicit CountedAccumulator(MemoryAccount* memory) : memory_(*memory) {}
  CountedAccumulator(const CountedAccumulator&) = delete;
  ~CountedAccumulator() { memory_.giveBack(counted_); }

  void add(int64_t request, std::string_view item) {
    insideDuck([&] { started(request).add(item); });
    count();
  }
  void merge(const CountedAccumulator& other) {
    insideDuck([&] { started(other.request_).merge(*other.accumulator_); });
    count();
  }
  std::string finish() const {
    return insideDuck([&] { return accumulator_->finish(); });
  }

 private:
  dialect::Accumulator& started(int64_t request) {
    if (!accumulator_) accumulator_ = dialect::startAccumulator(request_ = request);
    return *accumulator_;
  }

  void count() {
    constexpr int64_t kOwnBytes = 256;
    const int64_t bytes = kOwnBytes + accumulator_->bytes();
    if (bytes <= counted_) return;
    memory_.take(bytes - counted_);
    counted_ = bytes;
  }

  MemoryAccount& memory_;
  int64_t request_ = 0;
  std::unique_ptr<dialect::Accumulator> accumulator_;
  int64_t counted_ = 0;
};

using AccumulationState = AccountedState<CountedAccumulator>;

struct AccumulateOperation : AccountedOperation {
  template <typename Item, typename Request, typename State, typename Self>
  static void Operation(State& state, const Item& item, const Request& request,
                        duckdb::AggregateBinaryInput& row) {
    state.open(row.input).add(request, {item.GetData(), item.GetSize()});
  }
  template <typename State, typename Self>
  static void Combine(const State& source, State& target, duckdb::AggregateInputData& data) {
    if (source.held != nullptr) target.open(data).merge(source.held->values);
  }
  template <typename Result, typename State>
  static void Finalize(State& state, Result& result, duckdb::AggregateFinalizeData& output) {
    if (state.held == nullptr) return output.ReturnNull();
    result = duckdb::StringVector::AddStringOrBlob(output.result, state.held->values.finish());
  }
};

}  // namespace

duckdb::AggregateFunction accumulateFunction() {
  using duckdb::AggregateFunction;
  using duckdb::LogicalType;
  auto function = AggregateFunction::BinaryAggregate<AccumulationState, duckdb::string_t, int64_t,
                                                     duckdb::string_t, AccumulateOperation>(
      LogicalType::BLOB, LogicalType::BIGINT, LogicalType::BLOB);
  function.name = "sandur_accumulate";
  function.destructor = AggregateFunction::StateDestroy<AccumulationState, AccumulateOperation>;
  function.bind = [](duckdb::ClientContext& context, AggregateFunction&,
                     duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>&)
      -> duckdb::unique_ptr<duckdb::FunctionData> { return duckdb::make_uniq<AccountBinding>(context); };
  return function;
}

}  // namespace sandur::engine
