#pragma once

#include <memory>
#include <string>
#include <vector>

#include "table/scan.h"

namespace sandur {

// A scan of plain Parquet files, whose columns are found by name. The columns' own ids are replaced: the
// top-level ones get 1, 2, 3...
std::shared_ptr<const TableScan> scanByName(std::string name, std::vector<Field> columns,
                                            std::vector<ScanFile> files);

}  // namespace sandur
