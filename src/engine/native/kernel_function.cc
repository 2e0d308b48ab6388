#include "engine/native/kernel_function.h"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>

#include "dialect/functions/kernel.h"
#include "dialect/functions/types.h"
#include "engine/duck_types.h"
#include "engine/errors.h"
#include "engine/native/statement_kernels.h"
#include "engine/native/vector_reader.h"

namespace sandur::engine {
namespace {

using duckdb::idx_t;
using duckdb::PhysicalType;

template <typename T>
void storeAt(duckdb::Vector& vector, idx_t row, T value) {
  reinterpret_cast<T*>(vector.GetData())[row] = value;
}

void writeItems(duckdb::Vector& vector, idx_t row, const Value::Items& items, const Type& type) {
  const size_t width = type.fields.size();
  if (!type.is(TypeKind::kStruct)) {
    const duckdb::list_entry_t range(duckdb::ListVector::GetListSize(vector), items.size() / width);
    duckdb::ListVector::Reserve(vector, range.offset + range.length);
    duckdb::ListVector::SetListSize(vector, range.offset + range.length);
    storeAt(vector, row, range);
    row = range.offset;
  }
  duckdb::Vector& target = type.is(TypeKind::kStruct) ? vector : duckdb::ListVector::GetEntry(vector);
  for (size_t i = 0; i < items.size(); ++i) {
    writeValue(type.is(TypeKind::kList) ? target : *duckdb::StructVector::GetEntries(target)[i % width],
               row + i / width, items[i], dialect::itemType(type, i));
  }
}

}  // namespace

void writeValue(duckdb::Vector& vector, idx_t row, const Value& value, const Type& type) {
  if (value.isNull()) return duckdb::FlatVector::SetNull(vector, row, true);
  if (const Type& layout = layoutOf(type); layout.isNested())
    return writeItems(vector, row, value.items(), layout);
  if (type.is(TypeKind::kUuid) || type.is(TypeKind::kCalendarInterval)) {
    return vector.SetValue(row, toDuckValue(value, type, vector.GetType()));
  }
  const auto whole = [&] { return type.is(TypeKind::kDecimal) ? value.asDecimal() : value.asInt(); };
  switch (vector.GetType().InternalType()) {
    case PhysicalType::BOOL: return storeAt(vector, row, value.asBool());
    case PhysicalType::INT8: return storeAt<int8_t>(vector, row, whole());
    case PhysicalType::INT16: return storeAt<int16_t>(vector, row, whole());
    case PhysicalType::INT32: return storeAt<int32_t>(vector, row, whole());
    case PhysicalType::INT64: return storeAt<int64_t>(vector, row, whole());
    case PhysicalType::INT128: return storeAt(vector, row, duckdb::hugeint_t(whole() >> 64, whole()));
    case PhysicalType::FLOAT: return storeAt<float>(vector, row, value.asDouble());
    case PhysicalType::DOUBLE: return storeAt(vector, row, value.asDouble());
    default: return storeAt(vector, row, duckdb::StringVector::AddStringOrBlob(vector, value.asString()));
  }
}

namespace {

class VectorRow final : public duckdb::FunctionLocalState, public dialect::Row {
 public:
  using dialect::Row::Row;

  void compute(duckdb::DataChunk& chunk, duckdb::Vector& result) {
    const bool constant = chunk.AllConstant();
    const idx_t count = constant ? 1 : chunk.size();
    readers_.clear();
    readers_.reserve(size());
    for (size_t i = 0; i < size(); ++i) readers_.emplace_back(chunk.data[i + 1], count, type(i));
    for (row_ = 0; row_ < count; ++row_) writeValue(result, row_, run(), resultType());
    if (constant) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
  }

  bool isNull(size_t index) const override { return readers_[index].isNull(row_); }
  int64_t integer(size_t index) const override { return readers_[index].integer(row_); }
  double real(size_t index) const override { return readers_[index].real(row_); }
  Int128 unscaled(size_t index) const override { return readers_[index].unscaled(row_); }
  std::string_view text(size_t index) const override { return readers_[index].text(row_); }
  Value value(size_t index) const override { return readers_[index].value(row_); }
  std::string_view partText(size_t index, size_t part) const override {
    const VectorReader& bytes = readers_[index].child(part);
    return bytes.isNull(row_) ? std::string_view() : bytes.text(row_);
  }

 private:
  std::vector<VectorReader> readers_;
  idx_t row_ = 0;
};

struct KernelBinding final : duckdb::FunctionData {
  explicit KernelBinding(std::shared_ptr<const dialect::KernelCall> call) : call(std::move(call)) {}
  duckdb::unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<KernelBinding>(call); }
  bool Equals(const FunctionData& other) const override { return *call == *other.Cast<KernelBinding>().call; }

  std::shared_ptr<const dialect::KernelCall> call;
};

duckdb::unique_ptr<duckdb::FunctionData> bindKernel(
    duckdb::ClientContext& context, duckdb::ScalarFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  const std::string label = duckdb::ExpressionExecutor::EvaluateScalar(context, *arguments[0]).ToString();
  const auto& call = StatementKernels::of(context).at(label);
  function.arguments.resize(1);
  for (const Type& type : call->arguments) function.arguments.push_back(toDuckType(type));
  function.return_type = toDuckType(call->result);
  return duckdb::make_uniq<KernelBinding>(call);
}

duckdb::unique_ptr<duckdb::FunctionLocalState> startKernel(duckdb::ExpressionState&,
                                                           const duckdb::BoundFunctionExpression&,
                                                           duckdb::FunctionData* binding) {
  return duckdb::make_uniq<VectorRow>(binding->Cast<KernelBinding>().call);
}

void runKernel(duckdb::DataChunk& chunk, duckdb::ExpressionState& state, duckdb::Vector& result) {
  catchablyInsideDuck([&] {
    duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<VectorRow>().compute(chunk, result);
  });
}

}  // namespace

bool isAnsiKernel(const duckdb::BoundFunctionExpression& call) {
  const auto* binding = dynamic_cast<const KernelBinding*>(call.bind_info.get());
  return binding != nullptr && binding->call->modes.ansi;
}

duckdb::ScalarFunction kernelFunction() {
  duckdb::ScalarFunction function("sandur_call", {duckdb::LogicalType::VARCHAR}, duckdb::LogicalType::ANY,
                                  runKernel, bindKernel);
  function.varargs = duckdb::LogicalType::ANY;
  function.SetInitStateCallback(startKernel);
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  function.SetFallible();
  return function;
}

}  // namespace sandur::engine
