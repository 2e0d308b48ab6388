#include "dialect/functions/values/frequent_items.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "base/error.h"
#include "base/utf8.h"
#include "dialect/functions/values/value_cast.h"
#include "dialect/functions/values/value_of.h"
#include "table/value_bytes.h"

namespace sandur::dialect {
namespace {

constexpr uint8_t kItemsVersion = 1;
constexpr uint8_t kItemsFamily = 10;
constexpr uint8_t kNoItemsFlags = 5;

using ItemCount = std::pair<Value, int64_t>;

// An item is a number of `bytes` bytes, perhaps after a tag; or with no size, a length and so many bytes.
struct ItemLayout {
  size_t bytes = 0;
  char tag = 0;
};

ItemLayout itemLayoutOf(const Type& type) {
  switch (type.kind) {
    case TypeKind::kByte: return {1, 2};
    case TypeKind::kShort: return {2, 3};
    case TypeKind::kInt:
    case TypeKind::kDate: return {4, 9};
    case TypeKind::kFloat: return {4, 6};
    case TypeKind::kString: return {};
    case TypeKind::kDecimal:
      return type.precision <= 9 ? ItemLayout{4, 9} : ItemLayout{type.precision <= 18 ? 8U : 0U};
    default: return {8};
  }
}

void putItemNumber(std::string& out, uint64_t number, size_t bytes = 8) {
  out.append(reinterpret_cast<const char*>(&number), bytes);
}

void putItem(std::string& out, const Value& item, const Type& type) {
  const ItemLayout layout = itemLayoutOf(type);
  if (layout.tag != 0) out += layout.tag;
  if (layout.bytes == 0) {
    const std::string bytes =
        type.is(TypeKind::kDecimal) ? decimalToBytes(item.asDecimal()) : item.asString();
    putItemNumber(out, bytes.size(), 4);
    out += bytes;
  } else if (type.is(TypeKind::kFloat)) {
    putItemNumber(out, std::bit_cast<uint32_t>(static_cast<float>(item.asDouble())), 4);
  } else if (type.is(TypeKind::kDouble)) {
    putItemNumber(out, std::bit_cast<uint64_t>(item.asDouble()));
  } else {
    putItemNumber(out, type.is(TypeKind::kDecimal) ? item.asDecimal() : item.asInt(), layout.bytes);
  }
}

class ItemsReader {
 public:
  explicit ItemsReader(std::string_view bytes) : rest_(bytes) {}

  static void require(bool holds) {
    if (!holds)
      fail(ErrorCode::kBadValue, "the state was not made by approx_top_k_accumulate, or is damaged");
  }

  std::string_view take(size_t count) {
    require(count <= rest_.size());
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  int64_t number(size_t bytes = 8) {
    uint64_t bits = 0;
    std::memcpy(&bits, take(bytes).data(), bytes);
    const size_t unused = 64 - 8 * bytes;
    return static_cast<int64_t>(bits << unused) >> unused;
  }

  Value item(const Type& type) {
    const ItemLayout layout = itemLayoutOf(type);
    if (layout.tag != 0) require(number(1) == layout.tag);
    if (layout.bytes == 0) {
      const std::string_view bytes = take(number(4));
      require(type.is(TypeKind::kDecimal) ? !bytes.empty() && bytes.size() <= sizeof(Int128)
                                          : isValidUtf8(bytes));
      return valueFromBytes(type, bytes);
    }
    const int64_t bits = number(layout.bytes);
    if (type.is(TypeKind::kFloat)) return valueOf(double{std::bit_cast<float>(static_cast<int32_t>(bits))});
    if (type.is(TypeKind::kDouble)) return valueOf(std::bit_cast<double>(bits));
    return type.is(TypeKind::kDecimal) ? valueOf(Int128{bits}) : valueOf(bits);
  }

 private:
  std::string_view rest_;
};

void addItemCount(int64_t& sum, int64_t count) {
  ItemsReader::require(count >= 0 && !__builtin_add_overflow(sum, count, &sum));
}

void keepMostFrequent(std::vector<ItemCount>& items, size_t limit) {
  std::ranges::stable_sort(items, std::greater<>(), &ItemCount::second);
  items.resize(std::min(items.size(), limit));
}

}  // namespace

void FrequentItems::merge(std::string_view bytes, const Type& type) {
  ItemsReader in(bytes);
  const std::string_view header = in.take(8);
  ItemsReader::require(header[1] == kItemsVersion && header[2] == kItemsFamily);
  if ((header[5] & kNoItemsFlags) == 0) {
    const auto size = static_cast<uint32_t>(in.number());
    addItemCount(total, in.number());
    addItemCount(error, in.number());
    ItemsReader weights(in.take(size_t{size} * 8));
    const bool isFlags = type.is(TypeKind::kBoolean);
    const std::string_view flags = in.take(isFlags ? (size + 7) / 8 : 0);
    for (uint32_t i = 0; i < size; ++i)
      addItemCount(counts[isFlags ? valueOf((flags[i / 8] >> i % 8 & 1) != 0) : in.item(type)],
                   weights.number());
  }
  addItemCount(nulls, static_cast<int64_t>(__builtin_bswap64(in.number())));
}

std::string FrequentItems::encode(const Type& type, int64_t tracked) const {
  // The sketch is a table of 2^n slots, at most three quarters of them in use.
  const auto slotBits = [](uint64_t items) {
    return std::max<int>(3, std::bit_width((items * 4 + 2) / 3 - 1));
  };
  const int mostBits = slotBits(tracked);
  std::vector<ItemCount> items(counts.begin(), counts.end());
  keepMostFrequent(items, size_t{3} << (mostBits - 2));
  const bool empty = items.empty();
  std::string out;
  for (const int byte : {empty ? 1 : 4, int{kItemsVersion}, int{kItemsFamily}, mostBits,
                         empty ? 3 : slotBits(items.size()), empty ? int{kNoItemsFlags} : 0, 0, 0}) {
    out += static_cast<char>(byte);
  }
  if (!empty) {
    for (const int64_t number : {int64_t{std::ssize(items)}, total, error}) putItemNumber(out, number);
    for (const ItemCount& item : items) putItemNumber(out, item.second);
    if (type.is(TypeKind::kBoolean)) {
      out += static_cast<char>(items[0].first.asBool() ? 1 : items.size() == 2 ? 2 : 0);
    } else {
      for (const ItemCount& item : items) putItem(out, item.first, type);
    }
  }
  putItemNumber(out, __builtin_bswap64(nulls));
  return out;
}

Value::Items FrequentItems::top(size_t limit) const {
  std::vector<ItemCount> items;
  for (const auto& [item, count] : counts) {
    if (count >= error) items.emplace_back(item, wrapInteger(Int128{count} + error, TypeKind::kLong));
  }
  if (nulls > 0) items.emplace_back(Value{}, nulls);
  keepMostFrequent(items, limit);
  Value::Items rows;
  for (const auto& [item, count] : items) rows.push_back(Value::ofItems({item, valueOf(count)}));
  return rows;
}

}  // namespace sandur::dialect
