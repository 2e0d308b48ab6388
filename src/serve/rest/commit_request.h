#pragma once

#include <vector>

#include "formats/iceberg/catalog/catalog.h"
#include "table/json.h"

namespace sandur::rest {

struct CommitRequest {
  std::vector<iceberg::Requirement> requirements;
  iceberg::Updates updates;
};

// `id` is the table that the path names. An unknown requirement or update is refused, never skipped.
CommitRequest readCommitRequest(const JsonValue& json, const TableIdentifier& id);

// Throws kConflict for the first requirement that fails. `table` is null when there is none.
void requireMet(const iceberg::Table* table, const std::vector<iceberg::Requirement>& requirements);

// The server chooses the ids of these, so a request need not have any.
iceberg::PartitionSpec readSpec(const JsonValue& json);
iceberg::SortOrder readSortOrder(const JsonValue& json);

}  // namespace sandur::rest
