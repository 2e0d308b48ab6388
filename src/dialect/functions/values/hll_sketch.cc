#include "dialect/functions/values/hll_sketch.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <hll.hpp>
#include <optional>

#include "base/error.h"

namespace sandur::dialect {
namespace {

using datasketches::hll_sketch;

[[noreturn]] void refuseHllBytes() {
  fail("HLL_INVALID_INPUT_SKETCH_BUFFER"_class, "The bytes are no sketch of hll_sketch_agg");
}

// The library takes these sizes on trust.
bool hasSoundHllHeader(std::string_view bytes) {
  namespace form = datasketches::hll_constants;
  if (bytes.size() < form::LIST_INT_ARR_START) return false;
  const auto byteAt = [&](size_t place) -> int { return static_cast<uint8_t>(bytes[place]); };
  const auto countAt = [&](size_t place) {
    uint32_t count = 0;
    if (place + sizeof count <= bytes.size()) std::memcpy(&count, &bytes[place], sizeof count);
    return count;
  };
  const int lgK = byteAt(form::LG_K_BYTE);
  if (lgK < kLeastHllLgK || lgK > kMostHllLgK || byteAt(form::LG_ARR_BYTE) > kMostHllLgK) return false;
  if (byteAt(0) == form::LIST_PREINTS) return byteAt(form::LIST_COUNT_BYTE) < 1 << form::LG_INIT_LIST_SIZE;
  if (byteAt(0) == form::HASH_SET_PREINTS)
    return countAt(form::HASH_SET_COUNT_INT) <= 3U << lgK >> 5 && byteAt(form::LG_ARR_BYTE) <= lgK - 3;
  const uint32_t overflows = countAt(form::AUX_COUNT_INT);
  const bool isHll4 = (byteAt(form::MODE_BYTE) >> 2 & 3) == datasketches::HLL_4;
  if (!isHll4 || overflows > 0) return overflows <= (isHll4 ? 1U << lgK : 0);
  // A register of 15 sends the reader to the table of those that overflow.
  return bytes.size() >= form::HLL_BYTE_ARR_START &&
         std::ranges::none_of(bytes.substr(form::HLL_BYTE_ARR_START),
                              [](uint8_t pair) { return pair >> 4 == 15 || (pair & 15) == 15; });
}

// Calls `use` with the sketch, whose damage the library may find only then.
template <typename Use>
auto withHll(std::string_view bytes, const Use& use) {
  if (!hasSoundHllHeader(bytes)) refuseHllBytes();
  try {
    const std::vector<uint8_t> aligned(bytes.begin(), bytes.end());
    return use(hll_sketch::deserialize(aligned.data(), aligned.size()));
  } catch (const Error&) {
    throw;
  } catch (const std::logic_error&) {
    refuseHllBytes();
  } catch (const std::runtime_error&) {
    refuseHllBytes();
  }
}

class HllUnion final : public Accumulator {
 public:
  HllUnion(std::optional<int> lgK, bool takesSketches, bool mixesSizes)
      : takesSketches_(takesSketches), mixesSizes_(mixesSizes) {
    if (lgK) union_.emplace(*lgK);
  }

  void add(std::string_view item) override {
    if (takesSketches_) return withHll(item, [&](const hll_sketch& sketch) { unite(sketch); });
    if (!item.empty()) union_->update(item.data(), item.size());
    ++items_;
  }

  void merge(const Accumulator& other) override {
    const auto& more = static_cast<const HllUnion&>(other).union_;
    if (more) unite(more->get_result(datasketches::HLL_8));
  }

  std::string finish() const override {
    const auto bytes =
        (union_ ? union_->get_result(datasketches::HLL_8) : hll_sketch(kUsualHllLgK, datasketches::HLL_8))
            .serialize_updatable();
    return {bytes.begin(), bytes.end()};
  }

  int64_t bytes() const override {
    return union_ ? std::min(items_ * 8, int64_t{1} << union_->get_lg_config_k()) : 0;
  }

 private:
  void unite(const hll_sketch& sketch) {
    if (!union_) union_.emplace(sketch.get_lg_config_k());
    if (!mixesSizes_ && sketch.get_lg_config_k() != union_->get_lg_config_k()) {
      fail("HLL_UNION_DIFFERENT_LG_K"_class,
           "Sketches with the lgConfigK {} and {} are united only if the last argument is true",
           int{union_->get_lg_config_k()}, int{sketch.get_lg_config_k()});
    }
    union_->update(sketch);
    // This also recounts the registers. Until then a union that has shrunk takes itself for empty.
    const double estimate = union_->get_estimate();
    items_ = estimate >= 0 && estimate < INT32_MAX ? static_cast<int64_t>(estimate) : INT32_MAX;
  }

  bool takesSketches_;
  bool mixesSizes_;
  std::optional<datasketches::hll_union> union_;
  int64_t items_ = 0;
};

}  // namespace

std::unique_ptr<Accumulator> startHll(int lgK) { return std::make_unique<HllUnion>(lgK, false, false); }

std::unique_ptr<Accumulator> startHllUnion(bool mixesSizes) {
  return std::make_unique<HllUnion>(std::nullopt, true, mixesSizes);
}

std::string uniteHll(std::string_view a, std::string_view b, bool mixesSizes) {
  const auto lgKOf = [](const hll_sketch& sketch) -> int { return sketch.get_lg_config_k(); };
  HllUnion both(std::min(withHll(a, lgKOf), withHll(b, lgKOf)), true, mixesSizes);
  both.add(a);
  both.add(b);
  return both.finish();
}

double estimateHll(std::string_view sketch) {
  return withHll(sketch, [](const hll_sketch& read) { return read.get_estimate(); });
}

}  // namespace sandur::dialect
