#pragma once

#include <map>
#include <vector>

#include "formats/iceberg/manifest/manifest.h"
#include "table/predicate.h"

namespace sandur::iceberg {

// A condition on the spec's partition fields, by their ids, that holds for the partition of every row
// that meets `filter`, which is a condition on `schema`.
Predicate projectInclusive(const Predicate& filter, const Schema& schema, const PartitionSpec& spec);

// Tells which manifests and files may hold a row that meets a filter. False is always proven.
class FileFilter {
 public:
  // Keeps nothing of its arguments by reference.
  FileFilter(const TableMetadata& metadata, const Schema& schema, Predicate filter);

  bool mayMatch(const ManifestFile& manifest) const;
  bool partitionMayMatch(const DataFile& file) const;
  // By partition, and by the metrics of the filter's columns as far as they were read.
  bool mayMatch(const DataFile& file) const;

 private:
  struct Projection {
    Predicate filter;
    std::vector<Field> fields;
  };
  struct Column {
    Field field;
    bool nested = false;
  };

  Predicate filter_;
  bool mayHaveImports_;
  std::map<int, Column> columns_;
  std::map<int, Projection> bySpec_;
};

}  // namespace sandur::iceberg
