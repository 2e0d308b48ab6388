#include "engine/native/decimal_sum.h"

#include "dialect/functions/values/decimal.h"
#include "engine/native/wide_integer.h"

namespace sandur::engine {
namespace {

using duckdb::hugeint_t;
using duckdb::LogicalType;

// DuckDB aligns a state to 8 bytes, which is too little for an Int128.
struct Total {
  hugeint_t sum;
  bool hasRows;
  bool wrapped;

  void add(Int128 value) {
    if (__builtin_add_overflow(widened(sum), value, &value)) [[unlikely]]
      wrapped = true;
    sum = toHugeint(value);
    hasRows = true;
  }
};

struct SumOperation {
  template <typename State>
  static void Initialize(State& state) {
    state = {.sum = toHugeint(0), .hasRows = false, .wrapped = false};
  }
  template <typename Input, typename State, typename Self>
  static void Operation(State& state, const Input& value, duckdb::AggregateUnaryInput&) {
    state.add(widened(value));
  }
  template <typename Input, typename State, typename Self>
  static void ConstantOperation(State& state, const Input& value, duckdb::AggregateUnaryInput&,
                                duckdb::idx_t count) {
    while (count-- > 0) state.add(widened(value));
  }
  template <typename State, typename Self>
  static void Combine(const State& source, State& target, duckdb::AggregateInputData&) {
    if (source.hasRows) target.add(widened(source.sum));
    target.wrapped |= source.wrapped;
  }
  template <typename Result, typename State>
  static void Finalize(State& state, Result& result, duckdb::AggregateFinalizeData& output) {
    if (state.wrapped) throw duckdb::OutOfRangeException("A sum of decimals needs more than 128 bits");
    const Int128 limit = dialect::tenToThe(duckdb::DecimalType::GetWidth(output.result.GetType()));
    result = state.sum;
    if (!state.hasRows || widened(result) >= limit || widened(result) <= -limit) output.ReturnNull();
  }
  static bool IgnoreNull() { return true; }
};

template <typename Input>
duckdb::AggregateFunction sumOf(const LogicalType& input, const LogicalType& result) {
  auto function =
      duckdb::AggregateFunction::UnaryAggregate<Total, Input, hugeint_t, SumOperation>(input, result);
  function.name = "sandur_sum";
  function.SetOrderDependent(duckdb::AggregateOrderDependent::NOT_ORDER_DEPENDENT);
  return function;
}

duckdb::unique_ptr<duckdb::FunctionData> bindSum(
    duckdb::ClientContext&, duckdb::AggregateFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  const LogicalType& input = arguments[0]->return_type;
  const LogicalType result =
      LogicalType::DECIMAL(std::min(duckdb::DecimalType::GetWidth(input) + 10, dialect::kMaxDecimalDigits),
                           duckdb::DecimalType::GetScale(input));
  switch (input.InternalType()) {
    case duckdb::PhysicalType::INT64: function = sumOf<int64_t>(input, result); break;
    case duckdb::PhysicalType::INT128: function = sumOf<hugeint_t>(input, result); break;
    default: throw duckdb::BinderException("sandur_sum does not take %s", input.ToString());
  }
  return nullptr;
}

}  // namespace

duckdb::AggregateFunction decimalSumFunction() {
  auto function = sumOf<hugeint_t>(duckdb::LogicalTypeId::DECIMAL, duckdb::LogicalTypeId::DECIMAL);
  function.bind = bindSum;
  return function;
}

}  // namespace sandur::engine
