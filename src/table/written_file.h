#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "table/predicate.h"

namespace sandur {

// A Parquet file that the engine wrote or measured.
struct WrittenFile {
  std::string path;
  int64_t sizeInBytes = 0;
  int64_t rowCount = 0;
  std::vector<Value> partition;  // one value for each field of the partition spec
  // By field id, for each primitive field outside lists and maps. Counts and bounds are exact and uncut.
  std::map<int, ColumnStats> stats;
  std::vector<int64_t> splitOffsets;
};

}  // namespace sandur
