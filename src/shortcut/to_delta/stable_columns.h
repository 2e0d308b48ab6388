#pragma once

#include "formats/iceberg/model/table_metadata.h"
#include "shortcut/to_delta/schema_translation.h"

namespace sandur::shortcut {

// Whether nothing in the table's history gives a writer cause to store a column otherwise than the
// translation expects it. Then the footers need not all be read.
bool hasStableColumns(const iceberg::TableMetadata& metadata, const SchemaTranslation& translation,
                      const Schema& schema);

}  // namespace sandur::shortcut
