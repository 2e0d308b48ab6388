#include "formats/iceberg/avro/codec.h"

#include <libdeflate.h>
#include <snappy.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

#include "base/error.h"
#include "table/big_endian.h"

namespace sandur::avro {
namespace {

constexpr std::array<std::string_view, 4> kCodecNames = {"null", "deflate", "snappy", "zstandard"};
constexpr size_t kChecksumBytes = 4;
// Writers end a block once it has passed 64,000 bytes.
constexpr size_t kUsualBlockBytes = 72'000;

[[noreturn]] void failToInflate() { fail(ErrorCode::kCorrupt, "its compressed data is damaged"); }

[[noreturn]] void failInflatedSize(size_t limit) {
  fail(ErrorCode::kLimit, "its compressed data inflates past the limit of {} MiB", limit >> 20);
}

// Calls `attempt`, which gives the size of its output, with a larger buffer until that suffices.
template <typename Attempt>
std::string_view inflateGrowing(size_t inputSize, size_t limit, std::string& buffer, Attempt attempt) {
  size_t size = std::max(buffer.size(), std::max(inputSize * 4, kUsualBlockBytes));
  while (true) {
    size = std::min(size, limit);
    if (buffer.size() < size) buffer.assign(size, '\0');
    if (const std::optional<size_t> used = attempt(buffer.data(), size)) return {buffer.data(), *used};
    if (size == limit) failInflatedSize(limit);
    size *= 4;
  }
}

template <typename Inflate>
std::string_view inflateWith(Inflate inflate, std::string_view bytes, size_t limit, std::string& buffer) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!state) throw std::bad_alloc();
  return inflateGrowing(bytes.size(), limit, buffer, [&](char* out, size_t size) -> std::optional<size_t> {
    size_t used = 0;
    const libdeflate_result result = inflate(state.get(), bytes.data(), bytes.size(), out, size, &used);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) return std::nullopt;
    if (result != LIBDEFLATE_SUCCESS) failToInflate();
    return used;
  });
}

template <typename Deflate>
std::string deflateWith(Deflate deflate, std::string_view bytes) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> state(
      libdeflate_alloc_compressor(3), libdeflate_free_compressor);
  if (!state) throw std::bad_alloc();
  std::string out(libdeflate_gzip_compress_bound(state.get(), bytes.size()), '\0');
  out.resize(deflate(state.get(), bytes.data(), bytes.size(), out.data(), out.size()));
  return out;
}

std::string_view inflateSnappy(std::string_view bytes, size_t limit, std::string& buffer) {
  if (bytes.size() < kChecksumBytes) failToInflate();
  const size_t stored = bytes.size() - kChecksumBytes;
  size_t size = 0;
  if (!snappy::GetUncompressedLength(bytes.data(), stored, &size)) failToInflate();
  if (size > limit) failInflatedSize(limit);
  if (!snappy::Uncompress(bytes.data(), stored, &buffer)) failToInflate();
  if (crc32(buffer) != readBigEndian32(bytes.substr(stored))) failToInflate();
  return buffer;
}

std::string_view inflateZstandard(std::string_view bytes, size_t limit, std::string& buffer) {
  return inflateGrowing(bytes.size(), limit, buffer, [&](char* out, size_t size) -> std::optional<size_t> {
    const size_t used = ZSTD_decompress(out, size, bytes.data(), bytes.size());
    if (ZSTD_getErrorCode(used) == ZSTD_error_dstSize_tooSmall) return std::nullopt;
    if (ZSTD_isError(used) != 0) failToInflate();
    return used;
  });
}

}  // namespace

Codec codecNamed(std::string_view name) {
  const auto* found = std::ranges::find(kCodecNames, name);
  if (found == kCodecNames.end()) {
    fail(ErrorCode::kUnsupported, "its Avro codec {:?} is not null, deflate, snappy or zstandard",
         name.substr(0, 40));
  }
  return static_cast<Codec>(found - kCodecNames.begin());
}

std::string_view codecName(Codec codec) { return kCodecNames.at(static_cast<size_t>(codec)); }

std::string compress(Codec codec, std::string_view bytes) {
  std::string out;
  switch (codec) {
    case Codec::kNull: return std::string(bytes);
    case Codec::kDeflate: return deflateWith(libdeflate_deflate_compress, bytes);
    case Codec::kSnappy:
      snappy::Compress(bytes.data(), bytes.size(), &out);
      appendBigEndian32(out, crc32(bytes));
      break;
    case Codec::kZstandard:
      out.resize(ZSTD_compressBound(bytes.size()));
      out.resize(ZSTD_compress(out.data(), out.size(), bytes.data(), bytes.size(), 1));
      break;
  }
  return out;
}

std::string_view decompress(Codec codec, std::string_view bytes, size_t limit, std::string& buffer) {
  switch (codec) {
    case Codec::kDeflate: return inflateWith(libdeflate_deflate_decompress, bytes, limit, buffer);
    case Codec::kSnappy: return inflateSnappy(bytes, limit, buffer);
    case Codec::kZstandard: return inflateZstandard(bytes, limit, buffer);
    case Codec::kNull: break;
  }
  return bytes;
}

bool isGzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

std::string gzip(std::string_view bytes) { return deflateWith(libdeflate_gzip_compress, bytes); }

std::string gunzip(std::string_view bytes, size_t limit) {
  std::string buffer;
  buffer.resize(inflateWith(libdeflate_gzip_decompress, bytes, limit, buffer).size());
  return buffer;
}

uint32_t crc32(std::string_view bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }

}  // namespace sandur::avro
