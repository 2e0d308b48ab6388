#pragma once

#include <memory>
#include <string>

#include "formats/iceberg/catalog/catalog.h"

namespace sandur::iceberg {

// The folder of a warehouse that holds its dropped tables.
inline constexpr std::string_view kDroppedFolder = ".dropped";

// The catalog that Spark calls `hadoop`: namespaces and tables are folders below the absolute `warehouse`,
// and a commit makes the next metadata/vN.metadata.json. Opening it does no I/O.
std::shared_ptr<Catalog> openDirectoryCatalog(std::shared_ptr<storage::ObjectStore> store,
                                              const std::string& warehouse);

}  // namespace sandur::iceberg
