#pragma once

#include "formats/iceberg/catalog/catalog.h"
#include "shortcut/shortcuts.h"

namespace sandur::catalogs {

// As Catalog::drop. The table's data in Tables/ goes with it.
void dropTable(const shortcut::Shortcuts& shortcuts, iceberg::Catalog& catalog, const TableIdentifier& id,
               bool purge, std::string_view shownName);

}  // namespace sandur::catalogs
