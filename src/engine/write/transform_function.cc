#include "engine/write/transform_function.h"

#include <duckdb/main/extension/extension_loader.hpp>

#include "dialect/operations.h"
#include "engine/duck_types.h"
#include "engine/engine.h"
#include "engine/errors.h"

namespace sandur::engine {
namespace {

using duckdb::FlatVector;
using duckdb::Vector;

Value readCell(Vector& column, const Type& type, duckdb::idx_t row) {
  switch (type.kind) {
    case TypeKind::kInt:
    case TypeKind::kDate: return Value::ofInt(FlatVector::GetData<int32_t>(column)[row]);
    case TypeKind::kLong:
    case TypeKind::kTimestampNtz:
    case TypeKind::kTimestampTz: return Value::ofInt(FlatVector::GetData<int64_t>(column)[row]);
    case TypeKind::kString:
      return Value::ofString(FlatVector::GetData<duckdb::string_t>(column)[row].GetString());
    default: return fromDuckValue(column.GetValue(row), type);
  }
}

// sandur_transform(value, transform, NULL of the result's type)
void transformColumn(duckdb::DataChunk& arguments, duckdb::ExpressionState& /*state*/, Vector& result) {
  const bool constant = arguments.AllConstant();
  const duckdb::idx_t count = constant ? 1 : arguments.size();
  const auto transform = Transform::parse(arguments.GetValue(1, 0).ToString());
  Vector input(arguments.data[0]);
  input.Flatten(count);
  const Type source = fromDuckType(input.GetType());
  const Type type = transform.resultType(source);
  const bool narrow = type.is(TypeKind::kInt) || type.is(TypeKind::kDate);
  for (duckdb::idx_t row = 0; row < count; ++row) {
    const Value value =
        FlatVector::IsNull(input, row) ? Value{} : transform.apply(source, readCell(input, source, row));
    if (narrow && !value.isNull()) {
      FlatVector::GetData<int32_t>(result)[row] = static_cast<int32_t>(value.asInt());
    } else {
      result.SetValue(row, toDuckValue(value, type, result.GetType()));
    }
  }
  if (constant) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
}

}  // namespace

dialect::ExprPtr applyTransform(const Transform& transform, dialect::ExprPtr input) {
  using Kind = Transform::Kind;
  if (transform.is(Kind::kIdentity)) return input;
  if (!transform.accepts(input->type)) {
    fail(ErrorCode::kUnsupported, "cannot write by the transform {} of a {} column", transform.name(),
         sqlTypeName(input->type));
  }
  Type type = transform.resultType(input->type);
  auto witness = dialect::literal({}, type);
  if (transform.is(Kind::kVoid)) return witness;
  auto name = dialect::literal(Value::ofString(transform.name()), Type::of(TypeKind::kString));
  return dialect::operation(dialect::Op::kPartitionValue,
                            {std::move(input), std::move(name), std::move(witness)}, std::move(type));
}

void registerTransformFunction(duckdb::ExtensionLoader& loader) {
  using duckdb::LogicalTypeId;
  duckdb::ScalarFunction function(
      "sandur_transform", {LogicalTypeId::ANY, LogicalTypeId::VARCHAR, LogicalTypeId::ANY},
      LogicalTypeId::ANY, [](duckdb::DataChunk& arguments, duckdb::ExpressionState& state, Vector& result) {
        insideDuck([&] { transformColumn(arguments, state, result); });
      });
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  function.SetBindCallback([](duckdb::ClientContext&, duckdb::ScalarFunction& bound,
                              duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
    bound.SetReturnType(arguments[2]->return_type);
    return duckdb::unique_ptr<duckdb::FunctionData>();
  });
  loader.RegisterFunction(std::move(function));
}

}  // namespace sandur::engine
