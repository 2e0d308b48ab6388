#include "serve/rest/commit_checks.h"

#include <algorithm>
#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "formats/iceberg/commit/validation.h"
#include "formats/iceberg/manifest/manifest_reader.h"
#include "storage/location.h"

namespace sandur::rest {
namespace {

namespace update = iceberg::update;
using iceberg::PartitionField;
using iceberg::Snapshot;
using iceberg::Table;
using iceberg::TableMetadata;

// The store is confined, and so refuses to look at any other place.
void requireReachable(const Table& table, const std::string& location) {
  if (!storage::isAbsolute(location))
    fail(ErrorCode::kAnalysis, "The location '{}' is not absolute", location);
  if (!storage::isWithin(table.folder, storage::normalize(location))) table.store->stat(location);
}

void checkLocations(const TableMetadata& before, const Table& table) {
  const TableMetadata& next = *table.metadata;
  if (!before.location.empty() && storage::normalize(before.location) != table.folder) {
    fail(ErrorCode::kUnsupported, "In a directory catalog, a table cannot move from its folder {}",
         before.location);
  }
  for (const char* key : {"write.data.path", "write.folder-storage.path", "write.object-storage.path"}) {
    const std::string location = propertyOr(next.properties, key, "");
    if (location != propertyOr(before.properties, key, "") && next.properties.contains(key))
      requireReachable(table, location);
  }
  for (const auto files : {&TableMetadata::statistics, &TableMetadata::partitionStatistics}) {
    for (const iceberg::StatisticsFile& file : next.*files) {
      if (std::ranges::count(before.*files, file) == 0) requireReachable(table, file.path);
    }
  }
}

// Java loads no table with a faulty schema, even one that was never current.
void checkNewSchemas(const TableMetadata& before, const TableMetadata& next) {
  for (const Schema& schema : next.schemas) {
    if (before.findSchema(schema.id) != nullptr) continue;
    validateDefinition(TableMetadata{.formatVersion = next.formatVersion,
                                     .schemas = {schema},
                                     .currentSchemaId = schema.id,
                                     .specs = {iceberg::PartitionSpec{}},
                                     .sortOrders = {iceberg::SortOrder{}}});
  }
}

bool isVoid(const PartitionField& field) { return field.transform.is(Transform::Kind::kVoid); }

// Engines join the partition values of all specs by field id.
bool takesAnothersId(const TableMetadata& before, const PartitionField& field) {
  bool taken = false;
  for (const iceberg::PartitionSpec& spec : before.specs) {
    for (const PartitionField& old : spec.fields) {
      if (old.fieldId != field.fieldId) continue;
      if (old.sourceId == field.sourceId && old.transform == field.transform) return false;
      taken = true;
    }
  }
  return taken;
}

void requireSource(const TableMetadata& next, int sourceId, const Transform& transform) {
  const Schema* schema = next.schemaWith(sourceId);
  if (schema == nullptr || !transform.accepts(schema->find(sourceId)->type))
    fail(ErrorCode::kAnalysis, "The table has no column {} that {} can take", sourceId, transform.name());
}

void checkNewLayouts(const TableMetadata& before, const TableMetadata& next) {
  for (const iceberg::SortOrder& order : next.sortOrders) {
    if (before.findSortOrder(order.id) != nullptr) continue;
    for (const iceberg::SortField& field : order.fields) requireSource(next, field.sourceId, field.transform);
  }
  for (const iceberg::PartitionSpec& spec : next.specs) {
    if (before.findSpec(spec.id) != nullptr) continue;
    for (const PartitionField& field : spec.fields) {
      if (isVoid(field)) continue;
      requireSource(next, field.sourceId, field.transform);
      if (std::ranges::count(spec.fields, field.fieldId, &PartitionField::fieldId) > 1 ||
          (next.formatVersion > 1 && takesAnothersId(before, field))) {
        fail(ErrorCode::kAnalysis, "The partition field {} needs a field-id of its own", field.name);
      }
    }
  }
}

// The client's snapshots and manifests hold the id that it expected its new schema or spec to get.
template <typename T>
void requireIdFree(const T* holder, const T& added, std::string_view what) {
  if (holder != nullptr && *holder != added)
    fail(ErrorCode::kConflict, "Requirement failed: another writer has added {} {}", what, added.id);
}

std::vector<iceberg::ManifestFile> manifestsOf(const Table& table, const Snapshot& snapshot) {
  try {
    return readManifestList(table, snapshot);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt) throw;
    fail(ErrorCode::kAnalysis, "{} A client must write to the same storage that the server sees.",
         error.what());
  }
}

void checkSnapshot(const Table& table, const Snapshot& snapshot, bool isNew) {
  // Times never go back, and Java refuses to write to a table that is ahead of its clock.
  constexpr int64_t kMostSkewMillis = int64_t{10} * 60 * 1000;
  const TableMetadata& next = *table.metadata;
  if (isNew && snapshot.timestampMillis > nowMillis() + kMostSkewMillis)
    fail(ErrorCode::kAnalysis, "Snapshot {} is from the future. Check the client's clock", snapshot.id);
  if (snapshot.schemaId && next.findSchema(*snapshot.schemaId) == nullptr)
    fail(ErrorCode::kAnalysis, "Snapshot {} needs schema {}", snapshot.id, *snapshot.schemaId);
  if (isNew) requireReachable(table, snapshot.manifestList);
  for (const iceberg::ManifestFile& manifest : manifestsOf(table, snapshot)) {
    if (next.findSpec(manifest.specId) == nullptr)
      fail(ErrorCode::kAnalysis, "Snapshot {} needs partition spec {}", snapshot.id, manifest.specId);
    if (isNew) requireReachable(table, table.resolvePath(manifest.path));
  }
}

}  // namespace

void checkCommit(const Table* base, const Table& next) {
  const TableMetadata none;
  const TableMetadata& before = base != nullptr ? *base->metadata : none;
  const TableMetadata& after = *next.metadata;
  requireUnencrypted(next);
  checkLocations(before, next);
  checkNewSchemas(before, after);
  checkNewLayouts(before, after);

  const bool losesDefinitions =
      std::ranges::any_of(before.schemas, [&](const auto& each) { return !after.findSchema(each.id); }) ||
      std::ranges::any_of(before.specs, [&](const auto& each) { return !after.findSpec(each.id); });
  std::set<int64_t> known;
  for (const Snapshot& snapshot : before.snapshots) known.insert(snapshot.id);
  for (const Snapshot& snapshot : after.snapshots) {
    const bool isNew = !known.contains(snapshot.id);
    if (isNew || losesDefinitions) checkSnapshot(next, snapshot, isNew);
  }
}

void checkRaces(const TableMetadata& before, const TableMetadata& next, const iceberg::Updates& updates) {
  const bool addsSnapshot = std::ranges::any_of(
      updates, [](const auto& each) { return std::holds_alternative<update::AddSnapshot>(each); });
  std::set<std::string> removedRefs;
  for (const iceberg::Update& each : updates) {
    if (const auto* removal = std::get_if<update::RemoveRef>(&each)) removedRefs.insert(removal->name);
    if (!addsSnapshot) continue;
    if (const auto* added = std::get_if<update::AddSchema>(&each))
      requireIdFree(before.findSchema(added->schema.id), added->schema, "schema");
    if (const auto* added = std::get_if<update::AddSpec>(&each))
      requireIdFree(before.findSpec(added->spec.id), added->spec, "partition spec");
  }
  // An expiry would undo a tag or a rollback that overtook it, and then delete its files.
  for (const auto& [name, ref] : before.refs) {
    if (next.refs.contains(name) || removedRefs.contains(name)) continue;
    fail(ErrorCode::kConflict, "Requirement failed: snapshot {} cannot be removed, since {} points to it",
         ref.snapshotId, name);
  }
}

}  // namespace sandur::rest
