#pragma once

#include <string>
#include <vector>

#include "formats/iceberg/commit/update.h"
#include "table/definition.h"

namespace sandur::iceberg {

// The updates that make the table, with fresh ids and the defaults that Spark gives. The columns are of
// Iceberg's types, and "format-version" is among the properties.
Updates createTable(const TableDefinition& definition, const std::string& location);

// The updates that redefine a table and leave it empty. It keeps its history, its other properties, and the
// ids of columns that keep their name.
Updates replaceTable(const TableMetadata& base, const TableDefinition& definition);

// The updates that set properties. "format-version" upgrades the table.
Updates setProperties(Properties properties);

}  // namespace sandur::iceberg
