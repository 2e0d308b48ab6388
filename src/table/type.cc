#include "table/type.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/error.h"
#include "base/strings.h"

namespace sandur {
namespace {

// A string that has a length is a char(n) column, which is a string all the same.
auto parameters(const Type& type) {
  return std::tuple(type.kind, type.precision, type.scale, type.is(TypeKind::kString) ? 0 : type.length,
                    type.startUnit, type.endUnit,
                    type.isCollated() ? std::string_view(type.collation) : std::string_view());
}

bool descendTo(const std::vector<Field>& fields, int fieldId, std::vector<const Field*>& path) {
  for (const Field& field : fields) {
    path.push_back(&field);
    if (field.id == fieldId || descendTo(field.type.fields, fieldId, path)) return true;
    path.pop_back();
  }
  return false;
}

std::string intervalName(const Type& type) {
  constexpr std::array kUnits = {"year", "month", "day", "hour", "minute", "second"};
  const char* start = kUnits.at(static_cast<size_t>(type.startUnit));
  if (type.startUnit == type.endUnit) return fmt::format("interval {}", start);
  return fmt::format("interval {} to {}", start, kUnits.at(static_cast<size_t>(type.endUnit)));
}

}  // namespace

Type Type::of(TypeKind kind) {
  if (kind == TypeKind::kTime) return time(6);
  if (kind == TypeKind::kYearMonthInterval) return interval(IntervalUnit::kYear, IntervalUnit::kMonth);
  if (kind == TypeKind::kDayTimeInterval) return interval(IntervalUnit::kDay, IntervalUnit::kSecond);
  return {.kind = kind};
}

Type Type::decimal(int precision, int scale) {
  return {.kind = TypeKind::kDecimal, .precision = precision, .scale = scale};
}

Type Type::fixed(int length) { return {.kind = TypeKind::kFixed, .length = length}; }

Type Type::time(int precision) { return {.kind = TypeKind::kTime, .precision = precision}; }

Type Type::interval(IntervalUnit start, IntervalUnit end) {
  const auto kind = start <= IntervalUnit::kMonth ? TypeKind::kYearMonthInterval : TypeKind::kDayTimeInterval;
  return {.kind = kind, .startUnit = start, .endUnit = end};
}

Type Type::spatial(TypeKind kind, int srid) {
  if (srid != kAnySrid) requireSrid(kind, srid);
  return {.kind = kind, .precision = srid};
}

Type Type::structOf(std::vector<Field> fields) {
  return {.kind = TypeKind::kStruct, .fields = std::move(fields)};
}

Type Type::listOf(Type element) {
  Type list{.kind = TypeKind::kList};
  list.fields.push_back({.name = "element", .type = std::move(element)});
  return list;
}

Type Type::mapOf(Type key, Type value) {
  Type map{.kind = TypeKind::kMap};
  map.fields.push_back({.name = "key", .type = std::move(key), .required = true});
  map.fields.push_back({.name = "value", .type = std::move(value)});
  return map;
}

const Type& Type::element() const { return fields.at(0).type; }
const Type& Type::key() const { return fields.at(0).type; }
const Type& Type::value() const { return fields.at(1).type; }

bool Type::operator==(const Type& other) const {
  return parameters(*this) == parameters(other) && fields == other.fields;
}

const Field* Schema::find(int fieldId) const {
  for (const Field& field : fields) {
    if (field.id == fieldId) return &field;
    if (!field.type.fields.empty()) break;
  }
  const auto path = pathTo(fieldId);
  return path.empty() ? nullptr : path.back();
}

std::vector<const Field*> Schema::pathTo(int fieldId) const {
  std::vector<const Field*> path;
  descendTo(fields, fieldId, path);
  return path;
}

const Field* Schema::find(const std::vector<std::string>& path) const {
  const Field* field = nullptr;
  for (const std::string& name : path) {
    field = findField(field == nullptr ? fields : field->type.fields, name);
    if (field == nullptr) break;
  }
  return field;
}

int Schema::highestFieldId() const {
  int highest = 0;
  forEachField(fields, [&](const Field& field) { highest = std::max(highest, field.id); });
  return highest;
}

const Field* findField(const std::vector<Field>& fields, std::string_view name) {
  auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end()) {
    found = std::ranges::find_if(fields, [&](const Field& f) { return equalsIgnoreCase(f.name, name); });
  }
  return found == fields.end() ? nullptr : &*found;
}

void forEachField(const std::vector<Field>& fields, const std::function<void(const Field&)>& visit) {
  for (const Field& field : fields) {
    visit(field);
    forEachField(field.type.fields, visit);
  }
}

const Type& layoutOf(const Type& type) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a copy for each value would be slow
  if (!type.is(TypeKind::kVariant) && !type.isSpatial()) return type;
  static const Type kBytes = Type::of(TypeKind::kBinary);
  static const Type kOfVariant =
      Type::structOf({{.name = "value", .type = kBytes}, {.name = "metadata", .type = kBytes}});
  static const Type kOfShape =
      Type::structOf({{.name = "srid", .type = Type::of(TypeKind::kInt)}, {.name = "wkb", .type = kBytes}});
  return type.isSpatial() ? kOfShape : kOfVariant;
}

void requireSrid(TypeKind kind, int64_t srid) {
  if (srid == 4326 || (kind == TypeKind::kGeometry && (srid == 0 || srid == 3857))) return;
  throw errorOfClass(
      "ST_INVALID_SRID_VALUE"_class,
      fmt::format("The SRID {} is unknown: a geometry has 0, 3857 or 4326, and a geography 4326", srid))
      .withParameters({{"srid", std::to_string(srid)}});
}

bool sameShape(const Type& a, const Type& b) {
  return parameters(a) == parameters(b) &&
         std::ranges::equal(a.fields, b.fields, [](const Field& x, const Field& y) {
           return x.name == y.name && sameShape(x.type, y.type);
         });
}

std::string sqlTypeName(const Type& type) {
  switch (type.kind) {
    case TypeKind::kNull: return "void";
    case TypeKind::kBoolean: return "boolean";
    case TypeKind::kByte: return "tinyint";
    case TypeKind::kShort: return "smallint";
    case TypeKind::kInt: return "int";
    case TypeKind::kLong: return "bigint";
    case TypeKind::kFloat: return "float";
    case TypeKind::kDouble: return "double";
    case TypeKind::kDecimal: return fmt::format("decimal({},{})", type.precision, type.scale);
    case TypeKind::kDate: return "date";
    case TypeKind::kTime: return fmt::format("time({})", type.precision);
    case TypeKind::kTimestampNtz: return "timestamp_ntz";
    case TypeKind::kTimestampTz: return "timestamp";
    case TypeKind::kTimestampNtzNs: return "timestamp_ns";
    case TypeKind::kTimestampTzNs: return "timestamptz_ns";
    case TypeKind::kString: return type.isCollated() ? "string collate " + type.collation : "string";
    case TypeKind::kUuid: return "uuid";
    case TypeKind::kFixed: return fmt::format("fixed({})", type.length);
    case TypeKind::kBinary: return "binary";
    case TypeKind::kVariant: return "variant";
    case TypeKind::kGeometry:
    case TypeKind::kGeography:
      return fmt::format("{}({})", type.is(TypeKind::kGeometry) ? "geometry" : "geography",
                         type.precision == kAnySrid ? "any" : std::to_string(type.precision));
    case TypeKind::kYearMonthInterval:
    case TypeKind::kDayTimeInterval: return intervalName(type);
    case TypeKind::kCalendarInterval: return "interval";
    case TypeKind::kList: return fmt::format("array<{}>", sqlTypeName(type.element()));
    case TypeKind::kMap: return fmt::format("map<{},{}>", sqlTypeName(type.key()), sqlTypeName(type.value()));
    case TypeKind::kStruct: break;
  }
  std::vector<std::string> parts;
  for (const Field& field : type.fields) parts.push_back(field.name + ":" + sqlTypeName(field.type));
  return fmt::format("struct<{}>", join(parts, ","));
}

}  // namespace sandur
