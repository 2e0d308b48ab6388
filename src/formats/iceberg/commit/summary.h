#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "formats/iceberg/manifest/data_file.h"
#include "formats/iceberg/model/table.h"

namespace sandur::iceberg {

// Counts what a snapshot adds and removes, under the keys that other engines read.
class SummaryBuilder {
 public:
  void added(const DataFile& file) { count(file, "added", "added"); }
  void removed(const DataFile& file) { count(file, "deleted", "removed"); }

  // With the table's totals, which go on from those of `parent`. Where it lacks one, its files are counted.
  Properties build(const Table& table, const Snapshot* parent, std::string operation) const;

 private:
  void count(const DataFile& file, const std::string& dataVerb, const std::string& verb);
  int64_t counted(std::string_view key) const;

  std::map<std::string, int64_t, std::less<>> counts_;
  std::set<std::string> partitions_;
};

}  // namespace sandur::iceberg
