#include "shortcut/to_delta/stable_columns.h"

#include <algorithm>
#include <map>

#include "base/utf8.h"
#include "formats/iceberg/model/physical_names.h"

namespace sandur::shortcut {
namespace {

// Expiry can take schemas away, and the oldest writers kept only the current one.
bool hasAllSchemas(const iceberg::TableMetadata& metadata) {
  int highestFieldId = 0;
  for (const Schema& schema : metadata.schemas) {
    if (schema.id >= std::ssize(metadata.schemas)) return false;
    highestFieldId = std::max(highestFieldId, schema.highestFieldId());
  }
  return highestFieldId >= metadata.lastColumnId &&
         std::ranges::all_of(metadata.snapshots,
                             [](const auto& snapshot) { return snapshot.schemaId.has_value(); });
}

}  // namespace

bool hasStableColumns(const iceberg::TableMetadata& metadata, const SchemaTranslation& translation,
                      const Schema& schema) {
  if (metadata.properties.contains(iceberg::kNameMappingProperty) || !hasAllSchemas(metadata)) return false;

  bool stable = true;
  std::map<int, const Field*> shown;
  forEachField(schema.fields, [&](const Field& field) {
    shown[field.id] = &field;
    stable = stable && isAscii(field.name) && field.initialDefault.isNull() &&
             !translation.names.contains(field.id) && !field.type.is(TypeKind::kUuid) &&
             !field.type.is(TypeKind::kTime) && !field.type.is(TypeKind::kVariant);
  });
  for (const auto& [id, name] : iceberg::physicalNamesOf(metadata)) {
    if (const auto field = shown.find(id); field != shown.end() && field->second->name != name) return false;
  }

  for (const Schema& other : metadata.schemas) {
    forEachField(other.fields, [&](const Field& field) {
      const auto found = shown.find(field.id);
      if (found == shown.end()) return;
      const Field& now = *found->second;
      const bool keepsAField =
          std::ranges::any_of(field.type.fields, [&](const Field& part) { return shown.contains(part.id); });
      stable =
          stable && now.name == field.name &&
          (now.type.isNested() ? now.type.kind == field.type.kind && keepsAField : now.type == field.type);
    });
    // No other field may ever have had the name of one that is shown.
    iceberg::NameClaims claims;
    iceberg::forEachNamedField(schema.fields,
                               [&](int parentId, const Field& field) { claims.claim(parentId, field.name); });
    iceberg::forEachNamedField(other.fields, [&](int parentId, const Field& field) {
      stable = stable && (shown.contains(field.id) || claims.claim(parentId, field.name));
    });
  }
  return stable;
}

}  // namespace sandur::shortcut
