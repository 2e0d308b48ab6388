#include "engine/duck_types.h"

#include <duckdb/common/types/uuid.hpp>

#include "base/error.h"

namespace sandur::engine {
namespace {

using duckdb::LogicalType;
using duckdb::LogicalTypeId;

LogicalType convertType(const Type& type, bool named) {
  switch (type.kind) {
    case TypeKind::kBoolean: return LogicalTypeId::BOOLEAN;
    case TypeKind::kByte: return LogicalTypeId::TINYINT;
    case TypeKind::kShort: return LogicalTypeId::SMALLINT;
    case TypeKind::kNull:
    case TypeKind::kYearMonthInterval:
    case TypeKind::kInt: return LogicalTypeId::INTEGER;
    case TypeKind::kDayTimeInterval:
    case TypeKind::kLong: return LogicalTypeId::BIGINT;
    case TypeKind::kFloat: return LogicalTypeId::FLOAT;
    case TypeKind::kDouble: return LogicalTypeId::DOUBLE;
    case TypeKind::kDecimal: return LogicalType::DECIMAL(type.precision, type.scale);
    case TypeKind::kDate: return LogicalTypeId::DATE;
    case TypeKind::kTime: return LogicalTypeId::TIME;
    case TypeKind::kTimestampNtz: return LogicalTypeId::TIMESTAMP;
    case TypeKind::kTimestampTz: return LogicalTypeId::TIMESTAMP_TZ;
    case TypeKind::kTimestampNtzNs:
    case TypeKind::kTimestampTzNs: return LogicalTypeId::TIMESTAMP_NS;
    case TypeKind::kString: return LogicalTypeId::VARCHAR;
    case TypeKind::kUuid: return LogicalTypeId::UUID;
    case TypeKind::kFixed:
    case TypeKind::kBinary: return LogicalTypeId::BLOB;
    case TypeKind::kVariant:
    case TypeKind::kGeometry:
    case TypeKind::kGeography: return convertType(layoutOf(type), true);
    case TypeKind::kCalendarInterval: return LogicalTypeId::INTERVAL;
    case TypeKind::kList: return LogicalType::LIST(convertType(type.element(), named));
    case TypeKind::kMap:
      return LogicalType::MAP(convertType(type.key(), named), convertType(type.value(), named));
    case TypeKind::kStruct: break;
  }
  if (type.fields.empty()) fail(ErrorCode::kUnsupported, "a struct without fields is not supported");
  duckdb::child_list_t<LogicalType> children;
  for (const Field& field : type.fields) {
    children.emplace_back(named ? field.name : fmt::format("f{}", children.size()),
                          convertType(field.type, named));
  }
  return LogicalType::STRUCT(std::move(children));
}

duckdb::Value toDuckDecimal(Int128 unscaled, const Type& type) {
  const auto width = static_cast<uint8_t>(type.precision);
  const auto scale = static_cast<uint8_t>(type.scale);
  if (width <= 18) return duckdb::Value::DECIMAL(static_cast<int64_t>(unscaled), width, scale);
  const duckdb::hugeint_t wide(static_cast<int64_t>(unscaled >> 64), static_cast<uint64_t>(unscaled));
  return duckdb::Value::DECIMAL(wide, width, scale);
}

duckdb::Value toDuckNested(const Value::Items& items, const Type& type, const LogicalType& duckType) {
  duckdb::vector<duckdb::Value> values;
  if (type.is(TypeKind::kStruct)) {
    for (size_t i = 0; i < items.size(); ++i) {
      values.push_back(
          toDuckValue(items[i], type.fields[i].type, duckdb::StructType::GetChildType(duckType, i)));
    }
    return duckdb::Value::STRUCT(duckType, std::move(values));
  }
  const LogicalType& child = duckdb::ListType::GetChildType(duckType);
  if (type.is(TypeKind::kList)) {
    for (const Value& item : items) values.push_back(toDuckValue(item, type.element(), child));
    return duckdb::Value::LIST(child, std::move(values));
  }
  const LogicalType& keyType = duckdb::MapType::KeyType(duckType);
  const LogicalType& valueType = duckdb::MapType::ValueType(duckType);
  duckdb::vector<duckdb::Value> keys;
  for (size_t i = 0; i + 1 < items.size(); i += 2) {
    keys.push_back(toDuckValue(items[i], type.key(), keyType));
    values.push_back(toDuckValue(items[i + 1], type.value(), valueType));
  }
  return duckdb::Value::MAP(keyType, valueType, std::move(keys), std::move(values));
}

Value fromDuckNested(const duckdb::Value& value, const Type& type) {
  Value::Items items;
  if (type.is(TypeKind::kStruct)) {
    for (const auto& child : duckdb::StructValue::GetChildren(value)) {
      items.push_back(fromDuckValue(child, type.fields.at(items.size()).type));
    }
    return Value::ofItems(std::move(items));
  }
  for (const auto& child : duckdb::ListValue::GetChildren(value)) {
    if (type.is(TypeKind::kList)) {
      items.push_back(fromDuckValue(child, type.element()));
    } else {
      items.push_back(fromDuckValue(duckdb::StructValue::GetChildren(child)[0], type.key()));
      items.push_back(fromDuckValue(duckdb::StructValue::GetChildren(child)[1], type.value()));
    }
  }
  return Value::ofItems(std::move(items));
}

// The stored integer of a number, date, time or decimal.
Int128 storedInteger(const duckdb::Value& value) {
  switch (value.type().InternalType()) {
    case duckdb::PhysicalType::INT8: return value.GetValueUnsafe<int8_t>();
    case duckdb::PhysicalType::INT16: return value.GetValueUnsafe<int16_t>();
    case duckdb::PhysicalType::INT32: return value.GetValueUnsafe<int32_t>();
    case duckdb::PhysicalType::INT64: return value.GetValueUnsafe<int64_t>();
    case duckdb::PhysicalType::INT128: {
      const auto wide = value.GetValueUnsafe<duckdb::hugeint_t>();
      return (Int128{wide.upper} << 64) | wide.lower;
    }
    default: fail(ErrorCode::kInternal, "a value of type {} is no integer", value.type().ToString());
  }
}

}  // namespace

LogicalType toDuckType(const Type& type) { return convertType(type, false); }

LogicalType toNamedDuckType(const Type& type) { return convertType(type, true); }

Type fromDuckType(const LogicalType& type) {
  switch (type.id()) {
    case LogicalTypeId::SQLNULL: return Type::of(TypeKind::kNull);
    case LogicalTypeId::BOOLEAN: return Type::of(TypeKind::kBoolean);
    case LogicalTypeId::TINYINT: return Type::of(TypeKind::kByte);
    case LogicalTypeId::UTINYINT:
    case LogicalTypeId::SMALLINT: return Type::of(TypeKind::kShort);
    case LogicalTypeId::USMALLINT:
    case LogicalTypeId::INTEGER: return Type::of(TypeKind::kInt);
    case LogicalTypeId::UINTEGER:
    case LogicalTypeId::BIGINT: return Type::of(TypeKind::kLong);
    case LogicalTypeId::UBIGINT: return Type::decimal(20, 0);
    case LogicalTypeId::HUGEINT: return Type::decimal(38, 0);
    case LogicalTypeId::FLOAT: return Type::of(TypeKind::kFloat);
    case LogicalTypeId::DOUBLE: return Type::of(TypeKind::kDouble);
    case LogicalTypeId::DECIMAL:
      return Type::decimal(duckdb::DecimalType::GetWidth(type), duckdb::DecimalType::GetScale(type));
    case LogicalTypeId::DATE: return Type::of(TypeKind::kDate);
    case LogicalTypeId::TIME:
    case LogicalTypeId::TIME_TZ: return Type::of(TypeKind::kTime);
    case LogicalTypeId::TIMESTAMP_SEC:
    case LogicalTypeId::TIMESTAMP_MS:
    case LogicalTypeId::TIMESTAMP: return Type::of(TypeKind::kTimestampNtz);
    case LogicalTypeId::TIMESTAMP_TZ: return Type::of(TypeKind::kTimestampTz);
    case LogicalTypeId::TIMESTAMP_NS: return Type::of(TypeKind::kTimestampNtzNs);
    case LogicalTypeId::VARCHAR: return Type::of(TypeKind::kString);
    case LogicalTypeId::UUID: return Type::of(TypeKind::kUuid);
    case LogicalTypeId::BLOB: return Type::of(TypeKind::kBinary);
    case LogicalTypeId::VARIANT: return Type::of(TypeKind::kVariant);
    case LogicalTypeId::LIST: return Type::listOf(fromDuckType(duckdb::ListType::GetChildType(type)));
    case LogicalTypeId::MAP:
      return Type::mapOf(fromDuckType(duckdb::MapType::KeyType(type)),
                         fromDuckType(duckdb::MapType::ValueType(type)));
    case LogicalTypeId::STRUCT: break;
    default: fail(ErrorCode::kUnsupported, "columns of type {} are not supported", type.ToString());
  }
  std::vector<Field> fields;
  for (const auto& [name, child] : duckdb::StructType::GetChildTypes(type)) {
    fields.push_back({.name = name, .type = fromDuckType(child)});
  }
  return Type::structOf(std::move(fields));
}

duckdb::Value toDuckValue(const Value& value, const Type& type, const LogicalType& duckType) {
  if (value.isNull()) return duckdb::Value(duckType);
  if (layoutOf(type).isNested()) return toDuckNested(value.items(), layoutOf(type), duckType);
  switch (type.kind) {
    case TypeKind::kBoolean: return duckdb::Value::BOOLEAN(value.asBool());
    case TypeKind::kFloat: return duckdb::Value::FLOAT(static_cast<float>(value.asDouble()));
    case TypeKind::kDouble: return duckdb::Value::DOUBLE(value.asDouble());
    case TypeKind::kDecimal: return toDuckDecimal(value.asDecimal(), type);
    case TypeKind::kDate: return duckdb::Value::DATE(duckdb::date_t(static_cast<int32_t>(value.asInt())));
    case TypeKind::kTime: return duckdb::Value::TIME(duckdb::dtime_t(value.asInt()));
    case TypeKind::kTimestampNtz: return duckdb::Value::TIMESTAMP(duckdb::timestamp_t(value.asInt()));
    case TypeKind::kTimestampTz: return duckdb::Value::TIMESTAMPTZ(duckdb::timestamp_tz_t(value.asInt()));
    case TypeKind::kTimestampNtzNs:
    case TypeKind::kTimestampTzNs: return duckdb::Value::TIMESTAMPNS(duckdb::timestamp_ns_t(value.asInt()));
    case TypeKind::kString: return duckdb::Value(value.asString());
    case TypeKind::kUuid:
      if (value.asString().size() != 16) fail(ErrorCode::kBadValue, "a uuid must have 16 bytes");
      return duckdb::Value::UUID(
          duckdb::BaseUUID::FromBlob(duckdb::const_data_ptr_cast(value.asString().data())));
    case TypeKind::kFixed:
    case TypeKind::kBinary: return duckdb::Value::BLOB_RAW(value.asString());
    case TypeKind::kCalendarInterval: {
      const auto& parts = value.items();
      return duckdb::Value::INTERVAL(static_cast<int32_t>(parts.at(0).asInt()),
                                     static_cast<int32_t>(parts.at(1).asInt()), parts.at(2).asInt());
    }
    default: return duckdb::Value::BIGINT(value.asInt()).DefaultCastAs(duckType);
  }
}

Value fromDuckValue(const duckdb::Value& value, const Type& type) {
  if (value.IsNull()) return {};
  if (layoutOf(type).isNested()) return fromDuckNested(value, layoutOf(type));
  switch (type.kind) {
    case TypeKind::kBoolean: return Value::ofBool(duckdb::BooleanValue::Get(value));
    case TypeKind::kFloat:
    case TypeKind::kDouble: return Value::ofDouble(value.GetValue<double>());
    case TypeKind::kDecimal: return Value::ofDecimal(storedInteger(value));
    case TypeKind::kString:
    case TypeKind::kFixed:
    case TypeKind::kBinary: return Value::ofString(duckdb::StringValue::Get(value));
    case TypeKind::kUuid: {
      std::string bytes(16, '\0');
      duckdb::BaseUUID::ToBlob(value.GetValueUnsafe<duckdb::hugeint_t>(),
                               duckdb::data_ptr_cast(bytes.data()));
      return Value::ofString(std::move(bytes));
    }
    case TypeKind::kCalendarInterval: {
      const auto span = duckdb::IntervalValue::Get(value);
      return Value::ofItems({Value::ofInt(span.months), Value::ofInt(span.days), Value::ofInt(span.micros)});
    }
    default: return Value::ofInt(static_cast<int64_t>(storedInteger(value)));
  }
}

}  // namespace sandur::engine
