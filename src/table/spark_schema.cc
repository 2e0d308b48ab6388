#include "table/spark_schema.h"

#include "base/strings.h"
#include "table/collation.h"

namespace sandur {
namespace {

std::string sparkNameOf(const Type& type) {
  switch (type.kind) {
    case TypeKind::kByte: return "byte";
    case TypeKind::kShort: return "short";
    case TypeKind::kInt: return "integer";
    case TypeKind::kLong: return "long";
    case TypeKind::kString: return "string";
    default: return sqlTypeName(type);
  }
}

Type typeOfSparkName(std::string_view name) {
  if (name.starts_with("decimal(") && name.ends_with(')')) {
    const std::vector<std::string> parts = split(name.substr(8, name.size() - 9), ',');
    const int precision = parseNumber<int>(parts.front()).value_or(0);
    const int scale = parseNumber<int>(parts.back()).value_or(-1);
    const bool fits = precision >= 1 && precision <= 38 && scale >= 0 && scale <= precision;
    return fits ? Type::decimal(precision, scale) : Type{};
  }
  for (int precision = 0; precision < 6; ++precision) {
    if (Type type = Type::time(precision); sparkNameOf(type) == name) return type;
  }
  for (uint8_t kind = 0; kind <= static_cast<uint8_t>(TypeKind::kVariant); ++kind) {
    if (Type type = Type::of(TypeKind{kind}); sparkNameOf(type) == name) return type;
  }
  for (uint8_t start = 0; start <= static_cast<uint8_t>(IntervalUnit::kSecond); ++start) {
    const IntervalUnit last =
        IntervalUnit{start} < IntervalUnit::kDay ? IntervalUnit::kMonth : IntervalUnit::kSecond;
    for (uint8_t end = start; end <= static_cast<uint8_t>(last); ++end) {
      if (Type type = Type::interval(IntervalUnit{start}, IntervalUnit{end}); sparkNameOf(type) == name)
        return type;
    }
  }
  return {};
}

void writeCollations(JsonWriter& json, const Field& field) {
  const Properties entries = collationEntriesOf(field);
  if (entries.empty()) return;
  json.key(kCollationsKey).beginObject();
  for (const auto& [path, collation] : entries) json.key(path).string(collation);
  json.endObject();
}

void writeSparkType(JsonWriter& json, const Type& type) {
  if (!type.isNested()) {
    json.string(sparkNameOf(type));
    return;
  }
  json.beginObject().key("type");
  if (type.is(TypeKind::kList)) {
    writeSparkType(json.string("array").key("elementType"), type.element());
    json.key("containsNull").boolean(true);
  } else if (type.is(TypeKind::kMap)) {
    writeSparkType(json.string("map").key("keyType"), type.key());
    writeSparkType(json.key("valueType"), type.value());
    json.key("valueContainsNull").boolean(true);
  } else {
    json.string("struct").key("fields").array(type.fields, [&](const Field& field) {
      writeSparkType(json.beginObject().key("name").string(field.name).key("type"), field.type);
      json.key("nullable").boolean(true).key("metadata").beginObject();
      if (!field.doc.empty()) json.key("comment").string(field.doc);
      writeCollations(json, field);
      json.endObject().endObject();
    });
  }
  json.endObject();
}

Type readSparkType(const JsonValue& json) {
  if (json.isString()) return typeOfSparkName(json.asString());
  const std::string_view kind = json.at("type").asString();
  if (kind == "array") return Type::listOf(readSparkType(json.at("elementType")));
  if (kind == "map")
    return Type::mapOf(readSparkType(json.at("keyType")), readSparkType(json.at("valueType")));
  return kind == "struct" ? Type::structOf(parseSparkSchema(json)) : Type{};
}

}  // namespace

std::string formatSparkSchema(const std::vector<Field>& columns) {
  JsonWriter json;
  writeSparkType(json, Type::structOf(columns));
  return json.take();
}

void readCollations(const JsonValue& metadata, Field& field) {
  const JsonValue json = metadata.peek(kCollationsKey);
  if (!json) return;
  Properties entries;
  json.forEachMember(
      [&](std::string_view path, const JsonValue& name) { entries.emplace(path, name.asString()); });
  applyCollationEntries(entries, field);
}

Type parseSparkType(const JsonValue& json) { return readSparkType(json); }

std::vector<Field> parseSparkSchema(const JsonValue& json) {
  std::vector<Field> fields;
  for (const JsonValue& field : json.at("fields").items()) {
    fields.push_back({.name = std::string(field.at("name").asString()),
                      .type = readSparkType(field.at("type")),
                      .doc = field.peek("metadata").peek("comment").content()});
    readCollations(field.peek("metadata"), fields.back());
  }
  return fields;
}

}  // namespace sandur
