#pragma once

#include <string>
#include <vector>

#include "formats/iceberg/commit/table_definition.h"

namespace sandur::iceberg {

// The spec of a table that is created, or replaces `base`.
PartitionSpec newSpec(const std::vector<ColumnTransform>& partitioning, const Schema& schema,
                      const TableMetadata* base, int formatVersion);

// Drops one partition field, adds one, or both. A `drop` that is the identity of one name may also be a
// partition field's name. An empty `name` gives the added field the usual one.
Updates changePartitionField(const TableMetadata& metadata, const std::optional<ColumnTransform>& drop,
                             const std::optional<ColumnTransform>& add, const std::string& name);

}  // namespace sandur::iceberg
