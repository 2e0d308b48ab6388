#include "formats/iceberg/commit/restore.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "formats/iceberg/commit/refs.h"
#include "formats/iceberg/manifest/manifest_reader.h"

namespace sandur::iceberg {
namespace {

// Of a partition spec or a sort order.
template <typename Layout>
bool fits(const Layout* layout, const Schema& schema) {
  return layout != nullptr && std::ranges::all_of(layout->fields, [&](const auto& field) {
           const Field* source = schema.find(field.sourceId);
           return field.transform.is(Transform::Kind::kVoid) ||
                  (source != nullptr && field.transform.accepts(source->type));
         });
}

// A snapshot records its schema, but not the spec and the order of its day. The old metadata files do.
struct VersionOfSnapshot {
  std::shared_ptr<const TableMetadata> metadata;  // null if none is left
  bool replaced = false;                          // whether the next version replaced the table
};

// The version that a replacement put an end to, or else the one that last made the snapshot current.
VersionOfSnapshot versionOf(const Table& table, const Snapshot& snapshot) {
  const bool across = isAcrossReplacement(*table.metadata, snapshot);
  std::shared_ptr<const TableMetadata> next = table.metadata;
  for (const MetadataLogEntry& entry : std::views::reverse(table.metadata->metadataLog)) {
    std::shared_ptr<const TableMetadata> version;
    try {
      version = loadTable(table.store, table.resolvePath(entry.metadataFile)).metadata;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound && error.code() != ErrorCode::kCorrupt) throw;
      break;
    }
    if (version->uuid != next->uuid) break;
    const Snapshot* after = next->currentSnapshot();
    if (version->currentSnapshotId() != snapshot.id) {
      if (next->currentSnapshotId() == snapshot.id) return {next};
    } else if (across && (after == nullptr || (after->id != snapshot.id && !after->parentId))) {
      return {version, true};
    }
    next = std::move(version);
  }
  const bool isFirst = next->metadataLog.empty() && next->currentSnapshotId() == snapshot.id;
  return {isFirst ? next : nullptr};
}

// Without those, the last files that were written tell.
std::optional<DataFile> newestDataFile(const Table& table, const Snapshot& snapshot) {
  for (const Snapshot* ancestor : table.metadata->ancestry(snapshot.id)) {
    for (const ManifestFile& manifest : readManifestList(table, *ancestor)) {
      if (manifest.content != ManifestContent::kData || manifest.addedFiles == 0) continue;
      for (ManifestEntry& entry : readManifest(table, manifest, MetricsChoice::none())) {
        if (entry.status == EntryStatus::kAdded) return std::move(entry.file);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Updates restoreSnapshot(const Table& table, const Snapshot& snapshot) {
  const TableMetadata& metadata = *table.metadata;
  const auto [then, replaced] = versionOf(table, snapshot);
  // What ALTER TABLE did between the last write and a replacement comes back too.
  const Schema* altered = replaced ? metadata.findSchema(then->currentSchemaId) : nullptr;
  const Schema& schema = altered != nullptr ? *altered : metadata.schemaOf(snapshot);
  std::optional<int> specId;
  int orderId = 0;
  if (then) {
    specId = then->defaultSpecId;
    orderId = then->defaultSortOrderId;
  } else if (const std::optional<DataFile> file = newestDataFile(table, snapshot)) {
    specId = file->specId;
    orderId = file->sortOrderId.value_or(0);
  }
  std::vector<const PartitionSpec*> specs = {specId ? metadata.findSpec(*specId) : nullptr};
  // Where that one's column was dropped since, a later spec fits.
  for (const PartitionSpec& spec : metadata.specs) {
    if (!specId || spec.id > *specId) specs.push_back(&spec);
  }
  const auto spec = std::ranges::find_if(specs, [&](const auto* each) { return fits(each, schema); });
  const SortOrder* order = metadata.findSortOrder(orderId);

  Updates updates = setCurrentSnapshot(metadata, snapshot.id);
  updates.insert(updates.end(), {update::SetCurrentSchema{schema.id},
                                 update::AddSortOrder{fits(order, schema) ? *order : SortOrder{}},
                                 update::SetDefaultSortOrder{}});
  if (spec != specs.end()) {
    updates.emplace_back(update::SetDefaultSpec{(*spec)->id});
  } else {
    updates.insert(updates.end(), {update::AddSpec{}, update::SetDefaultSpec{}});
  }
  return updates;
}

// A replacement removes the main branch, so the snapshot after it has no parent.
bool isAcrossReplacement(const TableMetadata& metadata, const Snapshot& snapshot) {
  const Snapshot* current = metadata.currentSnapshot();
  if (current == nullptr)
    return std::ranges::count(metadata.snapshotLog, snapshot.id, &SnapshotLogEntry::snapshotId) > 0;
  const Snapshot* root = metadata.ancestry(current->id).back();
  const Snapshot* otherRoot = metadata.ancestry(snapshot.id).back();
  // One with a parent that has expired may descend from any that is older.
  const auto startsAfter = [](const Snapshot* a, const Snapshot* b) {
    return !a->parentId && a->timestampMillis > b->timestampMillis;
  };
  return startsAfter(root, otherRoot) || startsAfter(otherRoot, root);
}

bool columnsWereReplaced(const TableMetadata& metadata, const Schema& schema, const Snapshot* snapshot) {
  if (schema.id == metadata.currentSchemaId) return false;
  const auto stays = [&](const Field& field) { return metadata.schema().find(field.id) != nullptr; };
  const auto staysAsItWas = [&](const Field& field) {
    return stays(field) && metadata.schema().find(field.id)->type == field.type;
  };
  if (std::ranges::all_of(schema.fields, staysAsItWas)) return false;
  return std::ranges::none_of(schema.fields, stays) ||
         (snapshot != nullptr && isAcrossReplacement(metadata, *snapshot));
}

void requireCurrentColumns(const TableMetadata& metadata, const Snapshot& snapshot) {
  if (!columnsWereReplaced(metadata, metadata.schemaOf(snapshot), &snapshot)) return;
  fail(ErrorCode::kAnalysis,
       "The table's columns were replaced since snapshot {0}, so its rows would read as NULL. RESTORE TABLE "
       "... "
       "TO VERSION AS OF {0} brings it back with its columns",
       snapshot.id);
}

}  // namespace sandur::iceberg
