#include "formats/iceberg/commit/validation.h"

#include <algorithm>
#include <set>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "formats/iceberg/model/metadata_json.h"

namespace sandur::iceberg {
namespace {

bool needsVersion3(const Type& type) {
  return type.is(TypeKind::kTimestampNtzNs) || type.is(TypeKind::kTimestampTzNs) ||
         type.is(TypeKind::kVariant) || type.is(TypeKind::kNull);
}

// Java indexes columns by their dotted names, so `a.b` and a's field b cannot both exist.
void validateFields(const std::vector<Field>& fields, const std::string& prefix, int formatVersion,
                    std::set<std::string>& names) {
  for (const Field& field : fields) {
    const std::string name = prefix + field.name;
    if (field.name.empty()) fail(ErrorCode::kAnalysis, "A column's name cannot be empty");
    if (!names.insert(name).second) {
      fail(ErrorCode::kAnalysis, "There are two columns named {}. Rename one of them", name);
    }
    if (formatVersion < 3 && (needsVersion3(field.type) || !field.initialDefault.isNull())) {
      fail(ErrorCode::kAnalysis, "Column {} of type {} needs 'format-version'='3'", name,
           typeName(field.type));
    }
    if (field.type.is(TypeKind::kStruct) && field.type.fields.empty()) {
      fail(ErrorCode::kAnalysis, "The struct {} would have no fields, which Parquet cannot store", name);
    }
    validateFields(field.type.fields, name + ".", formatVersion, names);
  }
}

bool liesInCollection(const std::vector<const Field*>& path) {
  return std::any_of(path.begin(), path.end() - 1,
                     [](const Field* field) { return !field->type.is(TypeKind::kStruct); });
}

void validateIdentifiers(const Schema& schema) {
  for (const int id : schema.identifierFieldIds) {
    const std::vector<const Field*> path = schema.pathTo(id);
    if (path.empty()) {
      fail(ErrorCode::kAnalysis, "An identifier field cannot be dropped. First use DROP IDENTIFIER FIELDS");
    }
    const Type& type = path.back()->type;
    if (type.isNested() || type.isFloating() || liesInCollection(path) ||
        !std::ranges::all_of(path, &Field::required)) {
      fail(ErrorCode::kAnalysis,
           "{} cannot be an identifier field. It must be NOT NULL, primitive, neither float nor double, and "
           "outside arrays, maps and optional structs",
           columnName(schema, id));
    }
  }
}

void validateSource(const TableMetadata& metadata, int sourceId, const Transform& transform,
                    std::string_view use) {
  const Schema& schema = metadata.schema();
  const std::vector<const Field*> path = schema.pathTo(sourceId);
  if (path.empty()) {
    const Schema* older = metadata.schemaWith(sourceId);
    fail(ErrorCode::kAnalysis, "The table's {} needs column {}. Change the {} first", use,
         older != nullptr ? columnName(*older, sourceId) : std::to_string(sourceId), use);
  }
  if (transform.is(Transform::Kind::kUnknown)) return;
  const Type& type = path.back()->type;
  if (type.isNested() || liesInCollection(path) || !transform.accepts(type)) {
    fail(ErrorCode::kAnalysis, "The {} cannot use {} of column {}, which is {}", use, transform.name(),
         columnName(schema, sourceId),
         liesInCollection(path) ? "inside an array or a map" : "of type " + sqlTypeName(type));
  }
}

// Java loads no table in which any spec, however old, has such a name.
bool namesAnotherColumn(const PartitionField& field, const Schema& schema) {
  bool taken = false;
  forEachField(schema.fields, [&](const Field& column) {
    taken = taken || (column.id != field.sourceId && field.name.ends_with(column.name) &&
                      field.name == columnName(schema, column.id));
  });
  return taken;
}

void validateSpec(const TableMetadata& metadata) {
  std::set<std::string> names;
  for (const PartitionField& field : metadata.defaultSpec().fields) {
    if (!names.insert(field.name).second) {
      fail(ErrorCode::kAnalysis, "There are two partition fields named {}. Name one with AS", field.name);
    }
    if (field.transform.is(Transform::Kind::kVoid)) {
      // Java could no longer write to the table.
      if (metadata.formatVersion == 1 && !metadata.defaultSpec().isUnpartitioned() &&
          metadata.schema().find(field.sourceId) == nullptr) {
        fail(ErrorCode::kAnalysis,
             "In format version 1, the dropped partition field {} still needs its column. First set "
             "'format-version'='2'",
             field.name);
      }
      continue;
    }
    validateSource(metadata, field.sourceId, field.transform, "partitioning");
    if (namesAnotherColumn(field, metadata.schema())) {
      fail(ErrorCode::kAnalysis,
           "{} would name both a column and a partition field of another column. Use another name",
           field.name);
    }
  }
}

}  // namespace

void freeNamesOfUnusedPartitionFields(TableMetadata& metadata) {
  for (PartitionSpec& spec : metadata.specs) {
    for (PartitionField& field : spec.fields) {
      if (spec.id == metadata.defaultSpecId && !field.transform.is(Transform::Kind::kVoid)) continue;
      if (!namesAnotherColumn(field, metadata.schema())) continue;
      do {
        field.name += fmt::format("_{}", field.fieldId);
      } while (namesAnotherColumn(field, metadata.schema()) ||
               std::ranges::count(spec.fields, field.name, &PartitionField::name) > 1);
    }
  }
}

void validateDefinition(const TableMetadata& metadata) {
  const Schema& schema = metadata.schema();
  if (schema.fields.empty()) fail(ErrorCode::kAnalysis, "A table needs at least one column");
  std::set<std::string> names;
  validateFields(schema.fields, "", metadata.formatVersion, names);
  validateIdentifiers(schema);
  validateSpec(metadata);
  for (const SortField& field : metadata.sortOrder().fields) {
    validateSource(metadata, field.sourceId, field.transform, "write order");
  }
}

const Field& requireColumn(const Schema& schema, const std::vector<std::string>& path) {
  const Field* field = schema.find(path);
  if (field == nullptr) {
    fail(ErrorCode::kAnalysis, "The table has no column {}{}. DESCRIBE lists its columns", join(path, "."),
         didYouMean(join(path, "."), schema.fields));
  }
  return *field;
}

std::string columnName(const Schema& schema, int fieldId) {
  std::vector<std::string> names;
  for (const Field* field : schema.pathTo(fieldId)) names.push_back(field->name);
  return join(names, ".");
}

}  // namespace sandur::iceberg
