#pragma once

#include <functional>

#include "table/rows.h"

namespace sandur {

// A table that may be too large to hold as Rows. `produce` gives each row to its argument.
struct RowSource {
  using Sink = std::function<void(Value::Items)>;

  std::vector<Field> columns;
  std::function<void(const Sink&)> produce;

  static RowSource of(Rows table) {
    return {std::move(table.columns), [rows = std::move(table.rows)](const Sink& sink) {
              for (const Value::Items& row : rows) sink(row);
            }};
  }
};

}  // namespace sandur
