#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

#include "table/scan.h"

namespace sandur::iceberg {

// The Parquet reading that applying deletes needs. Thread-safe, and usable in the middle of a query.
class DeleteReader {
 public:
  virtual ~DeleteReader() = default;

  // The positions in a position delete file, by data file path as the delete file spells it.
  virtual std::map<std::string, Bitmap> readPositionDeletes(const std::string& path) = 0;

  // Calls `visit` for each row of the scan with its position in its file and a key made of the given
  // fields, which may lie inside structs. Keys are equal exactly when all values are, or are both NULL.
  virtual void readKeys(std::shared_ptr<const TableScan> scan, const std::vector<int>& fieldIds,
                        const std::function<void(int64_t position, std::string_view key)>& visit) = 0;

  // Memory for keys, which counts against the engine's limit. Within `visit`, taking too much throws kLimit.
  virtual std::shared_ptr<std::pmr::memory_resource> memory() {
    return {std::shared_ptr<void>(), std::pmr::new_delete_resource()};
  }
};

}  // namespace sandur::iceberg
