// Only the hash is DataSketches' own: its release 4.1 packs entries of 13 bits wrongly, and unpacks those of
// 33 and 35 so.
#include "dialect/functions/values/theta_sketch.h"

#include <MurmurHash3.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <vector>

#include "base/error.h"

namespace sandur::dialect {
namespace {

constexpr uint64_t kThetaSeed = 9001;
constexpr uint64_t kWholeTheta = INT64_MAX;
constexpr uint8_t kCompactThetaFamily = 3;
constexpr uint8_t kPlainThetaVersion = 3;
constexpr uint8_t kPackedThetaVersion = 4;
constexpr uint8_t kThetaFlags = 0x1A;  // read-only, compact and ordered
constexpr uint8_t kEmptyThetaFlag = 0x04;
constexpr uint8_t kSingleThetaFlag = 0x20;

// All the hashes of a set that are below `theta`, in order.
struct ThetaSet {
  std::vector<uint64_t> hashes;
  uint64_t theta = kWholeTheta;

  bool isEmpty() const { return hashes.empty() && theta == kWholeTheta; }
  void lowerTo(uint64_t limit) {
    theta = std::min(theta, limit);
    hashes.erase(std::ranges::lower_bound(hashes, theta), hashes.end());
  }
  void putInOrder() {
    std::ranges::sort(hashes);
    hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  }
};

void requireThetaSketch(bool sound) {
  if (!sound) fail("THETA_INVALID_INPUT_SKETCH_BUFFER"_class, "The bytes are no sketch of theta_sketch_agg");
}

ThetaSet readTheta(std::string_view bytes) {
  const auto take = [&](size_t width) {
    uint64_t number = 0;
    requireThetaSketch(width <= std::min(bytes.size(), sizeof number));
    std::memcpy(&number, bytes.data(), width);
    bytes.remove_prefix(width);
    return number;
  };
  const uint64_t words = take(1) & 0x3F;
  const uint64_t version = take(1);
  requireThetaSketch(take(1) == kCompactThetaFamily &&
                     (version == kPlainThetaVersion || version == kPackedThetaVersion));
  const uint64_t bits = take(1);
  const uint64_t countWidth = take(1);
  const bool isEmpty = (take(1) & kEmptyThetaFlag) != 0;
  const uint64_t seedHash = take(2);
  ThetaSet set;
  if (isEmpty) return set;
  requireThetaSketch(seedHash == compute_seed_hash(kThetaSeed));
  if (version == kPlainThetaVersion) {
    const uint64_t count = words == 1 ? 1 : take(8) & UINT32_MAX;
    if (words > 2) set.theta = take(8);
    while (set.hashes.size() < count) set.hashes.push_back(take(8));
  } else {
    if (words > 1) set.theta = take(8);
    const uint64_t count = take(countWidth);
    requireThetaSketch(bits > 0 && bits < 64 && count <= bytes.size() * 8 / bits);
    // Each is its distance from the one before, with the highest bit first.
    for (uint64_t at = 0, hash = 0; set.hashes.size() < count; set.hashes.push_back(hash)) {
      for (uint64_t place = bits; place-- > 0; ++at)
        hash += static_cast<uint64_t>(bytes[at / 8] >> (7 - at % 8) & 1) << place;
    }
  }
  requireThetaSketch(set.theta > 0 && set.theta <= kWholeTheta);
  if (!std::ranges::is_sorted(set.hashes)) set.putInOrder();
  set.lowerTo(set.theta);
  return set;
}

std::string writeTheta(const ThetaSet& set) {
  std::string bytes;
  const auto put = [&](uint64_t number, size_t width) {
    bytes.append(reinterpret_cast<const char*>(&number), width);
  };
  const auto putHeader = [&](int words, int version, int bits, int countWidth, int flags) {
    for (const int byte : {words, version, int{kCompactThetaFamily}, bits, countWidth, flags | kThetaFlags})
      put(byte, 1);
    put(set.isEmpty() ? 0 : compute_seed_hash(kThetaSeed), 2);
  };
  const bool isExact = set.theta == kWholeTheta;
  if (isExact && set.hashes.size() <= 1) {
    putHeader(1, kPlainThetaVersion, 0, 0, set.isEmpty() ? kEmptyThetaFlag : kSingleThetaFlag);
    for (const uint64_t hash : set.hashes) put(hash, 8);
    return bytes;
  }
  if (set.hashes.empty()) {
    putHeader(3, kPlainThetaVersion, 0, 0, 0);
    put(0, 4);
    put(std::bit_cast<uint32_t>(1.0F), 4);  // the share that was sampled
    put(set.theta, 8);
    return bytes;
  }
  uint64_t used = 1;
  for (uint64_t before = 0; const uint64_t hash : set.hashes) used |= hash - std::exchange(before, hash);
  const auto bits = static_cast<int>(std::bit_width(used));
  const int countWidth = (static_cast<int>(std::bit_width(set.hashes.size())) + 7) / 8;
  putHeader(isExact ? 1 : 2, kPackedThetaVersion, bits, countWidth, 0);
  if (!isExact) put(set.theta, 8);
  put(set.hashes.size(), countWidth);
  size_t at = bytes.size() * 8;
  bytes.resize(bytes.size() + (set.hashes.size() * bits + 7) / 8);
  for (uint64_t before = 0; const uint64_t hash : set.hashes) {
    const uint64_t distance = hash - std::exchange(before, hash);
    for (int place = bits; place-- > 0; ++at)
      bytes[at / 8] |= static_cast<char>((distance >> place & 1) << (7 - at % 8));
  }
  return bytes;
}

// Its hashes are in order, and cut to the most, only after settle().
class ThetaUnion final : public Accumulator {
 public:
  ThetaUnion(int lgK, bool takesSketches) : most_(size_t{1} << lgK), takesSketches_(takesSketches) {}

  void add(std::string_view item) override {
    if (takesSketches_) return unite(readTheta(item));
    if (item.empty()) return;
    HashState hash;
    MurmurHash3_x64_128(item.data(), item.size(), kThetaSeed, hash);
    admit(hash.h1 >> 1);
  }
  void merge(const Accumulator& other) override { unite(static_cast<const ThetaUnion&>(other).set_); }
  std::string finish() const override {
    ThetaUnion settled = *this;
    settled.settle();
    return writeTheta(settled.set_);
  }
  int64_t bytes() const override { return static_cast<int64_t>(set_.hashes.capacity() * sizeof(uint64_t)); }

 private:
  void admit(uint64_t hash) {
    if (hash == 0 || hash >= set_.theta) return;
    set_.hashes.push_back(hash);
    if (set_.hashes.size() >= settlesAt_) settle();
  }

  void unite(const ThetaSet& other) {
    set_.theta = std::min(set_.theta, other.theta);
    for (const uint64_t hash : other.hashes) admit(hash);
  }

  void settle() {
    set_.putInOrder();
    set_.lowerTo(set_.hashes.size() > most_ ? set_.hashes[most_] : set_.theta);
    settlesAt_ = std::max(settlesAt_, 2 * set_.hashes.size());
  }

  size_t most_;
  bool takesSketches_;
  ThetaSet set_;
  size_t settlesAt_ = 64;
};

// With `shared` the hashes of `a` that `b` has too, and else the others.
ThetaSet filterTheta(ThetaSet a, const ThetaSet& b, bool shared) {
  if (a.isEmpty() || (shared && b.isEmpty())) return {};
  a.lowerTo(b.theta);
  std::erase_if(a.hashes,
                [&](uint64_t hash) { return std::ranges::binary_search(b.hashes, hash) != shared; });
  return a;
}

class ThetaIntersection final : public Accumulator {
 public:
  void add(std::string_view item) override { intersect(readTheta(item)); }
  void merge(const Accumulator& other) override {
    if (const auto& more = static_cast<const ThetaIntersection&>(other).set_) intersect(*more);
  }
  std::string finish() const override {
    if (!set_)
      fail(ErrorCode::kBadValue, "theta_intersection_agg needs a sketch in each group that is not NULL");
    return writeTheta(*set_);
  }
  int64_t bytes() const override {
    return set_ ? static_cast<int64_t>(set_->hashes.capacity() * sizeof(uint64_t)) : 0;
  }

 private:
  void intersect(const ThetaSet& other) { set_ = set_ ? filterTheta(std::move(*set_), other, true) : other; }

  std::optional<ThetaSet> set_;
};

}  // namespace

std::unique_ptr<Accumulator> startTheta(int lgK) { return std::make_unique<ThetaUnion>(lgK, false); }
std::unique_ptr<Accumulator> startThetaUnion(int lgK) { return std::make_unique<ThetaUnion>(lgK, true); }
std::unique_ptr<Accumulator> startThetaIntersection() { return std::make_unique<ThetaIntersection>(); }

std::string subtractTheta(std::string_view a, std::string_view b) {
  return writeTheta(filterTheta(readTheta(a), readTheta(b), false));
}

double estimateTheta(std::string_view sketch) {
  const ThetaSet set = readTheta(sketch);
  return static_cast<double>(set.hashes.size()) *
         (static_cast<double>(kWholeTheta) / static_cast<double>(set.theta));
}

}  // namespace sandur::dialect
