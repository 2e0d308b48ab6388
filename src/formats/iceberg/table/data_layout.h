#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/iceberg/model/table_metadata.h"
#include "table/write.h"

// Where and how a table's new files are written.
namespace sandur::iceberg {

// The specification's "Row Lineage" is required from version 3 on.
inline bool hasRowLineage(const TableMetadata& metadata) { return metadata.formatVersion >= 3; }

std::vector<PartitionTerm> termsOf(const PartitionSpec& spec);

// By the current schema and the write.* properties. `metadata` must outlive it. Throws kInvalidArgument.
WriteLayout layoutOf(const TableMetadata& metadata, int specId, const SortOrder& order,
                     std::optional<int64_t> targetFileBytes);

// Where a new file of a partition goes, in the spelling that the table records. `suffix` ends its name.
std::string newDataPath(const TableMetadata& metadata, int specId, const std::vector<Value>& partition,
                        std::string_view suffix);

}  // namespace sandur::iceberg
