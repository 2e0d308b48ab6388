#pragma once

#include <string_view>
#include <vector>

#include "table/type.h"

// The Parquet columns of a checkpoint: "Checkpoint Schema" in PROTOCOL.md. Private to this layer.
namespace sandur::delta {

// Of a file's columns, those that make a snapshot, without the typed copies of what they also hold as text.
std::vector<Field> columnsToRead(std::vector<Field> stored);

// The columns to write. Readers take a missing one for NULL, so those that few tables need, and those of keys
// that Sandur does not know, are added only for an action that has them.
class CheckpointSchema {
 public:
  CheckpointSchema();

  // Makes room for all of an action's JSON. Throws kUnsupported for a key whose values differ in type.
  void admit(std::string_view action);
  std::vector<Field> columns() const;

 private:
  Type row_;
};

}  // namespace sandur::delta
