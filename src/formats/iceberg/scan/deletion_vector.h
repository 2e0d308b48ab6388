#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/iceberg/manifest/data_file.h"
#include "formats/iceberg/model/table.h"
#include "table/bitmap.h"

namespace sandur::iceberg {

inline constexpr int64_t kMaxVectorBytes = int64_t{256} << 20;

// Iceberg and Delta store a vector in the same bytes. Decoding throws kCorrupt or kLimit, naming `where`.

// The payload: a magic number and a portable 64-bit Roaring bitmap. Delta's inline vectors hold just this,
// and its sizeInBytes is the size of this.
std::string encodeVectorPayload(const Bitmap& rows);
Bitmap decodeVectorPayload(std::string_view payload, std::string_view where);

// The blob: the payload between its big-endian length and its big-endian CRC-32, so 8 bytes longer.
std::string encodeVectorBlob(const Bitmap& rows);
Bitmap decodeVectorBlob(std::string_view blob, std::string_view where);
// Reads the blob of `size` bytes at `offset`. A missing or short file is kCorrupt too.
Bitmap readVectorBlob(storage::ObjectStore& store, const std::string& location, int64_t offset, int64_t size);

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
