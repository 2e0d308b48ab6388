#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "formats/iceberg/commit/update.h"
#include "table/upkeep.h"

namespace sandur::iceberg {

// Removes the refs and snapshots that the specification's retention policy lets go. It deletes no file. What
// the request leaves open comes from the history.expire.* properties, and a ref's own limits come first.
Updates expireSnapshots(const TableMetadata& metadata, const ExpiryRequest& request, int64_t nowMillis);

}  // namespace sandur::iceberg
