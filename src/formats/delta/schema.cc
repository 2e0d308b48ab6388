#include "formats/delta/schema.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "formats/delta/json_writing.h"
#include "table/collation.h"
#include "table/definition.h"
#include "table/json.h"
#include "table/spark_schema.h"

namespace sandur::delta {
namespace {

constexpr std::string_view kIdKey = "delta.columnMapping.id";
constexpr std::string_view kPhysicalNameKey = "delta.columnMapping.physicalName";
constexpr int kMaxColumnId = 1 << 30;  // leaves room for the ids of elements, keys and values
constexpr int64_t kFirstPartId = 1'000'000'000;
constexpr int64_t kPartsOfAField = 100;
constexpr int64_t kLastPartId = 2'000'000'000;

constexpr std::array<std::pair<std::string_view, TypeKind>, 14> kPrimitives = {{
    {"void", TypeKind::kNull},
    {"boolean", TypeKind::kBoolean},
    {"byte", TypeKind::kByte},
    {"short", TypeKind::kShort},
    {"integer", TypeKind::kInt},
    {"long", TypeKind::kLong},
    {"float", TypeKind::kFloat},
    {"double", TypeKind::kDouble},
    {"date", TypeKind::kDate},
    {"timestamp", TypeKind::kTimestampTz},
    {"timestamp_ntz", TypeKind::kTimestampNtz},
    {"string", TypeKind::kString},
    {"binary", TypeKind::kBinary},
    {"variant", TypeKind::kVariant},
}};

std::optional<Type> primitiveNamed(std::string_view name) {
  for (const auto& [known, kind] : kPrimitives) {
    if (name == known) return Type::of(kind);
  }
  if (name == "decimal") return Type::decimal(10, 0);
  if (name.starts_with("varchar(") || name.starts_with("char(")) return Type::of(TypeKind::kString);
  if (!name.starts_with("decimal(") || !name.ends_with(')')) return std::nullopt;
  const std::vector<std::string> parts = split(name.substr(8, name.size() - 9), ',');
  if (parts.size() != 2) return std::nullopt;
  const int precision = parseNumber<int>(trim(parts[0])).value_or(0);
  const int scale = parseNumber<int>(trim(parts[1])).value_or(-1);
  if (precision < 1 || precision > 38 || scale < 0 || scale > precision) return std::nullopt;
  return Type::decimal(precision, scale);
}

std::vector<JsonValue> itemsOrNone(const JsonValue& list) {
  return list ? list.items() : std::vector<JsonValue>();
}

// Whether a valid type, short of the structs in it, has a user-defined type or a string with a length.
bool saysMoreThanType(const JsonValue& type) {
  if (const auto name = type.tryString()) return name->starts_with("varchar(") || name->starts_with("char(");
  if (!type) return false;
  return type.peek("type").tryString() == "udt" || saysMoreThanType(type.peek("elementType")) ||
         saysMoreThanType(type.peek("keyType")) || saysMoreThanType(type.peek("valueType"));
}

// Whether an entry of a field's metadata is the user's own, and means nothing to Delta.
bool isUsersKey(std::string_view key) {
  return key != "comment" && key != "CURRENT_DEFAULT" && key != "EXISTS_DEFAULT" && key != kDeclaredTypeKey &&
         key != kCollationsKey && !key.starts_with("delta.") && !key.starts_with("parquet.field.");
}

class SchemaParser {
 public:
  SchemaParser(ColumnMapping mapping, std::string_view table) : table_(table), result_{.mapping = mapping} {}

  TableSchema parse(std::string_view text) && {
    const std::string source = fmt::format("the schema in the Delta log of {}", table_);
    const JsonValue root = JsonLine::parse(text, source);
    result_.schema.fields = readFields(root);
    if (result_.schema.fields.empty()) root["fields"].failExpecting("a list of columns");
    forEachField(result_.schema.fields, [&](const Field& field) { usedIds_.insert(field.id); });
    numberParts(result_.schema.fields);
    return std::move(result_);
  }

 private:
  std::vector<Field> readFields(const JsonValue& structType) {
    std::vector<Field> fields;
    std::set<std::string> storedNames;
    for (const JsonValue& json : itemsOrNone(structType["fields"])) {
      Field field{.name = std::string(json["name"].asString()), .required = isRequired(json["nullable"])};
      readMetadata(json["metadata"], field);
      field.type = readType(json["type"], field.name);
      readCollations(json["metadata"], field);
      if (saysMoreThanType(json["type"])) result_.declaredTypes[field.id] = json["type"].text();
      if (!storedNames.insert(result_.physicalName(field)).second) json["name"].failExpecting("unique");
      fields.push_back(std::move(field));
    }
    return fields;
  }

  void readMetadata(const JsonValue& metadata, Field& field) {
    if (result_.mapping == ColumnMapping::kNone) {
      field.id = ++highestId_;
    } else {
      const JsonValue id = metadata[kIdKey];
      if (id.asLong() < 1 || id.asLong() > kMaxColumnId) id.failExpecting("a column id above 0");
      field.id = static_cast<int>(id.asLong());
      highestId_ = std::max(highestId_, field.id);
      if (!result_.physicalNames.emplace(field.id, metadata[kPhysicalNameKey].asString()).second)
        id.failExpecting("unique");
    }
    if (!metadata) return;
    nlohmann::json own;
    metadata.forEachMember([&](std::string_view key, const JsonValue& entry) {
      if (isUsersKey(key)) own[std::string(key)] = nlohmann::json::parse(entry.text());
      if (key == "delta.typeChanges") checkTypeChanges(entry, field.name);
      if (key == "comment") field.doc = entry.content();
      const bool mapped =
          result_.mapping != ColumnMapping::kNone && (key == kIdKey || key == kPhysicalNameKey);
      if (!mapped && (key != "comment" || field.doc.empty()))
        result_.fieldMetadata[field.id].emplace(key, entry.text());
    });
    if (!own.empty()) field.metadata = dumpJson(own);
  }

  void checkTypeChanges(const JsonValue& changes, std::string_view column) {
    for (const JsonValue& change : itemsOrNone(changes)) {
      const std::string from = change["fromType"].content();
      const std::string to = change["toType"].content();
      const std::optional<Type> narrow = primitiveNamed(from);
      const std::optional<Type> wide = primitiveNamed(to);
      if (!narrow || !wide || (!narrow->is(TypeKind::kNull) && !canWidenInDelta(*narrow, *wide))) {
        fail(ErrorCode::kUnsupported,
             "Column {} of the Delta table {} changed from {} to {}, which is not supported.", column, table_,
             from, to);
      }
    }
  }

  Type readType(const JsonValue& json, std::string_view column) {
    const std::string_view name = json.isString() ? json.asString() : json["type"].asString();
    if (std::optional<Type> primitive = primitiveNamed(name)) return std::move(*primitive);
    if (name == "struct") return Type::structOf(readFields(json));
    if (name == "udt") return readType(json["sqlType"], column);
    if (name == "array") {
      Type list = Type::listOf(readType(json["elementType"], column));
      list.fields.back().required = isRequired(json["containsNull"]);
      return list;
    }
    if (name == "map") {
      Type key = readType(json["keyType"], column);
      Type map = Type::mapOf(std::move(key), readType(json["valueType"], column));
      map.fields.back().required = isRequired(json["valueContainsNull"]);
      return map;
    }
    fail(ErrorCode::kUnsupported, "Column {} of the Delta table {} has the type {}, which is not supported.",
         column, table_, name);
  }

  static bool isRequired(const JsonValue& nullable) { return nullable && !nullable.asBool(); }

  void numberParts(std::vector<Field>& ofStruct) {
    for (Field& field : ofStruct) {
      // "Iceberg Compatibility V2" records ids for them.
      const auto recorded = nlohmann::json::parse(
          result_.metadataText(field, "delta.columnMapping.nested.ids"), nullptr, false);
      int64_t next = kFirstPartId + kPartsOfAField * field.id;
      numberPartsOf(field.type, result_.physicalName(field), recorded, next);
    }
  }

  void numberPartsOf(Type& type, const std::string& path, const nlohmann::json& recorded, int64_t& next) {
    if (type.is(TypeKind::kStruct)) return numberParts(type.fields);
    for (Field& part : type.fields) {
      const std::string key = path + "." + part.name;
      int64_t id = next++;
      if (recorded.contains(key) && recorded.at(key).is_number_integer())
        id = recorded.at(key).get<int64_t>();
      while (id < 1 || id > kLastPartId || !usedIds_.insert(static_cast<int>(id)).second) id = ++highestId_;
      part.id = static_cast<int>(id);
      numberPartsOf(part.type, key, recorded, next);
    }
  }

  std::string_view table_;
  TableSchema result_;
  int highestId_ = 0;
  std::set<int> usedIds_;
};

nlohmann::json typeToJson(const Type& type, const TableSchema& schema);

nlohmann::json fieldToJson(const Field& field, const TableSchema& schema) {
  nlohmann::json metadata = nlohmann::json::object();
  if (const auto others = schema.fieldMetadata.find(field.id); others != schema.fieldMetadata.end()) {
    for (const auto& [key, text] : others->second) metadata[key] = nlohmann::json::parse(text);
  }
  const auto own = field.metadata.empty() ? nlohmann::json::object() : nlohmann::json::parse(field.metadata);
  for (const auto& [key, value] : own.items()) {
    if (isUsersKey(key)) metadata[key] = value;
  }
  if (!field.doc.empty()) metadata["comment"] = field.doc;
  if (schema.mapping != ColumnMapping::kNone) {
    metadata[kIdKey] = field.id;
    metadata[kPhysicalNameKey] = schema.physicalName(field);
  }
  const auto declared = schema.declaredTypes.find(field.id);
  return {{"name", field.name},
          {"type", declared == schema.declaredTypes.end() ? typeToJson(field.type, schema)
                                                          : nlohmann::json::parse(declared->second)},
          {"nullable", !field.required},
          {"metadata", std::move(metadata)}};
}

nlohmann::json typeToJson(const Type& type, const TableSchema& schema) {
  if (type.is(TypeKind::kList)) {
    return {{"type", "array"},
            {"elementType", typeToJson(type.element(), schema)},
            {"containsNull", !type.fields.back().required}};
  }
  if (type.is(TypeKind::kMap)) {
    return {{"type", "map"},
            {"keyType", typeToJson(type.key(), schema)},
            {"valueType", typeToJson(type.value(), schema)},
            {"valueContainsNull", !type.fields.back().required}};
  }
  if (!type.is(TypeKind::kStruct)) return primitiveTypeName(type);
  nlohmann::json fields = nlohmann::json::array();
  for (const Field& field : type.fields) fields.push_back(fieldToJson(field, schema));
  return {{"type", "struct"}, {"fields", std::move(fields)}};
}

void givePhysicalNames(std::vector<Field>& fields, const TableSchema& schema) {
  for (Field& field : fields) {
    field.name = std::string(schema.physicalName(field));
    givePhysicalNames(field.type.fields, schema);
  }
}

}  // namespace

const std::string& TableSchema::physicalName(const Field& field) const {
  const auto found = physicalNames.find(field.id);
  return found == physicalNames.end() ? field.name : found->second;
}

std::vector<Field> TableSchema::physicalColumns() const {
  std::vector<Field> columns = schema.fields;
  givePhysicalNames(columns, *this);
  return columns;
}

std::string TableSchema::metadataText(const Field& field, std::string_view key) const {
  const auto entries = fieldMetadata.find(field.id);
  const std::string text = entries == fieldMetadata.end() ? "" : propertyOr(entries->second, key, "");
  return text.starts_with('"') ? nlohmann::json::parse(text).get<std::string>() : text == "null" ? "" : text;
}

std::vector<std::string> TableSchema::pathOf(int fieldId) const {
  std::vector<std::string> path;
  for (const Field* step : schema.pathTo(fieldId)) path.push_back(step->name);
  return path;
}

TableSchema parseSchema(std::string_view json, ColumnMapping mapping, std::string_view table) {
  return SchemaParser(mapping, table).parse(json);
}

std::string formatSchema(const TableSchema& schema) {
  return dumpJson(typeToJson(Type::structOf(schema.schema.fields), schema));
}

std::string primitiveTypeName(const Type& type) {
  if (type.isCollated()) {
    fail("DELTA_UNSUPPORTED_DATA_TYPES"_class,
         "A Delta table cannot have a column of {}, as in Spark. Cast it to string, or make the table USING "
         "parquet.",
         sqlTypeName(type));
  }
  if (type.is(TypeKind::kDecimal)) return fmt::format("decimal({},{})", type.precision, type.scale);
  for (const auto& [name, kind] : kPrimitives) {
    if (type.is(kind)) return std::string(name);
  }
  fail(ErrorCode::kUnsupported, "Delta has no type for {}.", sqlTypeName(type));
}

// A word before a colon is a name, and so is all between back quotes.
std::vector<std::string> stringTypesIn(std::string_view type) {
  std::vector<std::string> types;
  for (bool quoted = false; !type.empty();) {
    const size_t end = std::min(type.find_first_of(quoted ? "`" : "`<>,:"), type.size());
    const std::string word =
        quoted || type.substr(end).starts_with(':') ? "" : toLower(trim(type.substr(0, end)));
    if (word == "string" || word.starts_with("varchar(") || word.starts_with("char(")) types.push_back(word);
    if (type.substr(end).starts_with('`')) quoted = !quoted;
    type.remove_prefix(std::min(end + 1, type.size()));
  }
  return types;
}

std::string quotedPath(const std::vector<std::string>& path) {
  std::vector<std::string> parts;
  for (const std::string& name : path) {
    const bool plain = !name.empty() && !isAsciiDigit(name.front()) && std::ranges::all_of(name, [](char c) {
      return isAsciiLetter(c) || isAsciiDigit(c) || c == '_';
    });
    parts.push_back(plain ? name : "`" + join(split(name, '`'), "``") + "`");
  }
  return join(parts, ".");
}

}  // namespace sandur::delta
