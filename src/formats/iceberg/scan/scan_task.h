#pragma once

#include <memory>
#include <vector>

#include "formats/iceberg/manifest/manifest.h"

namespace sandur::iceberg {

// The entry of a delete file or a vector, shared by all the data files that it applies to.
using DeleteFile = std::shared_ptr<const ManifestEntry>;

// One data file, and the deletes that may remove rows from it.
struct ScanTask {
  ManifestEntry data;
  std::vector<DeleteFile> deletes;
};

}  // namespace sandur::iceberg
