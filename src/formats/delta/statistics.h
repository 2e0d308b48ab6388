#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/delta/schema.h"
#include "table/predicate.h"

// Statistics are optional, so what cannot be read is unknown and never an error.
namespace sandur::delta {

// The number of rows in a file, deleted ones included.
std::optional<int64_t> readRecordCount(std::string_view stats);

// Reads some columns' statistics. Writers cut and round bounds, so these are widened until they are true.
class StatisticsReader {
 public:
  // `schema` must outlive this.
  StatisticsReader(const TableSchema& schema, const std::set<int>& fieldIds);

  std::map<int, ColumnStats> read(std::string_view stats) const;

 private:
  struct Column {
    const Field* field = nullptr;
    std::vector<std::string> physicalPath;
    bool mayBeFloat = false;  // also in files from before the column became a double
  };

  std::vector<Column> columns_;
};

}  // namespace sandur::delta
