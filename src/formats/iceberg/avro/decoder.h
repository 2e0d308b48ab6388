#pragma once

#include <cstdint>
#include <string_view>

#include "formats/iceberg/avro/schema.h"

namespace sandur::avro {

// Reads Avro's binary encoding from bytes that outlive it. Every method throws kCorrupt rather than read
// past their end, or read a value as another type than the schema gives it.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes = {}) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  size_t remaining() const { return end_ - next_; }

  int64_t readLong() {
    const bool isOneByte = next_ != end_ && static_cast<uint8_t>(*next_) < 0x80;
    const uint64_t bits = isOneByte ? static_cast<uint8_t>(*next_++) : readVarint();
    return static_cast<int64_t>((bits >> 1) ^ (0 - (bits & 1)));
  }

  std::string_view readFixed(size_t size) {
    if (size > remaining()) failShort();
    next_ += size;
    return {next_ - size, size};
  }

  std::string_view readBytes() { return readFixed(static_cast<size_t>(readLong())); }

  // The type of the next value, which for a union is read from the data; null when the value is null.
  const Schema* present(const Schema& type) {
    const Schema* actual = &type;
    if (type.kind == Kind::kUnion) {
      const auto branch = static_cast<size_t>(readLong());
      if (branch >= type.members.size()) failType();
      actual = type.members[branch].type.get();
    }
    return actual->kind == Kind::kNull ? nullptr : actual;
  }

  // These take what present() gave.
  int64_t integer(const Schema& type) {
    if (type.kind != Kind::kInt && type.kind != Kind::kLong) failType();
    return readLong();
  }
  int smallInteger(const Schema& type) {
    const int64_t value = integer(type);
    if (value != static_cast<int>(value)) failType();
    return static_cast<int>(value);
  }
  bool boolean(const Schema& type);
  double floating(const Schema& type);
  // Of bytes, a string or a fixed.
  std::string_view bytes(const Schema& type) {
    if (type.kind == Kind::kFixed) return readFixed(type.size);
    if (type.kind != Kind::kBytes && type.kind != Kind::kString) failType();
    return readBytes();
  }

  // Calls read(field id, type) for each field that is not null. It must consume the value.
  template <typename Read>
  void forEachField(const Schema& record, Read read) {
    if (record.kind != Kind::kRecord) failType();
    for (const Schema::Member& field : record.members) {
      if (const Schema* type = present(*field.type)) read(field.fieldId, *type);
    }
  }

  // Calls read(type) for each item that is not null. It must consume the value.
  template <typename Read>
  void forEachItem(const Schema& array, Read read) {
    if (array.kind != Kind::kArray) failType();
    size_t total = 0;
    while (size_t count = itemCount()) {
      total += count;
      if (total > kMaxItems) failItems();
      for (; count > 0; --count) {
        if (const Schema* type = present(array.item())) read(*type);
      }
    }
  }

  // For an array of records of an int and a value, which is how Iceberg writes a map. Calls read(key, type)
  // for each value that is not null and whose key is wanted. It must consume the value.
  template <typename Wanted, typename Read>
  void forEachPair(const Schema& array, Wanted wanted, Read read) {
    const auto readAny = [&](const Schema& pair) {
      if (pair.kind != Kind::kRecord || pair.members.size() != 2) failType();
      const Schema* keyType = present(*pair.members[0].type);
      if (keyType == nullptr) failType();
      const int key = smallInteger(*keyType);
      const Schema* value = present(*pair.members[1].type);
      if (value != nullptr) wanted(key) ? read(key, *value) : skip(*value);
    };
    if (array.kind != Kind::kArray || !array.item().isPlainPair()) return forEachItem(array, readAny);
    const Schema& value = *array.item().members[1].type;
    const bool isBytes = value.kind == Kind::kBytes;
    size_t total = 0;
    while (size_t count = itemCount()) {
      total += count;
      if (total > kMaxItems) failItems();
      for (; count > 0; --count) {
        const int64_t key = readLong();
        if (key != static_cast<int>(key)) failType();
        if (wanted(static_cast<int>(key))) {
          read(static_cast<int>(key), value);
        } else if (const int64_t size = readLong(); isBytes) {
          readFixed(static_cast<size_t>(size));
        }
      }
    }
  }

  void skip(const Schema& type) {
    if (type.kind == Kind::kLong || type.kind == Kind::kInt) {
      readLong();
    } else if (type.kind == Kind::kBytes || type.kind == Kind::kString) {
      readBytes();
    } else {
      skipOther(type);
    }
  }

  [[noreturn]] static void failType();

  // In an array that is read rather than skipped.
  static constexpr size_t kMaxItems = 100'000;

 private:
  [[noreturn]] static void failShort();
  [[noreturn]] static void failItems();

  uint64_t readVarint();
  // The number of items in the next block of an array or a map; 0 at its end.
  size_t itemCount();
  void skipOther(const Schema& type);
  void skipItems(const Schema& collection);
  void skipVarints(size_t count);

  const char* next_;
  const char* end_;
};

}  // namespace sandur::avro
