#include "engine/scan/delete_filter.h"

#include <array>

namespace sandur::engine {
namespace {

using duckdb::idx_t;
using duckdb::sel_t;

struct ClearBits {
  std::array<sel_t, 8> places;
  sel_t count;
};

// For each byte. With it, eight rows are chosen at once and without a branch, which scattered deletes would
// mislead.
constexpr auto kClearBits = [] {
  std::array<ClearBits, 256> table{};
  for (size_t byte = 0; byte < table.size(); ++byte) {
    for (sel_t bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) == 0) table[byte].places[table[byte].count++] = bit;
    }
  }
  return table;
}();

class BitmapFilter final : public duckdb::DeleteFilter {
 public:
  explicit BitmapFilter(Bitmap deleted) : deleted_(std::move(deleted)) {}

  idx_t Filter(duckdb::row_t start, idx_t count, duckdb::SelectionVector& kept) override {
    const auto first = static_cast<uint64_t>(start);
    const auto end = deleted_.end();
    auto next = deleted_.begin();
    if (!next.move_equalorlarger(first) || *next >= first + count) return count;
    std::array<uint8_t, STANDARD_VECTOR_SIZE / 8> gone{};
    idx_t size = count;
    for (; next != end && *next < first + count; ++next, --size) {
      const uint64_t row = *next - first;
      gone[row / 8] |= 1U << (row % 8);
    }
    kept.Initialize(STANDARD_VECTOR_SIZE);
    sel_t* rows = kept.data();
    // The last byte may add rows past `count`, which come after the `size` that are read.
    for (sel_t row = 0; row < count; row += 8) {
      const ClearBits clear = kClearBits[gone[row / 8]];
      for (size_t i = 0; i < 8; ++i) rows[i] = row + clear.places[i];
      rows += clear.count;
    }
    return size;
  }

 private:
  const Bitmap deleted_;
};

}  // namespace

duckdb::unique_ptr<duckdb::DeleteFilter> makeDeleteFilter(Bitmap deleted) {
  return duckdb::make_uniq<BitmapFilter>(std::move(deleted));
}

}  // namespace sandur::engine
