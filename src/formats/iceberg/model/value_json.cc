#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/ids.h"
#include "base/strings.h"
#include "formats/iceberg/model/metadata_json.h"
#include "formats/iceberg/model/schema_json.h"
#include "formats/iceberg/model/single_value.h"
#include "table/value_text.h"

namespace sandur::iceberg {
namespace {

int fractionDigits(const Type& type) {
  return type.is(TypeKind::kTimestampNtzNs) || type.is(TypeKind::kTimestampTzNs) ? 9 : 6;
}

template <typename T>
Value valueOrNull(std::optional<T> parsed) {
  return parsed ? Value{std::move(*parsed)} : Value{};
}

// NULL when the text is no value of the type.
Value valueFromText(const Type& type, std::string_view text) {
  switch (type.kind) {
    case TypeKind::kString: return Value::ofString(std::string(text));
    case TypeKind::kDecimal: return valueOrNull(parseDecimal(text, type.scale));
    case TypeKind::kDate: return valueOrNull(parseDate(text));
    case TypeKind::kTime: return valueOrNull(parseTime(text, 6));
    case TypeKind::kTimestampNtz:
    case TypeKind::kTimestampTz:
    case TypeKind::kTimestampNtzNs:
    case TypeKind::kTimestampTzNs: return valueOrNull(parseTimestamp(text, fractionDigits(type)));
    case TypeKind::kUuid: return valueOrNull(parseUuid(text));
    case TypeKind::kBinary: return valueOrNull(parseHex(text));
    case TypeKind::kFixed: return text.size() / 2 == type.length ? valueOrNull(parseHex(text)) : Value{};
    default: return {};
  }
}

std::string valueText(const Type& type, const Value& value) {
  switch (type.kind) {
    case TypeKind::kString: return value.asString();
    case TypeKind::kDecimal: return formatDecimal(value.asDecimal(), type.scale);
    case TypeKind::kDate: return formatDate(value.asInt());
    case TypeKind::kTime: return formatTime(value.asInt(), 6);
    case TypeKind::kTimestampNtz:
    case TypeKind::kTimestampNtzNs: return formatTimestamp(value.asInt(), fractionDigits(type));
    case TypeKind::kTimestampTz:
    case TypeKind::kTimestampTzNs: return formatTimestamp(value.asInt(), fractionDigits(type)) + "+00:00";
    case TypeKind::kUuid: return formatUuid(value.asString());
    case TypeKind::kBinary:
    case TypeKind::kFixed: return formatHex(value.asString());
    default: fail(ErrorCode::kUnsupported, "A default of type {} can only be NULL.", sqlTypeName(type));
  }
}

// Java takes only a number that has a point or an exponent.
std::string floatingJson(const Type& type, double number) {
  if (!std::isfinite(number))
    fail(ErrorCode::kUnsupported, "Table metadata cannot hold the number {}.", number);
  const std::string text =
      type.is(TypeKind::kFloat) ? fmt::format("{}", static_cast<float>(number)) : fmt::format("{}", number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

Value::Items readItems(const JsonValue& json, const Type& type, DefaultOf defaultOf) {
  Value::Items items;
  if (type.is(TypeKind::kList)) {
    for (const JsonValue& item : json.items()) items.push_back(readValue(item, type.element(), defaultOf));
  } else if (type.is(TypeKind::kMap)) {
    const auto keys = json.at("keys").items();
    const auto values = json.at("values").items();
    if (keys.size() != values.size()) json.failExpecting("as many keys as values");
    for (size_t i = 0; i < keys.size(); ++i) {
      items.push_back(readValue(keys[i], type.key(), defaultOf));
      items.push_back(readValue(values[i], type.value(), defaultOf));
    }
  } else {
    std::map<std::string_view, JsonValue> members;
    json.forEachMember([&](std::string_view key, const JsonValue& value) { members.emplace(key, value); });
    for (const Field& field : type.fields) {
      const auto found = members.find(std::to_string(field.id));
      items.push_back(found == members.end() ? field.*defaultOf
                                             : readValue(found->second, field.type, defaultOf));
    }
  }
  return items;
}

void writeItems(JsonWriter& out, const Type& type, const Value::Items& items, DefaultOf defaultOf) {
  const auto writeEvery = [&](size_t first, size_t step, const Type& itemType) {
    out.beginArray();
    for (size_t i = first; i < items.size(); i += step) writeValue(out, itemType, items[i], defaultOf);
    out.endArray();
  };
  if (type.is(TypeKind::kList)) {
    writeEvery(0, 1, type.element());
    return;
  }
  out.beginObject();
  if (type.is(TypeKind::kMap)) {
    out.key("keys");
    writeEvery(0, 2, type.key());
    out.key("values");
    writeEvery(1, 2, type.value());
  } else {
    for (size_t i = 0; i < std::min(items.size(), type.fields.size()); ++i) {
      const Field& field = type.fields[i];
      if (items[i] != field.*defaultOf)
        writeValue(out.key(std::to_string(field.id)), field.type, items[i], defaultOf);
    }
  }
  out.endObject();
}

}  // namespace

Value readValue(const JsonValue& json, const Type& type, DefaultOf defaultOf) {
  if (json.isNull()) return {};
  if (type.isNested()) return Value::ofItems(readItems(json, type, defaultOf));
  switch (type.kind) {
    case TypeKind::kBoolean: return Value::ofBool(json.asBool());
    case TypeKind::kInt: return Value::ofInt(json.asInt());
    case TypeKind::kLong: return Value::ofInt(json.asLong());
    case TypeKind::kDouble: return Value::ofDouble(json.asDouble());
    case TypeKind::kFloat: return Value::ofDouble(static_cast<float>(json.asDouble()));
    default: break;
  }
  Value value = valueFromText(type, json.asString());
  if (value.isNull()) json.failExpecting("a value of type " + typeName(type));
  return value;
}

void writeValue(JsonWriter& out, const Type& type, const Value& value, DefaultOf defaultOf) {
  if (value.isNull()) {
    out.raw("null");
  } else if (type.isNested()) {
    writeItems(out, type, value.items(), defaultOf);
  } else if (type.is(TypeKind::kBoolean)) {
    out.boolean(value.asBool());
  } else if (type.isIntegral()) {
    out.number(value.asInt());
  } else if (type.isFloating()) {
    out.raw(floatingJson(type, value.asDouble()));
  } else {
    out.string(valueText(type, value));
  }
}

std::string valueToJson(const Type& type, const Value& value) {
  JsonWriter out;
  writeValue(out, type, value, &Field::initialDefault);
  return out.take();
}

Value valueFromJson(const Type& type, std::string_view json) {
  return readValue(JsonDocument(json).root(), type, &Field::initialDefault);
}

}  // namespace sandur::iceberg
