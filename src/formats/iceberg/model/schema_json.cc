#include "formats/iceberg/model/schema_json.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "formats/iceberg/model/metadata_json.h"

namespace sandur::iceberg {
namespace {

using NamedKind = std::pair<std::string_view, TypeKind>;

constexpr std::array<NamedKind, 19> kTypeNames = {{
    {"unknown", TypeKind::kNull},
    {"boolean", TypeKind::kBoolean},
    {"int", TypeKind::kInt},
    {"long", TypeKind::kLong},
    {"float", TypeKind::kFloat},
    {"double", TypeKind::kDouble},
    {"date", TypeKind::kDate},
    {"time", TypeKind::kTime},
    {"timestamp", TypeKind::kTimestampNtz},
    {"timestamptz", TypeKind::kTimestampTz},
    {"timestamp_ns", TypeKind::kTimestampNtzNs},
    {"timestamptz_ns", TypeKind::kTimestampTzNs},
    {"string", TypeKind::kString},
    {"uuid", TypeKind::kUuid},
    {"binary", TypeKind::kBinary},
    {"variant", TypeKind::kVariant},
    {"struct", TypeKind::kStruct},
    {"list", TypeKind::kList},
    {"map", TypeKind::kMap},
}};

// The numbers in a text such as "decimal(9, 2)"; none when it has another form.
std::vector<int> typeParameters(std::string_view text, std::string_view name, std::string_view brackets) {
  if (!text.starts_with(name)) return {};
  text = trim(text.substr(name.size()));
  if (!text.starts_with(brackets[0]) || !text.ends_with(brackets[1])) return {};
  std::vector<int> numbers;
  for (const std::string& part : split(text.substr(1, text.size() - 2), ',')) {
    const auto number = parseNumber<int>(trim(part));
    if (!number || *number < 0) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

Type readPrimitiveType(const JsonValue& json) {
  const std::string name = toLower(trim(json.asString().substr(0, 100)));
  const auto* known = std::ranges::find(kTypeNames, name, &NamedKind::first);
  if (known != kTypeNames.end() && known->second < TypeKind::kStruct) return Type::of(known->second);
  if (const auto p = typeParameters(name, "fixed", "[]"); p.size() == 1) return Type::fixed(p[0]);
  if (const auto p = typeParameters(name, "decimal", "()"); p.size() == 2 && p[0] >= 1 && p[0] <= 38) {
    if (p[1] <= p[0]) return Type::decimal(p[0], p[1]);
    fail(ErrorCode::kUnsupported, "Sandur does not read {}, whose scale is above its precision", name);
  }
  if (name.starts_with("geometry") || name.starts_with("geography")) {
    fail(ErrorCode::kUnsupported, "Sandur does not read tables with a column of type {}", name);
  }
  json.failExpecting("one of Iceberg's types");
}

Type readType(const JsonValue& json);

// A list's element, or a map's key or value.
Field readInnerField(const JsonValue& json, const std::string& name) {
  return {.id = json.at(name + "-id").asInt(),
          .name = name,
          .type = readType(json.at(name)),
          .required = name == "key" || json.at(name + "-required").asBool()};
}

Field readStructField(const JsonValue& json) {
  Field field{.id = json.at("id").asInt(),
              .name = std::string(json.at("name").asString()),
              .type = readType(json.at("type")),
              .required = json.at("required").asBool()};
  if (const auto doc = json.find("doc")) field.doc = doc->asString();
  if (const auto value = json.find("initial-default")) {
    field.initialDefault = readValue(*value, field.type, &Field::initialDefault);
  }
  if (const auto value = json.find("write-default")) {
    field.writeDefault = readValue(*value, field.type, &Field::writeDefault);
  }
  return field;
}

Type readType(const JsonValue& json) {
  if (json.isString()) return readPrimitiveType(json);
  const JsonValue kind = json.at("type");
  Type type;
  if (kind.asString() == "struct") {
    type.kind = TypeKind::kStruct;
    for (const JsonValue& field : json.at("fields").items()) type.fields.push_back(readStructField(field));
  } else if (kind.asString() == "list") {
    type.kind = TypeKind::kList;
    type.fields.push_back(readInnerField(json, "element"));
  } else if (kind.asString() == "map") {
    type.kind = TypeKind::kMap;
    type.fields.push_back(readInnerField(json, "key"));
    type.fields.push_back(readInnerField(json, "value"));
  } else {
    kind.failExpecting("struct, list or map");
  }
  return type;
}

void writeType(JsonWriter& out, const Type& type);

void writeStructFields(JsonWriter& out, const std::vector<Field>& fields) {
  out.key("fields").array(fields, [&](const Field& field) {
    out.beginObject().key("id").number(field.id).key("name").string(field.name);
    writeType(out.key("required").boolean(field.required).key("type"), field.type);
    if (!field.doc.empty()) out.key("doc").string(field.doc);
    if (!field.initialDefault.isNull()) {
      writeValue(out.key("initial-default"), field.type, field.initialDefault, &Field::initialDefault);
    }
    if (!field.writeDefault.isNull()) {
      writeValue(out.key("write-default"), field.type, field.writeDefault, &Field::writeDefault);
    }
    out.endObject();
  });
}

void writeInnerField(JsonWriter& out, const Field& field, const std::string& name) {
  writeType(out.key(name + "-id").number(field.id).key(name), field.type);
  if (name != "key") out.key(name + "-required").boolean(field.required);
}

void writeType(JsonWriter& out, const Type& type) {
  if (!type.isNested()) {
    out.string(typeName(type));
    return;
  }
  out.beginObject().key("type").string(typeName(type));
  if (type.is(TypeKind::kStruct)) {
    writeStructFields(out, type.fields);
  } else if (type.is(TypeKind::kList)) {
    writeInnerField(out, type.fields.at(0), "element");
  } else {
    writeInnerField(out, type.fields.at(0), "key");
    writeInnerField(out, type.fields.at(1), "value");
  }
  out.endObject();
}

std::vector<MappedField> readMapping(const std::vector<JsonValue>& items) {
  std::vector<MappedField> mapping;
  for (const JsonValue& json : items) {
    MappedField field{.id = json.findInt("field-id").value_or(0),
                      .fields = readMapping(json.itemsOf("fields"))};
    for (const JsonValue& name : json.itemsOf("names")) field.names.emplace_back(name.asString());
    mapping.push_back(std::move(field));
  }
  return mapping;
}

void writeMapping(JsonWriter& out, const std::vector<MappedField>& mapping) {
  out.array(mapping, [&](const MappedField& field) {
    out.beginObject();
    if (field.id != 0) out.key("field-id").number(field.id);
    out.key("names").array(field.names, [&](const std::string& name) { out.string(name); });
    if (!field.fields.empty()) writeMapping(out.key("fields"), field.fields);
    out.endObject();
  });
}

}  // namespace

std::string typeName(const Type& type) {
  if (type.isCollated()) {
    fail(ErrorCode::kUnsupported, "Iceberg has no collations, and so no type {}. Cast it to string.",
         sqlTypeName(type));
  }
  if (type.is(TypeKind::kDecimal)) return fmt::format("decimal({}, {})", type.precision, type.scale);
  if (type.is(TypeKind::kFixed)) return fmt::format("fixed[{}]", type.length);
  const auto* known = std::ranges::find(kTypeNames, type.kind, &NamedKind::second);
  if (known == kTypeNames.end()) {
    fail(ErrorCode::kUnsupported, "Iceberg has no type {}. Cast it to another type.", sqlTypeName(type));
  }
  return std::string(known->first);
}

Schema readSchema(const JsonValue& json) {
  Type type = readType(json);
  if (!type.is(TypeKind::kStruct)) json.failExpecting("a struct");
  Schema schema{.id = json.findInt("schema-id").value_or(0), .fields = std::move(type.fields)};
  for (const JsonValue& id : json.itemsOf("identifier-field-ids"))
    schema.identifierFieldIds.push_back(id.asInt());
  std::set<int> ids;
  forEachField(schema.fields, [&](const Field& field) {
    if (field.id < 0 || !ids.insert(field.id).second) {
      fail(ErrorCode::kCorrupt, "the field id {} of schema {} is negative or used twice", field.id,
           schema.id);
    }
  });
  return schema;
}

void writeSchema(JsonWriter& out, const Schema& schema) {
  out.beginObject().key("type").string("struct").key("schema-id").number(schema.id);
  if (!schema.identifierFieldIds.empty()) {
    out.key("identifier-field-ids").array(schema.identifierFieldIds, [&](int id) { out.number(id); });
  }
  writeStructFields(out, schema.fields);
  out.endObject();
}

Schema parseSchema(std::string_view json) { return readSchema(JsonDocument(json).root()); }

std::string toJson(const Schema& schema) {
  JsonWriter out;
  writeSchema(out, schema);
  return out.take();
}

std::vector<MappedField> parseNameMapping(std::string_view json) {
  return readMapping(JsonDocument(json).root().items());
}

std::string toJson(const std::vector<MappedField>& mapping) {
  JsonWriter out;
  writeMapping(out, mapping);
  return out.take();
}

}  // namespace sandur::iceberg
