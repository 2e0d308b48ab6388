#include "session/dml/schema_merge.h"

#include "formats/iceberg/commit/conflicts.h"
#include "formats/iceberg/commit/schema_change.h"
#include "session/ddl.h"

namespace sandur::session {
namespace {

void mergeFields(iceberg::SchemaChange& change, const sql::Name& parent, const Type& own, const Type& given,
                 bool widens) {
  // A map's key cannot change.
  for (size_t i = own.is(TypeKind::kMap) ? 1 : 0; i < given.fields.size(); ++i) {
    const Field& wanted = given.fields[i];
    const Field* field = own.is(TypeKind::kStruct) ? findField(own.fields, wanted.name) : &own.fields[i];
    sql::Name path = parent;
    path.push_back(field != nullptr ? field->name : wanted.name);
    if (field == nullptr) {
      std::vector<Field> added = {{.name = wanted.name, .type = storedType(wanted.type, join(path, "."))}};
      makeOptional(added);
      change.add(parent, std::move(added.front()));
    } else if (field->type.isNested()) {
      if (wanted.type.is(field->type.kind)) mergeFields(change, path, field->type, wanted.type, widens);
    } else if (widens && iceberg::canWiden(field->type, wanted.type)) {
      change.widen(path, wanted.type);
    }
  }
}

// Several of the columns may be parts of one.
iceberg::SchemaChange merged(const iceberg::TableMetadata& metadata, const SchemaMerge& merge) {
  iceberg::SchemaChange change(metadata);
  for (const Field& column : merge.columns)
    mergeFields(change, {}, Type::structOf(change.schema().fields), Type::structOf({column}), merge.widens);
  return change;
}

}  // namespace

bool mergesSchemaInMerge(const Properties& settings) {
  return booleanProperty(settings, "spark.databricks.delta.schema.autoMerge.enabled", false);
}

bool mergesSchemaInInsert(const Properties& settings) {
  return mergesSchemaInMerge(settings) || booleanProperty(settings, "spark.sql.iceberg.merge-schema", false);
}

void mergeSchema(iceberg::Transaction& transaction, const SchemaMerge& merge) {
  const Schema wanted = merged(*transaction.table().metadata, merge).schema();
  if (wanted == transaction.table().metadata->schema()) return;
  transaction.apply([merge, wanted](const iceberg::Table& table, std::vector<std::string>& /*written*/) {
    const iceberg::SchemaChange change = merged(*table.metadata, merge);
    // The new files hold the field ids that follow from the version that was read.
    if (change.schema().fields != wanted.fields) iceberg::failConflict(table, "changed the columns");
    return change.updates();
  });
}

std::vector<Field> namedByPosition(std::vector<Field> given, const std::vector<Field>& fields) {
  for (size_t i = 0; i < std::min(given.size(), fields.size()); ++i) {
    given[i].name = fields[i].name;
    if (given[i].type.is(fields[i].type.kind))
      given[i].type.fields = namedByPosition(std::move(given[i].type.fields), fields[i].type.fields);
  }
  return given;
}

}  // namespace sandur::session
