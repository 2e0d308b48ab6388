#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "formats/iceberg/model/table.h"
#include "table/upkeep.h"

// Finds the files that a table no longer needs. Locations are in normal form. Whatever keeps these from
// knowing all that the table does need, such as a damaged manifest, is an error.
namespace sandur::iceberg {

// The files of `before` that `after`, which lacks some of its snapshots, does not have.
std::map<std::string, FileRole> filesLeftByExpiry(const Table& before, const Table& after);

// Whether the file is the table's to delete, and not a user's or another table's that was added where it lay.
bool isOwnFile(const Table& table, const std::string& location);

// The files below `folder` that were last changed before that time and that the newest version of the table
// does not refer to. It spares what starts with '_' or '.', and
// other tables' folders. Throws kInvalidArgument for a folder that is not the table's.
std::vector<std::string> findOrphanFiles(const Table& table, const std::string& folder,
                                         int64_t olderThanMillis);

}  // namespace sandur::iceberg
