#include "dialect/functions/values/kll_sketch.h"

#include <cmath>
#include <cstring>
#include <kll_sketch.hpp>

#include "base/error.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/value_of.h"

namespace sandur::dialect {
namespace {

constexpr int kKllLevelWidth = 8;

// What the library neither checks nor tells.
struct KllHeader {
  static constexpr size_t kSize = 20;

  explicit KllHeader(std::string_view bytes) {
    constexpr uint8_t kEmptyOrSingle = 5;
    const auto numberAt = [&](size_t place, size_t width) {
      uint64_t number = 0;
      if (place + width <= bytes.size()) std::memcpy(&number, &bytes[place], width);
      return number;
    };
    const uint64_t flags = numberAt(3, 1);
    const bool isShort = (flags & kEmptyOrSingle) != 0;
    const auto k = static_cast<uint16_t>(numberAt(4, 2));
    sorted = (flags & 2) != 0;
    leastK = isShort ? k : static_cast<uint16_t>(numberAt(16, 2));
    levels = isShort ? 1 : static_cast<uint8_t>(numberAt(18, 1));
    if (leastK < kKllLevelWidth || k < leastK || levels < 1 || levels > 48) return;
    capacity = datasketches::kll_helper::compute_total_capacity(k, kKllLevelWidth, levels);
    uint64_t end = capacity;
    uint64_t weight = 0;
    for (size_t level = levels; !isShort && level-- > 0;) {
      const uint64_t start = numberAt(kSize + 4 * level, 4);
      if (start > end) return;
      weight += (end - start) << level;
      end = start;
    }
    sound = isShort || (bytes.size() >= kSize + 4 * levels && weight > 0 && weight == numberAt(8, 8));
  }

  bool sound = false;
  bool sorted = false;
  uint16_t leastK = 0;
  uint8_t levels = 0;
  uint32_t capacity = 0;
};

template <typename Item>
struct Kll final : Accumulator {
  using Sketch = datasketches::kll_sketch<Item>;
  using Held = std::conditional_t<std::is_integral_v<Item>, int64_t, double>;  // in a Value

  explicit Kll(Sketch sketch) : sketch(std::move(sketch)) {}

  static Sketch read(std::string_view bytes, ErrorClass otherwise = "KLL_SKETCH_INVALID_INPUT"_class) {
    const auto refuse = [&] {
      return errorOfClass(otherwise, fmt::format("The bytes are no sketch of kll_sketch_agg_{}",
                                                 std::is_integral_v<Item> ? "bigint"
                                                 : sizeof(Item) == 4      ? "float"
                                                                          : "double"));
    };
    if (!KllHeader(bytes).sound) throw refuse();
    try {
      Sketch sketch = Sketch::deserialize(bytes.data(), bytes.size());
      for (const auto& entry : sketch) {
        if (std::isnan(static_cast<double>(entry.first))) throw refuse();  // it has no place in a sort
      }
      return sketch;
    } catch (const std::logic_error&) {
      throw refuse();
    }
  }

  static Sketch readFilled(std::string_view bytes) {
    Sketch sketch = read(bytes);
    if (sketch.is_empty())
      fail("KLL_SKETCH_INVALID_INPUT"_class, "An empty sketch has no quantiles or ranks");
    return sketch;
  }

  void add(std::string_view item) override {
    Held number{};
    std::memcpy(&number, item.data(), sizeof number);
    sketch.update(static_cast<Item>(number));
  }
  void merge(const Accumulator& other) override {
    // An empty sketch would sample the other's items anew.
    const Sketch& more = static_cast<const Kll&>(other).sketch;
    sketch.is_empty() ? void(sketch = more) : sketch.merge(more);
  }
  std::string finish() const override {
    const auto bytes = sketch.serialize();
    return {bytes.begin(), bytes.end()};
  }
  int64_t bytes() const override { return std::max<int64_t>(sketch.get_k(), sketch.get_num_retained()) * 8; }

  Sketch sketch;
};

// Calls `use` with a zero of the sketch's own type.
template <typename Use>
auto withKllItem(TypeKind kind, const Use& use) {
  return kind == TypeKind::kLong ? use(int64_t{}) : kind == TypeKind::kFloat ? use(float{}) : use(double{});
}

// How many of `count` items lie up to the rank. As in Java, 0.7 of 10 are 7, though the product is above
// that.
double itemsUpTo(double rank, double count) {
  constexpr double kPlaces = 1e7;
  return std::ceil(count <= kPlaces ? std::round(rank * count * kPlaces) / kPlaces : rank * count);
}

}  // namespace

std::unique_ptr<Accumulator> startKll(TypeKind kind, int k) {
  return withKllItem(kind, [&]<typename Item>(Item) -> std::unique_ptr<Accumulator> {
    return std::make_unique<Kll<Item>>(datasketches::kll_sketch<Item>(k));
  });
}

std::string mergeKll(TypeKind kind, std::string_view a, std::string_view b) {
  return withKllItem(kind, [&]<typename Item>(Item) {
    constexpr ErrorClass kMisfit = "KLL_SKETCH_INCOMPATIBLE_MERGE"_class;
    Kll<Item> both(Kll<Item>::read(a, kMisfit));
    const auto more = Kll<Item>::read(b, kMisfit);
    both.sketch.merge(more);
    return both.finish();
  });
}

int64_t countKll(TypeKind kind, std::string_view sketch) {
  return withKllItem(kind, [&]<typename Item>(Item) -> int64_t { return Kll<Item>::read(sketch).get_n(); });
}

std::string describeKll(TypeKind kind, std::string_view sketch) {
  return withKllItem(kind, [&]<typename Item>(Item) {
    const auto read = Kll<Item>::read(sketch);
    const KllHeader header(sketch);
    std::string text = fmt::format("\n### KllKll{}Sketch Summary:\n", kind == TypeKind::kLong    ? "Longs"
                                                                      : kind == TypeKind::kFloat ? "Floats"
                                                                                                 : "Doubles");
    const auto line = [&](std::string_view name, std::string_view value) {
      text += fmt::format("   {:23}: {}\n", name, value);
    };
    const auto errorText = [&](bool ofMasses) {
      return fmt::format("{:.3f}%", read.get_normalized_rank_error(ofMasses) * 100);
    };
    const auto endText = [&](bool upper) -> std::string {
      if (read.is_empty()) return "NaN";
      const Item item = upper ? read.get_max_item() : read.get_min_item();
      return kind == TypeKind::kLong ? fmt::to_string(item) : formatReal(item, kind == TypeKind::kFloat);
    };
    using fmt::to_string;
    line("K", to_string(read.get_k()));
    line("Dynamic min K", to_string(header.leastK));
    line("M", to_string(kKllLevelWidth));
    line("N", to_string(read.get_n()));
    line("Epsilon", errorText(false));
    line("Epsilon PMF", errorText(true));
    line("Empty", to_string(read.is_empty()));
    line("Estimation Mode", to_string(read.is_estimation_mode()));
    line("Levels", to_string(int{header.levels}));
    line("Level 0 Sorted", to_string(header.sorted));
    line("Capacity Items", to_string(header.capacity));
    line("Retained Items", to_string(read.get_num_retained()));
    line("Free Space", to_string(header.capacity - read.get_num_retained()));
    line("ReadOnly", "false");
    line("Updatable Storage Bytes",
         to_string(KllHeader::kSize + 4 * (header.levels + 1) + (header.capacity + 2) * sizeof(Item)));
    line("Compact Storage Bytes", to_string(sketch.size()));
    line("Min Item", endText(false));
    line("Max Item", endText(true));
    return text + "### End sketch summary\n";
  });
}

Value::Items kllQuantiles(TypeKind kind, std::string_view sketch, const Value::Items& ranks) {
  return withKllItem(kind, [&]<typename Item>(Item) {
    const auto read = Kll<Item>::readFilled(sketch);
    const auto count = static_cast<double>(read.get_n());
    Value::Items quantiles;
    for (const Value& rank : ranks) {
      if (rank < valueOf(0.0) || rank > valueOf(1.0))
        fail("KLL_SKETCH_INVALID_QUANTILE_RANGE"_class, "The rank of a quantile must be from 0 to 1");
      // The sample may have lost the two ends, which the sketch keeps apart.
      const double items = itemsUpTo(rank.asDouble(), count);
      const Item item = items <= 1       ? read.get_min_item()
                        : items >= count ? read.get_max_item()
                                         : read.get_quantile((items - 0.5) / count);
      quantiles.push_back(valueOf(static_cast<typename Kll<Item>::Held>(item)));
    }
    return quantiles;
  });
}

Value::Items kllRanks(TypeKind kind, std::string_view sketch, const Value::Items& values) {
  return withKllItem(kind, [&]<typename Item>(Item) {
    using Held = typename Kll<Item>::Held;
    const auto read = Kll<Item>::readFilled(sketch);
    Value::Items ranks;
    for (const Value& value : values) {
      ranks.push_back(value.isNull() ? Value{}
                                     : valueOf(read.get_rank(static_cast<Item>(std::get<Held>(value.data)))));
    }
    return ranks;
  });
}

}  // namespace sandur::dialect
