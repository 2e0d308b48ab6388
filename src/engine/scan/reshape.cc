#include "engine/scan/reshape.h"

#include <duckdb/common/exception/conversion_exception.hpp>
#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>

#include "engine/errors.h"
#include "engine/scan/stored_variants.h"

namespace sandur::engine {
namespace {

using duckdb::FlatVector;
using duckdb::idx_t;
using duckdb::ListVector;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::Vector;

bool isTimestamp(const LogicalType& type) {
  switch (type.id()) {
    case LogicalTypeId::TIMESTAMP:
    case LogicalTypeId::TIMESTAMP_TZ:
    case LogicalTypeId::TIMESTAMP_SEC:
    case LogicalTypeId::TIMESTAMP_MS:
    case LogicalTypeId::TIMESTAMP_NS: return true;
    default: return false;
  }
}

bool isBytes(const LogicalType& type) {
  return type.id() == LogicalTypeId::VARCHAR || type.id() == LogicalTypeId::BLOB;
}

// Whether the two types store the same value in the same bytes.
bool sharesBytes(const LogicalType& from, const LogicalType& to) {
  const auto isMicros = [](const LogicalType& type) {
    return type.id() == LogicalTypeId::TIMESTAMP || type.id() == LogicalTypeId::TIMESTAMP_TZ ||
           type.id() == LogicalTypeId::TIME || type.id() == LogicalTypeId::BIGINT;
  };
  return (isMicros(from) && isMicros(to)) || (isBytes(from) && isBytes(to)) ||
         (from.id() == LogicalTypeId::INTEGER && to.id() == LogicalTypeId::DATE);
}

void requireUtf8(Vector& bytes, idx_t count) {
  const auto* values = FlatVector::GetData<duckdb::string_t>(bytes);
  for (idx_t row = 0; row < count; ++row) {
    if (!FlatVector::IsNull(bytes, row) &&
        !duckdb::Value::StringIsValid(values[row].GetData(), values[row].GetSize())) {
      throw duckdb::ConversionException("a string column holds bytes that are not UTF-8");
    }
  }
}

void requireWholeMicros(Vector& nanos, idx_t count, const std::string& problem) {
  nanos.Flatten(count);
  const auto* values = FlatVector::GetData<duckdb::timestamp_ns_t>(nanos);
  for (idx_t row = 0; row < count; ++row) {
    if (!FlatVector::IsNull(nanos, row) && values[row].value % 1000 != 0)
      throw duckdb::ConversionException(problem);
  }
}

void convertPrimitive(Vector& input, Vector& output, idx_t count) {
  const LogicalType& from = input.GetType();
  const LogicalType& to = output.GetType();
  if (from == to) {
    output.Reference(input);
  } else if (sharesBytes(from, to)) {
    input.Flatten(count);
    if (from.id() == LogicalTypeId::BLOB) requireUtf8(input, count);
    output.Reinterpret(input);
  } else if (to.id() == LogicalTypeId::TIMESTAMP_TZ) {
    Vector wallClock(LogicalTypeId::TIMESTAMP, count);
    duckdb::VectorOperations::DefaultCast(input, wallClock, count);
    output.Reinterpret(wallClock);
  } else if (from.id() == LogicalTypeId::TIMESTAMP_TZ) {
    Vector wallClock(LogicalTypeId::TIMESTAMP, count);
    wallClock.Reinterpret(input);
    duckdb::VectorOperations::DefaultCast(wallClock, output, count);
  } else {
    duckdb::VectorOperations::DefaultCast(input, output, count);
  }
}

void applyShape(const Shape& shape, Vector& input, Vector& output, idx_t count);

void applyToStruct(const Shape& shape, Vector& input, Vector& output, idx_t count) {
  auto& sources = duckdb::StructVector::GetEntries(input);
  auto& fields = duckdb::StructVector::GetEntries(output);
  for (size_t i = 0; i < fields.size(); ++i) {
    const Shape& field = shape.children[i];
    if (field.source) {
      applyShape(field, *sources[*field.source], *fields[i], count);
    } else {
      fields[i]->Reference(field.constant);
    }
    fields[i]->Flatten(count);
  }
  if (FlatVector::Validity(input).AllValid()) return;
  // This also makes the fields NULL, defaults included.
  for (idx_t row = 0; row < count; ++row) {
    if (FlatVector::IsNull(input, row)) FlatVector::SetNull(output, row, true);
  }
}

void applyShape(const Shape& shape, Vector& input, Vector& output, idx_t count) {
  if (count == 0) return;
  if (shape.variant) return insideDuck([&] { assembleVariants(*shape.variant, input, output, count); });
  if (!shape.ifNanosLost.empty()) requireWholeMicros(input, count, shape.ifNanosLost);
  if (shape.julian) {
    Vector rebased(input.GetType(), count);
    shape.julian->rebase(input, rebased, count);
    return convertPrimitive(rebased, output, count);
  }
  if (shape.children.empty()) {
    if (!shape.via) return convertPrimitive(input, output, count);
    Vector between(*shape.via, count);
    convertPrimitive(input, between, count);
    return convertPrimitive(between, output, count);
  }
  input.Flatten(count);
  Vector built(shape.type, std::max<idx_t>(count, STANDARD_VECTOR_SIZE));
  if (shape.type.id() == LogicalTypeId::STRUCT) {
    applyToStruct(shape, input, built, count);
  } else {
    std::copy_n(FlatVector::GetData<duckdb::list_entry_t>(input), count,
                FlatVector::GetData<duckdb::list_entry_t>(built));
    FlatVector::SetValidity(built, FlatVector::Validity(input));
    const idx_t size = ListVector::GetListSize(input);
    ListVector::Reserve(built, size);
    applyShape(shape.children.front(), ListVector::GetEntry(input), ListVector::GetEntry(built), size);
    ListVector::GetEntry(built).Flatten(size);
    ListVector::SetListSize(built, size);
  }
  output.Reference(built);
}

Shape shapeByPosition(const LogicalType& type) {
  Shape shape{.type = type};
  if (type.id() == LogicalTypeId::STRUCT) {
    for (const auto& [name, field] : duckdb::StructType::GetChildTypes(type)) {
      shape.children.push_back(shapeByPosition(field));
      shape.children.back().source = shape.children.size() - 1;
    }
  } else if (type.InternalType() == duckdb::PhysicalType::LIST) {
    shape.children.push_back(shapeByPosition(duckdb::ListType::GetChildType(type)));
  }
  return shape;
}

struct ShapeData final : duckdb::FunctionData {
  explicit ShapeData(Shape wanted) : shape(std::move(wanted)) {}
  duckdb::unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<ShapeData>(shape); }
  bool Equals(const FunctionData& other) const override { return shape == other.Cast<ShapeData>().shape; }
  Shape shape;
};

duckdb::ScalarFunction reshapeFunction() {
  duckdb::ScalarFunction function(
      kReshapeFunction, {LogicalTypeId::ANY, LogicalTypeId::ANY}, LogicalTypeId::ANY,
      [](duckdb::DataChunk& arguments, duckdb::ExpressionState& state, Vector& result) {
        const Shape& shape =
            state.expr.Cast<duckdb::BoundFunctionExpression>().bind_info->Cast<ShapeData>().shape;
        const bool constant = arguments.data[0].GetVectorType() == duckdb::VectorType::CONSTANT_VECTOR;
        applyShape(shape, arguments.data[0], result, arguments.size());
        if (constant) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
      });
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  function.SetBindCallback([](duckdb::ClientContext&, duckdb::ScalarFunction& bound,
                              duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments)
                               -> duckdb::unique_ptr<duckdb::FunctionData> {
    bound.SetReturnType(arguments[1]->return_type);
    return duckdb::make_uniq<ShapeData>(shapeByPosition(arguments[1]->return_type));
  });
  return function;
}

}  // namespace

bool Shape::operator==(const Shape& other) const {
  return type == other.type && source == other.source && via == other.via && julian == other.julian &&
         variant == other.variant && ifNanosLost == other.ifNanosLost && children == other.children &&
         (source || duckdb::Value::NotDistinctFrom(constant, other.constant));
}

bool canReadAs(const LogicalType& stored, const LogicalType& wanted) {
  if (stored == wanted || stored.id() == LogicalTypeId::SQLNULL || sharesBytes(stored, wanted)) return true;
  if (stored.IsIntegral()) return wanted.IsNumeric() && wanted.id() != LogicalTypeId::FLOAT;
  switch (stored.id()) {
    case LogicalTypeId::FLOAT: return wanted.id() == LogicalTypeId::DOUBLE;
    case LogicalTypeId::DECIMAL:
      return wanted.id() == LogicalTypeId::DECIMAL &&
             duckdb::DecimalType::GetScale(stored) <= duckdb::DecimalType::GetScale(wanted);
    case LogicalTypeId::UUID: return isBytes(wanted);
    case LogicalTypeId::BLOB: return wanted.id() == LogicalTypeId::UUID;
    case LogicalTypeId::TIME_TZ: return wanted.id() == LogicalTypeId::TIME;
    default: return (stored.id() == LogicalTypeId::DATE || isTimestamp(stored)) && isTimestamp(wanted);
  }
}

duckdb::unique_ptr<duckdb::Expression> reshaped(duckdb::unique_ptr<duckdb::Expression> input, Shape shape) {
  duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> arguments;
  arguments.push_back(std::move(input));
  const LogicalType type = shape.type;
  return duckdb::make_uniq<duckdb::BoundFunctionExpression>(type, reshapeFunction(), std::move(arguments),
                                                            duckdb::make_uniq<ShapeData>(std::move(shape)));
}

void registerReshapeFunction(duckdb::ExtensionLoader& loader) { loader.RegisterFunction(reshapeFunction()); }

}  // namespace sandur::engine
