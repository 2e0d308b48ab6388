#pragma once

#include <duckdb/common/types/column/column_data_collection.hpp>
#include <duckdb/function/copy_function.hpp>
#include <mutex>

#include "base/table/written_file.h"
#include "engine/write/column_stats.h"
#include "engine/write/write_spec.h"

namespace sandur::engine {

// DuckDB's Parquet writer, set up for the files of one WriteSpec.
struct ParquetFormat {
  ParquetFormat(duckdb::ClientContext& client, const WriteSpec& writeSpec);

  duckdb::ClientContext& context;
  const WriteSpec& spec;
  duckdb::CopyFunction function;
  duckdb::unique_ptr<duckdb::FunctionData> options;
};

// One file being written. It appears at close(); without that it leaves nothing.
class ParquetFile {
 public:
  ParquetFile(const ParquetFormat& format, std::vector<Value> partition);

  // Encodes the rows as one row group. Several threads may do so at once.
  void add(duckdb::unique_ptr<duckdb::ColumnDataCollection> rows);
  bool isFull();
  WrittenFile close();

 private:
  const ParquetFormat& format_;
  WrittenFile file_;
  duckdb::CopyFunctionFileStatistics reported_;
  duckdb::unique_ptr<duckdb::GlobalFunctionData> writer_;
  std::mutex mutex_;
};

}  // namespace sandur::engine
