#pragma once

#include <vector>

#include "table/type.h"

namespace sandur {

// A small table held in memory: a command's answer or a metadata table.
struct Rows {
  std::vector<Field> columns;
  std::vector<Value::Items> rows;
};

}  // namespace sandur
