#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/iceberg/model/table_metadata.h"
#include "table/written_file.h"

namespace sandur::iceberg {

// The columns of a position delete file.
inline constexpr int kDeletePathFieldId = 2147483546;
inline constexpr int kDeletePositionFieldId = 2147483545;

enum class FileContent : uint8_t { kData, kPositionDeletes, kEqualityDeletes };
enum class FileFormat : uint8_t { kParquet, kAvro, kOrc, kPuffin };

// "PARQUET" and so on.
std::string_view formatName(FileFormat format);

// What a manifest records of one column of a file.
struct ColumnMetrics {
  int fieldId = 0;
  std::optional<int64_t> sizeInBytes;
  std::optional<int64_t> valueCount;
  std::optional<int64_t> nullCount;
  std::optional<int64_t> nanCount;
  // In the binary form of the column's type at the time. Those of strings and binaries may be cut short.
  std::optional<std::string> lowerBound;
  std::optional<std::string> upperBound;

  bool operator==(const ColumnMetrics& other) const = default;
};

// A data file, a delete file, or one deletion vector in a Puffin file.
struct DataFile {
  FileContent content = FileContent::kData;
  FileFormat format = FileFormat::kParquet;
  std::string path;  // as written: see Table::resolvePath
  int specId = 0;
  std::vector<Value> partition;  // of the types that TableMetadata::partitionFields gives
  int64_t recordCount = 0;
  int64_t sizeInBytes = 0;
  std::vector<ColumnMetrics> metrics;  // sorted by field id
  std::optional<std::string> keyMetadata;
  std::vector<int64_t> splitOffsets;
  std::vector<int> equalityIds;
  std::optional<int> sortOrderId;
  std::optional<int64_t> firstRowId;
  std::optional<std::string> referencedDataFile;  // as written
  std::optional<int64_t> contentOffset;
  std::optional<int64_t> contentSize;

  bool isDeletionVector() const { return format == FileFormat::kPuffin; }
  // Where it has them, Java records a metric that no column has as an empty map, and otherwise as null.
  bool hasValueCounts() const;
  // Null when the column has none, or they were not read.
  const ColumnMetrics* metricsOf(int fieldId) const;
  // The metrics as values of the field's type, which may have been promoted since. Bounds that writers
  // order in different ways, those of uuid, are left out.
  ColumnStats statsOf(const Field& field) const;
  // The one data file that a position delete file or a vector is for, as written, if the manifest tells.
  std::optional<std::string> onlyDataFile() const;
  // Tells files of one table apart. Vectors share a path, so it holds their offset too.
  std::string identity() const;

  bool operator==(const DataFile& other) const = default;
};

// A data file of the current schema, with the metrics that the table's write.metadata.metrics.*
// properties allow. Throws kInvalidArgument for a mode that is not one.
DataFile dataFileOf(const TableMetadata& metadata, int specId, const WrittenFile& written);

// A position delete file, whose statistics go by kDeletePathFieldId and kDeletePositionFieldId.
DataFile positionDeleteFileOf(int specId, const WrittenFile& written);

}  // namespace sandur::iceberg
