#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/table/type.h"

namespace sandur::delta {

// Turns Parquet checkpoints into the JSON of commits and back. Thread-safe, and usable in a query.
class CheckpointIo {
 public:
  virtual ~CheckpointIo() = default;

  // Calls `visit` with each row as a JSON object, in which an absent action or field is null or missing.
  virtual void readActions(const std::string& path, const std::function<void(std::string_view)>& visit) = 0;

  // Writes one row for each JSON object. The file appears whole or not at all.
  virtual void writeActions(const std::string& path, const std::vector<Field>& columns,
                            const std::vector<std::string>& actions) = 0;
};

}  // namespace sandur::delta
