#include "table/deletion_vector.h"

#include <libdeflate.h>

#include <limits>

#include "base/error.h"
#include "table/big_endian.h"

namespace sandur {
namespace {

constexpr std::string_view kVectorMagic = "\xd1\xd3\x39\x64";
constexpr size_t kWordBytes = 4;
constexpr uint32_t kMaxBitmapParts = 65536;  // each of 2^32 rows

uint32_t checksumOf(std::string_view bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }

void checkVectorSize(int64_t size, std::string_view where) {
  if (size > kMaxVectorBytes) {
    fail(ErrorCode::kLimit, "The deletion vector in {} is past the limit of {} MiB.", where,
         kMaxVectorBytes >> 20);
  }
}

// Takes a little-endian word off the front of `bytes`.
uint32_t takeWord(std::string_view& bytes, std::string_view where) {
  if (bytes.size() < kWordBytes) failVector(where, "it is cut short");
  const uint32_t word = __builtin_bswap32(readBigEndian32(bytes));
  bytes.remove_prefix(kWordBytes);
  return word;
}

}  // namespace

void failVector(std::string_view where, std::string_view reason) {
  fail(ErrorCode::kCorrupt, "Cannot read the deletion vector in {}: {}.", where, reason);
}

std::string encodeVectorPayload(const Bitmap& rows) {
  Bitmap compact = rows;
  compact.runOptimize();
  compact.shrinkToFit();
  std::string payload(kVectorMagic);
  payload.resize(kVectorMagic.size() + compact.getSizeInBytes(/*portable=*/true));
  compact.write(payload.data() + kVectorMagic.size(), /*portable=*/true);
  return payload;
}

Bitmap decodeVectorPayload(std::string_view payload, std::string_view where) {
  checkVectorSize(std::ssize(payload), where);
  if (!payload.starts_with(kVectorMagic)) failVector(where, "it does not start as a vector does");
  payload.remove_prefix(kVectorMagic.size());

  // CRoaring does not check what it reads, and a malformed bitmap is unsafe to use: so each 32-bit part is
  // checked before the whole is read. It finds the next part by the size that it would write itself.
  std::string_view rest = payload;
  const uint32_t parts = takeWord(rest, where);
  if (takeWord(rest, where) != 0) failVector(where, "its bitmap is damaged");
  if (parts > kMaxBitmapParts) {
    fail(ErrorCode::kLimit, "The deletion vector in {} is past the limit of {} parts.", where,
         kMaxBitmapParts);
  }
  int64_t lastKey = -1;
  for (uint32_t i = 0; i < parts; ++i) {
    const int64_t key = takeWord(rest, where);
    const size_t size = roaring::api::roaring_bitmap_portable_deserialize_size(rest.data(), rest.size());
    auto* part =
        size == 0 ? nullptr : roaring::api::roaring_bitmap_portable_deserialize_safe(rest.data(), size);
    const bool valid = part != nullptr && roaring::api::roaring_bitmap_internal_validate(part, nullptr) &&
                       (i + 1 == parts || roaring::api::roaring_bitmap_portable_size_in_bytes(part) == size);
    roaring::api::roaring_bitmap_free(part);
    if (!valid || key <= lastKey || key > std::numeric_limits<int32_t>::max())
      failVector(where, "its bitmap is damaged");
    lastKey = key;
    rest.remove_prefix(size);
  }
  return Bitmap::readSafe(payload.data(), payload.size());
}

std::string encodeVectorBlob(const Bitmap& rows) {
  const std::string payload = encodeVectorPayload(rows);
  std::string blob;
  appendBigEndian32(blob, payload.size());
  blob += payload;
  appendBigEndian32(blob, checksumOf(payload));
  return blob;
}

Bitmap decodeVectorBlob(std::string_view blob, std::string_view where) {
  if (blob.size() < 2 * kWordBytes || readBigEndian32(blob) != blob.size() - 2 * kWordBytes) {
    failVector(where, "it is not of the recorded length");
  }
  const std::string_view payload = blob.substr(kWordBytes, blob.size() - 2 * kWordBytes);
  if (checksumOf(payload) != readBigEndian32(blob.substr(blob.size() - kWordBytes))) {
    failVector(where, "its checksum does not match");
  }
  return decodeVectorPayload(payload, where);
}

Bitmap readVectorBlob(storage::ObjectStore& store, const std::string& location, int64_t offset,
                      int64_t size) {
  checkVectorSize(size, location);
  std::unique_ptr<storage::ObjectReader> file;
  try {
    file = store.open(location);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    failVector(location, "the file is missing");
  }
  if (offset < 0 || size < 0 || offset > file->info().size - size)
    failVector(location, "the file is cut short");
  std::string blob(size, '\0');
  file->read(offset, blob.data(), blob.size());
  return decodeVectorBlob(blob, location);
}

}  // namespace sandur
