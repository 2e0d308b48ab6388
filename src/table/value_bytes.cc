#include "table/value_bytes.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace sandur {
namespace {

template <typename T>
std::string littleEndianBytes(T number) {
  std::string bytes(sizeof number, '\0');
  std::memcpy(bytes.data(), &number, sizeof number);
  return bytes;
}

template <typename T>
T littleEndianNumber(std::string_view bytes) {
  T number{};
  std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

Value decimalFromBytes(std::string_view bytes) {
  if (bytes.empty() || bytes.size() > sizeof(Int128)) return {};
  unsigned __int128 bits = static_cast<uint8_t>(bytes[0]) < 0x80 ? 0 : -1;
  for (const char byte : bytes) bits = bits << 8 | static_cast<uint8_t>(byte);
  return Value::ofDecimal(static_cast<Int128>(bits));
}

// NULL when it is out of the type's range.
Value midnightOf(int64_t days, const Type& type) {
  int64_t ticks = 0;
  return __builtin_mul_overflow(days, ticksPerDay(type), &ticks) ? Value{} : Value::ofInt(ticks);
}

}  // namespace

int64_t ticksPerDay(const Type& type) {
  if (type.is(TypeKind::kDate)) return 1;
  const bool nanos = type.is(TypeKind::kTimestampNtzNs) || type.is(TypeKind::kTimestampTzNs);
  return int64_t{86'400} * (nanos ? 1'000'000'000 : 1'000'000);
}

std::string decimalToBytes(Int128 unscaled, size_t atLeast) {
  std::string bytes;
  bool done = false;
  while (!done) {
    const auto byte = static_cast<int8_t>(unscaled);
    bytes.push_back(static_cast<char>(byte));
    unscaled >>= 8;
    done = unscaled == (byte < 0 ? -1 : 0) && bytes.size() >= atLeast;
  }
  std::ranges::reverse(bytes);
  return bytes;
}

std::string valueToBytes(const Type& type, const Value& value) {
  switch (type.kind) {
    case TypeKind::kBoolean: return littleEndianBytes(static_cast<uint8_t>(value.asBool()));
    case TypeKind::kInt:
    case TypeKind::kDate: return littleEndianBytes(static_cast<int32_t>(value.asInt()));
    case TypeKind::kLong:
    case TypeKind::kTime:
    case TypeKind::kTimestampNtz:
    case TypeKind::kTimestampTz:
    case TypeKind::kTimestampNtzNs:
    case TypeKind::kTimestampTzNs: return littleEndianBytes(value.asInt());
    case TypeKind::kFloat: return littleEndianBytes(static_cast<float>(value.asDouble()));
    case TypeKind::kDouble: return littleEndianBytes(value.asDouble());
    case TypeKind::kDecimal: return decimalToBytes(value.asDecimal());
    case TypeKind::kString:
    case TypeKind::kUuid:
    case TypeKind::kFixed:
    case TypeKind::kBinary: return value.asString();
    default: fail(ErrorCode::kUnsupported, "Iceberg has no binary form of {}.", sqlTypeName(type));
  }
}

Value valueFromBytes(const Type& type, std::string_view bytes) {
  const bool narrow = bytes.size() == 4;
  const bool wide = bytes.size() == 8;
  switch (type.kind) {
    case TypeKind::kBoolean: return bytes.size() == 1 ? Value::ofBool(bytes[0] != 0) : Value{};
    case TypeKind::kLong:
      if (wide) return Value::ofInt(littleEndianNumber<int64_t>(bytes));
      [[fallthrough]];
    case TypeKind::kInt:
    case TypeKind::kDate: return narrow ? Value::ofInt(littleEndianNumber<int32_t>(bytes)) : Value{};
    case TypeKind::kTimestampNtz:
    case TypeKind::kTimestampNtzNs:
      if (narrow) return midnightOf(littleEndianNumber<int32_t>(bytes), type);
      [[fallthrough]];
    case TypeKind::kTime:
    case TypeKind::kTimestampTz:
    case TypeKind::kTimestampTzNs: return wide ? Value::ofInt(littleEndianNumber<int64_t>(bytes)) : Value{};
    case TypeKind::kDouble:
      if (wide) return Value::ofDouble(littleEndianNumber<double>(bytes));
      [[fallthrough]];
    case TypeKind::kFloat: return narrow ? Value::ofDouble(littleEndianNumber<float>(bytes)) : Value{};
    case TypeKind::kDecimal: return decimalFromBytes(bytes);
    case TypeKind::kUuid: return bytes.size() == 16 ? Value::ofString(std::string(bytes)) : Value{};
    case TypeKind::kString:
    case TypeKind::kFixed:
    case TypeKind::kBinary: return Value::ofString(std::string(bytes));
    default: return {};
  }
}

Value promoteValue(const Value& value, const Type& from, const Type& to) {
  if (value.isNull() || !from.is(TypeKind::kDate) || to.is(TypeKind::kDate)) return value;
  Value promoted = midnightOf(value.asInt(), to);
  if (promoted.isNull()) {
    fail(ErrorCode::kBadValue, "A date is outside the range of {}, which its column has become.",
         sqlTypeName(to));
  }
  return promoted;
}

}  // namespace sandur
