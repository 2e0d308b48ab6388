#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace sandur::avro {

inline constexpr size_t kMaxSchemaBytes = size_t{1} << 20;
inline constexpr int kMaxSchemaDepth = 32;
inline constexpr int kNoFieldId = -1;

enum class Kind : uint8_t {
  kNull,
  kBoolean,
  kInt,
  kLong,
  kEnum,
  kFloat,
  kDouble,
  kBytes,
  kString,
  kFixed,
  kRecord,
  kArray,
  kMap,
  kUnion,
};

// As much of a type as decoding needs.
struct Schema {
  struct Member {
    int fieldId = kNoFieldId;
    std::shared_ptr<const Schema> type;
  };

  Kind kind = Kind::kNull;
  size_t size = 0;  // of a fixed
  // A union's branches, the one type of an array's items or a map's values, or a record's fields. Fields
  // that take no bytes are left out, so that decoding always advances.
  std::vector<Member> members;
  size_t varints = 0;  // how many integers a value is, if it is nothing else
  int depth = 1;

  const Schema& item() const { return *members.front().type; }
  // A record of an int, and a long or bytes.
  bool isPlainPair() const {
    return kind == Kind::kRecord && members.size() == 2 && members[0].type->kind == Kind::kInt &&
           (members[1].type->kind == Kind::kLong || members[1].type->kind == Kind::kBytes);
  }
  bool takesNoBytes() const {
    return kind == Kind::kNull || (kind == Kind::kFixed && size == 0) ||
           (kind == Kind::kRecord && members.empty());
  }
};

// Throws kCorrupt, also for a recursive type, and kLimit.
std::shared_ptr<const Schema> parseSchema(std::string_view json);

}  // namespace sandur::avro
