#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.h"

namespace sandur::iceberg {

inline constexpr std::string_view kMainBranch = "main";

// The keys of a JSON object that Sandur does not interpret, each with the JSON text of its value.
using OtherKeys = Properties;

struct Snapshot {
  int64_t id = 0;
  std::optional<int64_t> parentId;
  int64_t sequenceNumber = 0;
  int64_t timestampMillis = 0;
  std::string manifestList;            // as written; empty in the oldest form of version 1,
  std::vector<std::string> manifests;  // which names its manifests here
  Properties summary;                  // "operation" included
  std::optional<int> schemaId;
  std::optional<int64_t> firstRowId;  // version 3
  std::optional<int64_t> addedRows;
  OtherKeys otherKeys;

  // "append", "replace", "overwrite" or "delete". One that does not say counts as "overwrite".
  std::string operation() const { return propertyOr(summary, "operation", "overwrite"); }

  bool operator==(const Snapshot& other) const = default;
};

// A branch or a tag.
struct SnapshotRef {
  int64_t snapshotId = 0;
  bool isBranch = true;
  std::optional<int> minSnapshotsToKeep;
  std::optional<int64_t> maxSnapshotAgeMillis;
  std::optional<int64_t> maxRefAgeMillis;

  bool operator==(const SnapshotRef& other) const = default;
};

}  // namespace sandur::iceberg
