#include "formats/iceberg/model/metadata_json.h"
#include "formats/iceberg/model/schema_json.h"

namespace sandur::iceberg {
namespace {

void endObjectWith(JsonWriter& out, const OtherKeys& others) {
  for (const auto& [key, json] : others) out.key(key).raw(json);
  out.endObject();
}

void writeProperties(JsonWriter& out, const Properties& properties) {
  out.beginObject();
  for (const auto& [key, value] : properties) out.key(key).string(value);
  out.endObject();
}

template <typename T>
void writeTransformed(JsonWriter& out, const T& field) {
  out.key("transform").string(field.transform.name());
  if (field.moreSourceIds.empty()) {
    out.key("source-id").number(field.sourceId);
    return;
  }
  out.key("source-ids").beginArray().number(field.sourceId);
  for (const int id : field.moreSourceIds) out.number(id);
  out.endArray();
}

void writeSnapshot(JsonWriter& out, const Snapshot& snapshot, int formatVersion) {
  out.beginObject();
  if (formatVersion > 1) out.key("sequence-number").number(snapshot.sequenceNumber);
  out.key("snapshot-id").number(snapshot.id).optional("parent-snapshot-id", snapshot.parentId);
  out.key("timestamp-ms").number(snapshot.timestampMillis);
  if (!snapshot.summary.empty()) {
    out.key("summary").beginObject().key("operation").string(snapshot.operation());
    for (const auto& [key, value] : snapshot.summary) {
      if (key != "operation") out.key(key).string(value);
    }
    out.endObject();
  }
  if (snapshot.manifestList.empty()) {
    out.key("manifests").array(snapshot.manifests, [&](const std::string& path) { out.string(path); });
  } else {
    out.key("manifest-list").string(snapshot.manifestList);
  }
  out.optional("schema-id", snapshot.schemaId);
  out.optional("first-row-id", snapshot.firstRowId).optional("added-rows", snapshot.addedRows);
  endObjectWith(out, snapshot.otherKeys);
}

void writeLayout(JsonWriter& out, const TableMetadata& metadata) {
  const bool isV1 = metadata.formatVersion == 1;
  if (isV1) writeSchema(out.key("schema"), metadata.schema());
  out.key("current-schema-id").number(metadata.currentSchemaId);
  out.key("schemas").array(metadata.schemas, [&](const Schema& schema) { writeSchema(out, schema); });
  if (isV1) out.key("partition-spec").raw(toJson(metadata.defaultSpec().fields));
  out.key("default-spec-id").number(metadata.defaultSpecId);
  out.key("partition-specs").array(metadata.specs, [&](const PartitionSpec& spec) { out.raw(toJson(spec)); });
  out.key("last-partition-id").number(metadata.lastPartitionId);
  out.key("default-sort-order-id").number(metadata.defaultSortOrderId);
  out.key("sort-orders").array(metadata.sortOrders, [&](const SortOrder& order) { out.raw(toJson(order)); });
}

void writeRefs(JsonWriter& out, const TableMetadata& metadata) {
  out.key("current-snapshot-id");
  if (const auto current = metadata.currentSnapshotId()) {
    out.number(*current);
  } else {
    out.raw(metadata.formatVersion < 3 ? "-1" : "null");
  }
  out.key("refs").beginObject();
  for (const auto& [name, ref] : metadata.refs) {
    out.key(name).beginObject().key("snapshot-id").number(ref.snapshotId);
    out.key("type").string(ref.isBranch ? "branch" : "tag");
    out.optional("min-snapshots-to-keep", ref.minSnapshotsToKeep);
    out.optional("max-snapshot-age-ms", ref.maxSnapshotAgeMillis);
    out.optional("max-ref-age-ms", ref.maxRefAgeMillis).endObject();
  }
  out.endObject();
}

void writeStatistics(JsonWriter& out, const std::vector<StatisticsFile>& files) {
  out.array(files, [&](const StatisticsFile& file) {
    out.beginObject().key("snapshot-id").number(file.snapshotId).key("statistics-path").string(file.path);
    endObjectWith(out, file.otherKeys);
  });
}

void writeLogs(JsonWriter& out, const TableMetadata& metadata) {
  out.key("snapshot-log").array(metadata.snapshotLog, [&](const SnapshotLogEntry& entry) {
    out.beginObject().key("timestamp-ms").number(entry.timestampMillis);
    out.key("snapshot-id").number(entry.snapshotId).endObject();
  });
  out.key("metadata-log").array(metadata.metadataLog, [&](const MetadataLogEntry& entry) {
    out.beginObject().key("timestamp-ms").number(entry.timestampMillis);
    out.key("metadata-file").string(entry.metadataFile).endObject();
  });
}

}  // namespace

std::string toJson(const TableMetadata& metadata) {
  JsonWriter out;
  out.beginObject().key("format-version").number(metadata.formatVersion);
  if (!metadata.uuid.empty()) out.key("table-uuid").string(metadata.uuid);
  out.key("location").string(metadata.location);
  if (metadata.formatVersion > 1) out.key("last-sequence-number").number(metadata.lastSequenceNumber);
  if (metadata.formatVersion > 2) out.key("next-row-id").number(metadata.nextRowId);
  out.key("last-updated-ms").number(metadata.lastUpdatedMillis);
  out.key("last-column-id").number(metadata.lastColumnId);
  writeLayout(out, metadata);
  writeProperties(out.key("properties"), metadata.properties);
  writeRefs(out, metadata);
  out.key("snapshots").array(metadata.snapshots, [&](const Snapshot& snapshot) {
    writeSnapshot(out, snapshot, metadata.formatVersion);
  });
  writeStatistics(out.key("statistics"), metadata.statistics);
  writeStatistics(out.key("partition-statistics"), metadata.partitionStatistics);
  writeLogs(out, metadata);
  endObjectWith(out, metadata.otherKeys);
  return out.take();
}

std::string toJson(const std::vector<PartitionField>& fields) {
  JsonWriter out;
  out.array(fields, [&](const PartitionField& field) {
    writeTransformed(out.beginObject().key("name").string(field.name), field);
    out.key("field-id").number(field.fieldId).endObject();
  });
  return out.take();
}

std::string toJson(const PartitionSpec& spec) {
  JsonWriter out;
  return out.beginObject()
      .key("spec-id")
      .number(spec.id)
      .key("fields")
      .raw(toJson(spec.fields))
      .endObject()
      .take();
}

std::string toJson(const SortOrder& order) {
  JsonWriter out;
  out.beginObject()
      .key("order-id")
      .number(order.id)
      .key("fields")
      .array(order.fields, [&](const SortField& field) {
        writeTransformed(out.beginObject(), field);
        out.key("direction").string(field.descending ? "desc" : "asc");
        out.key("null-order").string(field.nullsFirst ? "nulls-first" : "nulls-last").endObject();
      });
  return out.endObject().take();
}

std::string toJson(const Snapshot& snapshot) {
  JsonWriter out;
  writeSnapshot(out, snapshot, kNewestFormatVersion);
  return out.take();
}

}  // namespace sandur::iceberg
