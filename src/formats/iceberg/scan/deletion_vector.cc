#include "formats/iceberg/scan/deletion_vector.h"

#include <limits>

#include "base/error.h"
#include "formats/iceberg/avro/codec.h"
#include "formats/iceberg/model/json.h"

namespace sandur::iceberg {
namespace {

constexpr std::string_view kVectorMagic = "\xd1\xd3\x39\x64";
constexpr std::string_view kPuffinMagic = "PFA1";
constexpr int kRowPositionFieldId = 2147483645;
constexpr size_t kWordBytes = 4;
constexpr uint32_t kMaxBitmapParts = 65536;  // each of 2^32 rows

[[noreturn]] void failVector(std::string_view where, std::string_view reason) {
  fail(ErrorCode::kCorrupt, "Cannot read the deletion vector in {}: {}.", where, reason);
}

void checkVectorSize(int64_t size, std::string_view where) {
  if (size > kMaxVectorBytes) {
    fail(ErrorCode::kLimit, "The deletion vector in {} is past the limit of {} MiB.", where,
         kMaxVectorBytes >> 20);
  }
}

// Takes a little-endian word off the front of `bytes`.
uint32_t takeWord(std::string_view& bytes, std::string_view where) {
  if (bytes.size() < kWordBytes) failVector(where, "it is cut short");
  const uint32_t word = __builtin_bswap32(avro::readBigEndian(bytes));
  bytes.remove_prefix(kWordBytes);
  return word;
}

void writeBlobDescription(JsonWriter& out, const DataFile& vector) {
  out.beginObject().key("type").string("deletion-vector-v1");
  out.key("fields").beginArray().number(kRowPositionFieldId).endArray();
  out.key("snapshot-id").number(-1).key("sequence-number").number(-1);
  out.key("offset").number(*vector.contentOffset).key("length").number(*vector.contentSize);
  out.key("properties").beginObject().key("referenced-data-file").string(*vector.referencedDataFile);
  out.key("cardinality").string(std::to_string(vector.recordCount)).endObject().endObject();
}

std::string puffinFooter(const std::vector<DataFile>& vectors) {
  JsonWriter out;
  out.beginObject().key("blobs").array(vectors,
                                       [&](const DataFile& vector) { writeBlobDescription(out, vector); });
  out.key("properties").beginObject().key("created-by").string("Sandur").endObject().endObject();
  const std::string payload = out.take();
  std::string footer = std::string(kPuffinMagic) + payload;
  avro::appendBigEndian(footer, __builtin_bswap32(static_cast<uint32_t>(payload.size())));
  footer.append(kWordBytes, '\0');  // the flags
  return footer.append(kPuffinMagic);
}

}  // namespace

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
  avro::appendBigEndian(blob, payload.size());
  blob += payload;
  avro::appendBigEndian(blob, avro::crc32(payload));
  return blob;
}

Bitmap decodeVectorBlob(std::string_view blob, std::string_view where) {
  if (blob.size() < 2 * kWordBytes || avro::readBigEndian(blob) != blob.size() - 2 * kWordBytes) {
    failVector(where, "it is not of the recorded length");
  }
  const std::string_view payload = blob.substr(kWordBytes, blob.size() - 2 * kWordBytes);
  if (avro::crc32(payload) != avro::readBigEndian(blob.substr(blob.size() - kWordBytes))) {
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

Bitmap readDeletionVector(const Table& table, const DataFile& vector) {
  const std::string location = table.resolvePath(vector.path);
  Bitmap rows = readVectorBlob(*table.store, location, vector.contentOffset.value_or(-1),
                               vector.contentSize.value_or(-1));
  if (rows.cardinality() != vector.recordCount) {
    failVector(location, fmt::format("it has {} rows, and its manifest says {}", rows.cardinality(),
                                     vector.recordCount));
  }
  return rows;
}

std::vector<DataFile> writeDeletionVectors(storage::ObjectStore& store, const std::string& location,
                                           const std::vector<NewVector>& vectors) {
  std::string bytes(kPuffinMagic);
  std::vector<DataFile> written;
  for (const auto& [dataFile, rows] : vectors) {
    const std::string blob = encodeVectorBlob(rows);
    written.push_back({.content = FileContent::kPositionDeletes,
                       .format = FileFormat::kPuffin,
                       .path = location,
                       .specId = dataFile->specId,
                       .partition = dataFile->partition,
                       .recordCount = static_cast<int64_t>(rows.cardinality()),
                       .referencedDataFile = dataFile->path,
                       .contentOffset = std::ssize(bytes),
                       .contentSize = std::ssize(blob)});
    bytes += blob;
  }
  bytes += puffinFooter(written);
  for (DataFile& file : written) file.sizeInBytes = std::ssize(bytes);
  store.put(location, bytes);
  return written;
}

}  // namespace sandur::iceberg
