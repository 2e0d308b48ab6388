#pragma once

#include "formats/iceberg/model/table_metadata.h"
#include "shortcut/to_delta/shape.h"

namespace sandur::shortcut {

// Whether nothing in the table's history gives a writer cause to store a column otherwise than the shape
// expects it. Then the footers need not all be read.
bool hasQuietHistory(const iceberg::TableMetadata& metadata, const Shape& shape, const Schema& schema);

}  // namespace sandur::shortcut
