#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "storage/object_store.h"
#include "table/bitmap.h"

namespace sandur {

inline constexpr int64_t kMaxVectorBytes = int64_t{256} << 20;

// Iceberg and Delta store a vector in the same bytes: "deletion-vector-v1" in the Puffin specification, and
// "Deletion Vector Format" in PROTOCOL.md. Decoding throws kCorrupt or kLimit, naming `where`.

// The payload: a magic number and a portable 64-bit Roaring bitmap. Delta's inline vectors hold just this,
// and its sizeInBytes is the size of this.
std::string encodeVectorPayload(const Bitmap& rows);
Bitmap decodeVectorPayload(std::string_view payload, std::string_view where);

// The blob: the payload between its big-endian length and its big-endian CRC-32, so 8 bytes longer.
std::string encodeVectorBlob(const Bitmap& rows);
Bitmap decodeVectorBlob(std::string_view blob, std::string_view where);
// Reads the blob of `size` bytes at `offset`. A missing or short file is kCorrupt too.
Bitmap readVectorBlob(storage::ObjectStore& store, const std::string& location, int64_t offset, int64_t size);

// Throws kCorrupt.
[[noreturn]] void failVector(std::string_view where, std::string_view reason);

}  // namespace sandur
