#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "formats/iceberg/model/table_metadata.h"

namespace sandur::shortcut {

// A place in the history of a table's main branch.
struct Position {
  std::optional<int64_t> snapshotId;  // empty for a table without rows
  int64_t logMillis = 0;              // when the branch got there; a rollback visits a snapshot again
  int schemaId = 0;

  bool operator==(const Position& other) const = default;
};

// What one Delta version is to show.
struct Step {
  enum class Kind : uint8_t { kSnapshot, kRollback, kMetadata };

  Kind kind = Kind::kSnapshot;
  Position position;
  const iceberg::Snapshot* snapshot = nullptr;
  int64_t timestampMillis = 0;
};

// The steps that lead from `from`, or from nothing, to the table's current snapshot and schema. They follow
// the snapshot log, as Iceberg's time travel does, and fill in the snapshots that a transaction or a
// fast-forward left out of it. A schema change is a step of its own unless a snapshot carries it.
std::vector<Step> stepsAfter(const iceberg::TableMetadata& metadata, const std::optional<Position>& from);

// The step that shows the same rows again, in the current schema.
Step metadataStep(const iceberg::TableMetadata& metadata, const Position& from);

}  // namespace sandur::shortcut
