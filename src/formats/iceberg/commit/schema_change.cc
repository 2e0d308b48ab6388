#include "formats/iceberg/commit/schema_change.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "formats/iceberg/commit/validation.h"
#include "formats/iceberg/model/metadata_json.h"

namespace sandur::iceberg {
namespace {

constexpr std::string_view kColumnPropertyPrefixes[] = {
    "write.metadata.metrics.column.", "write.parquet.bloom-filter-enabled.column.",
    "write.parquet.bloom-filter-fpp.column.", "write.parquet.stats-enabled.column."};

const Field* compatibleNamesake(const Field& field, const std::vector<Field>& earlier) {
  const auto found = std::ranges::find(earlier, field.name, &Field::name);
  if (found == earlier.end()) return nullptr;
  const bool compatible =
      field.type.isNested() ? found->type.is(field.type.kind) : canWiden(found->type, field.type);
  return compatible ? &*found : nullptr;
}

// Files without field ids keep the old names, so a renamed field has both. A name leads to one field only.
void extendMapping(std::vector<MappedField>& mapping, const std::vector<Field>& fields,
                   const Schema& before) {
  for (const Field& field : fields) {
    const Field* old = before.find(field.id);
    if (old == nullptr || old->name != field.name) {
      for (MappedField& other : mapping) std::erase(other.names, field.name);
      if (std::ranges::count(mapping, field.id, &MappedField::id) == 0) mapping.push_back({.id = field.id});
      std::ranges::find(mapping, field.id, &MappedField::id)->names.push_back(field.name);
    }
    const auto mapped = std::ranges::find(mapping, field.id, &MappedField::id);
    if (mapped != mapping.end()) extendMapping(mapped->fields, field.type.fields, before);
  }
}

void requireFreeName(const std::vector<Field>& siblings, const std::string& name, int ownId) {
  const auto taken = [&](const Field& other) {
    return other.id != ownId && equalsIgnoreCase(other.name, name);
  };
  if (std::ranges::any_of(siblings, taken)) {
    fail(ErrorCode::kAnalysis, "FIELD_ALREADY_EXISTS"_class, "Column {} already exists. Use another name",
         name);
  }
}

}  // namespace

void assignFieldIds(std::vector<Field>& fields, int& lastId, const std::vector<Field>& earlier) {
  std::set<std::string> names;
  for (Field& field : fields) {
    if (!names.insert(toLower(field.name)).second) {
      fail(ErrorCode::kAnalysis, "COLUMN_ALREADY_EXISTS"_class,
           "There are two columns named {}. Rename one of them", field.name);
    }
    const Field* namesake = compatibleNamesake(field, earlier);
    field.id = namesake != nullptr ? namesake->id : ++lastId;
  }
  for (Field& field : fields) {
    if (!field.type.isNested()) continue;
    const Field* namesake = compatibleNamesake(field, earlier);
    assignFieldIds(field.type.fields, lastId,
                   namesake != nullptr ? namesake->type.fields : std::vector<Field>{});
  }
}

SchemaChange::SchemaChange(const TableMetadata& metadata)
    : metadata_(metadata), schema_(metadata.schema()), lastId_(metadata.lastColumnId) {}

Field& SchemaChange::columnAt(const Path& column) {
  return const_cast<Field&>(requireColumn(schema_, column));
}

// Changing a map's key could make different keys equal.
Field& SchemaChange::changeableColumnAt(const Path& column) {
  Field& field = columnAt(column);
  const std::vector<const Field*> path = schema_.pathTo(field.id);
  for (size_t i = 1; i < path.size(); ++i) {
    if (path[i - 1]->type.is(TypeKind::kMap) && path[i] == path[i - 1]->type.fields.data()) {
      fail(ErrorCode::kAnalysis, "{} is part of a map's key, which cannot change", join(column, "."));
    }
  }
  return field;
}

std::vector<Field>& SchemaChange::siblingsOf(const Path& column) {
  if (column.size() == 1) return schema_.fields;
  const Path parent(column.begin(), column.end() - 1);
  Type& type = changeableColumnAt(parent).type;
  if (!type.is(TypeKind::kStruct)) {
    fail(ErrorCode::kAnalysis,
         "{} is of type {}. Only a struct's fields can be added, dropped, renamed or moved",
         join(parent, "."), sqlTypeName(type));
  }
  return type.fields;
}

SchemaChange::Path SchemaChange::add(Path parent, Field field) {
  Path column = std::move(parent);
  column.push_back(field.name);
  if (field.required && field.initialDefault.isNull()) {
    fail(ErrorCode::kAnalysis,
         "The new column {} cannot be NOT NULL, since existing rows have no value for it", join(column, "."));
  }
  std::vector<Field>& siblings = siblingsOf(column);
  requireFreeName(siblings, field.name, 0);
  field.id = ++lastId_;
  assignFieldIds(field.type.fields, lastId_);
  siblings.push_back(std::move(field));
  return column;
}

void SchemaChange::drop(const Path& column) {
  const int id = columnAt(column).id;
  std::erase_if(siblingsOf(column), [&](const Field& field) { return field.id == id; });
}

void SchemaChange::rename(const Path& column, const std::string& name) {
  Field& field = columnAt(column);
  requireFreeName(siblingsOf(column), name, field.id);
  field.name = name;
}

void SchemaChange::widen(const Path& column, const Type& type) {
  Field& field = changeableColumnAt(column);
  if (field.type.isNested() || !canWiden(field.type, type)) {
    fail(ErrorCode::kAnalysis, "NOT_SUPPORTED_CHANGE_COLUMN"_class,
         "Cannot change column {} from {} to {}. Only int to bigint, float to double and a decimal to more "
         "digits of the same scale are possible, one field at a time",
         join(column, "."), sqlTypeName(field.type), sqlTypeName(type));
  }
  field.type = type;
}

void SchemaChange::setComment(const Path& column, std::string comment) {
  columnAt(column).doc = std::move(comment);
}

void SchemaChange::setRequired(const Path& column, bool required) {
  Field& field = changeableColumnAt(column);
  if (required && !field.required) {
    fail(ErrorCode::kAnalysis, "Column {} cannot become NOT NULL, since existing rows may hold NULL",
         join(column, "."));
  }
  field.required = required;
}

void SchemaChange::move(const Path& column, const std::optional<std::string>& after) {
  Field field = columnAt(column);
  drop(column);
  std::vector<Field>& siblings = siblingsOf(column);
  ptrdiff_t index = 0;
  if (after) {
    const Field* sibling = findField(siblings, *after);
    if (sibling == nullptr) {
      fail(ErrorCode::kAnalysis, "FIELD_NOT_FOUND"_class,
           "There is no other column {} beside {} to put it after", *after, join(column, "."));
    }
    index = sibling - siblings.data() + 1;
  }
  siblings.insert(siblings.begin() + index, std::move(field));
}

void SchemaChange::setIdentifiers(const std::vector<Path>& columns) {
  std::set<int> ids;
  for (const Path& column : columns) ids.insert(columnAt(column).id);
  schema_.identifierFieldIds.assign(ids.begin(), ids.end());
}

void SchemaChange::dropIdentifiers(const std::vector<Path>& columns) {
  for (const Path& column : columns) {
    if (std::erase(schema_.identifierFieldIds, columnAt(column).id) == 0) {
      fail(ErrorCode::kAnalysis, "{} is not an identifier field", join(column, "."));
    }
  }
}

Updates SchemaChange::updates() const {
  const Schema& before = metadata_.schema();
  if (schema_ == before) return {};
  update::RemoveProperties removed;
  update::SetProperties set;
  forEachField(before.fields, [&](const Field& field) {
    const std::string oldName = columnName(before, field.id);
    const std::string newName = columnName(schema_, field.id);
    if (oldName == newName) return;
    for (const std::string_view prefix : kColumnPropertyPrefixes) {
      const auto found = metadata_.properties.find(std::string(prefix) + oldName);
      if (found == metadata_.properties.end()) continue;
      removed.keys.push_back(found->first);
      if (!newName.empty()) set.properties[std::string(prefix) + newName] = found->second;
    }
  });
  if (std::vector<MappedField> mapping = metadata_.nameMapping(); !mapping.empty()) {
    extendMapping(mapping, schema_.fields, before);
    set.properties[std::string(kNameMappingProperty)] = toJson(mapping);
  }
  Updates updates = {update::AddSchema{schema_}, update::SetCurrentSchema{}, std::move(removed),
                     std::move(set)};
  // A void partition field, left from version 1, goes with its column: Java cannot write without one.
  PartitionSpec spec = metadata_.defaultSpec();
  const auto lostColumn = [&](const PartitionField& field) {
    return field.transform.is(Transform::Kind::kVoid) && schema_.find(field.sourceId) == nullptr;
  };
  if (metadata_.formatVersion > 1 && std::erase_if(spec.fields, lostColumn) > 0) {
    updates.insert(updates.end(), {update::AddSpec{std::move(spec)}, update::SetDefaultSpec{}});
  }
  return updates;
}

}  // namespace sandur::iceberg
