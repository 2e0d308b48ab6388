#include "formats/delta/write/definition.h"

#include <algorithm>
#include <set>

#include "base/clock.h"
#include "base/did_you_mean.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/letter_case.h"
#include "formats/delta/json_writing.h"
#include "formats/delta/table_details.h"
#include "formats/delta/write/column_mapping.h"
#include "formats/delta/write/features.h"
#include "formats/delta/write/file_statistics.h"
#include "formats/delta/write/properties.h"
#include "formats/delta/write/statistics_columns.h"

namespace sandur::delta {
namespace {

constexpr size_t kMostClusteringColumns = 4;

// As Spark spells it, with char(n) and varchar(n).
std::string declaredTypeOf(const Field& field, const std::map<int, std::string>& bounded) {
  if (!field.type.isNested())
    return bounded.contains(field.id) ? bounded.at(field.id) : sqlTypeName(field.type);
  const bool isStruct = field.type.is(TypeKind::kStruct);
  std::vector<std::string> parts;
  for (const Field& inner : field.type.fields)
    parts.push_back((isStruct ? quotedPath({inner.name}) + ":" : "") + declaredTypeOf(inner, bounded));
  return fmt::format("{}<{}>",
                     isStruct                         ? "struct"
                     : field.type.is(TypeKind::kList) ? "array"
                                                      : "map",
                     join(parts, ","));
}

// Takes out the properties that ask for features. A version that is not given counts as `protocol`'s.
Features takeAskedFeatures(Properties& properties, Protocol protocol) {
  protocol.minReaderVersion =
      static_cast<int>(integerProperty(properties, kReaderVersionKey, protocol.minReaderVersion));
  protocol.minWriterVersion =
      static_cast<int>(integerProperty(properties, kWriterVersionKey, protocol.minWriterVersion));
  Features features = featuresOf(protocol);
  for (const auto& [key, value] : properties) {
    if (!key.starts_with(kFeaturePrefix)) continue;
    const std::optional<std::string> name = writableFeatureNamed(key.substr(kFeaturePrefix.size()));
    if (!name)
      fail(ErrorCode::kUnsupported, "DELTA_UNSUPPORTED_FEATURES_IN_CONFIG"_class,
           "{} names no table feature that is supported. Leave it out", key);
    if (!equalsIgnoreCase(value, "supported") && !equalsIgnoreCase(value, "enabled"))
      fail(ErrorCode::kInvalidArgument, "{} must be 'supported', not '{}'", key, value);
    if (name == "clustering" && !features.contains(*name))
      fail(ErrorCode::kAnalysis, "{} cannot be set. Use CLUSTER BY", key);
    features.insert(*name);
  }
  std::erase_if(properties, [](const auto& entry) {
    return entry.first == kReaderVersionKey || entry.first == kWriterVersionKey ||
           entry.first.starts_with(kFeaturePrefix);
  });
  return features;
}

}  // namespace

Definition::Definition(const Snapshot& before, std::string table)
    : metadata(before.metadata()), before_(&before), table_(std::move(table)) {
  if (metadata.schemaString.empty()) return;
  schema = before.readSchema(table_);
  mapping_ = schema.mapping;
  lastOldId_ = lastId_ = schema.schema.highestFieldId();
  lastColumnId_ = std::max<int64_t>(integerProperty(metadata.configuration, kLastColumnIdKey, 0),
                                    schema.physicalNames.empty() ? 0 : schema.physicalNames.rbegin()->first);
  for (const Field& column : schema.schema.fields) {
    if (declareType(column, schema.metadataText(column, kDeclaredTypeKey)))
      setText(column, kDeclaredTypeKey, "");
  }
  // Older writers let such keys slip into tables without the feature. They must not come into force now.
  const Features features = featuresOf(before.protocol());
  for (auto& [id, entries] : schema.fieldMetadata) {
    if (!features.contains("allowColumnDefaults")) entries.erase(kDefaultKey);
    if (!features.contains("generatedColumns")) entries.erase(kGeneratedKey);
    if (!features.contains("identityColumns"))
      std::erase_if(entries, [](const auto& entry) { return entry.first.starts_with("delta.identity."); });
  }
}

Definition Definition::blank(const Snapshot& before, std::string table) {
  Definition definition(before, std::move(table));
  definition.isNew_ = true;
  definition.replaced_ = std::exchange(definition.schema, {});
  definition.boundedStrings.clear();
  definition.mapping_ = ColumnMapping::kNone;
  definition.metadata = {.id = before.version() < 0 ? randomUuid() : before.metadata().id,
                         .createdTime = before.metadata().createdTime.value_or(nowMillis())};
  return definition;
}

void Definition::number(Field& field) {
  field.id = ++lastId_;
  for (Field& inner : field.type.fields) number(inner);
}

bool Definition::declareType(const Field& field, std::string_view declared) {
  std::vector<int> strings;
  forEachField({field}, [&](const Field& inner) {
    if (inner.type.is(TypeKind::kString)) strings.push_back(inner.id);
  });
  const std::vector<std::string> types = stringTypesIn(declared);
  if (types.size() != strings.size()) return false;
  for (size_t i = 0; i < types.size(); ++i) {
    if (types[i] != "string") boundedStrings[strings[i]] = types[i];
  }
  return true;
}

void Definition::setText(const Field& field, const char* key, const std::string& text) {
  schema.fieldMetadata[field.id].erase(key);
  if (!text.empty()) schema.fieldMetadata[field.id][key] = dumpJson(text);
}

void Definition::setProperties(const Properties& properties) {
  for (const auto& [key, value] : properties) {
    if (key == "comment") {
      metadata.description = value;
    } else {
      metadata.configuration[key] = value;
    }
  }
  if (properties.contains(kStatsColumnsKey)) requireValidStatsColumns(metadata, schema);
  if (!properties.contains(kMappingModeKey)) return;
  const std::string mode = toLower(properties.at(kMappingModeKey));
  mapping_ = mode == "name" ? ColumnMapping::kName : mode == "id" ? ColumnMapping::kId : ColumnMapping::kNone;
  if (isNew_ || mapping_ == schema.mapping) return;
  if (schema.mapping == ColumnMapping::kNone && mapping_ == ColumnMapping::kName) return;
  fail(mapping_ == ColumnMapping::kNone ? ErrorCode::kUnsupported : ErrorCode::kAnalysis,
       "Changing {} of {} to '{}' is not supported: it can only go from 'none' to 'name'. Write the table "
       "anew "
       "with CREATE OR REPLACE TABLE ... AS",
       kMappingModeKey, table_, mode);
}

// Of the fields of a struct. What an existing table has is left alone, since other writers allow more.
void Definition::requireValidFields(const std::vector<Field>& fields, const ColumnPath& parent,
                                    bool inCollection) const {
  std::set<std::string> names;
  for (const Field& field : fields) {
    ColumnPath path = parent;
    path.push_back(field.name);
    const std::string name = join(path, ".");
    if (!names.insert(foldCase(field.name)).second)
      fail(ErrorCode::kAnalysis, "COLUMN_ALREADY_EXISTS"_class,
           "Column {} already exists in {}. Use another name", name, table_);
    if (field.id > lastOldId_ && mapping_ == ColumnMapping::kNone &&
        field.name.find_first_of(" ,;{}()\n\t=") != std::string::npos) {
      fail(ErrorCode::kAnalysis, "DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES"_class,
           "The column name '{}' has one of the characters ' ,;{{}}()\\n\\t='. Rename it, or give the table "
           "the "
           "property '{}' = 'name'",
           name, kMappingModeKey);
    }
    if (field.id > lastOldId_ && field.required && inCollection)
      fail(ErrorCode::kAnalysis, "DELTA_NESTED_NOT_NULL_CONSTRAINT"_class,
           "{} lies in an array or a map, where Delta allows no NOT NULL", name);

    const std::function<void(const Type&, bool)> descend = [&](const Type& type, bool collected) {
      if (type.is(TypeKind::kStruct)) return requireValidFields(type.fields, path, collected);
      for (const Field& part : type.fields) descend(part.type, true);
      if (type.isNested() || hasBounds(type) || type.is(TypeKind::kBoolean) || type.is(TypeKind::kBinary) ||
          type.is(TypeKind::kNull) || type.is(TypeKind::kVariant))
        return;
      fail(ErrorCode::kUnsupported, "DELTA_UNSUPPORTED_DATA_TYPES"_class,
           "Column {} is of type {}, which is not supported in a Delta table. Cast it to another", name,
           sqlTypeName(type));
    };
    descend(field.type, inCollection);
  }
}

void Definition::mapColumns(ColumnMapping mapping) {
  if (mapping == ColumnMapping::kNone) return;
  schema = withColumnMapping(schema,
                             {.mapping = mapping,
                              .keepsNames = !isNew_ && schema.mapping == ColumnMapping::kNone,
                              .replaced = replaced_.mapping == mapping ? &replaced_ : nullptr},
                             lastColumnId_);
  metadata.configuration[kLastColumnIdKey] = std::to_string(lastColumnId_);
}

Protocol Definition::takeProtocol() {
  const bool exists = before_->version() >= 0;
  const Protocol had = before_->protocol().minWriterVersion > 0 ? before_->protocol() : Protocol{};
  Features features = takeAskedFeatures(metadata.configuration, had);
  if (clustering && !clustering->empty()) features.emplace("clustering");
  const auto requireAsked = [&](bool used, std::string_view feature, std::string_view what) {
    if (!used || features.contains(feature)) return;
    fail(ErrorCode::kAnalysis,
         "{} needs a table feature that {} lacks. First give it TBLPROPERTIES ('{}{}' = 'supported')", what,
         table_, kFeaturePrefix, feature);
  };
  // Delta does not take a table away from its readers unasked.
  Features used = featuresUsedBy(metadata, schema);
  requireAsked(exists && used.contains("timestampNtz"), "timestampNtz", "A timestamp_ntz column");
  for (const Field& column : schema.schema.fields)
    requireAsked(!schema.metadataText(column, kDefaultKey).empty(), "allowColumnDefaults",
                 "A column's DEFAULT");
  features.merge(used);
  return exists ? withFeatures(had, features) : protocolWith(std::move(features));
}

void Definition::nameRowTrackingColumns(const Protocol& protocol) {
  if (isOn(metadata, "delta.enableRowTracking") && isOn(metadata, "delta.rowTrackingSuspended"))
    fail(ErrorCode::kAnalysis, "delta.enableRowTracking and delta.rowTrackingSuspended cannot both be true");
  if (!supports(protocol, "rowTracking")) return;
  for (const auto& [key, prefix] : {std::pair{kRowIdNameKey, "_row-id-col-"},
                                    std::pair{kRowVersionNameKey, "_row-commit-version-col-"}}) {
    const std::string name = propertyOr(before_->metadata().configuration, key, prefix + randomUuid());
    if (findField(schema.schema.fields, name) != nullptr)
      fail(ErrorCode::kAnalysis, "{} tracks its rows in a column {}. Use another name", table_, name);
    metadata.configuration[key] = name;
  }
}

std::vector<int> Definition::clusteringFields() const {
  if (clustering->size() > kMostClusteringColumns)
    fail(ErrorCode::kAnalysis, "DELTA_CLUSTER_BY_INVALID_NUM_COLUMNS"_class,
         "CLUSTER BY takes at most {} columns", kMostClusteringColumns);
  const std::set<int> indexed = indexedFields(metadata, schema);
  std::vector<int> ids;
  for (const ColumnPath& path : *clustering) {
    const Field* field = schema.schema.find(path);
    const std::string name = join(path, ".");
    if (field == nullptr)
      fail(ErrorCode::kAnalysis, "{} has no column {}{}", table_, name,
           didYouMean(name, schema.schema.fields));
    if (!hasBounds(field->type) || !indexed.contains(field->id)) {
      fail(ErrorCode::kAnalysis,
           "CLUSTER BY names {}, which has no statistics. It must be a number, a date, a timestamp or a "
           "string, "
           "among the first 32 columns or in {}",
           name, kStatsColumnsKey);
    }
    if (std::ranges::count(ids, field->id) > 0) fail(ErrorCode::kAnalysis, "CLUSTER BY names {} twice", name);
    ids.push_back(field->id);
  }
  return ids;
}

Commit Definition::actions() && {
  if (schema.schema.fields.empty()) fail(ErrorCode::kAnalysis, "{} needs at least one column", table_);
  requireValidFields(schema.schema.fields, {}, false);
  for (const Field& column : schema.schema.fields) {
    if (const std::string declared = declaredTypeOf(column, boundedStrings);
        declared != declaredTypeOf(column, {}))
      setText(column, kDeclaredTypeKey, declared);
  }
  for (const char* name : {"_change_type", "_commit_version", "_commit_timestamp"}) {
    if (keepsChangeFeed(metadata) && findField(schema.schema.fields, name) != nullptr)
      fail(ErrorCode::kAnalysis, "DELTA_TABLE_ALREADY_CONTAINS_CDC_COLUMNS"_class,
           "A table with a change data feed cannot have a column {}. Rename it", name);
  }
  mapColumns(mapping_);
  metadata.schemaString = formatSchema(schema);
  schema = parseSchema(metadata.schemaString, mapping_, table_);

  Commit actions;
  const Protocol protocol = takeProtocol();
  if (protocol != before_->protocol()) actions.protocol = protocol;
  nameRowTrackingColumns(protocol);
  if (supports(protocol, "clustering")) {
    if (!metadata.partitionColumns.empty())
      fail(ErrorCode::kAnalysis, "DELTA_ALTER_TABLE_CLUSTER_BY_ON_PARTITIONED_TABLE_NOT_ALLOWED"_class,
           "{} cannot be both clustered and partitioned, nor go from one to the other", table_);
    if (clustering) actions.domains.push_back(clusteringDomain(clusteringFields(), schema));
  }
  actions.metadata = std::move(metadata);
  return actions;
}

}  // namespace sandur::delta
