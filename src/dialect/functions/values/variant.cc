#include "dialect/functions/values/variant.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.h"
#include "base/utf8.h"
#include "dialect/functions/values/decimal.h"
#include "dialect/functions/values/value_of.h"

namespace sandur::dialect {
namespace {

void requireWellFormed(bool wellFormed) {
  if (!wellFormed) fail("MALFORMED_VARIANT"_class, "The bytes of a variant are damaged");
}

std::string_view variantBytesAt(std::string_view bytes, size_t start, size_t size) {
  requireWellFormed(start <= bytes.size() && size <= bytes.size() - start);
  return bytes.substr(start, size);
}

size_t unsignedAt(std::string_view bytes, size_t start, size_t width) {
  uint32_t number = 0;
  std::memcpy(&number, variantBytesAt(bytes, start, width).data(), width);
  return number;
}

Int128 signedOf(std::string_view bytes) {
  Int128 number = (bytes.back() & 0x80) != 0 ? -1 : 0;
  std::memcpy(&number, bytes.data(), bytes.size());
  return number;
}

VariantBasic basicOf(std::string_view value) { return static_cast<VariantBasic>(value[0] & 3); }
unsigned headerOf(std::string_view value) { return static_cast<uint8_t>(value[0]) >> 2; }

struct PrimitiveForm {
  TypeKind kind;
  int8_t width;  // of what follows the first byte; -1 where four bytes give it
};

PrimitiveForm primitiveFormOf(std::string_view value) {
  using enum TypeKind;
  // In the order of VariantTag.
  constexpr PrimitiveForm kForms[] = {
      {kNull, 0},          {kBoolean, 0},        {kBoolean, 0}, {kLong, 1},    {kLong, 2},     {kLong, 4},
      {kLong, 8},          {kDouble, 8},         {kDecimal, 5}, {kDecimal, 9}, {kDecimal, 17}, {kDate, 4},
      {kTimestampTz, 8},   {kTimestampNtz, 8},   {kFloat, 4},   {kBinary, -1}, {kString, -1},  {kTime, 8},
      {kTimestampTzNs, 8}, {kTimestampNtzNs, 8}, {kUuid, 16}};
  if (headerOf(value) >= std::size(kForms))
    fail("UNKNOWN_PRIMITIVE_TYPE_IN_VARIANT"_class, "A variant holds the unknown type {}", headerOf(value));
  return kForms[headerOf(value)];
}

Variant::Scalar trimmedDecimal(std::string_view bytes) {
  int scale = static_cast<uint8_t>(bytes[0]);
  Int128 unscaled = signedOf(bytes.substr(1));
  const Int128 limit = tenToThe(kMaxDecimalDigits);
  requireWellFormed(scale <= kMaxDecimalDigits && unscaled > -limit && unscaled < limit);
  for (; scale > 0 && unscaled % 10 == 0; --scale) unscaled /= 10;
  int precision = std::max(scale, 1);
  while (unscaled >= tenToThe(precision) || -unscaled >= tenToThe(precision)) ++precision;
  return {valueOf(unscaled), Type::decimal(precision, scale)};
}

std::string_view heldPart(const Value& held, size_t part) {
  requireWellFormed(!held.items()[part].isNull());
  return held.items()[part].asString();
}

}  // namespace

// Where the tables of a container start, and how wide their entries are.
struct Variant::Members {
  size_t count = 0;
  size_t idWidth = 0;
  size_t offsetWidth = 0;
  size_t ids = 0;
  size_t offsets = 0;
  size_t data = 0;
};

Variant::Variant(std::string_view value, std::string_view metadata) : value_(value), metadata_(metadata) {
  constexpr char kVersion = 1;
  requireWellFormed(!value.empty() && !metadata.empty() && (metadata[0] & 0x0F) == kVersion);
  size_t size = 1 + headerOf(value);
  if (basicOf(value) == VariantBasic::kPrimitive) {
    const int width = primitiveFormOf(value).width;
    size = width < 0 ? 5 + unsignedAt(value, 1, 4) : 1 + width;
  } else if (basicOf(value) != VariantBasic::kShortString) {
    const Members all = members();
    size = all.data + unsignedAt(value, all.data - all.offsetWidth, all.offsetWidth);
  }
  value_ = variantBytesAt(value, 0, size);
}

Variant::Variant(const Value& held) : Variant(heldPart(held, 0), heldPart(held, 1)) {}

TypeKind Variant::kind() const {
  switch (basicOf(value_)) {
    case VariantBasic::kShortString: return TypeKind::kString;
    case VariantBasic::kObject: return TypeKind::kStruct;
    case VariantBasic::kArray: return TypeKind::kList;
    default: return primitiveFormOf(value_).kind;
  }
}

Variant::Scalar Variant::scalar() const {
  using enum TypeKind;
  const Type type = Type::of(kind());
  const std::string_view rest = value_.substr(1);
  switch (type.kind) {
    case kNull: return {};
    case kBoolean: return {valueOf(headerOf(value_) == static_cast<unsigned>(VariantTag::kTrue)), type};
    case kFloat: return {valueOf(double{std::bit_cast<float>(static_cast<int32_t>(signedOf(rest)))}), type};
    case kDouble: return {valueOf(std::bit_cast<double>(static_cast<int64_t>(signedOf(rest)))), type};
    case kDecimal: return trimmedDecimal(rest);
    case kString: {
      const std::string_view text = rest.substr(basicOf(value_) == VariantBasic::kShortString ? 0 : 4);
      return {isValidUtf8(text) ? valueOf(text) : valueOf(replaceInvalidUtf8(text)), type};
    }
    case kBinary: return {valueOf(rest.substr(4)), type};
    case kUuid: return {valueOf(rest), type};
    default: return {valueOf(static_cast<int64_t>(signedOf(rest))), type};
  }
}

Variant::Members Variant::members() const {
  const unsigned header = headerOf(value_);
  const bool isObject = basicOf(value_) == VariantBasic::kObject;
  const size_t countWidth = (header & (isObject ? 16 : 4)) != 0 ? 4 : 1;
  Members all{.count = unsignedAt(value_, 1, countWidth),
              .idWidth = isObject ? (header >> 2 & 3) + 1 : 0,
              .offsetWidth = (header & 3) + 1,
              .ids = 1 + countWidth};
  all.offsets = all.ids + all.count * all.idWidth;
  all.data = all.offsets + (all.count + 1) * all.offsetWidth;
  return all;
}

Variant Variant::memberAt(const Members& all, size_t index) const {
  const size_t start = all.data + unsignedAt(value_, all.offsets + index * all.offsetWidth, all.offsetWidth);
  requireWellFormed(start < value_.size());
  if (depth_ >= kMaxVariantDepth)
    fail(ErrorCode::kLimit, "A variant nests more than {} deep", kMaxVariantDepth);
  Variant member(value_.substr(start), metadata_);
  member.depth_ = depth_ + 1;
  return member;
}

std::string_view Variant::keyAt(const Members& all, size_t index) const {
  const size_t id = unsignedAt(value_, all.ids + index * all.idWidth, all.idWidth);
  const size_t width = (static_cast<uint8_t>(metadata_[0]) >> 6) + 1;
  const size_t count = unsignedAt(metadata_, 1, width);
  requireWellFormed(id < count);
  const size_t start = unsignedAt(metadata_, 1 + (id + 1) * width, width);
  const size_t end = unsignedAt(metadata_, 1 + (id + 2) * width, width);
  return variantBytesAt(metadata_, 1 + (count + 2) * width + start, end - start);
}

std::optional<Variant> Variant::field(std::string_view key) const {
  constexpr size_t kFewKeys = 32;
  if (basicOf(value_) != VariantBasic::kObject) return std::nullopt;
  const Members all = members();
  size_t first = 0;
  size_t end = all.count;
  // Writers order other keys by UTF-8 or by UTF-16.
  for (const bool searches = end > kFewKeys && isAscii(key); searches && end - first > 1;) {
    const size_t middle = (first + end) / 2;
    (key < keyAt(all, middle) ? end : first) = middle;
  }
  for (; first < end; ++first) {
    if (keyAt(all, first) == key) return memberAt(all, first);
  }
  return std::nullopt;
}

std::optional<Variant> Variant::element(size_t index) const {
  if (basicOf(value_) != VariantBasic::kArray) return std::nullopt;
  const Members all = members();
  return index < all.count ? std::optional(memberAt(all, index)) : std::nullopt;
}

void Variant::forEach(const std::function<void(std::string_view, const Variant&)>& visit) const {
  const Members all = members();
  // Members that shared their bytes could make a small variant stand for a vast one.
  size_t used = all.data;
  for (size_t i = 0; i < all.count; ++i) {
    const Variant member = memberAt(all, i);
    const std::string_view key = all.idWidth > 0 ? keyAt(all, i) : std::string_view();
    used += member.value_.size();
    requireWellFormed(used <= value_.size() && isValidUtf8(key));
    visit(key, member);
  }
}

bool variantKeyLess(std::string_view a, std::string_view b) {
  const auto [left, right] = std::ranges::mismatch(a, b);
  if (left == a.end() || right == b.end()) return right != b.end();
  // UTF-16 puts U+E000 to U+FFFF, whose first bytes these are, after all others.
  const auto rank = [](uint8_t byte) { return byte == 0xEE || byte == 0xEF ? byte + 0x100 : byte; };
  return rank(*left) < rank(*right);
}

}  // namespace sandur::dialect
