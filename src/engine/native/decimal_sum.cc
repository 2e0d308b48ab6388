#include "engine/native/decimal_sum.h"

#include "dialect/functions/values/arithmetic_errors.h"
#include "dialect/functions/values/decimal.h"
#include "engine/errors.h"
#include "engine/native/wide_integer.h"

namespace sandur::engine {
namespace {

using duckdb::hugeint_t;
using duckdb::LogicalType;

// DuckDB aligns a state to 8 bytes, which is too little for an Int128.
struct Total {
  hugeint_t sum;
  int32_t wraps;  // how many times 2^128 the true sum is greater
  bool hasRows;

  void add(Int128 value) {
    Int128 next = 0;
    if (__builtin_add_overflow(widened(sum), value, &next)) [[unlikely]]
      wraps += value > 0 ? 1 : -1;
    sum = toHugeint(next);
    hasRows = true;
  }
};

template <bool kExact>
struct SumOperation {
  template <typename State>
  static void Initialize(State& state) {
    state = {.sum = toHugeint(0), .wraps = 0, .hasRows = false};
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
    target.wraps += source.wraps;
  }
  template <typename Result, typename State>
  static void Finalize(State& state, Result& result, duckdb::AggregateFinalizeData& output) {
    const LogicalType& type = output.result.GetType();
    const int precision = duckdb::DecimalType::GetWidth(type);
    const Int128 limit = dialect::tenToThe(precision);
    result = state.sum;
    const bool overflows = state.wraps != 0 || widened(result) >= limit || widened(result) <= -limit;
    if (kExact && overflows) {
      insideDuck([&] {
        dialect::failOverflowIn("a sum", Type::decimal(precision, duckdb::DecimalType::GetScale(type)),
                                "try_sum");
      });
    }
    if (!state.hasRows || overflows) output.ReturnNull();
  }
  static bool IgnoreNull() { return true; }
};

template <bool kExact, typename Input>
duckdb::AggregateFunction sumOf(const LogicalType& input, const LogicalType& result) {
  auto function =
      duckdb::AggregateFunction::UnaryAggregate<Total, Input, hugeint_t, SumOperation<kExact>>(input, result);
  function.name = kExact ? "sandur_exact_sum" : "sandur_sum";
  function.SetOrderDependent(duckdb::AggregateOrderDependent::NOT_ORDER_DEPENDENT);
  return function;
}

template <bool kExact>
duckdb::unique_ptr<duckdb::FunctionData> bindSum(
    duckdb::ClientContext&, duckdb::AggregateFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  const LogicalType& input = arguments[0]->return_type;
  const LogicalType result =
      LogicalType::DECIMAL(std::min(duckdb::DecimalType::GetWidth(input) + 10, dialect::kMaxDecimalDigits),
                           duckdb::DecimalType::GetScale(input));
  switch (input.InternalType()) {
    case duckdb::PhysicalType::INT64: function = sumOf<kExact, int64_t>(input, result); break;
    case duckdb::PhysicalType::INT128: function = sumOf<kExact, hugeint_t>(input, result); break;
    default: throw duckdb::BinderException("sandur_sum does not take %s", input.ToString());
  }
  return nullptr;
}

template <bool kExact>
duckdb::AggregateFunction unboundSum() {
  auto function = sumOf<kExact, hugeint_t>(duckdb::LogicalTypeId::DECIMAL, duckdb::LogicalTypeId::DECIMAL);
  function.bind = bindSum<kExact>;
  return function;
}

}  // namespace

duckdb::AggregateFunction decimalSumFunction() { return unboundSum<false>(); }
duckdb::AggregateFunction exactDecimalSumFunction() { return unboundSum<true>(); }

}  // namespace sandur::engine
