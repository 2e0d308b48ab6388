#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sandur::avro {

// Writes Avro's binary encoding. A record is its fields, one after the other.
class Encoder {
 public:
  void writeLong(int64_t value) {
    uint64_t bits = (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
    for (; bits >= 0x80; bits >>= 7) bytes_.push_back(static_cast<char>(bits | 0x80));
    bytes_.push_back(static_cast<char>(bits));
  }
  void writeBoolean(bool value) { bytes_.push_back(value ? 1 : 0); }
  // Also for the little-endian bytes of a float or a double.
  void writeFixed(std::string_view bytes) { bytes_.append(bytes); }
  void writeBytes(std::string_view bytes) {
    writeLong(static_cast<int64_t>(bytes.size()));
    writeFixed(bytes);
  }

  // Chooses the branch of a union of null and one other type, and returns `isPresent`.
  bool writePresence(bool isPresent) {
    writeLong(isPresent ? 1 : 0);
    return isPresent;
  }
  void writeOptional(std::optional<int64_t> value) {
    if (writePresence(value.has_value())) writeLong(*value);
  }
  void writeOptional(const std::optional<std::string>& value) {
    if (writePresence(value.has_value())) writeBytes(*value);
  }

  // An array or null. `writeItems` writes `count` of them.
  template <typename WriteItems>
  void writeOptionalArray(size_t count, bool nullIfEmpty, WriteItems writeItems) {
    if (!writePresence(count > 0 || !nullIfEmpty)) return;
    if (count > 0) {
      writeLong(static_cast<int64_t>(count));
      writeItems();
    }
    writeLong(0);
  }

  std::string& bytes() { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace sandur::avro
