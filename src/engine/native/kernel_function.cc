#include "engine/native/kernel_function.h"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>

#include "dialect/functions/kernel.h"
#include "dialect/functions/types.h"
#include "engine/duck_types.h"
#include "engine/errors.h"
#include "engine/native/statement_kernels.h"

namespace sandur::engine {
namespace {

using duckdb::idx_t;
using duckdb::PhysicalType;

class VectorReader {
 public:
  VectorReader(duckdb::Vector& vector, idx_t count, const Type& type)
      : vector_(vector), type_(type), physical_(vector.GetType().InternalType()) {
    if (type.is(TypeKind::kStruct)) vector.Flatten(count);
    vector.ToUnifiedFormat(count, format_);
    if (!type.isNested()) return;
    if (!type.is(TypeKind::kStruct)) count = duckdb::ListVector::GetListSize(vector);
    duckdb::Vector& items = type.is(TypeKind::kStruct) ? vector : duckdb::ListVector::GetEntry(vector);
    if (type.is(TypeKind::kMap)) items.Flatten(count);
    children_.reserve(type.fields.size());
    for (size_t i = 0; i < type.fields.size(); ++i) {
      children_.emplace_back(type.is(TypeKind::kList) ? items : *duckdb::StructVector::GetEntries(items)[i],
                             count, type.fields[i].type);
    }
  }

  bool isNull(idx_t row) const { return !format_.validity.RowIsValid(format_.sel->get_index(row)); }

  int64_t integer(idx_t row) const {
    switch (physical_) {
      case PhysicalType::INT8: return at<int8_t>(row);
      case PhysicalType::INT16: return at<int16_t>(row);
      case PhysicalType::INT32: return at<int32_t>(row);
      default: return at<int64_t>(row);
    }
  }

  double real(idx_t row) const { return physical_ == PhysicalType::FLOAT ? at<float>(row) : at<double>(row); }

  Int128 unscaled(idx_t row) const {
    if (physical_ != PhysicalType::INT128) return integer(row);
    const auto& number = at<duckdb::hugeint_t>(row);
    return Int128{number.upper} << 64 | number.lower;
  }

  std::string_view text(idx_t row) const {
    const auto& string = at<duckdb::string_t>(row);
    return {string.GetData(), string.GetSize()};
  }

  Value value(idx_t row) const {
    if (isNull(row)) return {};
    if (type_.isNested()) return Value::ofItems(items(row));
    if (physical_ == PhysicalType::VARCHAR) return Value::ofString(std::string(text(row)));
    switch (type_.kind) {
      case TypeKind::kBoolean: return Value::ofBool(at<bool>(row));
      case TypeKind::kFloat:
      case TypeKind::kDouble: return Value::ofDouble(real(row));
      case TypeKind::kDecimal: return Value::ofDecimal(unscaled(row));
      case TypeKind::kUuid:
      case TypeKind::kCalendarInterval: return fromDuckValue(vector_.GetValue(row), type_);
      default: return Value::ofInt(integer(row));
    }
  }

 private:
  template <typename T>
  const T& at(idx_t row) const {
    return reinterpret_cast<const T*>(format_.data)[format_.sel->get_index(row)];
  }

  Value::Items items(idx_t row) const {
    const auto range =
        type_.is(TypeKind::kStruct) ? duckdb::list_entry_t(row, 1) : at<duckdb::list_entry_t>(row);
    Value::Items result;
    result.reserve(range.length * children_.size());
    for (idx_t i = range.offset; i < range.offset + range.length; ++i) {
      for (const VectorReader& child : children_) result.push_back(child.value(i));
    }
    return result;
  }

  duckdb::Vector& vector_;
  const Type& type_;
  PhysicalType physical_;
  duckdb::UnifiedVectorFormat format_;
  std::vector<VectorReader> children_;
};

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
  if (type.isNested()) return writeItems(vector, row, value.items(), type);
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

// Kernels read a variant as its JSON text.
duckdb::LogicalType kernelInputType(const Type& type) {
  using duckdb::LogicalType;
  if (!dialect::holdsKind(type, TypeKind::kVariant)) return toDuckType(type);
  if (type.is(TypeKind::kVariant)) return LogicalType::JSON();
  if (type.is(TypeKind::kList)) return LogicalType::LIST(kernelInputType(type.element()));
  if (type.is(TypeKind::kMap))
    return LogicalType::MAP(kernelInputType(type.key()), kernelInputType(type.value()));
  auto fields = duckdb::StructType::GetChildTypes(toDuckType(type));
  for (size_t i = 0; i < fields.size(); ++i) fields[i].second = kernelInputType(type.fields[i].type);
  return LogicalType::STRUCT(std::move(fields));
}

duckdb::unique_ptr<duckdb::FunctionData> bindKernel(
    duckdb::ClientContext& context, duckdb::ScalarFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  const std::string label = duckdb::ExpressionExecutor::EvaluateScalar(context, *arguments[0]).ToString();
  const auto& call = StatementKernels::of(context).at(label);
  function.arguments.resize(1);
  for (const Type& type : call->arguments) function.arguments.push_back(kernelInputType(type));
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
