#include "engine/scan/field_matcher.h"

#include <algorithm>

#include "base/error.h"
#include "base/ids.h"
#include "base/strings.h"
#include "engine/duck_types.h"
#include "engine/scan/stored_variants.h"
#include "table/value_text.h"

namespace sandur::engine {
namespace {

using duckdb::LogicalTypeId;

const MappedField* findMapped(const std::vector<MappedField>& mapping, int fieldId) {
  const auto found = std::ranges::find(mapping, fieldId, &MappedField::id);
  return found == mapping.end() ? nullptr : &*found;
}

const std::vector<MappedField>& mappingBelow(const std::vector<MappedField>& mapping, int fieldId) {
  static const std::vector<MappedField> kNone;
  const MappedField* mapped = findMapped(mapping, fieldId);
  return mapped == nullptr ? kNone : mapped->fields;
}

// A value of the table's type as one of the type that is shown.
Value showValue(const Value& value, const Type& type, const Type& shown) {
  if (value.isNull()) return value;
  if (type.is(TypeKind::kUuid) && shown.is(TypeKind::kString))
    return Value::ofString(formatUuid(value.asString()));
  if (!type.isNested()) return value;
  Value::Items items = value.items();
  for (size_t i = 0; i < items.size(); ++i) {
    const size_t part = i % type.fields.size();
    items[i] = showValue(items[i], type.fields[part].type, shown.fields[part].type);
  }
  return Value::ofItems(std::move(items));
}

Shape constantShape(const Value& value, const Type& type, const Type& shown) {
  Shape shape{.type = toDuckType(shown)};
  const bool converts = type.isNested() || type.is(TypeKind::kUuid) || type.is(TypeKind::kTime);
  shape.constant = converts ? toDuckValue(showValue(value, type, shown), shown, shape.type)
                            : toDuckValue(value, type, toDuckType(type)).DefaultCastAs(shape.type);
  return shape;
}

}  // namespace

const duckdb::vector<StoredColumn>& storedFields(const StoredColumn& column) {
  return column.type.id() == LogicalTypeId::MAP ? column.children.at(0).children : column.children;
}

Shape FieldMatcher::match(const Field& field, const Type& shown,
                          const duckdb::vector<StoredColumn>& columns) const {
  return matchField(field, shown, columns, matching_.mapping);
}

std::optional<size_t> FieldMatcher::find(const Field& field, const duckdb::vector<StoredColumn>& columns,
                                         const Mapping& mapping) const {
  const auto position = [&](const auto& fits) -> std::optional<size_t> {
    const auto found = std::ranges::find_if(columns, fits);
    return found == columns.end() ? std::nullopt : std::optional<size_t>(found - columns.begin());
  };
  const auto hasId = [](const StoredColumn& column) { return !column.identifier.IsNull(); };
  if (!matching_.byName && position(hasId)) {
    return position([&](const StoredColumn& c) { return hasId(c) && c.GetIdentifierFieldId() == field.id; });
  }
  if (matching_.mapping.empty()) {
    fail(ErrorCode::kUnsupported,
         "the columns of {} have no field ids, and the table has no name mapping to find them by; set the "
         "table property schema.name-mapping.default",
         file_.path);
  }
  const MappedField* mapped = findMapped(mapping, field.id);
  if (mapped == nullptr) return std::nullopt;
  for (const std::string& name : mapped->names) {
    auto found = position([&](const StoredColumn& c) { return c.name == name; });
    if (!found && matching_.byName)
      found = position([&](const StoredColumn& c) { return equalsIgnoreCase(c.name, name); });
    if (found) return found;
  }
  return std::nullopt;
}

Shape FieldMatcher::matchField(const Field& field, const Type& shown,
                               const duckdb::vector<StoredColumn>& columns, const Mapping& mapping) const {
  const auto constant = file_.constants.find(field.id);
  if (constant != file_.constants.end()) return constantShape(constant->second, field.type, shown);
  const auto source = field.type.is(TypeKind::kNull) ? std::nullopt : find(field, columns, mapping);
  if (!source) {
    if (field.required && field.initialDefault.isNull()) {
      fail(ErrorCode::kCorrupt, "{} lacks the required column {}", file_.path, field.name);
    }
    return constantShape(field.initialDefault, field.type, shown);
  }
  if (columns[*source].type.id() == LogicalTypeId::SQLNULL) return constantShape({}, field.type, shown);
  Shape shape = matchType(field, shown, columns[*source], mappingBelow(mapping, field.id));
  shape.source = source;
  return shape;
}

// Spark rebases such values when it reads Delta or plain Parquet, but not in a file imported into Iceberg.
bool FieldMatcher::isJulian(const Type& type, const StoredColumn& column) const {
  if (!matching_.byName && column.identifier.IsNull()) return false;
  switch (column.type.id()) {
    case LogicalTypeId::DATE: return julian_.dates;
    case LogicalTypeId::TIMESTAMP_TZ: return julian_.dates && type.is(TypeKind::kTimestampTz);
    case LogicalTypeId::TIMESTAMP: return julian_.int96 && type.is(TypeKind::kTimestampTz);
    default: return false;
  }
}

Shape FieldMatcher::matchType(const Field& field, const Type& shown, const StoredColumn& column,
                              const Mapping& mapping) const {
  const Type& type = field.type;
  const duckdb::LogicalType own = toDuckType(type);
  if (type.is(TypeKind::kVariant)) {
    Type stored = exactTypeOf(reader_, column);
    if (isStoredVariant(stored)) return {.type = own, .variant = std::move(stored)};
    fail(ErrorCode::kCorrupt, "INVALID_VARIANT_SHREDDING_SCHEMA"_class,
         "{} holds column {} as {}, which is no variant", file_.path, field.name, sqlTypeName(stored));
  }
  if (type.isNested() ? column.type.id() != own.id() : !canReadAs(column.type, own)) {
    fail(ErrorCode::kCorrupt, "{} holds column {} as {}, which cannot be read as {}", file_.path, field.name,
         column.type.ToString(), sqlTypeName(type));
  }
  Shape shape{.type = toDuckType(shown)};
  if (!type.isNested()) {
    if (own != column.type && own != shape.type) shape.via = own;
    if (matching_.byName && column.type.id() == LogicalTypeId::TIMESTAMP_NS && own != column.type) {
      shape.ifNanosLost = fmt::format(
          "{} has nanoseconds in the column {}, which a {} cannot hold; read it with its own type",
          file_.path, field.name, sqlTypeName(type));
    }
    if (isJulian(type, column)) shape.julian = JulianColumn{.file = file_.path, .inUtc = julian_.inUtc};
    return shape;
  }
  const auto& stored = storedFields(column);
  for (size_t i = 0; i < type.fields.size(); ++i) {
    const Field& part = type.fields[i];
    if (type.is(TypeKind::kStruct)) {
      shape.children.push_back(matchField(part, shown.fields[i].type, stored, mapping));
    } else {
      shape.children.push_back(
          matchType(part, shown.fields[i].type, stored.at(i), mappingBelow(mapping, part.id)));
      shape.children.back().source = i;
    }
  }
  if (type.is(TypeKind::kMap)) {
    Shape entry{.type = duckdb::ListType::GetChildType(shape.type), .children = std::move(shape.children)};
    shape.children = {std::move(entry)};
  }
  return shape;
}

}  // namespace sandur::engine
