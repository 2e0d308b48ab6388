#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sandur::avro {

enum class Codec : uint8_t { kNull, kDeflate, kSnappy, kZstandard };

// As a file's header spells it. Throws kUnsupported for another codec.
Codec codecNamed(std::string_view name);
std::string_view codecName(Codec codec);

std::string compress(Codec codec, std::string_view bytes);

// The result lies in `buffer`, which is kept to save allocations, or is `bytes` itself. Throws kCorrupt,
// or kLimit when it would be longer than `limit`.
std::string_view decompress(Codec codec, std::string_view bytes, size_t limit, std::string& buffer);

bool isGzip(std::string_view bytes);
std::string gzip(std::string_view bytes);
std::string gunzip(std::string_view bytes, size_t limit);

uint32_t crc32(std::string_view bytes);

}  // namespace sandur::avro
