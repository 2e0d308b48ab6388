#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "formats/iceberg/commit/update.h"

namespace sandur::iceberg {

// What is not given comes from the table's history.expire.* properties. A ref's own limits come first.
struct ExpiryRequest {
  std::optional<int64_t> olderThanMillis;
  std::optional<int64_t> retainLast;
  std::vector<int64_t> snapshotIds;  // these expire whatever their age
};

// Removes the refs and snapshots that the specification's retention policy lets go. It deletes no file.
Updates expireSnapshots(const TableMetadata& metadata, const ExpiryRequest& request, int64_t nowMillis);

}  // namespace sandur::iceberg
