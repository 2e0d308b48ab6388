// Counting distinct integers in buckets of 32,768 bits.
#include <bit>

#include "dialect/functions/definition.h"

namespace sandur::dialect {
namespace {

constexpr int64_t kBitmapBytes = 4096;
constexpr int64_t kBitmapBits = 8 * kBitmapBytes;

Value bitmapBucket(Row& row) {
  const int64_t value = row.integer(0);
  return valueOf(value > 0 ? 1 + (value - 1) / kBitmapBits : value / kBitmapBits);
}

Value bitmapPosition(Row& row) {
  const int64_t value = row.integer(0);
  return valueOf(value > 0 ? (value - 1) % kBitmapBits : -(value % kBitmapBits));
}

Value bitmapCount(Row& row) {
  int64_t count = 0;
  for (const char byte : row.text(0)) count += std::popcount(static_cast<unsigned char>(byte));
  return valueOf(count);
}

// The definition's kernel takes the distinct values of a group.
ExprPtr resolveBitmapOfRows(FunctionCall& call) {
  call.args = {call.apply(Op::kCollectDistinct, Type::listOf(call.type(0)))};
  return call.kernel(call.result);
}

Value bitmapOfPositions(Row& row) {
  std::string bitmap(kBitmapBytes, '\0');
  for (const Value& item : row.isNull(0) ? Value::Items{} : row.items(0)) {
    const int64_t position = item.asInt();
    if (position < 0 || position >= kBitmapBits) {
      fail(ErrorCode::kBadValue, "INVALID_BITMAP_POSITION"_class,
           "a bitmap has no position {}; get one from 0 to {} with bitmap_bit_position", position,
           kBitmapBits - 1);
    }
    bitmap[position / 8] |= static_cast<char>(1 << position % 8);
  }
  return valueOf(std::move(bitmap));
}

Value bitmapOfBitmaps(Row& row) {
  std::string bitmap(kBitmapBytes, '\0');
  for (const Value& item : row.isNull(0) ? Value::Items{} : row.items(0)) {
    const std::string& other = item.asString();
    for (size_t i = 0; i < std::min(bitmap.size(), other.size()); ++i) bitmap[i] |= other[i];
  }
  return valueOf(std::move(bitmap));
}

Value sharedBits(Row& row) {
  std::string bitmap(kBitmapBytes, '\xff');
  for (const Value& item : row.isNull(0) ? Value::Items{} : row.items(0)) {
    const std::string& other = item.asString();
    for (size_t i = 0; i < bitmap.size(); ++i) bitmap[i] &= i < other.size() ? other[i] : '\0';
  }
  return valueOf(std::move(bitmap));
}

constexpr Definition kBitmaps[] = {
    {"bitmap_bucket_number", "bigint -> bigint", bitmapBucket},
    {"bitmap_bit_position", "bigint -> bigint", bitmapPosition},
    {"bitmap_count", "=binary -> bigint", bitmapCount},
};

constexpr Definition kBitmapAggregates[] = {
    {"bitmap_construct_agg", "bigint -> binary", resolveBitmapOfRows, bitmapOfPositions, kTakesNulls},
    {"bitmap_and_agg", "=binary -> binary", resolveBitmapOfRows, sharedBits, kTakesNulls},
    {"bitmap_or_agg", "=binary -> binary", resolveBitmapOfRows, bitmapOfBitmaps, kTakesNulls},
};

}  // namespace

Family bitmapFamily() { return kBitmaps; }
Family bitmapAggregateFamily() { return kBitmapAggregates; }

}  // namespace sandur::dialect
