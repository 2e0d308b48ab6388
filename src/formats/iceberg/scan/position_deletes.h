#pragma once

#include <vector>

#include "formats/iceberg/manifest/data_file.h"

namespace sandur::iceberg {

// The columns of a position delete file.
inline std::vector<Field> positionDeleteColumns() {
  return {
      {.id = kDeletePathFieldId, .name = "file_path", .type = Type::of(TypeKind::kString), .required = true},
      {.id = kDeletePositionFieldId, .name = "pos", .type = Type::of(TypeKind::kLong), .required = true}};
}

}  // namespace sandur::iceberg
