#pragma once

#include <vector>

#include "base/table/type.h"

namespace sandur::iceberg {

inline constexpr int kDeletePathFieldId = 2147483546;
inline constexpr int kDeletePositionFieldId = 2147483545;

// The columns of a position delete file.
inline std::vector<Field> positionDeleteColumns() {
  return {
      {.id = kDeletePathFieldId, .name = "file_path", .type = Type::of(TypeKind::kString), .required = true},
      {.id = kDeletePositionFieldId, .name = "pos", .type = Type::of(TypeKind::kLong), .required = true}};
}

}  // namespace sandur::iceberg
