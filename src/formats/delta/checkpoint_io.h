#pragma once

#include <functional>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "formats/delta/actions.h"
#include "table/type.h"

namespace sandur::delta {

// Turns Parquet checkpoints into the JSON of commits and back. Thread-safe, and usable in a query.
class CheckpointIo {
 public:
  virtual ~CheckpointIo() = default;

  // Calls `visit` with each row as a JSON object, in which an absent action or field is null or missing. The
  // statistics of an add, which are the bulk of a checkpoint, may come beside it instead.
  using Visit = std::function<void(std::string_view json, std::string_view stats)>;
  virtual void readActions(const std::string& path, const Visit& visit) = 0;

  // Writes one row for each JSON object, then one for each file, as an add that changes no data. The file
  // appears whole or not at all.
  virtual void writeActions(const std::string& path, const std::vector<Field>& columns,
                            const std::vector<std::string>& actions, const std::list<AddFile>& files) = 0;
};

}  // namespace sandur::delta
