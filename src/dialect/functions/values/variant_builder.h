#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "dialect/functions/values/decimal.h"
#include "dialect/functions/values/variant.h"

namespace sandur::dialect {

// Encodes one variant, in the bytes that Spark would choose. Throws VARIANT_SIZE_LIMIT, and
// VARIANT_DUPLICATE_KEY for an object that repeats a key.
class VariantBuilder {
 public:
  explicit VariantBuilder(bool lastKeyWins = false) : lastKeyWins_(lastKeyWins) {}

  // Each of these adds one value: the whole, or the member that was just announced. NULL becomes the
  // variant's null, and a struct or a map an object.
  void add(const Value& value, const Type& type);
  void add(const Variant& variant);
  void addNull();
  void addBoolean(bool value);
  void addInteger(int64_t value);
  void addDecimal(Decimal value);
  void addString(std::string_view text);

  // A container is opened, each member is announced and added, and then it is closed.
  void open();
  void announceKey(std::string_view key);
  void announceElement();
  void closeObject();
  void closeArray();

  // A Value of the type variant.
  Value finish() &&;

 private:
  struct Member {
    size_t start = 0;
    uint32_t id = 0;
    size_t size = 0;
  };
  struct Opened {
    size_t start;
    size_t firstMember;
  };

  void addTagged(VariantTag tag, const void* bytes, size_t size);
  void addSized(VariantTag tag, std::string_view bytes);
  void addItems(const Value::Items& items, const Type& type);
  void dropReplacedMembers();
  void close(VariantBasic basic);

  bool lastKeyWins_;
  std::string value_;
  std::unordered_map<std::string, uint32_t> ids_;
  std::vector<std::string_view> keys_;  // by id
  std::vector<Opened> opened_;
  std::vector<Member> members_;  // of all that are open
};

// The variant that holds this value, or only this part of another.
Value variantOf(const Value& value, const Type& type);
Value variantOf(const Variant& part);

}  // namespace sandur::dialect
