#pragma once

#include <string>
#include <vector>

#include "formats/files/folder_columns.h"

namespace sandur::files {

// Those of the first file by name. With `merges`, also the columns and nested fields that only others have.
std::vector<Field> parquetColumns(const Services& services, const std::vector<ListedFile>& files,
                                  bool merges);

// `columns`, which are found by name and are NULL where a file lacks them, then those of key=value folders.
std::shared_ptr<const TableScan> parquetScan(const Services& services, std::string name,
                                             const std::vector<ListedFile>& files, std::vector<Field> columns,
                                             const GivenType& given);

}  // namespace sandur::files
