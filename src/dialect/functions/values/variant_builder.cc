#include "dialect/functions/values/variant_builder.h"

#include <algorithm>
#include <bit>
#include <span>

#include "base/error.h"
#include "dialect/functions/types.h"
#include "dialect/functions/values/value_of.h"

namespace sandur::dialect {
namespace {

// The fewest bytes that hold the number.
unsigned offsetWidthFor(size_t number) {
  return std::max((static_cast<int>(std::bit_width(number)) + 7) / 8, 1);
}

void appendOffset(std::string& out, size_t number, size_t width) {
  out.append(reinterpret_cast<const char*>(&number), width);
}

char firstByteOf(VariantBasic basic, size_t header) {
  return static_cast<char>(header << 2 | static_cast<size_t>(basic));
}

void checkVariantSize(size_t bytes) {
  if (bytes > kMaxVariantBytes)
    fail("VARIANT_SIZE_LIMIT"_class, "A variant cannot be larger than {} MiB", kMaxVariantBytes >> 20);
}

}  // namespace

void VariantBuilder::addTagged(VariantTag tag, const void* bytes, size_t size) {
  value_ += firstByteOf(VariantBasic::kPrimitive, static_cast<size_t>(tag));
  value_.append(static_cast<const char*>(bytes), size);
}

void VariantBuilder::addSized(VariantTag tag, std::string_view bytes) {
  checkVariantSize(value_.size() + bytes.size());
  const auto size = static_cast<uint32_t>(bytes.size());
  addTagged(tag, &size, sizeof size);
  value_ += bytes;
}

void VariantBuilder::addNull() { addTagged(VariantTag::kNull, "", 0); }

void VariantBuilder::addBoolean(bool value) {
  addTagged(value ? VariantTag::kTrue : VariantTag::kFalse, "", 0);
}

void VariantBuilder::addInteger(int64_t value) {
  if (value == static_cast<int8_t>(value)) return addTagged(VariantTag::kInt8, &value, 1);
  if (value == static_cast<int16_t>(value)) return addTagged(VariantTag::kInt16, &value, 2);
  if (value == static_cast<int32_t>(value)) return addTagged(VariantTag::kInt32, &value, 4);
  addTagged(VariantTag::kInt64, &value, 8);
}

void VariantBuilder::addDecimal(Decimal value) {
  const auto fits = [&](int digits) {
    return value.scale <= digits && value.unscaled < tenToThe(digits) && value.unscaled > -tenToThe(digits);
  };
  const auto [tag, width] = fits(9)    ? std::pair(VariantTag::kDecimal4, 4)
                            : fits(18) ? std::pair(VariantTag::kDecimal8, 8)
                                       : std::pair(VariantTag::kDecimal16, 16);
  addTagged(tag, &value.scale, 1);
  value_.append(reinterpret_cast<const char*>(&value.unscaled), width);
}

void VariantBuilder::addString(std::string_view text) {
  constexpr size_t kLongestShortString = 63;
  if (text.size() > kLongestShortString) return addSized(VariantTag::kString, text);
  value_ += firstByteOf(VariantBasic::kShortString, text.size());
  value_ += text;
}

void VariantBuilder::addItems(const Value::Items& items, const Type& type) {
  open();
  for (size_t i = 0; i < items.size(); ++i) {
    if (type.is(TypeKind::kList)) {
      announceElement();
    } else {
      announceKey(type.is(TypeKind::kMap) ? items[i++].asString() : type.fields[i].name);
    }
    add(items[i], itemType(type, i));
  }
  type.is(TypeKind::kList) ? closeArray() : closeObject();
}

void VariantBuilder::add(const Value& value, const Type& type) {
  using enum TypeKind;
  if (value.isNull()) return addNull();
  if (type.isNested()) return addItems(value.items(), type);
  if (type.isIntegral()) return addInteger(value.asInt());
  const auto addTicks = [&](VariantTag tag, size_t width) {
    const int64_t ticks = value.asInt();
    addTagged(tag, &ticks, width);
  };
  switch (type.kind) {
    case kBoolean: return addBoolean(value.asBool());
    case kFloat: {
      const auto number = static_cast<float>(value.asDouble());
      return addTagged(VariantTag::kFloat, &number, sizeof number);
    }
    case kDouble: {
      const double number = value.asDouble();
      return addTagged(VariantTag::kDouble, &number, sizeof number);
    }
    case kDecimal: return addDecimal({value.asDecimal(), type.scale});
    case kDate: return addTicks(VariantTag::kDate, 4);
    case kTime: return addTicks(VariantTag::kTime, 8);
    case kTimestampNtz: return addTicks(VariantTag::kTimestampNtz, 8);
    case kTimestampTz: return addTicks(VariantTag::kTimestampTz, 8);
    case kTimestampNtzNs: return addTicks(VariantTag::kTimestampNtzNs, 8);
    case kTimestampTzNs: return addTicks(VariantTag::kTimestampTzNs, 8);
    case kString: return addString(value.asString());
    case kUuid: return addTagged(VariantTag::kUuid, value.asString().data(), value.asString().size());
    case kFixed:
    case kBinary: return addSized(VariantTag::kBinary, value.asString());
    case kVariant: return add(Variant(value));
    default: fail(ErrorCode::kInternal, "a variant cannot hold a {}", sqlTypeName(type));
  }
}

void VariantBuilder::add(const Variant& variant) {
  if (!variant.isContainer()) {
    value_ += variant.bytes();
    return;
  }
  const bool isObject = variant.kind() == TypeKind::kStruct;
  open();
  variant.forEach([&](std::string_view key, const Variant& member) {
    isObject ? announceKey(key) : announceElement();
    add(member);
  });
  isObject ? closeObject() : closeArray();
}

void VariantBuilder::open() {
  if (std::ssize(opened_) >= kMaxVariantDepth)
    fail(ErrorCode::kLimit, "A variant cannot nest more than {} deep", kMaxVariantDepth);
  opened_.push_back({value_.size(), members_.size()});
}

void VariantBuilder::announceElement() {
  checkVariantSize(value_.size());
  members_.push_back({.start = value_.size()});
}

void VariantBuilder::announceKey(std::string_view key) {
  const auto [entry, isNew] = ids_.try_emplace(std::string(key), keys_.size());
  if (isNew) keys_.emplace_back(entry->first);
  announceElement();
  members_.back().id = entry->second;
}

// Keeps the last member of each key, and closes up the values.
void VariantBuilder::dropReplacedMembers() {
  const auto [start, first] = opened_.back();
  std::unordered_map<uint32_t, size_t> lastStarts;
  for (const Member& member : std::span(members_).subspan(first))
    lastStarts[member.id] = std::max(lastStarts[member.id], member.start);
  const std::vector<Member> all(members_.begin() + static_cast<int64_t>(first), members_.end());
  const std::string values = value_.substr(start);
  members_.resize(first);
  value_.resize(start);
  for (const Member& member : all) {
    if (member.start != lastStarts[member.id]) continue;
    members_.push_back({value_.size(), member.id, member.size});
    value_.append(values, member.start - start, member.size);
  }
}

void VariantBuilder::closeObject() {
  const auto members = std::span(members_).subspan(opened_.back().firstMember);
  for (size_t i = 0; i < members.size(); ++i)
    members[i].size = (i + 1 < members.size() ? members[i + 1].start : value_.size()) - members[i].start;
  std::ranges::sort(members, variantKeyLess, [&](const Member& member) { return keys_[member.id]; });
  if (const auto twice = std::ranges::adjacent_find(members, {}, &Member::id); twice != members.end()) {
    if (!lastKeyWins_)
      fail("VARIANT_DUPLICATE_KEY"_class, "An object of a variant has the key '{}' twice", keys_[twice->id]);
    dropReplacedMembers();
  }
  close(VariantBasic::kObject);
}

void VariantBuilder::closeArray() { close(VariantBasic::kArray); }

void VariantBuilder::close(VariantBasic basic) {
  const auto [start, first] = opened_.back();
  const auto members = std::span(members_).subspan(first);
  const bool isLarge = members.size() > UINT8_MAX;
  const unsigned offsetWidth = offsetWidthFor(value_.size() - start);
  uint32_t highestId = 0;
  for (const Member& member : members) highestId = std::max(highestId, member.id);
  const unsigned idWidth = basic == VariantBasic::kObject ? offsetWidthFor(highestId) : 0;
  const unsigned widths = idWidth > 0 ? (isLarge ? 16 : 0) | (idWidth - 1) << 2 : (isLarge ? 4 : 0);

  std::string tables(1, firstByteOf(basic, widths | (offsetWidth - 1)));
  appendOffset(tables, members.size(), isLarge ? 4 : 1);
  for (const Member& member : members) appendOffset(tables, member.id, idWidth);
  for (const Member& member : members) appendOffset(tables, member.start - start, offsetWidth);
  appendOffset(tables, value_.size() - start, offsetWidth);
  value_.insert(start, tables);
  members_.resize(first);
  opened_.pop_back();
}

Value VariantBuilder::finish() && {
  constexpr unsigned kVersion = 1;
  size_t textSize = 0;
  for (const std::string_view key : keys_) textSize += key.size();
  const unsigned width = offsetWidthFor(std::max(textSize, keys_.size()));
  checkVariantSize(std::max(value_.size(), textSize + (keys_.size() + 2) * width));
  std::string metadata(1, static_cast<char>((width - 1) << 6 | kVersion));
  appendOffset(metadata, keys_.size(), width);
  size_t offset = 0;
  for (const std::string_view key : keys_) {
    appendOffset(metadata, offset, width);
    offset += key.size();
  }
  appendOffset(metadata, offset, width);
  for (const std::string_view key : keys_) metadata += key;
  Value::Items parts(2);
  parts[0] = valueOf(std::move(value_));
  parts[1] = valueOf(std::move(metadata));
  return valueOf(std::move(parts));
}

Value variantOf(const Value& value, const Type& type) {
  VariantBuilder builder;
  builder.add(value, type);
  return std::move(builder).finish();
}

Value variantOf(const Variant& part) {
  VariantBuilder builder;
  builder.add(part);
  return std::move(builder).finish();
}

}  // namespace sandur::dialect
