#pragma once

#include <string>

#include "lakehouse/folder_columns.h"

namespace sandur::lakehouse {

struct ParquetReading {
  // Adds the columns and nested fields that only later files have, as spark.sql.parquet.mergeSchema does.
  bool mergeColumns = false;
  StaysText staysText;
};

// parquet.`location`: the first file's columns, then those of key=value folders.
dialect::PlanPtr readParquetFiles(Context& context, const std::string& location,
                                  const ParquetReading& reading = {});

}  // namespace sandur::lakehouse
