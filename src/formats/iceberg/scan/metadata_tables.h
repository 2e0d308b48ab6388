#pragma once

#include <string_view>

#include "formats/iceberg/model/table.h"
#include "table/row_source.h"

namespace sandur::iceberg {

// Whether Iceberg has a metadata table of this name, in any case: `snapshots` in `db.t.snapshots`.
bool isMetadataTableName(std::string_view name);

// With the columns that Spark shows. Tables that list files and manifests do so for `snapshot`, and are
// empty for a null one. Throws kUnsupported for one of Iceberg's that Sandur does not have. `table` must
// outlive the result.
RowSource readMetadataTable(const Table& table, std::string_view name, const Snapshot* snapshot);

}  // namespace sandur::iceberg
