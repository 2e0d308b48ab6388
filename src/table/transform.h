#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "table/type.h"

namespace sandur {

// How a partition or sort value derives from a column's value.
struct Transform {
  enum class Kind : uint8_t { kIdentity, kBucket, kTruncate, kYear, kMonth, kDay, kHour, kVoid, kUnknown };

  Kind kind = Kind::kIdentity;
  int parameter = 0;        // the number of buckets, or the width
  std::string unknownName;  // the spelling of a kUnknown, which can be read but not applied

  // Takes the spelling in table metadata, such as "day" or "bucket[16]". Any other text is kUnknown.
  static Transform parse(std::string_view text);
  std::string name() const;

  bool is(Kind other) const { return kind == other; }
  bool accepts(const Type& source) const;
  // That of kUnknown is string.
  Type resultType(const Type& source) const;
  // NULL gives NULL. Throws kUnsupported unless it accepts `source`.
  Value apply(const Type& source, const Value& value) const;

  bool operator==(const Transform& other) const = default;
};

// The 32-bit Murmur3 hash, seeded with 0, that buckets are made from.
int32_t murmur3(std::string_view bytes);

// The first `count` code points of UTF-8 text.
std::string_view firstCodePoints(std::string_view text, size_t count);

}  // namespace sandur
