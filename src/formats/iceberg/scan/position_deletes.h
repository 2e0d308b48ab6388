#pragma once

#include <vector>

#include "formats/iceberg/manifest/data_file.h"
#include "table/parquet_io.h"

namespace sandur::iceberg {

// The columns of a position delete file.
inline std::vector<Field> positionDeleteColumns() {
  return {
      {.id = kDeletePathFieldId, .name = "file_path", .type = Type::of(TypeKind::kString), .required = true},
      {.id = kDeletePositionFieldId, .name = "pos", .type = Type::of(TypeKind::kLong), .required = true}};
}

// The positions in a position delete file, by data file path as the delete file spells it.
inline std::map<std::string, Bitmap> readPositionDeletes(ParquetIo& parquet, const std::string& path) {
  return parquet.readPositions(path, positionDeleteColumns());
}

}  // namespace sandur::iceberg
