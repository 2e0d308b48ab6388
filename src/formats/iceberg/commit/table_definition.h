#pragma once

#include <string>
#include <vector>

#include "formats/iceberg/commit/update.h"

namespace sandur::iceberg {

// A transform of the column at this path of names.
struct ColumnTransform {
  std::vector<std::string> column;
  Transform transform;
};

// What CREATE TABLE says.
struct TableDefinition {
  std::vector<Field> columns;  // of Iceberg's types; their ids are ignored
  std::vector<ColumnTransform> partitioning;
  Properties properties;  // "format-version" among them
};

// The updates that make the table, with fresh ids and the defaults that Spark gives.
Updates createTable(const TableDefinition& definition, const std::string& location);

// The updates that redefine a table and leave it empty. It keeps its history, its other properties, and the
// ids of columns that keep their name.
Updates replaceTable(const TableMetadata& base, const TableDefinition& definition);

// The updates that set properties. "format-version" upgrades the table.
Updates setProperties(Properties properties);

}  // namespace sandur::iceberg
