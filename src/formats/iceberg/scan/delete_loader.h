#pragma once

#include <memory>

#include "formats/iceberg/model/table.h"
#include "formats/iceberg/scan/scan_task.h"
#include "table/parquet_io.h"

namespace sandur::iceberg {

// Turns a task's deletes into row positions. It reads each Parquet delete file once and keeps what that
// holds for as long as it lives. Thread-safe; the tasks may be of any snapshots of the table.
class DeleteLoader {
 public:
  DeleteLoader(Table table, std::shared_ptr<ParquetIo> parquet);
  ~DeleteLoader();

  // The rows that any of the deletes remove. Equality deletes make it read the data file's key columns.
  Bitmap deletedRows(const ScanTask& task);
  // The rows that vectors and position delete files remove: what a new vector must take over.
  Bitmap deletedByPosition(const ScanTask& task);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sandur::iceberg
