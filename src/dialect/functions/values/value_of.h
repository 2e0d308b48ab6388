#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "table/value.h"

// The Value for a C++ value; NULL for an empty optional.
namespace sandur::dialect {

template <std::integral T>
  requires(sizeof(T) <= sizeof(int64_t))
Value valueOf(T value) {
  return Value::ofInt(static_cast<int64_t>(value));
}
inline Value valueOf(bool value) { return Value::ofBool(value); }
inline Value valueOf(double value) { return Value::ofDouble(value); }
inline Value valueOf(Int128 value) { return Value::ofDecimal(value); }
inline Value valueOf(std::string value) { return Value::ofString(std::move(value)); }
inline Value valueOf(std::string_view value) { return Value::ofString(std::string(value)); }
inline Value valueOf(const char* value) { return Value::ofString(value); }
inline Value valueOf(Value::Items items) { return Value::ofItems(std::move(items)); }

template <typename T>
Value valueOf(std::optional<T> value) {
  return value ? valueOf(std::move(*value)) : Value{};
}

}  // namespace sandur::dialect
