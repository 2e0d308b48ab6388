#pragma once

#include "formats/iceberg/table/open_table.h"
#include "table/upkeep.h"

namespace sandur::iceberg {

// As Upkeep::adopt. Such files have no field ids, so the table gets the name mapping of the specification's
// "Column Projection".
int64_t adoptFiles(const OpenTable& table, const FileAdoption& adoption);

}  // namespace sandur::iceberg
