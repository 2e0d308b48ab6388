#include "engine/native/register.h"

#include <duckdb/main/database.hpp>
#include <duckdb/main/extension/extension_loader.hpp>

#include "base/error.h"
#include "dialect/functions/values/moments.h"
#include "engine/arrow_units.h"
#include "engine/errors.h"
#include "engine/lower/filter_fences.h"
#include "engine/native/accumulate_function.h"
#include "engine/native/arithmetic_functions.h"
#include "engine/native/batch_functions.h"
#include "engine/native/counted_aggregates.h"
#include "engine/native/decimal_sum.h"
#include "engine/native/kernel_function.h"
#include "engine/native/mode_function.h"
#include "engine/native/quantile_function.h"
#include "engine/native/sketch_function.h"
#include "engine/native/try_function.h"

namespace sandur::engine {
namespace {

using duckdb::idx_t;
using duckdb::LogicalType;
using BoundArguments = duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>;

// The first argument, or an error with the others as its class and its message.
void requireValue(duckdb::DataChunk& chunk, duckdb::ExpressionState&, duckdb::Vector& result) {
  if (duckdb::VectorOperations::HasNull(chunk.data[0], chunk.size())) {
    const std::string name = chunk.GetValue(1, 0).ToString();
    throwCatchableIntoDuck(errorOfClass(ErrorCode::kBadValue, {name}, chunk.GetValue(2, 0).ToString()));
  }
  result.Reference(chunk.data[0]);
}

duckdb::unique_ptr<duckdb::FunctionData> bindRequire(duckdb::ClientContext&, duckdb::ScalarFunction& function,
                                                     BoundArguments& arguments) {
  function.return_type = arguments[0]->return_type;
  return nullptr;
}

struct MomentsOperation {
  template <typename State>
  static void Initialize(State& state) {
    state = {};
  }
  template <typename Input, typename State, typename Self>
  static void Operation(State& state, const Input& x, duckdb::AggregateUnaryInput&) {
    state.add(x);
  }
  template <typename Input, typename State, typename Self>
  static void ConstantOperation(State& state, const Input& x, duckdb::AggregateUnaryInput&, idx_t count) {
    while (count-- > 0) state.add(x);
  }
  template <typename X, typename Y, typename State, typename Self>
  static void Operation(State& state, const X& x, const Y& y, duckdb::AggregateBinaryInput&) {
    state.add(x, y);
  }
  template <typename State, typename Self>
  static void Combine(const State& source, State& target, duckdb::AggregateInputData&) {
    target.merge(source);
  }
  // The result is the state's bytes, which a kernel finishes.
  template <typename Result, typename State>
  static void Finalize(State& state, Result& result, duckdb::AggregateFinalizeData& output) {
    result = duckdb::StringVector::AddStringOrBlob(output.result, reinterpret_cast<const char*>(&state),
                                                   sizeof state);
  }
  static bool IgnoreNull() { return true; }
};

}  // namespace

void registerNativeFunctions(duckdb::DatabaseInstance& database) {
  using duckdb::AggregateFunction;
  using duckdb::ScalarFunction;
  const LogicalType any = LogicalType::ANY;
  const LogicalType real = LogicalType::DOUBLE;
  countAggregateMemory(database.config);
  duckdb::ExtensionLoader loader(database, "sandur");
  loader.RegisterFunction(kernelFunction());
  registerBatchFunctions(loader);
  loader.RegisterFunction(quantileFunction());
  loader.RegisterFunction(modeFunction());
  loader.RegisterFunction(sketchFunction());
  loader.RegisterFunction(accumulateFunction());
  loader.RegisterFunction(arrowUnitsFunction());
  loader.RegisterFunction(decimalSumFunction());
  loader.RegisterFunction(exactDecimalSumFunction());
  registerArithmetic(loader);
  loader.RegisterFunction(tryFunction());

  ScalarFunction require("sandur_not_null", {any, LogicalType::VARCHAR, LogicalType::VARCHAR}, any,
                         requireValue, bindRequire);
  require.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  require.SetFallible();
  loader.RegisterFunction(std::move(require));

  ScalarFunction fence(kFenceFunction, {any}, any, ScalarFunction::NopFunction, bindRequire);
  fence.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  fence.SetVolatile();
  loader.RegisterFunction(std::move(fence));

  auto single =
      AggregateFunction::UnaryAggregate<dialect::Moments, double, duckdb::string_t, MomentsOperation>(
          real, LogicalType::BLOB);
  single.name = "sandur_moments";
  loader.RegisterFunction(std::move(single));
  auto pair = AggregateFunction::BinaryAggregate<dialect::PairMoments, double, double, duckdb::string_t,
                                                 MomentsOperation>(real, real, LogicalType::BLOB);
  pair.name = "sandur_pair_moments";
  loader.RegisterFunction(std::move(pair));
}

}  // namespace sandur::engine
