#pragma once

#include <optional>
#include <string>

#include "formats/iceberg/catalog/catalog.h"

namespace sandur::catalogs {

// The table that writes to `data`, a Tables/[SCHEMA/]NAME/data, among those called NAME in the catalog's
// outermost namespaces, other than the one in `exceptFolder`. One that is too damaged to tell counts too.
std::optional<TableIdentifier> findWriterTo(iceberg::Catalog& catalog, const std::string& data,
                                            const std::string& exceptFolder);

// The newest version of a damaged table that can still be read.
std::optional<iceberg::Table> loadLastSound(const std::shared_ptr<storage::ObjectStore>& store,
                                            const std::string& folder);

}  // namespace sandur::catalogs
