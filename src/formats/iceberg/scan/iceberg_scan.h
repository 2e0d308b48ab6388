#pragma once

// Reading a snapshot, after "Scan Planning" in the specification. Start at IcebergScan below: it prunes
// manifests and files (file_filter.h), pairs each data file with its deletes (delete_index.h), and turns
// those into row positions when the file is read (delete_loader.h). metadata_tables.h shows the metadata
// itself as rows.

#include <memory>
#include <string>
#include <vector>

#include "formats/iceberg/manifest/manifest_reader.h"
#include "formats/iceberg/scan/delete_loader.h"
#include "table/scan.h"

namespace sandur::iceberg {

// One snapshot of a table, read with one of the table's schemas. Making it reads nothing; the manifests
// that it needs are fetched once, however often it is asked.
class IcebergScan final : public TableScan {
 public:
  // A null snapshot is the empty table; any other belongs to `table.metadata`. `parquet` may be null when
  // no delete will be loaded. Without a name, it goes by the table's folder.
  IcebergScan(Table table, const Snapshot* snapshot, Schema schema, std::shared_ptr<ParquetIo> parquet,
              std::string name = {});
  ~IcebergScan() override;

  std::string name() const override { return name_; }
  const Schema& schema() const override { return schema_; }
  const ColumnMatching& matching() const override { return matching_; }
  std::vector<ScanFile> files(const Predicate& filter) const override;
  std::optional<int64_t> estimatedRows() const override;
  std::optional<int64_t> totalFiles() const override;

  const Table& table() const { return table_; }
  const Snapshot* snapshot() const { return snapshot_; }

  // The data files that may hold a row that meets `filter`, oldest first, each with all of its deletes,
  // also those of rows that do not meet it. The entries have at least the chosen metrics.
  std::vector<ScanTask> tasks(const Predicate& filter = {},
                              const MetricsChoice& metrics = MetricsChoice::none()) const;
  // Throws kUnsupported for a file that is not Parquet, or is encrypted.
  ScanFile fileOf(const ScanTask& task) const;
  DeleteLoader& deleteLoader() const { return *loader_; }

 private:
  class Planner;

  Table table_;
  const Snapshot* snapshot_;
  Schema schema_;
  std::string name_;
  ColumnMatching matching_;
  std::shared_ptr<DeleteLoader> loader_;
  std::unique_ptr<Planner> planner_;
};

// A data file as the engine reads it with `schema`, deletes aside. Throws as IcebergScan::fileOf does.
ScanFile scanFileOf(const Table& table, const Schema& schema, const ManifestEntry& entry);

}  // namespace sandur::iceberg
