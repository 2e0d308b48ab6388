#include "formats/iceberg/manifest/bounds.h"

#include "base/utf8.h"
#include "formats/iceberg/model/single_value.h"
#include "table/transform.h"

namespace sandur::iceberg {
namespace {

std::string_view boundPrefix(const Type& type, std::string_view bytes, size_t length) {
  if (type.is(TypeKind::kString)) return firstCodePoints(bytes, length);
  return type.is(TypeKind::kBinary) ? bytes.substr(0, length) : bytes;
}

// Raises the last byte that can be raised, and drops those after it. In text, that is the last byte of a
// code point, as long as it stays in its range: then the result is UTF-8 too, and no surrogate.
std::optional<std::string> aboveAllWithPrefix(std::string prefix, bool isText) {
  for (bool endsCodePoint = true; !prefix.empty(); prefix.pop_back()) {
    const auto last = static_cast<uint8_t>(prefix.back());
    if (isText ? endsCodePoint && last != 0x7f && last != 0xbf : last != 0xff) {
      prefix.back() = static_cast<char>(last + 1);
      return prefix;
    }
    endsCodePoint = startsCharacter(prefix.back());
  }
  return std::nullopt;
}

}  // namespace

std::pair<std::optional<std::string>, std::optional<std::string>> boundsToBytes(const Type& type,
                                                                                const Value& lower,
                                                                                const Value& upper,
                                                                                size_t length) {
  if (type.is(TypeKind::kNull) || type.is(TypeKind::kVariant)) return {};
  // Java orders uuids as signed numbers and other readers as bytes, so no range suits both.
  if (type.is(TypeKind::kUuid) && lower != upper) return {};
  // Readers put -0.0 before 0.0, and a bound of zero may stand for both.
  const auto bytesOf = [&](const Value& bound, double zero) {
    return valueToBytes(type, bound == Value::ofDouble(0) ? Value::ofDouble(zero) : bound);
  };
  std::pair<std::optional<std::string>, std::optional<std::string>> bounds;
  if (!lower.isNull() && !lower.isNan()) bounds.first = boundPrefix(type, bytesOf(lower, -0.0), length);
  if (!upper.isNull() && !upper.isNan()) {
    const std::string whole = bytesOf(upper, 0.0);
    const std::string prefix(boundPrefix(type, whole, length));
    bounds.second = prefix == whole ? whole : aboveAllWithPrefix(prefix, type.is(TypeKind::kString));
  }
  return bounds;
}

Value boundFromBytes(const Type& type, const std::optional<std::string>& bytes) {
  return bytes && !type.is(TypeKind::kUuid) ? valueFromBytes(type, *bytes) : Value{};
}

bool mayBeInAnotherUnit(const Type& type, const ColumnStats& stats) {
  if (!type.is(TypeKind::kTimestampTz) && !type.is(TypeKind::kTimestampNtz)) return false;
  if (stats.lower.isNull() || stats.upper.isNull()) return false;
  constexpr int64_t kYear10000Millis = 253'402'300'800'000;
  const auto liesWithin = [&](int64_t limit) {
    return stats.lower.asInt() > -limit && stats.upper.asInt() < limit;
  };
  return liesWithin(kYear10000Millis) || !liesWithin(kYear10000Millis * 1000);
}

}  // namespace sandur::iceberg
