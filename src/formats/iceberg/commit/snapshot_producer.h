#pragma once

#include <string>
#include <vector>

#include "formats/iceberg/commit/snapshot_change.h"
#include "formats/iceberg/commit/update.h"

namespace sandur::iceberg {

// Writes the manifests and the list of the snapshot that makes `change` to `table`, and adds them to
// `written`. The statement saw the version `read`. Throws kConflict when a commit since then rules it out.
Updates produceSnapshot(const Table& table, const TableMetadata& read, const SnapshotChange& change,
                        std::vector<std::string>& written);

}  // namespace sandur::iceberg
