#include "formats/delta/deletion_vector.h"

#include "base/error.h"
#include "base/ids.h"
#include "formats/delta/paths.h"
#include "storage/location.h"
#include "table/deletion_vector.h"
#include "table/value_text.h"

namespace sandur::delta {
namespace {

constexpr std::string_view kZ85Digits =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
constexpr size_t kEncodedUuidSize = 20;
constexpr char kVectorFileVersion = 1;
constexpr int64_t kFramingBytes = 8;  // the length before a vector and the checksum after it

// Every four bytes, as a big-endian number, become five digits.
std::string encodeZ85(std::string_view bytes) {
  std::string text;
  for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
    uint32_t word = 0;
    for (const char byte : bytes.substr(0, 4)) word = word << 8 | static_cast<unsigned char>(byte);
    for (uint32_t place = 85 * 85 * 85 * 85; place > 0; place /= 85) text += kZ85Digits[word / place % 85];
  }
  return text;
}

std::optional<std::string> decodeZ85(std::string_view text) {
  if (text.size() % 5 != 0) return std::nullopt;
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(5)) {
    uint64_t word = 0;
    for (const char digit : text.substr(0, 5)) {
      const size_t value = kZ85Digits.find(digit);
      if (value == std::string_view::npos) return std::nullopt;
      word = word * 85 + value;
    }
    if (word > UINT32_MAX) return std::nullopt;
    for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(word >> shift);
  }
  return bytes;
}

std::string vectorFilePath(std::string_view prefix, std::string_view uuidBytes) {
  return fmt::format("{}{}deletion_vector_{}.bin", prefix, prefix.empty() ? "" : "/", formatUuid(uuidBytes));
}

[[noreturn]] void failOnDescriptor(std::string_view table, const DeletionVector& vector) {
  fail(ErrorCode::kCorrupt,
       "The Delta log of {} is damaged: '{}' is no deletion vector. Restore it from a copy.", table,
       vector.pathOrInlineDv.substr(0, 100));
}

}  // namespace

std::optional<std::string> vectorLocation(std::string_view table, const DeletionVector& vector) {
  if (vector.storageType == 'i') return std::nullopt;
  const std::string_view text = vector.pathOrInlineDv;
  if (vector.storageType == 'p') return resolvePath(table, text);
  if (text.size() < kEncodedUuidSize) failOnDescriptor(table, vector);
  const size_t prefixSize = text.size() - kEncodedUuidSize;
  const std::optional<std::string> uuid = decodeZ85(text.substr(prefixSize));
  if (!uuid) failOnDescriptor(table, vector);
  return storage::normalize(storage::child(table, vectorFilePath(text.substr(0, prefixSize), *uuid)));
}

Bitmap readVector(storage::ObjectStore& store, std::string_view table, const DeletionVector& vector) {
  const std::optional<std::string> file = vectorLocation(table, vector);
  const std::string where = file.value_or(fmt::format("the Delta log of {}", table));
  Bitmap positions;
  if (file) {
    const int64_t size = std::min(vector.sizeInBytes, INT64_MAX - kFramingBytes) + kFramingBytes;
    positions = readVectorBlob(store, *file, vector.offset.value_or(0), size);
  } else {
    const std::optional<std::string> padded = decodeZ85(vector.pathOrInlineDv);
    if (!padded || std::ssize(*padded) < vector.sizeInBytes) failOnDescriptor(table, vector);
    positions = decodeVectorPayload(std::string_view(*padded).substr(0, vector.sizeInBytes), where);
  }
  if (std::cmp_not_equal(positions.cardinality(), vector.cardinality)) {
    fail(ErrorCode::kCorrupt,
         "A deletion vector in {} is damaged: it holds {} rows, and the log says {}. Restore it from a copy.",
         where, positions.cardinality(), vector.cardinality);
  }
  return positions;
}

VectorFileWriter::VectorFileWriter(std::string prefix, std::string uuidBytes)
    : prefix_(std::move(prefix)), uuidBytes_(std::move(uuidBytes)), bytes_(1, kVectorFileVersion) {}

DeletionVector VectorFileWriter::add(const Bitmap& positions) {
  const std::string blob = encodeVectorBlob(positions);
  const int64_t offset = std::ssize(bytes_);
  if (offset + std::ssize(blob) > INT32_MAX) {
    fail(ErrorCode::kLimit, "The deletion vectors of one Delta version pass 2 GiB. Compact the table first.");
  }
  bytes_ += blob;
  return {.storageType = 'u',
          .pathOrInlineDv = prefix_ + encodeZ85(uuidBytes_),
          .offset = offset,
          .sizeInBytes = std::ssize(blob) - kFramingBytes,
          .cardinality = static_cast<int64_t>(positions.cardinality())};
}

std::string VectorFileWriter::relativePath() const { return vectorFilePath(prefix_, uuidBytes_); }

void VectorFileWriter::write(storage::ObjectStore& store, std::string_view table) const {
  if (!empty()) store.put(storage::child(table, relativePath()), bytes_);
}

}  // namespace sandur::delta
