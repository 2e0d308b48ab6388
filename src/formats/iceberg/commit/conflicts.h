#pragma once

#include <string_view>

#include "formats/iceberg/commit/snapshot_change.h"
#include "formats/iceberg/model/table.h"

namespace sandur::iceberg {

// Throws kConflict when what was committed between the version `read` and `table` rules the change out.
// Whether its files are still there is left to whoever reads the manifests.
void checkConflicts(const Table& table, const TableMetadata& read, const SnapshotChange& change);

// `what` goes on from "another writer".
[[noreturn]] void failConflict(const Table& table, std::string_view what);

}  // namespace sandur::iceberg
