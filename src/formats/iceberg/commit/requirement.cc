#include "base/error.h"
#include "formats/iceberg/commit/update.h"

namespace sandur::iceberg {
namespace {

// What is wrong, or null.
const char* breachOf(const Table& table, const Requirement& requirement) {
  using Kind = Requirement::Kind;
  const TableMetadata& metadata = *table.metadata;
  const auto unless = [&](std::optional<int64_t> actual, const char* breach) {
    return actual == requirement.number ? nullptr : breach;
  };
  switch (requirement.kind) {
    case Kind::kCreate: return "the table already exists";
    case Kind::kUuid:
      return equalsIgnoreCase(metadata.uuid, requirement.text) ? nullptr
                                                               : "the table was dropped and made again";
    case Kind::kRef: {
      const auto ref = metadata.refs.find(requirement.text);
      return unless(ref == metadata.refs.end() ? std::nullopt : std::optional(ref->second.snapshotId),
                    "a branch or tag has changed");
    }
    case Kind::kLastColumnId: return unless(metadata.lastColumnId, "a column was added");
    case Kind::kCurrentSchemaId: return unless(metadata.currentSchemaId, "the schema has changed");
    case Kind::kLastPartitionId: return unless(metadata.lastPartitionId, "a partition field was added");
    case Kind::kDefaultSpecId: return unless(metadata.defaultSpecId, "the partitioning has changed");
    case Kind::kDefaultSortOrderId: return unless(metadata.defaultSortOrderId, "the write order has changed");
    case Kind::kMetadataLocation:
      return table.metadataLocation == requirement.text ? nullptr : "another writer committed first";
  }
  return nullptr;
}

}  // namespace

std::optional<std::string> unmetRequirement(const Table* table,
                                            const std::vector<Requirement>& requirements) {
  for (const Requirement& requirement : requirements) {
    if (table == nullptr) {
      if (requirement.kind != Requirement::Kind::kCreate) return "the table no longer exists";
    } else if (const char* breach = breachOf(*table, requirement)) {
      return breach;
    }
  }
  return std::nullopt;
}

}  // namespace sandur::iceberg
