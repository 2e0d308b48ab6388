#pragma once

#include <duckdb/common/multi_file/multi_file_data.hpp>
#include <vector>

#include "engine/scan/footer.h"
#include "engine/scan/reshape.h"
#include "table/scan.h"

namespace sandur::engine {

using StoredColumn = duckdb::MultiFileColumnDefinition;

// The parts of a stored column that stand for a Type's fields: for a map, its key and value.
const duckdb::vector<StoredColumn>& storedFields(const StoredColumn& column);

// Finds a table's fields among the columns of one Parquet file.
class FieldMatcher {
 public:
  FieldMatcher(const ColumnMatching& matching, const ScanFile& file, const duckdb::BaseFileReader& reader,
               JulianValues julian)
      : matching_(matching), file_(file), reader_(reader), julian_(julian) {}

  // How to get a top-level field, as a value of type `shown`.
  Shape match(const Field& field, const Type& shown, const duckdb::vector<StoredColumn>& columns) const;

 private:
  using Mapping = std::vector<MappedField>;

  Shape matchField(const Field& field, const Type& shown, const duckdb::vector<StoredColumn>& columns,
                   const Mapping& mapping) const;
  Shape matchType(const Field& field, const Type& shown, const StoredColumn& column,
                  const Mapping& mapping) const;
  bool isJulian(const Type& type, const StoredColumn& column) const;
  std::optional<size_t> find(const Field& field, const duckdb::vector<StoredColumn>& columns,
                             const Mapping& mapping) const;

  const ColumnMatching& matching_;
  const ScanFile& file_;
  const duckdb::BaseFileReader& reader_;
  JulianValues julian_;
};

}  // namespace sandur::engine
