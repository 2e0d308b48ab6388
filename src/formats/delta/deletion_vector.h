#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/delta/actions.h"
#include "storage/object_store.h"
#include "table/bitmap.h"

namespace sandur::delta {

// The absolute location of the file that holds a vector of the table at `table`; empty for an inline one.
std::optional<std::string> vectorLocation(std::string_view table, const DeletionVector& vector);

// The deleted positions. Throws kCorrupt, naming the file, when it is missing or fails any check.
Bitmap readVector(storage::ObjectStore& store, std::string_view table, const DeletionVector& vector);

// Gathers vectors for one file, <table>/<prefix>/deletion_vector_<uuid>.bin.
class VectorFileWriter {
 public:
  // `uuidBytes` are 16 bytes that no file with other contents may share.
  VectorFileWriter(std::string prefix, std::string uuidBytes);

  // The descriptor, of storage type 'u', is good once the file is written.
  DeletionVector add(const Bitmap& positions);

  bool empty() const { return bytes_.size() == 1; }
  std::string relativePath() const;
  const std::string& bytes() const { return bytes_; }
  // Does nothing when no vector was added.
  void write(storage::ObjectStore& store, std::string_view table) const;

 private:
  std::string prefix_;
  std::string uuidBytes_;
  std::string bytes_;
};

}  // namespace sandur::delta
