#include "formats/iceberg/model/table_metadata.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "formats/iceberg/model/metadata_json.h"

namespace sandur::iceberg {
namespace {

// From the back, since the newest is asked for most.
template <typename T, typename Id>
const T* itemWithId(const std::vector<T>& items, Id id) {
  const auto found = std::find_if(items.rbegin(), items.rend(), [&](const T& item) { return item.id == id; });
  return found == items.rend() ? nullptr : &*found;
}

template <typename T>
const T& requiredItem(const std::vector<T>& items, int id, std::string_view what) {
  const T* item = itemWithId(items, id);
  if (item == nullptr) fail(ErrorCode::kCorrupt, "the table's metadata has no {} with id {}", what, id);
  return *item;
}

}  // namespace

const Schema* TableMetadata::findSchema(int id) const { return itemWithId(schemas, id); }
const PartitionSpec* TableMetadata::findSpec(int id) const { return itemWithId(specs, id); }
const SortOrder* TableMetadata::findSortOrder(int id) const { return itemWithId(sortOrders, id); }
const Snapshot* TableMetadata::findSnapshot(int64_t id) const { return itemWithId(snapshots, id); }

const Schema& TableMetadata::schema() const { return requiredItem(schemas, currentSchemaId, "schema"); }
const PartitionSpec& TableMetadata::spec(int id) const { return requiredItem(specs, id, "partition spec"); }

const SortOrder& TableMetadata::sortOrder() const {
  return requiredItem(sortOrders, defaultSortOrderId, "sort order");
}

const Snapshot* TableMetadata::snapshotOfRef(std::string_view name) const {
  const auto found = refs.find(name);
  return found == refs.end() ? nullptr : findSnapshot(found->second.snapshotId);
}

const Snapshot* TableMetadata::snapshotAsOf(int64_t millis) const {
  const auto found =
      std::find_if(snapshotLog.rbegin(), snapshotLog.rend(),
                   [&](const SnapshotLogEntry& entry) { return entry.timestampMillis <= millis; });
  return found == snapshotLog.rend() ? nullptr : findSnapshot(found->snapshotId);
}

std::optional<int64_t> TableMetadata::currentSnapshotId() const {
  const auto found = refs.find(kMainBranch);
  return found == refs.end() ? std::nullopt : std::optional(found->second.snapshotId);
}

std::vector<const Snapshot*> TableMetadata::ancestry(int64_t snapshotId) const {
  std::unordered_map<int64_t, const Snapshot*> unvisited;
  for (const Snapshot& snapshot : snapshots) unvisited[snapshot.id] = &snapshot;
  std::vector<const Snapshot*> line;
  for (std::optional id = snapshotId; id; id = line.back()->parentId) {
    const auto visited = unvisited.extract(*id);
    if (visited.empty()) break;
    line.push_back(visited.mapped());
  }
  return line;
}

const Schema& TableMetadata::schemaOf(const Snapshot& snapshot) const {
  return requiredItem(schemas, snapshot.schemaId.value_or(currentSchemaId), "schema");
}

const Schema* TableMetadata::schemaWith(int fieldId) const {
  if (schema().find(fieldId) != nullptr) return &schema();
  const Schema* newest = nullptr;
  for (const Schema& candidate : schemas) {
    if ((newest == nullptr || candidate.id > newest->id) && candidate.find(fieldId) != nullptr)
      newest = &candidate;
  }
  return newest;
}

std::vector<Field> TableMetadata::partitionFields(const PartitionSpec& spec) const {
  std::vector<Field> fields;
  for (const PartitionField& field : spec.fields) {
    Type type;
    if (const Schema* holder = schemaWith(field.sourceId)) {
      const Type& source = holder->find(field.sourceId)->type;
      if (field.transform.accepts(source)) type = field.transform.resultType(source);
    }
    if (type.kind > TypeKind::kBinary) type = Type::of(TypeKind::kInt);  // void takes any source
    fields.push_back({.id = field.fieldId, .name = field.name, .type = std::move(type)});
  }
  return fields;
}

std::vector<MappedField> TableMetadata::nameMapping() const {
  const auto found = properties.find(kNameMappingProperty);
  if (found == properties.end()) return {};
  try {
    return parseNameMapping(found->second);
  } catch (const Error& error) {
    failReworded(error, "Cannot read the table property {}: {}.", kNameMappingProperty, error.what());
  }
}

}  // namespace sandur::iceberg
