#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "formats/iceberg/manifest/data_file.h"
#include "session/context.h"

namespace sandur::session {

struct DataWriteOptions {
  std::optional<int> specId;                    // the default spec if empty
  std::optional<iceberg::SortOrder> sortOrder;  // the table's if empty
  std::optional<int64_t> targetFileBytes;       // the table's if empty
  // The rows end in _row_id and _last_updated_sequence_number, which are stored (format version 3).
  bool rowLineage = false;
};

// Writes rows as new data files of `table`, which need not be committed yet, by its current schema,
// partitioning, order and properties. `rows` has a column for each field, which is converted and checked as
// INSERT does. Nothing is committed, and no file is left after a failure.
std::vector<iceberg::DataFile> writeDataFiles(Context& context, const iceberg::Table& table,
                                              dialect::PlanPtr rows, const DataWriteOptions& options = {});

// The same for the live rows of a scan that has the table's current schema, keeping their row lineage.
std::vector<iceberg::DataFile> rewriteDataFiles(Context& context, const iceberg::Table& table,
                                                std::shared_ptr<const TableScan> scan,
                                                DataWriteOptions options = {});

// A scan's rows as writeDataFiles takes them.
dialect::PlanPtr rowsToRewrite(std::shared_ptr<const TableScan> scan, bool rowLineage);

// Where a new file of a partition goes, in the spelling that the table records. `suffix` ends its name.
std::string newDataPath(const iceberg::TableMetadata& metadata, int specId,
                        const std::vector<Value>& partition, std::string_view suffix);

}  // namespace sandur::session
