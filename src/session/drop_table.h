#pragma once

#include "formats/iceberg/catalog/catalog.h"
#include "session/context.h"

namespace sandur::session {

// Drops the table, also a damaged one, with its shortcuts and its data in Tables/. Without `purge` it gives
// notice of where the files are kept.
void dropTable(Context& context, iceberg::Catalog& catalog, const iceberg::TableIdentifier& id, bool purge,
               std::string_view shownName);

}  // namespace sandur::session
