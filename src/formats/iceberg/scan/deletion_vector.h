#pragma once

#include <string>
#include <vector>

#include "formats/iceberg/manifest/data_file.h"
#include "formats/iceberg/model/table.h"
#include "table/deletion_vector.h"

namespace sandur::iceberg {

// Reads the vector that a manifest entry describes, and checks its cardinality.
Bitmap readDeletionVector(const Table& table, const DataFile& vector);

struct NewVector {
  const DataFile* dataFile = nullptr;
  Bitmap rows;  // all that are deleted by position, the earlier ones included
};

// Writes one Puffin file, and returns what a delete manifest records of each vector in it.
std::vector<DataFile> writeDeletionVectors(storage::ObjectStore& store, const std::string& location,
                                           const std::vector<NewVector>& vectors);

}  // namespace sandur::iceberg
