#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace sandur {

// What becomes of the bytes after the last whole word.
enum class Murmur3Tail : uint8_t {
  kStandard,  // Iceberg's buckets, and Scala's library
  kSpark,     // hash() takes each as a signed word of its own (Murmur3_x86_32.hashUnsafeBytes)
};

// MurmurHash3's x86 variant of 32 bits.
inline uint32_t murmur3(std::string_view bytes, uint32_t seed = 0,
                        Murmur3Tail tail = Murmur3Tail::kStandard) {
  uint32_t hash = seed;
  const auto scrambled = [](uint32_t word) { return std::rotl(word * 0xcc9e2d51U, 15) * 0x1b873593U; };
  const auto mix = [&](uint32_t word) { hash = std::rotl(hash ^ scrambled(word), 13) * 5 + 0xe6546b64U; };
  size_t at = 0;
  for (uint32_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, bytes.data() + at, sizeof word);
    mix(word);
  }
  if (tail == Murmur3Tail::kSpark) {
    for (const char byte : bytes.substr(at)) mix(static_cast<uint32_t>(static_cast<int8_t>(byte)));
  } else if (at < bytes.size()) {
    uint32_t word = 0;
    std::memcpy(&word, bytes.data() + at, bytes.size() - at);
    hash ^= scrambled(word);
  }
  hash ^= static_cast<uint32_t>(bytes.size());
  hash = (hash ^ hash >> 16) * 0x85ebca6bU;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
  return hash ^ hash >> 16;
}

}  // namespace sandur
