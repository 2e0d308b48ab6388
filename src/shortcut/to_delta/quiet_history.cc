#include "shortcut/to_delta/quiet_history.h"

#include <algorithm>
#include <map>

#include "shortcut/physical_names.h"

namespace sandur::shortcut {
namespace {

bool isPlainName(std::string_view name) {
  return std::ranges::none_of(name, [](char c) { return (c & 0x80) != 0; });
}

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

bool hasQuietHistory(const iceberg::TableMetadata& metadata, const Shape& shape, const Schema& schema) {
  if (metadata.properties.contains(iceberg::kNameMappingProperty) || !hasAllSchemas(metadata)) return false;

  bool quiet = true;
  std::map<int, const Field*> shown;
  forEachField(schema.fields, [&](const Field& field) {
    shown[field.id] = &field;
    quiet = quiet && isPlainName(field.name) && field.initialDefault.isNull() &&
            !shape.names.contains(field.id) && !field.type.is(TypeKind::kUuid) &&
            !field.type.is(TypeKind::kTime);
  });
  for (const auto& [id, name] : physicalNamesOf(metadata)) {
    if (const auto field = shown.find(id); field != shown.end() && field->second->name != name) return false;
  }

  for (const Schema& other : metadata.schemas) {
    forEachField(other.fields, [&](const Field& field) {
      const auto found = shown.find(field.id);
      if (found == shown.end()) return;
      const Field& now = *found->second;
      const bool keepsAField =
          std::ranges::any_of(field.type.fields, [&](const Field& part) { return shown.contains(part.id); });
      quiet =
          quiet && now.name == field.name &&
          (now.type.isNested() ? now.type.kind == field.type.kind && keepsAField : now.type == field.type);
    });
    // No other field may ever have had the name of one that is shown.
    NameClaims claims;
    forEachNamedField(schema.fields,
                      [&](int parentId, const Field& field) { claims.claim(parentId, field.name); });
    forEachNamedField(other.fields, [&](int parentId, const Field& field) {
      quiet = quiet && (shown.contains(field.id) || claims.claim(parentId, field.name));
    });
  }
  return quiet;
}

}  // namespace sandur::shortcut
