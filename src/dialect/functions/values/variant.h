#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "table/type.h"

// Values in the form of Parquet's VariantEncoding.md.
namespace sandur::dialect {

// Spark's limit for each of a variant's two parts.
constexpr size_t kMaxVariantBytes = 128 << 20;
// As deep as Spark reads JSON.
constexpr int kMaxVariantDepth = 1000;

// The low two bits of a value's first byte.
enum class VariantBasic : uint8_t { kPrimitive, kShortString, kObject, kArray };

// The other six, for a primitive.
enum class VariantTag : uint8_t {
  kNull,
  kTrue,
  kFalse,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kDouble,
  kDecimal4,
  kDecimal8,
  kDecimal16,
  kDate,
  kTimestampTz,
  kTimestampNtz,
  kFloat,
  kBinary,
  kString,
  kTime,
  kTimestampTzNs,
  kTimestampNtzNs,
  kUuid,
};

// A view of a variant, or of a value inside one. Nothing is trusted: each call checks the bytes that it
// reads, and throws MALFORMED_VARIANT.
class Variant {
 public:
  Variant(std::string_view value, std::string_view metadata);
  // Of a Value of the type variant that is not NULL.
  explicit Variant(const Value& held);

  // An object is a kStruct, an array a kList, and an integer of any width a kLong.
  TypeKind kind() const;
  bool isContainer() const { return kind() == TypeKind::kStruct || kind() == TypeKind::kList; }

  struct Scalar {
    Value value;
    Type type;
  };
  // Of any other kind. A decimal comes without the zeros that end its fraction.
  Scalar scalar() const;
  // The value's own bytes, which but for a container's do not depend on the metadata.
  std::string_view bytes() const { return value_; }

  // Empty unless it is an object or an array that has such a member.
  std::optional<Variant> field(std::string_view key) const;
  std::optional<Variant> element(size_t index) const;
  // Of a container, in order. The key of an array's element is empty.
  void forEach(const std::function<void(std::string_view key, const Variant& member)>& visit) const;

 private:
  struct Members;
  Members members() const;
  Variant memberAt(const Members& all, size_t index) const;
  std::string_view keyAt(const Members& all, size_t index) const;

  std::string_view value_;
  std::string_view metadata_;
  int depth_ = 0;
};

// The order of an object's keys. It is Java's, by UTF-16, since Spark searches and checks them so.
bool variantKeyLess(std::string_view a, std::string_view b);

}  // namespace sandur::dialect
