#include "engine/native/register.h"

#include <duckdb/main/database.hpp>
#include <duckdb/main/extension/extension_loader.hpp>

#include "base/error.h"
#include "dialect/functions/values/decimal.h"
#include "dialect/functions/values/moments.h"
#include "engine/arrow_units.h"
#include "engine/errors.h"
#include "engine/lower/filter_fences.h"
#include "engine/native/batch_functions.h"
#include "engine/native/counted_aggregates.h"
#include "engine/native/decimal_sum.h"
#include "engine/native/kernel_function.h"
#include "engine/native/mode_function.h"
#include "engine/native/quantile_function.h"
#include "engine/native/sketch_function.h"
#include "engine/native/wide_integer.h"

namespace sandur::engine {
namespace {

using duckdb::idx_t;
using duckdb::LogicalType;
using BoundArguments = duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>;

// NULL for a divisor of zero.
void divideDoubles(duckdb::DataChunk& chunk, duckdb::ExpressionState&, duckdb::Vector& result) {
  duckdb::BinaryExecutor::ExecuteWithNulls<double, double, double>(
      chunk.data[0], chunk.data[1], result, chunk.size(),
      [](double a, double b, duckdb::ValidityMask& valid, idx_t row) {
        if (b == 0) valid.SetInvalid(row);
        return a / b;
      });
}

// Integers wrap around in Spark, where DuckDB's own operators fail.
template <typename T, typename Operator>
void wrapAround(duckdb::DataChunk& chunk, duckdb::ExpressionState&, duckdb::Vector& result) {
  duckdb::BinaryExecutor::Execute<T, T, T>(chunk.data[0], chunk.data[1], result, chunk.size(), [](T a, T b) {
    return static_cast<T>(Operator()(static_cast<uint64_t>(a), static_cast<uint64_t>(b)));
  });
}

template <typename Operator>
duckdb::ScalarFunctionSet wrappingOperator(const char* name) {
  duckdb::ScalarFunctionSet set(name);
  const auto add = [&](const LogicalType& type, duckdb::scalar_function_t function) {
    set.AddFunction(duckdb::ScalarFunction({type, type}, type, std::move(function)));
  };
  add(LogicalType::TINYINT, wrapAround<int8_t, Operator>);
  add(LogicalType::SMALLINT, wrapAround<int16_t, Operator>);
  add(LogicalType::INTEGER, wrapAround<int32_t, Operator>);
  add(LogicalType::BIGINT, wrapAround<int64_t, Operator>);
  return set;
}

// The product of two decimals in 128 bits, or NULL past 38 digits.
template <typename Left, typename Right>
void multiplyWide(duckdb::DataChunk& chunk, duckdb::ExpressionState&, duckdb::Vector& result) {
  const Int128 limit = dialect::tenToThe(dialect::kMaxDecimalDigits);
  duckdb::BinaryExecutor::ExecuteWithNulls<Left, Right, duckdb::hugeint_t>(
      chunk.data[0], chunk.data[1], result, chunk.size(),
      [limit](Left a, Right b, duckdb::ValidityMask& valid, idx_t row) {
        // A product of 64-bit numbers is below 10^38.
        const auto shortA = static_cast<int64_t>(widened(a));
        const auto shortB = static_cast<int64_t>(widened(b));
        if (shortA == widened(a) && shortB == widened(b)) return toHugeint(Int128{shortA} * shortB);
        Int128 product = 0;
        if (__builtin_mul_overflow(widened(a), widened(b), &product) || product >= limit ||
            product <= -limit) {
          valid.SetInvalid(row);
        }
        return toHugeint(product);
      });
}

// The third argument gives only the result's type.
duckdb::unique_ptr<duckdb::FunctionData> bindMultiply(duckdb::ClientContext&,
                                                      duckdb::ScalarFunction& function,
                                                      BoundArguments& arguments) {
  using duckdb::hugeint_t;
  const auto wide = [&](size_t i) {
    return arguments[i]->return_type.InternalType() == duckdb::PhysicalType::INT128;
  };
  function.return_type = arguments[2]->return_type;
  function.function = wide(0)
                          ? (wide(1) ? multiplyWide<hugeint_t, hugeint_t> : multiplyWide<hugeint_t, int64_t>)
                          : (wide(1) ? multiplyWide<int64_t, hugeint_t> : multiplyWide<int64_t, int64_t>);
  return nullptr;
}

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
  loader.RegisterFunction(arrowUnitsFunction());
  loader.RegisterFunction(decimalSumFunction());
  loader.RegisterFunction(wrappingOperator<std::plus<>>("sandur_plus"));
  loader.RegisterFunction(wrappingOperator<std::minus<>>("sandur_minus"));
  loader.RegisterFunction(wrappingOperator<std::multiplies<>>("sandur_times"));
  loader.RegisterFunction(ScalarFunction("sandur_divide", {real, real}, real, divideDoubles));

  ScalarFunction multiply("sandur_multiply", {any, any, any}, any, multiplyWide<int64_t, int64_t>,
                          bindMultiply);
  multiply.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  loader.RegisterFunction(std::move(multiply));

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
