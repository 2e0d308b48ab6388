#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/strings.h"
#include "sql/modes.h"
#include "storage/object_store.h"
#include "table/parquet_io.h"
#include "table/piece_source.h"

namespace sandur::files {

// Spark's settings that bear on reading files, each with its name after "spark.sql.".
struct ReadSettings {
  std::string timeZone = "UTC";  // session.timeZone
  sql::Modes modes;
  std::string corruptRecordColumn = "_corrupt_record";  // columnNameOfCorruptRecord
  bool infersPartitionTypes = true;                     // sources.partitionColumnTypeInference.enabled
  bool validatesPartitionColumns = true;                // sources.validatePartitionColumns
  bool prunesCsvColumns = true;                         // csv.parser.columnPruning.enabled
  bool mergesParquetSchemas = false;                    // parquet.mergeSchema
  bool nanosAsLong = false;                             // legacy.parquet.nanosAsLong
};

// What opening files needs from outside. What is opened keeps only the store, so the rest may go after the
// call.
struct Services {
  std::shared_ptr<storage::ObjectStore> store;
  std::shared_ptr<ParquetIo> parquet;
  ReadSettings settings;
  // Makes a path in an option absolute.
  std::function<std::string(std::string_view)> locate;
  // Tells the user of something that was left out or guessed.
  std::function<void(std::string_view)> notice;
  // Called between files; it may throw to stop the work there.
  std::function<void()> checkInterrupt;
  // Reads all pieces now, several at once, and drops the rows. Throws what a piece throws.
  std::function<void(PieceSource)> readThrough;
};

}  // namespace sandur::files
