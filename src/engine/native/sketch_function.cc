#include "engine/native/sketch_function.h"

#include <algorithm>
#include <string>

#include "dialect/functions/values/distinct_estimate.h"
#include "engine/native/accounted_state.h"

namespace sandur::engine {
namespace {

using SketchState = AccountedState<std::pmr::string>;

struct SketchOperation : AccountedOperation {
  template <typename Mark, typename Size, typename State, typename Self>
  static void Operation(State& state, const Mark& mark, const Size& registers,
                        duckdb::AggregateBinaryInput& row) {
    std::pmr::string& sketch = state.open(row.input);
    if (sketch.empty()) sketch.resize(registers);
    char& highest = sketch[mark / dialect::kMarksPerRegister];
    highest = std::max(highest, static_cast<char>(mark % dialect::kMarksPerRegister));
  }
  template <typename State, typename Self>
  static void Combine(const State& source, State& target, duckdb::AggregateInputData& data) {
    if (source.held == nullptr) return;
    std::pmr::string& sketch = target.open(data);
    sketch.resize(source.held->values.size());
    std::ranges::transform(sketch, source.held->values, sketch.begin(),
                           [](char a, char b) { return std::max(a, b); });
  }
  template <typename Result, typename State>
  static void Finalize(State& state, Result& result, duckdb::AggregateFinalizeData& output) {
    if (state.held == nullptr) return output.ReturnNull();
    const std::pmr::string& sketch = state.held->values;
    result = duckdb::StringVector::AddStringOrBlob(output.result, sketch.data(), sketch.size());
  }
};

}  // namespace

duckdb::AggregateFunction sketchFunction() {
  using duckdb::AggregateFunction;
  using duckdb::LogicalType;
  auto function =
      AggregateFunction::BinaryAggregate<SketchState, int32_t, int32_t, duckdb::string_t, SketchOperation>(
          LogicalType::INTEGER, LogicalType::INTEGER, LogicalType::BLOB);
  function.name = "sandur_sketch";
  function.destructor = AggregateFunction::StateDestroy<SketchState, SketchOperation>;
  function.bind = [](duckdb::ClientContext& context, AggregateFunction&,
                     duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>&)
      -> duckdb::unique_ptr<duckdb::FunctionData> { return duckdb::make_uniq<AccountBinding>(context); };
  return function;
}

}  // namespace sandur::engine
