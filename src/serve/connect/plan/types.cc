#include "serve/connect/plan/types.h"

#include <nlohmann/json.hpp>

#include "sql/parser.h"
#include "table/collation.h"
#include "table/type_tree.h"

namespace sandur::connect {
namespace {

using Json = nlohmann::json;
using Wire = proto::DataType;

constexpr int kDeepestMetadata = 64;
constexpr int kFirstDayTimeUnit = static_cast<int>(IntervalUnit::kDay);

// The kinds that have no parameter.
constexpr auto kPlainKinds = std::to_array<std::pair<Wire::KindCase, TypeKind>>({
    {Wire::kNull, TypeKind::kNull},
    {Wire::kBinary, TypeKind::kBinary},
    {Wire::kBoolean, TypeKind::kBoolean},
    {Wire::kByte, TypeKind::kByte},
    {Wire::kShort, TypeKind::kShort},
    {Wire::kInteger, TypeKind::kInt},
    {Wire::kLong, TypeKind::kLong},
    {Wire::kFloat, TypeKind::kFloat},
    {Wire::kDouble, TypeKind::kDouble},
    {Wire::kString, TypeKind::kString},
    {Wire::kChar, TypeKind::kString},
    {Wire::kVarChar, TypeKind::kString},
    {Wire::kDate, TypeKind::kDate},
    {Wire::kTimestamp, TypeKind::kTimestampTz},
    {Wire::kTimestampNtz, TypeKind::kTimestampNtz},
    {Wire::kCalendarInterval, TypeKind::kCalendarInterval},
    {Wire::kVariant, TypeKind::kVariant},
});

template <typename Interval>
Type intervalOf(const Interval& wire, int first, int last) {
  const int start = wire.start_field();
  const int end = wire.has_end_field() ? wire.end_field() : wire.has_start_field() ? start : last;
  if (start < 0 || start > end || end > last)
    fail(ErrorCode::kInvalidArgument, "no interval type has the fields {} to {}", start, end);
  return Type::interval(static_cast<IntervalUnit>(first + start), static_cast<IntervalUnit>(first + end));
}

Type withLastRequired(Type type, bool required) {
  type.fields.back().required = required;
  return type;
}

// Spark asks a JVM class for its Python twin. Of those in its jars, only this one's is not the one that
// clients name.
Type userDefined(Type stored, Json classes) {
  if (classes.value("class", "") == "org.apache.spark.sql.test.ExamplePointUDT")
    classes["pyClass"] = "pyspark.testing.objects.ExamplePointUDT";
  if (classes.value("pyClass", "").empty())
    fail(ErrorCode::kUnsupported, "A user-defined type without a Python class is not supported");
  stored.userType = std::make_shared<const std::string>(classes.dump());
  return stored;
}

void describeUserType(Type type, Wire::UDT& described) {
  const Json classes = Json::parse(*std::exchange(type.userType, nullptr));
  described.set_type("udt");
  described.set_python_class(classes.value("pyClass", ""));
  if (const std::string name = classes.value("class", ""); !name.empty()) described.set_jvm_class(name);
  if (const std::string pickled = classes.value("serializedClass", ""); !pickled.empty())
    described.set_serialized_python_class(pickled);
  describeType(type, *described.mutable_sql_type());
}

std::string sqlOfType(const Type& type);

std::string sqlOfFields(const Type& type, std::string_view afterName, std::string_view between) {
  std::vector<std::string> parts;
  for (const Field& field : type.fields) {
    parts.push_back(fmt::format("{}{}{}{}", sql::quoteIdentifier(field.name), afterName,
                                sqlOfType(field.type), field.required ? " NOT NULL" : ""));
    if (!field.doc.empty()) parts.back() += fmt::format(" COMMENT '{}'", join(split(field.doc, '\''), "\\'"));
  }
  return join(parts, between);
}

std::string sqlOfType(const Type& type) {
  if (type.is(TypeKind::kList)) return fmt::format("ARRAY<{}>", sqlOfType(type.element()));
  if (type.is(TypeKind::kMap))
    return fmt::format("MAP<{}, {}>", sqlOfType(type.key()), sqlOfType(type.value()));
  return type.is(TypeKind::kStruct) ? fmt::format("STRUCT<{}>", sqlOfFields(type, ": ", ", "))
                                    : toUpper(sqlTypeName(type));
}

// JSON names a reference system, as in "geography(OGC:CRS84, SPHERICAL)" or "geometry(EPSG:3857)".
std::string withSridForCrs(const std::string& name) {
  const size_t colon = name.find(':');
  if (!name.starts_with("geo") || colon == std::string::npos) return name;
  const std::string code = name.substr(colon + 1, name.find_first_of(",)", colon) - colon - 1);
  return fmt::format("{}({})", name.substr(0, name.find('(')), code == "CRS84" ? "4326" : code);
}

Type typeOfJson(const Json& json, int depth) {
  if (depth > sql::kMaxDepth) fail(ErrorCode::kLimit, "the schema nests more than {} deep", sql::kMaxDepth);
  if (json.is_string()) return sql::parseType(withSridForCrs(json.get<std::string>()));
  const auto inner = [&](const Json& parent, const char* key) {
    return typeOfJson(parent.at(key), depth + 1);
  };
  const std::string kind = json.at("type");
  if (kind == "array")
    return withLastRequired(Type::listOf(inner(json, "elementType")), !json.at("containsNull").get<bool>());
  if (kind == "map") {
    return withLastRequired(Type::mapOf(inner(json, "keyType"), inner(json, "valueType")),
                            !json.at("valueContainsNull").get<bool>());
  }
  if (kind == "udt") {
    return userDefined(inner(json, "sqlType"), {{"class", json.value("class", "")},
                                                {"pyClass", json.value("pyClass", "")},
                                                {"serializedClass", json.value("serializedClass", "")}});
  }
  if (kind != "struct") fail(ErrorCode::kUnsupported, "The type {} is not supported", kind);
  std::vector<Field> fields;
  for (const Json& field : json.at("fields")) {
    fields.push_back(
        {.name = field.at("name"), .type = inner(field, "type"), .required = !field.value("nullable", true)});
    Json metadata = field.value("metadata", Json());
    if (const std::string key(kCollationsKey); metadata.contains(key)) {
      applyCollationEntries(metadata[key].get<Properties>(), fields.back());
      metadata.erase(key);
    }
    readNotes(metadata.dump(), fields.back().doc, fields.back().metadata);
  }
  return Type::structOf(std::move(fields));
}

}  // namespace

void readNotes(std::string_view json, std::string& doc, std::string& metadata) {
  const auto withinLimit = [](int depth, Json::parse_event_t /*event*/, Json& /*part*/) {
    if (depth > kDeepestMetadata)
      fail(ErrorCode::kLimit, "metadata nests more than {} deep", kDeepestMetadata);
    return true;
  };
  Json entries = json.empty() ? Json() : Json::parse(json, withinLimit, false);
  if (!entries.is_null() && !entries.is_object())
    fail(ErrorCode::kInvalidArgument, "A column's metadata must be a JSON object, not {}", json);
  const bool comments = entries.contains("comment") && entries["comment"].is_string();
  doc = comments ? entries["comment"].get<std::string>() : "";
  if (!doc.empty()) entries.erase("comment");
  metadata = entries.empty() ? "" : entries.dump();
}

Type typeOf(const Wire& type) {
  if (const std::string& name = type.string().collation(); !name.empty() && name != kBinaryCollation)
    return collatedString(parseCollation(name).name);
  for (const auto& [wire, kind] : kPlainKinds) {
    if (wire == type.kind_case()) return Type::of(kind);
  }
  switch (type.kind_case()) {
    case Wire::kDecimal:
      return sql::parseType(fmt::format("decimal({},{})",
                                        type.decimal().has_precision() ? type.decimal().precision() : 10,
                                        type.decimal().scale()));
    case Wire::kTime:
      return sql::parseType(
          fmt::format("time({})", type.time().has_precision() ? type.time().precision() : 6));
    case Wire::kYearMonthInterval: return intervalOf(type.year_month_interval(), 0, 1);
    case Wire::kDayTimeInterval: return intervalOf(type.day_time_interval(), kFirstDayTimeUnit, 3);
    case Wire::kArray:
      return withLastRequired(Type::listOf(typeOf(type.array().element_type())),
                              !type.array().contains_null());
    case Wire::kMap:
      return withLastRequired(Type::mapOf(typeOf(type.map().key_type()), typeOf(type.map().value_type())),
                              !type.map().value_contains_null());
    case Wire::kUdt:
      return userDefined(typeOf(type.udt().sql_type()),
                         {{"class", type.udt().jvm_class()},
                          {"pyClass", type.udt().python_class()},
                          {"serializedClass", type.udt().serialized_python_class()}});
    case Wire::kGeometry: return Type::spatial(TypeKind::kGeometry, type.geometry().srid());
    case Wire::kGeography: return Type::spatial(TypeKind::kGeography, type.geography().srid());
    case Wire::kUnparsed: return parseSchema(type.unparsed().data_type_string());
    case Wire::kStruct: break;
    default: failUnsupported(type, type.kind_case());
  }
  std::vector<Field> fields;
  for (const auto& field : type.struct_().fields()) {
    fields.push_back(
        {.name = field.name(), .type = typeOf(field.data_type()), .required = !field.nullable()});
    readNotes(field.metadata(), fields.back().doc, fields.back().metadata);
  }
  return Type::structOf(std::move(fields));
}

void describeType(const Type& type, Wire& described) {
  if (type.userType) return describeUserType(type, *described.mutable_udt());
  if (type.isCollated()) return described.mutable_string()->set_collation(type.collation);
  for (const auto& [wire, kind] : kPlainKinds) {
    if (kind != type.kind) continue;
    Wire::GetReflection()->MutableMessage(&described, Wire::GetDescriptor()->FindFieldByNumber(wire));
    return;
  }
  const auto setUnits = [&](auto* interval, int first) {
    interval->set_start_field(static_cast<int>(type.startUnit) - first);
    interval->set_end_field(static_cast<int>(type.endUnit) - first);
  };
  switch (type.kind) {
    case TypeKind::kDecimal:
      described.mutable_decimal()->set_precision(type.precision);
      return described.mutable_decimal()->set_scale(type.scale);
    case TypeKind::kTime: return described.mutable_time()->set_precision(type.precision);
    case TypeKind::kYearMonthInterval: return setUnits(described.mutable_year_month_interval(), 0);
    case TypeKind::kDayTimeInterval:
      return setUnits(described.mutable_day_time_interval(), kFirstDayTimeUnit);
    case TypeKind::kGeometry: return described.mutable_geometry()->set_srid(type.precision);
    case TypeKind::kGeography: return described.mutable_geography()->set_srid(type.precision);
    case TypeKind::kList:
      described.mutable_array()->set_contains_null(!type.fields[0].required);
      return describeType(type.element(), *described.mutable_array()->mutable_element_type());
    case TypeKind::kMap:
      described.mutable_map()->set_value_contains_null(!type.fields[1].required);
      describeType(type.key(), *described.mutable_map()->mutable_key_type());
      return describeType(type.value(), *described.mutable_map()->mutable_value_type());
    case TypeKind::kStruct: break;
    default:
      fail(ErrorCode::kUnsupported, "A column of type {} is not supported in a DataFrame; cast it",
           sqlTypeName(type));
  }
  auto& fields = *described.mutable_struct_();
  for (const Field& field : type.fields) {
    auto& added = *fields.add_fields();
    added.set_name(field.name);
    added.set_nullable(!field.required);
    Json metadata = field.metadata.empty() ? Json::object() : Json::parse(field.metadata);
    if (!field.doc.empty()) metadata["comment"] = field.doc;
    if (!metadata.empty()) added.set_metadata(metadata.dump(-1, ' ', false, Json::error_handler_t::replace));
    describeType(field.type, *added.mutable_data_type());
  }
}

Type parseSchema(std::string_view text, const sql::Modes& modes) {
  if (trim(text).empty()) return Type::structOf({});
  if (!trim(text).starts_with('{') && !trim(text).starts_with('"')) return sql::parseType(text, modes);
  try {
    return typeOfJson(Json::parse(text), 0);
  } catch (const Json::exception& error) {
    fail(ErrorCode::kSyntax, "the schema is not the JSON of a type: {}", error.what());
  }
}

std::string ddlOf(const Type& type) {
  if (!type.isNested()) return sqlTypeName(type);
  std::vector<std::string> parts;
  for (const Field& field : type.fields) {
    parts.push_back((type.is(TypeKind::kStruct) ? sql::quoteIdentifier(field.name) + ": " : "") +
                    ddlOf(field.type));
  }
  return fmt::format("{}<{}>", treeName(type), join(parts, ", "));
}

std::string ddlOfColumns(const Type& schema) { return sqlOfFields(schema, " ", ","); }

std::string userClassOf(const Type& type) {
  return type.userType ? Json::parse(*type.userType).value("pyClass", "") : "";
}

std::string treeString(const Type& schema, std::optional<int> levels) {
  return typeTree(schema.fields, levels.value_or(0) > 0 ? *levels : sql::kMaxDepth);
}

}  // namespace sandur::connect
