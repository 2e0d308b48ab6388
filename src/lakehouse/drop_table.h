#pragma once

#include "iceberg/catalog/catalog.h"
#include "lakehouse/context.h"

namespace sandur::lakehouse {

// Drops the table, also a damaged one, and gives notice of the files and shortcuts that it leaves.
void dropTable(Context& context, iceberg::Catalog& catalog, const iceberg::TableIdentifier& id, bool purge,
               std::string_view shownName);

}  // namespace sandur::lakehouse
