#include "shortcut/to_delta/schema_translation.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "formats/iceberg/model/metadata_json.h"
#include "formats/iceberg/model/physical_names.h"
#include "shortcut/to_delta/statistics.h"

namespace sandur::shortcut {
namespace {

// Log cleanup is not stopped by the write guard, and newer readers refuse to travel back past retention.
constexpr const char* kForever = "interval 36500 days";
// No writer knows a feature of this name, so each of them refuses the table.
constexpr const char* kGuard = "sandurReadOnly";

Type deltaTypeOf(const Field& field) {
  switch (field.type.kind) {
    case TypeKind::kUuid: return Type::of(TypeKind::kString);
    case TypeKind::kTime: return Type::of(TypeKind::kLong);
    case TypeKind::kFixed: return Type::of(TypeKind::kBinary);
    case TypeKind::kNull:
    case TypeKind::kTimestampNtzNs:
    case TypeKind::kTimestampTzNs:
      fail(ErrorCode::kUnsupported,
           "Column {} has the type {}, which a shortcut cannot show exactly. Drop the column, or make the "
           "shortcut to a table without it.",
           field.name, toUpper(iceberg::typeName(field.type)));
    default: return field.type;
  }
}

// Only columns and map keys stay required: writers differ in how they mark nested fields, and Arrow's
// readers refuse a file that is less strict than the schema.
std::vector<Field> inDeltaTypes(const std::vector<Field>& fields, const Type* parent = nullptr) {
  std::vector<Field> shown;
  for (const Field& field : fields) {
    const bool isKey = parent != nullptr && parent->is(TypeKind::kMap) && shown.empty();
    Type type = deltaTypeOf(field);
    type.fields = inDeltaTypes(field.type.fields, &field.type);
    shown.push_back(
        {field.id, field.name, std::move(type), isKey || (parent == nullptr && field.required), field.doc});
  }
  return shown;
}

void requireDistinctNames(const Schema& schema) {
  iceberg::NameClaims claims;
  iceberg::forEachNamedField(schema.fields, [&](int parentId, const Field& field) {
    if (claims.claim(parentId, field.name)) return;
    fail(ErrorCode::kUnsupported,
         "Two columns are named {} but for case, which Delta does not tell apart. Rename one.", field.name);
  });
}

// The narrower types that the field has had, oldest first.
std::vector<Type> earlierTypes(const iceberg::TableMetadata& metadata, const Field& field) {
  std::vector<Type> types;
  for (const Schema& schema : metadata.schemas) {
    const Field* earlier = schema.find(field.id);
    if (earlier == nullptr || !widens(earlier->type, field.type)) continue;
    if (types.empty() || widens(types.back(), earlier->type)) types.push_back(earlier->type);
  }
  return types;
}

// Delta keeps the changes of elements, keys and values with the struct field above them.
void addTypeChanges(const iceberg::TableMetadata& metadata, const Field& field, const std::string& path,
                    nlohmann::json& changes) {
  if (field.type.is(TypeKind::kStruct)) return;
  for (const Field& part : field.type.fields) {
    addTypeChanges(metadata, part, path.empty() ? part.name : path + "." + part.name, changes);
  }
  std::vector<Type> types = earlierTypes(metadata, field);
  types.push_back(field.type);
  for (size_t i = 1; i < types.size(); ++i) {
    changes.push_back({{"fromType", delta::primitiveTypeName(types[i - 1])},
                       {"toType", delta::primitiveTypeName(types[i])}});
    if (!path.empty()) changes.back()["fieldPath"] = path;
  }
}

// Every name that the shortcut has fixed, by field id.
std::map<int, SchemaTranslation::FixedName> namesFixedBy(const SchemaTranslation& translation,
                                                         const Schema* schema) {
  std::map<int, SchemaTranslation::FixedName> names = translation.names;
  if (schema == nullptr) return names;
  iceberg::forEachNamedField(schema->fields, [&](int parentId, const Field& field) {
    names.insert({field.id, {parentId, field.name}});
  });
  return names;
}

void fixNames(SchemaTranslation& translation, const iceberg::TableMetadata& metadata, const Schema& schema,
              const std::map<int, std::string>& observed) {
  iceberg::NameClaims claims;
  for (const auto& [id, fixed] : translation.names) claims.claim(fixed.parentId, fixed.name);
  const std::map<int, std::string> usual = iceberg::physicalNamesOf(metadata);
  iceberg::forEachNamedField(schema.fields, [&](int parentId, const Field& field) {
    const auto [fixed, isNew] = translation.names.insert({field.id, {parentId, {}}});
    std::string& name = fixed->second.name;
    if (isNew) {
      const auto stored = observed.find(field.id);
      name = stored != observed.end() && claims.claim(parentId, stored->second)
                 ? stored->second
                 : claims.claimLike(parentId, usual.at(field.id), field.id);
    }
    if (name == field.name) {
      translation.names.erase(fixed);
    } else if (translation.mapping == delta::ColumnMapping::kNone) {
      translation.mapping = delta::ColumnMapping::kName;
    }
  });
}

std::string statsColumnList(const SchemaTranslation& translation, const Schema& schema) {
  std::vector<std::string> names;
  for (const int id : translation.statsIds)
    names.push_back("`" + join(split(schema.find(id)->name, '`'), "``") + "`");
  return join(names, ",");
}

}  // namespace

SchemaTranslation translateSchema(const iceberg::TableMetadata& metadata, const Schema& schema,
                                  const Options& options, const SchemaTranslation* before,
                                  const std::map<int, std::string>& observed) {
  if (before != nullptr && before->schemaId == schema.id) return *before;
  requireDistinctNames(schema);

  SchemaTranslation translation = before != nullptr ? *before : SchemaTranslation{};
  translation.schemaId = schema.id;
  if (options.columnMapping == MappingChoice::kName) translation.mapping = delta::ColumnMapping::kName;
  if (options.columnMapping == MappingChoice::kId) translation.mapping = delta::ColumnMapping::kId;
  if (options.columnMapping != MappingChoice::kNone) {
    if (before != nullptr) translation.names = namesFixedBy(*before, metadata.findSchema(before->schemaId));
    fixNames(translation, metadata, schema, observed);
  }

  if (translation.mapping != delta::ColumnMapping::kNone) translation.features.emplace(kColumnMappingFeature);
  forEachField(schema.fields, [&](const Field& field) {
    if (deltaTypeOf(field).is(TypeKind::kTimestampNtz)) translation.features.emplace(kTimestampNtzFeature);
    if (field.type.is(TypeKind::kVariant)) translation.features.emplace(kVariantFeature);
    if (options.typeWidening && !earlierTypes(metadata, field).empty()) {
      translation.features.emplace(kTypeWideningFeature);
    }
  });
  std::erase_if(translation.statsIds, [&](int id) {
    const Field* field = schema.find(id);
    return field == nullptr || !canHaveStatistics(*field);
  });
  return translation;
}

std::vector<Field> storedColumns(const SchemaTranslation& translation, const Schema& schema) {
  std::map<int, std::string> names;
  for (const auto& [id, fixed] : translation.names) names[id] = fixed.name;
  return iceberg::renamed(inDeltaTypes(schema.fields), names);
}

bool widens(const Type& from, const Type& to) {
  switch (to.kind) {
    case TypeKind::kLong: return from.is(TypeKind::kInt);
    case TypeKind::kDouble: return from.is(TypeKind::kFloat);
    case TypeKind::kDecimal:
      return from.is(TypeKind::kDecimal) && from.scale == to.scale && from.precision < to.precision;
    case TypeKind::kTimestampNtz: return from.is(TypeKind::kDate);
    default: return false;
  }
}

delta::Protocol protocolOf(const SchemaTranslation& translation, const Options& options) {
  delta::Protocol protocol{.minReaderVersion = 1, .minWriterVersion = 7};
  const bool mapped = translation.features.contains(kColumnMappingFeature);
  if (translation.features.size() > (mapped ? 1U : 0U)) {
    protocol.minReaderVersion = 3;
    protocol.readerFeatures.assign(translation.features.begin(), translation.features.end());
  } else if (mapped) {
    protocol.minReaderVersion = 2;
  }
  // Spark takes a NOT NULL column for an invariant, and refuses a table that uses a feature unlisted.
  protocol.writerFeatures = {"inCommitTimestamp", "invariants"};
  protocol.writerFeatures.insert(protocol.writerFeatures.end(), translation.features.begin(),
                                 translation.features.end());
  if (options.writeGuard)
    protocol.writerFeatures.insert(protocol.writerFeatures.end(), {"checkConstraints", kGuard});
  return protocol;
}

delta::Metadata metadataOf(const SchemaTranslation& translation, const Options& options,
                           const iceberg::TableMetadata& metadata, const Schema& schema) {
  delta::TableSchema shown{.schema = {.fields = inDeltaTypes(schema.fields)}, .mapping = translation.mapping};
  const bool widening = translation.features.contains(kTypeWideningFeature);
  iceberg::forEachNamedField(schema.fields, [&](int /*parentId*/, const Field& field) {
    const auto fixed = translation.names.find(field.id);
    shown.physicalNames[field.id] = fixed == translation.names.end() ? field.name : fixed->second.name;
    nlohmann::json changes;
    if (widening) addTypeChanges(metadata, field, "", changes);
    if (!changes.empty()) shown.fieldMetadata[field.id]["delta.typeChanges"] = changes.dump();
  });

  delta::Metadata action{.schemaString = delta::formatSchema(shown)};
  Properties& settings = action.configuration;
  settings["delta.enableInCommitTimestamps"] = "true";
  settings["delta.logRetentionDuration"] = kForever;
  settings["delta.deletedFileRetentionDuration"] = kForever;
  // Spark looks at the features only after it has written its data files, and leaves them behind. A
  // constraint that it cannot resolve stops it before the first.
  if (options.writeGuard) settings["delta.constraints.read_only"] = std::string(kGuard) + "()";
  if (translation.statsIds.empty()) {
    settings["delta.dataSkippingNumIndexedCols"] = "0";
  } else {
    settings["delta.dataSkippingStatsColumns"] = statsColumnList(translation, schema);
  }
  if (translation.mapping != delta::ColumnMapping::kNone) {
    settings["delta.columnMapping.mode"] = translation.mapping == delta::ColumnMapping::kId ? "id" : "name";
    settings["delta.columnMapping.maxColumnId"] =
        std::to_string(std::max(metadata.lastColumnId, schema.highestFieldId()));
  }
  if (translation.features.contains(kDeletionVectorsFeature))
    settings["delta.enableDeletionVectors"] = "true";
  if (widening) settings["delta.enableTypeWidening"] = "true";
  return action;
}

}  // namespace sandur::shortcut
