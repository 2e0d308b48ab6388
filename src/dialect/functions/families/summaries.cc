// Aggregates that condense all values of a group: histogram_numeric and count_min_sketch.
#include <algorithm>
#include <cmath>

#include "base/murmur3.h"
#include "dialect/functions/definition.h"
#include "dialect/functions/values/unicode.h"
#include "dialect/functions/values/value_cast.h"
#include "table/big_endian.h"

namespace sandur::dialect {
namespace {

// The generator that java.util.Random specifies.
class JavaRandom {
 public:
  explicit JavaRandom(int64_t seed) : state_(static_cast<uint64_t>(seed) ^ kFactor) {}

  int64_t bits(int count) {
    state_ = (state_ * kFactor + 11) & ((uint64_t{1} << 48) - 1);
    return static_cast<int64_t>(state_ >> (48 - count));
  }

  double uniform() {
    const int64_t high = bits(26);
    return std::ldexp(static_cast<double>((high << 27) + bits(27)), -53);
  }

 private:
  static constexpr uint64_t kFactor = 0x5DEECE66D;
  uint64_t state_;
};

struct HistogramBin {
  double center;
  double height;
};

// Of pairs that are equally close, Spark draws one.
void joinClosestBins(std::vector<HistogramBin>& bins, JavaRandom& random) {
  const auto gapAt = [&](size_t i) { return bins[i + 1].center - bins[i].center; };
  size_t closest = 0;
  int ties = 1;
  for (size_t i = 1; i + 1 < bins.size(); ++i) {
    if (gapAt(i) < gapAt(closest)) {
      closest = i;
      ties = 1;
    } else if (gapAt(i) == gapAt(closest) && random.uniform() <= 1.0 / ++ties) {
      closest = i;
    }
  }
  const HistogramBin left = bins[closest];
  const HistogramBin right = bins[closest + 1];
  const double height = left.height + right.height;
  const double leftShare = left.center * (left.height / height);
  const double rightShare = right.center / height * right.height;
  bins[closest] = {leftShare + rightShare, height};
  bins.erase(bins.begin() + static_cast<int64_t>(closest) + 1);
}

// As in Ben-Haim and Tom-Tov, "A Streaming Parallel Decision Tree Algorithm".
Value histogramOf(Row& row) {
  constexpr int64_t kSparksSeed = 31183;
  JavaRandom random(kSparksSeed);
  std::vector<HistogramBin> bins;
  for (const Value& item : row.items(0)) {
    if (item.isNan())
      fail(ErrorCode::kUnsupported, "histogram_numeric of NaN is not supported; filter it out");
    const auto place = std::ranges::lower_bound(bins, item.asDouble(), {}, &HistogramBin::center);
    if (place != bins.end() && place->center == item.asDouble()) {
      ++place->height;
      continue;
    }
    bins.insert(place, {item.asDouble(), 1});
    if (std::ssize(bins) > row.integer(1)) joinClosestBins(bins, random);
  }
  const Type& type = row.resultType().element().fields[0].type;
  Value::Items items;
  for (const auto& [center, height] : bins) {
    const Value x = type.isNumeric() ? castValue(valueOf(center), Type::of(TypeKind::kDouble), type,
                                                 row.zone(), CastMode::kWrapping)
                                     : valueOf(saturateToLong(center));
    items.push_back(Value::ofItems({x, valueOf(height)}));
  }
  return valueOf(std::move(items));
}

ExprPtr resolveHistogram(FunctionCall& call) {
  const Value bins = call.constant(1);
  if (bins < valueOf(2)) call.mismatch("it needs at least 2 bins");
  const Type real = Type::of(TypeKind::kDouble);
  const Type bin = Type::structOf({{.name = "x", .type = call.type(0)}, {.name = "y", .type = real}});
  const ExprPtr value = call.type(0).isNumeric() ? castTo(call.context, call.args[0], real)
                                                 : kernelCall(call.context, "_ticks", {call.args[0]}, real);
  call.args = {operation(Op::kCollect, {value}, Type::listOf(real)), intLiteral(bins.asInt())};
  return call.kernel(Type::listOf(bin));
}

int64_t counterOf(const Value& item, int64_t level, int64_t factor, int64_t width) {
  if (const auto* bytes = std::get_if<std::string>(&item.data)) {
    const uint32_t first = murmur3(*bytes, 0, Murmur3Tail::kSpark);
    const uint32_t second = murmur3(*bytes, first, Murmur3Tail::kSpark);
    return std::abs(static_cast<int32_t>(first + static_cast<uint32_t>(level) * second) % width);
  }
  const uint64_t product = static_cast<uint64_t>(factor) * static_cast<uint64_t>(item.asInt());
  return static_cast<int64_t>((product + (product >> 32)) & INT32_MAX) % width;
}

// In version 1 of the layout that Spark's CountMinSketch.readFrom() takes.
Value countMinSketchOf(Row& row) {
  const Value::Items items = row.isNull(0) ? Value::Items{} : row.items(0);
  const int64_t depth = row.integer(1);
  const int64_t width = row.integer(2);
  JavaRandom random(row.integer(3));
  std::vector<int64_t> words(depth + depth * width);  // a factor for each level, and then the counters
  for (int64_t level = 0; level < depth; ++level) {
    do {
      words[level] = random.bits(31);
    } while (words[level] == INT32_MAX);
    for (const Value& item : items)
      ++words[depth + level * width + counterOf(item, level, words[level], width)];
  }
  std::string bytes;
  const auto appendLong = [&](uint64_t word) {
    appendBigEndian32(bytes, word >> 32);
    appendBigEndian32(bytes, word);
  };
  appendBigEndian32(bytes, 1);
  appendLong(items.size());
  appendBigEndian32(bytes, depth);
  appendBigEndian32(bytes, width);
  std::ranges::for_each(words, appendLong);
  return valueOf(std::move(bytes));
}

ExprPtr resolveCountMinSketch(FunctionCall& call) {
  const Value error = call.constant(1);
  const Value confidence = call.constant(2);
  const Value seed = call.constant(3);
  if (error <= valueOf(0.0) || error.isNan()) call.mismatch("the relative error must be positive");
  if (confidence <= valueOf(0.0) || confidence >= valueOf(1.0))
    call.mismatch("the confidence must lie between 0 and 1");
  if (seed.isNull()) call.mismatch("the seed must not be NULL");
  const double width = std::max(std::ceil(2 / error.asDouble()), 1.0);
  const double depth = std::ceil(-std::log1p(-confidence.asDouble()) / std::log(2));
  checkResultSize(saturateToLong(width * depth * sizeof(int64_t)));
  call.args = {operation(Op::kCollect, {call.args[0]}, Type::listOf(call.type(0))),
               intLiteral(saturateToLong(depth)), intLiteral(saturateToLong(width)),
               intLiteral(static_cast<int32_t>(seed.asInt()))};
  return call.kernel(call.result);
}

constexpr Definition kSummaries[] = {
    {"histogram_numeric", "numeric|date|timestamp|ntz|ym|dt, int", resolveHistogram, histogramOf},
    {"count_min_sketch", "integral|binary, double, double, bigint -> binary", resolveCountMinSketch,
     countMinSketchOf, kTakesNulls},
};

}  // namespace

Family summaryFamily() { return kSummaries; }

}  // namespace sandur::dialect
