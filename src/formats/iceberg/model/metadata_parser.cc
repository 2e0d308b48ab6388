#include <algorithm>
#include <initializer_list>
#include <unordered_set>

#include "base/error.h"
#include "formats/iceberg/model/metadata_json.h"
#include "formats/iceberg/model/schema_json.h"

namespace sandur::iceberg {
namespace {

OtherKeys keysBesides(const JsonValue& json, std::initializer_list<std::string_view> known) {
  OtherKeys others;
  json.forEachMember([&](std::string_view key, const JsonValue& value) {
    if (std::ranges::find(known, key) == known.end()) others.emplace(key, value.text());
  });
  return others;
}

Properties readProperties(const std::optional<JsonValue>& json) {
  Properties properties;
  if (!json) return properties;
  json->forEachMember([&](std::string_view key, const JsonValue& value) {
    if (value.isString()) {
      properties.emplace(key, value.asString());
    } else if (!value.isNull()) {
      properties.emplace(key, value.text());
    }
  });
  return properties;
}

// Fills in what partition fields and sort fields have in common.
template <typename T>
T readTransformed(const JsonValue& json) {
  T field;
  const std::string_view transform = json.at("transform").asString();
  field.transform = Transform::parse(transform);
  const std::vector<JsonValue> sources = json.itemsOf("source-ids");
  field.sourceId = (sources.empty() ? json.at("source-id") : sources.front()).asInt();
  for (size_t i = 1; i < sources.size(); ++i) field.moreSourceIds.push_back(sources[i].asInt());
  if (sources.size() > 1)
    field.transform = {.kind = Transform::Kind::kUnknown, .unknownName = std::string(transform)};
  return field;
}

std::vector<PartitionField> readPartitionFields(const JsonValue& json) {
  std::vector<PartitionField> fields;
  std::unordered_set<int> ids;
  for (const JsonValue& item : json.items()) {
    auto field = readTransformed<PartitionField>(item);
    field.name = item.at("name").asString();
    field.fieldId =
        item.findInt("field-id").value_or(kFirstPartitionFieldId + static_cast<int>(fields.size()));
    if (!ids.insert(field.fieldId).second) item.failExpecting("a partition field with an id of its own");
    fields.push_back(std::move(field));
  }
  return fields;
}

PartitionSpec readSpec(const JsonValue& json) {
  return {.id = json.at("spec-id").asInt(), .fields = readPartitionFields(json.at("fields"))};
}

// Whether the member is `yes`; it must be that or `no`.
bool readChoice(const JsonValue& json, std::string_view yes, std::string_view no) {
  if (equalsIgnoreCase(json.asString(), yes)) return true;
  if (!equalsIgnoreCase(json.asString(), no)) json.failExpecting(fmt::format("{} or {}", yes, no));
  return false;
}

SortOrder readSortOrder(const JsonValue& json) {
  SortOrder order{.id = json.at("order-id").asInt()};
  for (const JsonValue& item : json.at("fields").items()) {
    auto field = readTransformed<SortField>(item);
    field.descending = readChoice(item.at("direction"), "desc", "asc");
    field.nullsFirst = readChoice(item.at("null-order"), "nulls-first", "nulls-last");
    order.fields.push_back(std::move(field));
  }
  return order;
}

Snapshot readSnapshot(const JsonValue& json) {
  Snapshot snapshot{.id = json.at("snapshot-id").asLong(),
                    .parentId = json.findLong("parent-snapshot-id"),
                    .sequenceNumber = json.findLong("sequence-number").value_or(0),
                    .timestampMillis = json.at("timestamp-ms").asLong(),
                    .summary = readProperties(json.find("summary")),
                    .schemaId = json.findInt("schema-id"),
                    .firstRowId = json.findLong("first-row-id"),
                    .addedRows = json.findLong("added-rows"),
                    .otherKeys = keysBesides(json, {"snapshot-id", "parent-snapshot-id", "sequence-number",
                                                    "timestamp-ms", "summary", "schema-id", "first-row-id",
                                                    "added-rows", "manifest-list", "manifests"})};
  if (json.find("manifest-list") || !json.find("manifests")) {
    const JsonValue list = json.at("manifest-list");
    snapshot.manifestList = list.asString();
    if (snapshot.manifestList.empty()) list.failExpecting("a location");
  } else {
    for (const JsonValue& path : json.itemsOf("manifests")) snapshot.manifests.emplace_back(path.asString());
  }
  return snapshot;
}

void readSchemas(const JsonValue& json, TableMetadata& metadata) {
  if (metadata.formatVersion == 1 && !json.find("schemas")) {
    metadata.schemas.push_back(readSchema(json.at("schema")));
    metadata.currentSchemaId = metadata.schemas.front().id;
    return;
  }
  for (const JsonValue& item : json.at("schemas").items()) metadata.schemas.push_back(readSchema(item));
  metadata.currentSchemaId = json.at("current-schema-id").asInt();
  metadata.schema();
}

void readSpecs(const JsonValue& json, TableMetadata& metadata) {
  const bool isV1 = metadata.formatVersion == 1;
  if (isV1 && !json.find("partition-specs")) {
    metadata.specs.push_back({.fields = readPartitionFields(json.at("partition-spec"))});
  } else {
    for (const JsonValue& item : json.at("partition-specs").items()) metadata.specs.push_back(readSpec(item));
    metadata.defaultSpecId = json.at("default-spec-id").asInt();
    metadata.defaultSpec();
  }
  if (!isV1 || json.find("last-partition-id")) {
    metadata.lastPartitionId = json.at("last-partition-id").asInt();
    return;
  }
  for (const PartitionSpec& spec : metadata.specs) {
    for (const PartitionField& field : spec.fields) {
      metadata.lastPartitionId = std::max(metadata.lastPartitionId, field.fieldId);
    }
  }
}

void readSortOrders(const JsonValue& json, TableMetadata& metadata) {
  if (metadata.formatVersion > 1 || json.find("sort-orders")) {
    for (const JsonValue& item : json.at("sort-orders").items())
      metadata.sortOrders.push_back(readSortOrder(item));
    metadata.defaultSortOrderId = json.at("default-sort-order-id").asInt();
  }
  if (metadata.defaultSortOrderId == 0 && metadata.findSortOrder(0) == nullptr)
    metadata.sortOrders.emplace_back();
  metadata.sortOrder();
}

void readSnapshotsAndRefs(const JsonValue& json, TableMetadata& metadata) {
  std::unordered_set<int64_t> ids;
  for (const JsonValue& item : json.itemsOf("snapshots")) {
    const int64_t id = metadata.snapshots.emplace_back(readSnapshot(item)).id;
    if (!ids.insert(id).second) fail(ErrorCode::kCorrupt, "two snapshots have the id {}", id);
  }
  if (const auto refs = json.find("refs")) {
    refs->forEachMember([&](std::string_view name, const JsonValue& ref) {
      metadata.refs.emplace(name, SnapshotRef{.snapshotId = ref.at("snapshot-id").asLong(),
                                              .isBranch = readChoice(ref.at("type"), "branch", "tag"),
                                              .minSnapshotsToKeep = ref.findInt("min-snapshots-to-keep"),
                                              .maxSnapshotAgeMillis = ref.findLong("max-snapshot-age-ms"),
                                              .maxRefAgeMillis = ref.findLong("max-ref-age-ms")});
    });
  }
  const int64_t current = json.findLong("current-snapshot-id").value_or(-1);
  if (current != -1) metadata.refs.emplace(kMainBranch, SnapshotRef{.snapshotId = current});
  if (metadata.currentSnapshotId().value_or(-1) != current) {
    fail(ErrorCode::kCorrupt, "'current-snapshot-id' is not the snapshot of the main branch");
  }
  for (const auto& [name, ref] : metadata.refs) {
    if (!ids.contains(ref.snapshotId)) {
      fail(ErrorCode::kCorrupt, "'{}' refers to snapshot {}, which is not in 'snapshots'", name,
           ref.snapshotId);
    }
  }
}

std::vector<StatisticsFile> readStatistics(const std::vector<JsonValue>& items) {
  std::vector<StatisticsFile> files;
  for (const JsonValue& item : items) {
    files.push_back({.snapshotId = item.at("snapshot-id").asLong(),
                     .path = std::string(item.at("statistics-path").asString()),
                     .otherKeys = keysBesides(item, {"snapshot-id", "statistics-path"})});
  }
  return files;
}

}  // namespace

TableMetadata parseTableMetadata(std::string_view text) {
  const JsonDocument document(text);
  const JsonValue json = document.root();
  TableMetadata metadata;
  metadata.formatVersion = json.at("format-version").asInt();
  if (metadata.formatVersion < 1 || metadata.formatVersion > kNewestFormatVersion) {
    fail(ErrorCode::kUnsupported, "it has format version {}, and Sandur reads versions 1 to {}",
         metadata.formatVersion, kNewestFormatVersion);
  }
  if (const auto uuid = json.find("table-uuid")) metadata.uuid = uuid->asString();
  metadata.location = json.at("location").asString();
  if (metadata.formatVersion > 1) metadata.lastSequenceNumber = json.at("last-sequence-number").asLong();
  metadata.lastUpdatedMillis = json.at("last-updated-ms").asLong();
  metadata.lastColumnId = json.at("last-column-id").asInt();
  readSchemas(json, metadata);
  readSpecs(json, metadata);
  readSortOrders(json, metadata);
  metadata.properties = readProperties(json.find("properties"));
  readSnapshotsAndRefs(json, metadata);
  if (metadata.formatVersion > 2) {
    // Early writers of version 3 kept no row lineage, and left the key out.
    const auto hasRowIds = [](const Snapshot& snapshot) { return snapshot.firstRowId.has_value(); };
    if (json.find("next-row-id") || std::ranges::any_of(metadata.snapshots, hasRowIds)) {
      metadata.nextRowId = json.at("next-row-id").asLong();
    }
  }
  for (const JsonValue& item : json.itemsOf("snapshot-log")) {
    metadata.snapshotLog.push_back({item.at("timestamp-ms").asLong(), item.at("snapshot-id").asLong()});
  }
  for (const JsonValue& item : json.itemsOf("metadata-log")) {
    metadata.metadataLog.push_back(
        {item.at("timestamp-ms").asLong(), std::string(item.at("metadata-file").asString())});
  }
  metadata.statistics = readStatistics(json.itemsOf("statistics"));
  metadata.partitionStatistics = readStatistics(json.itemsOf("partition-statistics"));
  // clang-format off
  metadata.otherKeys = keysBesides(json, {
      "format-version", "table-uuid", "location", "last-sequence-number", "next-row-id", "last-updated-ms",
      "last-column-id", "schema", "schemas", "current-schema-id", "partition-spec", "partition-specs",
      "default-spec-id", "last-partition-id", "sort-orders", "default-sort-order-id", "properties",
      "snapshots", "refs", "current-snapshot-id", "snapshot-log", "metadata-log", "statistics",
      "partition-statistics"});
  // clang-format on
  return metadata;
}

PartitionSpec parsePartitionSpec(std::string_view json) { return readSpec(JsonDocument(json).root()); }
SortOrder parseSortOrder(std::string_view json) { return readSortOrder(JsonDocument(json).root()); }
Snapshot parseSnapshot(std::string_view json) { return readSnapshot(JsonDocument(json).root()); }

}  // namespace sandur::iceberg
