#include "formats/delta/write/creation.h"

#include <algorithm>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "formats/delta/json_writing.h"
#include "formats/delta/table_details.h"
#include "formats/delta/write/definition.h"
#include "formats/delta/write/properties.h"

namespace sandur::delta {
namespace {

void storeRule(Definition& definition, const Field& column, const ColumnRule& rule) {
  if (!rule.defaultValue.empty() && (!rule.generated.empty() || rule.identity))
    fail(ErrorCode::kAnalysis, "{} is a generated column, which can have no DEFAULT", column.name);
  definition.declareType(column, rule.declaredType);
  definition.setText(column, kDefaultKey, rule.defaultValue);
  definition.setText(column, kGeneratedKey, rule.generated);
  if (!rule.identity) return;
  if (!column.type.is(TypeKind::kLong) || rule.identity->step == 0)
    fail(ErrorCode::kAnalysis, "The identity column {} must be a bigint, with a step that is not 0",
         column.name);
  Properties& entries = definition.schema.fieldMetadata[column.id];
  entries[kIdentityStartKey] = std::to_string(rule.identity->start);
  entries[kIdentityStepKey] = std::to_string(rule.identity->step);
  entries[kIdentityTakesValuesKey] = rule.identity->takesValues ? "true" : "false";
  if (rule.identity->highWaterMark) entries[kIdentityMarkKey] = std::to_string(*rule.identity->highWaterMark);
}

void partitionBy(Definition& definition, const ColumnTransform& term) {
  const std::vector<Field>& columns = definition.schema.schema.fields;
  std::vector<std::string>& names = definition.metadata.partitionColumns;
  const std::string name = join(term.column, ".");
  if (!term.transform.is(Transform::Kind::kIdentity) || term.column.size() != 1) {
    fail(
        ErrorCode::kUnsupported,
        "Partitioning a Delta table by {} is not supported. Partition it by a generated column, or create it "
        "USING iceberg",
        transformText(term.transform, name));
  }
  const Field* column = findField(columns, name);
  if (column == nullptr) {
    fail(ErrorCode::kAnalysis, "{} has no column {} to be partitioned by{}", definition.table(), name,
         didYouMean(name, columns));
  }
  const auto refuseIf = [&](bool refused, ErrorClass errorClass, std::string_view reason) {
    if (refused)
      fail(ErrorCode::kAnalysis, errorClass, "{} cannot be partitioned by {}: {}", definition.table(), name,
           reason);
  };
  refuseIf(column->type.isNested() || column->type.is(TypeKind::kNull) || column->type.is(TypeKind::kVariant),
           "INVALID_PARTITION_COLUMN_DATA_TYPE"_class, "its type is " + sqlTypeName(column->type));
  refuseIf(!definition.schema.metadataText(*column, kIdentityStartKey).empty(),
           "DELTA_IDENTITY_COLUMNS_PARTITION_NOT_SUPPORTED"_class, "it is an identity column");
  refuseIf(std::ranges::count(names, column->name) > 0, "COLUMN_ALREADY_EXISTS"_class, "it is named twice");
  refuseIf(names.size() + 1 == columns.size(), "ALL_PARTITION_COLUMNS_NOT_ALLOWED"_class,
           "no column would be left for its files");
  names.push_back(column->name);
}

Properties propertiesOfNewTable(const OpenTable& table, const TableDefinition& given) {
  Properties own = given.properties;
  // They come along when the properties are another table's, or those of the one that is replaced.
  std::erase_if(own, [&](const auto& entry) {
    return isKeptByDelta(entry.first) || entry.first == "clusteringColumns" ||
           (!given.clustering.empty() && equalsIgnoreCase(entry.first, "delta.feature.clustering"));
  });
  const Properties& settings = table.services().settings;
  Properties properties = checkedProperties(own, table.outline().metadata().configuration, settings);
  properties.merge(defaultProperties(settings));
  // Delta lets these outlast a REPLACE.
  const Properties& old = table.outline().metadata().configuration;
  for (const char* key :
       {"delta.enableDeletionVectors", "delta.checkpointPolicy", "delta.enableRowTracking"}) {
    if (old.contains(key)) properties.emplace(key, old.at(key));
  }
  for (const auto& [name, condition] : given.rules.checks) {
    const std::string prefix(kConstraintPrefix);
    if (!name.starts_with(kInvariantKey) && !properties.contains(prefix + name))
      properties[prefix + toLower(name)] = condition;
  }
  return properties;
}

}  // namespace

Redefinition createTable(const OpenTable& table, const TableDefinition& given, CreateMode mode,
                         WriteKind kind) {
  Definition definition = Definition::blank(table.outline(), table.name());
  for (Field column : given.columns) {
    definition.number(column);
    if (const auto rule = given.rules.columns.find(column.name); rule != given.rules.columns.end())
      storeRule(definition, column, rule->second);
    definition.schema.schema.fields.push_back(std::move(column));
  }
  for (const ColumnTransform& term : given.partitioning) partitionBy(definition, term);
  definition.setProperties(propertiesOfNewTable(table, given));
  definition.clustering = given.clustering;

  Redefinition created{std::move(definition).actions()};
  const Metadata& metadata = *created.actions.metadata;
  std::vector<std::string> clustering;
  for (const ColumnPath& column : given.clustering) clustering.push_back(quotedPath(column));
  const char* verb = mode == CreateMode::kCreate    ? "CREATE"
                     : mode == CreateMode::kReplace ? "REPLACE"
                                                    : "CREATE OR REPLACE";
  created.operation = {fmt::format("{} TABLE{}", verb, kind == WriteKind::kDefine ? "" : " AS SELECT"),
                       {{"isManaged", given.location ? "false" : "true"},
                        {"description", metadata.description},
                        {"partitionBy", dumpJson(metadata.partitionColumns)},
                        {"clusterBy", dumpJson(clustering)},
                        {"properties", dumpJson(static_cast<const Properties&>(metadata.configuration))}}};
  if (metadata.description.empty()) {
    created.actions.info = CommitInfo{};
    created.actions.info->operationParameters.nonStrings.emplace_back("description", "null");
  }
  return created;
}

}  // namespace sandur::delta
