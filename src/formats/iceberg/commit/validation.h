#pragma once

#include <string>
#include <vector>

#include "formats/iceberg/model/table_metadata.h"

namespace sandur::iceberg {

// Renames the partition fields that new files no longer use where a column has taken their name. Readers go
// by the ids.
void freeNamesOfUnusedPartitionFields(TableMetadata& metadata);

// Throws kAnalysis unless the current schema, spec and order fit each other and the format version.
void validateDefinition(const TableMetadata& metadata);

// The field at this path of names. Throws kAnalysis when there is none.
const Field& requireColumn(const Schema& schema, const std::vector<std::string>& path);

// The dotted name of a field at any depth; empty when the schema lacks it.
std::string columnName(const Schema& schema, int fieldId);

}  // namespace sandur::iceberg
