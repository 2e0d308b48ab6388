#include "formats/iceberg/avro/decoder.h"

#include <bit>
#include <cstring>

#include "base/error.h"

namespace sandur::avro {

static_assert(std::endian::native == std::endian::little);

void Decoder::failShort() { fail(ErrorCode::kCorrupt, "it is cut short or damaged"); }

void Decoder::failType() { fail(ErrorCode::kCorrupt, "it holds a value of an unexpected type"); }

void Decoder::failItems() {
  fail(ErrorCode::kLimit, "a list in it is past the limit of {} items", kMaxItems);
}

bool Decoder::boolean(const Schema& type) {
  if (type.kind != Kind::kBoolean) failType();
  return readFixed(1)[0] != 0;
}

double Decoder::floating(const Schema& type) {
  const auto read = [&](auto number) {
    std::memcpy(&number, readFixed(sizeof number).data(), sizeof number);
    return number;
  };
  if (type.kind == Kind::kFloat) return read(0.0F);
  if (type.kind != Kind::kDouble) failType();
  return read(0.0);
}

uint64_t Decoder::readVarint() {
  uint64_t bits = 0;
  for (int shift = 0; shift < 64 && next_ != end_; shift += 7) {
    const auto byte = static_cast<uint8_t>(*next_++);
    bits |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return bits;
  }
  failShort();
}

size_t Decoder::itemCount() {
  auto count = static_cast<uint64_t>(readLong());
  if (static_cast<int64_t>(count) < 0) {
    count = 0 - count;
    readLong();  // the block's size in bytes
  }
  if (count > remaining()) failShort();
  return count;
}

void Decoder::skipVarints(size_t count) {
  // A varint ends at a byte without its high bit, so eight bytes end no more than eight of them.
  while (count >= 8 && remaining() >= 8) {
    uint64_t word = 0;
    std::memcpy(&word, next_, 8);
    count -= ((~word >> 7 & 0x0101010101010101) * 0x0101010101010101) >> 56;
    next_ += 8;
  }
  for (; count > 0; ++next_) {
    if (next_ == end_) failShort();
    count -= static_cast<uint8_t>(*next_) < 0x80 ? 1 : 0;
  }
}

void Decoder::skipItems(const Schema& collection) {
  const Schema& item = collection.item();
  const bool hasKeys = collection.kind == Kind::kMap;
  while (size_t count = itemCount()) {
    if (!hasKeys && item.varints != 0) {
      skipVarints(count * item.varints);
      continue;
    }
    if (!hasKeys && item.takesNoBytes()) continue;
    if (!hasKeys && item.isPlainPair()) {
      for (; count > 0; --count) {
        readLong();
        readBytes();
      }
    }
    for (; count > 0; --count) {
      if (hasKeys) readBytes();
      skip(item);
    }
  }
}

void Decoder::skipOther(const Schema& type) {
  switch (type.kind) {
    case Kind::kBoolean: readFixed(1); break;
    case Kind::kEnum: readLong(); break;
    case Kind::kFloat: readFixed(4); break;
    case Kind::kDouble: readFixed(8); break;
    case Kind::kFixed: readFixed(type.size); break;
    case Kind::kArray:
    case Kind::kMap: skipItems(type); break;
    case Kind::kRecord:
      for (const Schema::Member& field : type.members) skip(*field.type);
      break;
    case Kind::kUnion:
      if (const Schema* branch = present(type)) skip(*branch);
      break;
    default: break;
  }
}

}  // namespace sandur::avro
