#include "formats/iceberg/avro/schema.h"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "base/error.h"

namespace sandur::avro {
namespace {

using Json = nlohmann::json;
using SchemaPtr = std::shared_ptr<const Schema>;

constexpr std::array<std::pair<std::string_view, Kind>, 13> kKindNames = {{
    {"null", Kind::kNull},
    {"boolean", Kind::kBoolean},
    {"int", Kind::kInt},
    {"long", Kind::kLong},
    {"enum", Kind::kEnum},
    {"float", Kind::kFloat},
    {"double", Kind::kDouble},
    {"bytes", Kind::kBytes},
    {"string", Kind::kString},
    {"fixed", Kind::kFixed},
    {"record", Kind::kRecord},
    {"array", Kind::kArray},
    {"map", Kind::kMap},
}};

[[noreturn]] void failSchema(std::string_view reason) {
  fail(ErrorCode::kCorrupt, "its Avro schema {}", reason);
}

void checkSchemaDepth(int depth) {
  if (depth > kMaxSchemaDepth) {
    fail(ErrorCode::kLimit, "its Avro schema nests past the limit of {} levels", kMaxSchemaDepth);
  }
}

const Json& attribute(const Json& object, const char* key) {
  const auto found = object.find(key);
  if (found == object.end()) failSchema(fmt::format("has a type without '{}'", key));
  return *found;
}

int smallNumber(const Json& json) {
  if (!json.is_number_unsigned() || json.get<uint64_t>() > std::numeric_limits<int>::max()) {
    failSchema("has a size or a field id that is not a whole number");
  }
  return json.get<int>();
}

// Names are looked up without their namespaces, which only tell apart types of the same name.
std::string shortName(const std::string& name) { return name.substr(name.rfind('.') + 1); }

class SchemaParser {
 public:
  SchemaPtr parse(const Json& json, int depth) {
    checkSchemaDepth(depth);
    Schema type;
    if (json.is_array()) {
      type.kind = Kind::kUnion;
      for (const Json& branch : json) type.members.push_back({.type = parse(branch, depth + 1)});
      return finish(std::move(type), json);
    }
    const Json& name = json.is_object() ? attribute(json, "type") : json;
    if (json.is_object() && !name.is_string()) return parse(name, depth + 1);
    if (!name.is_string()) failSchema("has a type that is not a name, an object or a union");
    const auto& text = name.get_ref<const std::string&>();
    const auto* known =
        std::ranges::find_if(kKindNames, [&](const auto& kind) { return kind.first == text; });
    if (known == kKindNames.end()) return named(text);
    type.kind = known->second;
    if (type.kind == Kind::kFixed) type.size = smallNumber(attribute(json, "size"));
    if (type.kind == Kind::kRecord) parseFields(attribute(json, "fields"), depth, type);
    if (type.kind == Kind::kArray || type.kind == Kind::kMap) {
      const Json& item = attribute(json, type.kind == Kind::kArray ? "items" : "values");
      type.members.push_back({.type = parse(item, depth + 1)});
    }
    return finish(std::move(type), json);
  }

 private:
  SchemaPtr named(const std::string& name) const {
    const auto found = named_.find(shortName(name));
    if (found == named_.end()) failSchema(fmt::format("uses the undefined type {:?}", name.substr(0, 40)));
    return found->second;
  }

  void parseFields(const Json& fields, int depth, Schema& record) {
    if (!fields.is_array()) failSchema("has a record whose fields are not a list");
    for (const Json& field : fields) {
      SchemaPtr type = parse(attribute(field, "type"), depth + 1);
      if (type->takesNoBytes()) continue;
      const auto id = field.find("field-id");
      record.members.push_back({id == field.end() ? kNoFieldId : smallNumber(*id), std::move(type)});
    }
    const auto isVarint = [](const Schema::Member& member) { return member.type->varints == 1; };
    if (std::ranges::all_of(record.members, isVarint)) record.varints = record.members.size();
  }

  SchemaPtr finish(Schema type, const Json& json) {
    if (type.kind >= Kind::kInt && type.kind <= Kind::kEnum) type.varints = 1;
    for (const Schema::Member& member : type.members)
      type.depth = std::max(type.depth, member.type->depth + 1);
    checkSchemaDepth(type.depth);
    auto result = std::make_shared<const Schema>(std::move(type));
    const auto name = json.find("name");
    if (name != json.end() && name->is_string()) named_[shortName(name->get<std::string>())] = result;
    return result;
  }

  std::map<std::string, SchemaPtr> named_;
};

}  // namespace

std::shared_ptr<const Schema> parseSchema(std::string_view json) {
  // The manifests of a table mostly share one schema, and parsing it costs more than decoding a small one.
  thread_local std::string lastJson;
  thread_local SchemaPtr lastSchema;
  if (lastSchema && json == lastJson) return lastSchema;

  if (json.size() > kMaxSchemaBytes) {
    fail(ErrorCode::kLimit, "its Avro schema is past the limit of {} MiB", kMaxSchemaBytes >> 20);
  }
  const Json document = Json::parse(json, nullptr, /*allow_exceptions=*/false);
  if (document.is_discarded()) failSchema("is not JSON");
  SchemaPtr schema = SchemaParser().parse(document, 1);
  lastJson = json;
  lastSchema = schema;
  return schema;
}

}  // namespace sandur::avro
