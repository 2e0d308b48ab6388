#include "engine/native/arithmetic_functions.h"

#include <duckdb/common/vector_operations/binary_executor.hpp>
#include <duckdb/common/vector_operations/unary_executor.hpp>
#include <duckdb/main/extension/extension_loader.hpp>

#include "dialect/functions/values/arithmetic_errors.h"
#include "dialect/functions/values/decimal.h"
#include "engine/errors.h"
#include "engine/native/wide_integer.h"

// Each function has two forms. Where the plain one wraps around or gives NULL, the exact one throws.
namespace sandur::engine {
namespace {

using duckdb::hugeint_t;
using duckdb::idx_t;
using duckdb::LogicalType;

template <bool kExact>
void divideDoubles(duckdb::DataChunk& chunk, duckdb::ExpressionState&, duckdb::Vector& result) {
  duckdb::BinaryExecutor::ExecuteWithNulls<double, double, double>(
      chunk.data[0], chunk.data[1], result, chunk.size(),
      [](double a, double b, duckdb::ValidityMask& valid, idx_t row) {
        if (b == 0) {
          if (kExact) catchablyInsideDuck(dialect::failDivisionByZero);
          valid.SetInvalid(row);
        }
        return a / b;
      });
}

template <bool kExact, char kSymbol, typename T>
void combineIntegers(duckdb::DataChunk& chunk, duckdb::ExpressionState&, duckdb::Vector& result) {
  duckdb::BinaryExecutor::Execute<T, T, T>(chunk.data[0], chunk.data[1], result, chunk.size(), [](T a, T b) {
    T wrapped = 0;
    const bool overflows = kSymbol == '+'   ? __builtin_add_overflow(a, b, &wrapped)
                           : kSymbol == '-' ? __builtin_sub_overflow(a, b, &wrapped)
                                            : __builtin_mul_overflow(a, b, &wrapped);
    if (kExact && overflows) [[unlikely]]
      catchablyInsideDuck([a, b] { dialect::failIntegerOverflow(a, kSymbol, b, 8 * sizeof(T)); });
    return wrapped;
  });
}

// The product of two decimals in 128 bits, which may have 38 digits.
template <bool kExact, typename Left, typename Right>
void multiplyWide(duckdb::DataChunk& chunk, duckdb::ExpressionState&, duckdb::Vector& result) {
  const Int128 limit = dialect::tenToThe(dialect::kMaxDecimalDigits);
  const int scale = duckdb::DecimalType::GetScale(result.GetType());
  duckdb::BinaryExecutor::ExecuteWithNulls<Left, Right, hugeint_t>(
      chunk.data[0], chunk.data[1], result, chunk.size(),
      [limit, scale](Left a, Right b, duckdb::ValidityMask& valid, idx_t row) {
        // A product of 64-bit numbers is below 10^38.
        const auto shortA = static_cast<int64_t>(widened(a));
        const auto shortB = static_cast<int64_t>(widened(b));
        if (shortA == widened(a) && shortB == widened(b)) return toHugeint(Int128{shortA} * shortB);
        Int128 product = 0;
        if (__builtin_mul_overflow(widened(a), widened(b), &product) || product >= limit ||
            product <= -limit) {
          if (kExact) {
            catchablyInsideDuck(
                [scale] { dialect::failDecimalOverflow(Type::decimal(dialect::kMaxDecimalDigits, scale)); });
          }
          valid.SetInvalid(row);
        }
        return toHugeint(product);
      });
}

// The third argument gives only the result's type.
template <bool kExact>
duckdb::unique_ptr<duckdb::FunctionData> bindMultiply(
    duckdb::ClientContext&, duckdb::ScalarFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  const auto wide = [&](size_t i) {
    return arguments[i]->return_type.InternalType() == duckdb::PhysicalType::INT128;
  };
  function.return_type = arguments[2]->return_type;
  function.function =
      wide(0)
          ? (wide(1) ? multiplyWide<kExact, hugeint_t, hugeint_t> : multiplyWide<kExact, hugeint_t, int64_t>)
          : (wide(1) ? multiplyWide<kExact, int64_t, hugeint_t> : multiplyWide<kExact, int64_t, int64_t>);
  return nullptr;
}

// DuckDB's sum of integers as a bigint.
template <bool kExact>
void narrowTotals(duckdb::DataChunk& chunk, duckdb::ExpressionState&, duckdb::Vector& result) {
  duckdb::UnaryExecutor::Execute<hugeint_t, int64_t>(
      chunk.data[0], result, chunk.size(),
      [](hugeint_t total) {
        const auto wrapped = static_cast<int64_t>(total.lower);
        if (kExact && wrapped != widened(total)) [[unlikely]]
          catchablyInsideDuck([] { dialect::failOverflowIn("a sum", Type::of(TypeKind::kLong), "try_sum"); });
        return wrapped;
      },
      duckdb::FunctionErrors::CAN_THROW_RUNTIME_ERROR);
}

template <bool kExact>
struct ArithmeticForms {
  duckdb::ExtensionLoader& loader;

  void add(std::string_view name, duckdb::vector<duckdb::ScalarFunction> overloads) const {
    duckdb::ScalarFunctionSet set(fmt::format("{}{}", kExact ? kExactPrefix : "sandur_", name));
    for (duckdb::ScalarFunction& function : overloads) {
      if (kExact) function.SetFallible();
      set.AddFunction(std::move(function));
    }
    loader.RegisterFunction(std::move(set));
  }

  template <char kSymbol>
  void addOperator(std::string_view name) const {
    const auto of = [](const LogicalType& type, duckdb::scalar_function_t function) {
      return duckdb::ScalarFunction({type, type}, type, std::move(function));
    };
    add(name, {of(LogicalType::TINYINT, combineIntegers<kExact, kSymbol, int8_t>),
               of(LogicalType::SMALLINT, combineIntegers<kExact, kSymbol, int16_t>),
               of(LogicalType::INTEGER, combineIntegers<kExact, kSymbol, int32_t>),
               of(LogicalType::BIGINT, combineIntegers<kExact, kSymbol, int64_t>)});
  }

  void addAll() const {
    const LogicalType any = LogicalType::ANY;
    const LogicalType real = LogicalType::DOUBLE;
    addOperator<'+'>("plus");
    addOperator<'-'>("minus");
    addOperator<'*'>("times");
    add("divide", {duckdb::ScalarFunction({real, real}, real, divideDoubles<kExact>)});
    add("total", {duckdb::ScalarFunction({LogicalType::HUGEINT}, LogicalType::BIGINT, narrowTotals<kExact>)});
    duckdb::ScalarFunction multiply({any, any, any}, any, multiplyWide<kExact, int64_t, int64_t>,
                                    bindMultiply<kExact>);
    multiply.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
    add("multiply", {multiply});
  }
};

}  // namespace

void registerArithmetic(duckdb::ExtensionLoader& loader) {
  ArithmeticForms<false>{loader}.addAll();
  ArithmeticForms<true>{loader}.addAll();
}

}  // namespace sandur::engine
