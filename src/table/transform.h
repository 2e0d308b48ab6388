#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/utf8.h"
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

}  // namespace sandur
