#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "table/scan.h"
#include "table/written_file.h"

namespace sandur::shortcut {

struct RowDifference {
  int64_t leftRows = 0;
  int64_t rightRows = 0;
  int64_t onlyLeft = 0;  // duplicates count
  int64_t onlyRight = 0;
};

// The Parquet work that shortcuts need. Thread-safe.
//
// Wherever a scan's fields meet other fields, they pair up by position at every depth, and a value
// changes to the other type if it differs: uuid to its text, time to microseconds, fixed to binary, a
// number to a wider one, a date to a timestamp.
class DataFiles {
 public:
  virtual ~DataFiles() = default;

  // The columns in a file's footer, with their stored names and types. The id is 0 where there is none.
  // INT96 is a timestamp with zone, as Spark reads it, and a type that no table has is void.
  virtual std::vector<Field> readColumns(const std::string& path) = 0;

  // Writes the scan's rows, in order, to one file with the names, ids and types of `columns`. The file
  // appears whole or not at all. Its statistics go by the ids of `columns`.
  virtual WrittenFile copyRows(std::shared_ptr<const TableScan> scan, const std::vector<Field>& columns,
                               const std::string& path) = 0;

  // Reads the scan's rows for their count and exact statistics. Path and size are left empty.
  virtual WrittenFile measure(std::shared_ptr<const TableScan> scan) = 0;

  // Compares the rows of two scans as multisets, in the types of `right`.
  virtual RowDifference compareRows(std::shared_ptr<const TableScan> left,
                                    std::shared_ptr<const TableScan> right) = 0;
};

}  // namespace sandur::shortcut
