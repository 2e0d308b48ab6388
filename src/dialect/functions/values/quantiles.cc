#include "dialect/functions/values/quantiles.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "base/strings.h"
#include "dialect/functions/values/time_zone.h"
#include "table/value.h"

namespace sandur::dialect {
namespace {

bool comesBefore(const Observation& a, const Observation& b) {
  return a.value < b.value || (std::isnan(b.value) && !std::isnan(a.value));
}

// The values at some ranks, which count from 0 as if each value were repeated by its frequency.
using Ranked = std::map<int64_t, double>;

void rankInMemory(std::span<Observation> observations, int64_t count, Ranked& wanted) {
  if (count == std::ssize(observations)) {
    auto settled = observations.begin();
    for (auto& [rank, value] : wanted) {
      std::nth_element(settled, observations.begin() + rank, observations.end(), comesBefore);
      value = observations[rank].value;
      settled = observations.begin() + rank + 1;
    }
    return;
  }
  std::ranges::sort(observations, comesBefore);
  auto next = observations.begin();
  int64_t passed = 0;
  for (auto& [rank, value] : wanted) {
    while (passed + next->frequency <= rank) passed += next++->frequency;
    value = next->value;
  }
}

constexpr uint64_t kSignBit = uint64_t{1} << 63;

// A number whose order is that of the values, with NaN last.
uint64_t orderedBits(double value) {
  const auto bits =
      std::bit_cast<uint64_t>(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

double valueOfOrdered(uint64_t bits) {
  return std::bit_cast<double>((bits & kSignBit) != 0 ? bits ^ kSignBit : ~bits);
}

// Each pass counts the values by their next few bits, among those that begin as a wanted value does. So the
// memory that it takes does not grow with the number of values.
void rankInPasses(const Observations& observations, Ranked& wanted, std::pmr::memory_resource& memory) {
  struct Search {
    uint64_t known;  // the bits that were found, at their places
    int64_t rank;    // among the values that begin with them
  };
  std::vector<Search> searches;
  for (const auto& [rank, value] : wanted) searches.push_back({0, rank});
  const int width = wanted.size() <= 16 ? 16 : 8;
  const size_t digits = size_t{1} << width;
  for (int shift = 64 - width; shift >= 0; shift -= width) {
    std::vector<uint64_t> starts;  // sorted, as the ranks are
    for (const Search& search : searches) {
      if (starts.empty() || starts.back() != search.known) starts.push_back(search.known);
    }
    const auto countsOf = [&](uint64_t start) {
      return (std::ranges::lower_bound(starts, start) - starts.begin()) * digits;
    };
    const uint64_t knownMask = ~uint64_t{0} << shift << width;
    std::pmr::vector<int64_t> counts(starts.size() * digits, &memory);
    observations.forEach([&](std::span<const Observation> batch) {
      for (const Observation& observation : batch) {
        const uint64_t bits = orderedBits(observation.value);
        const uint64_t start = bits & knownMask;
        if (start < starts.front() || start > starts.back()) continue;
        const size_t first = countsOf(start);
        if (starts[first >> width] == start)
          counts[first + (bits >> shift & (digits - 1))] += observation.frequency;
      }
    });
    for (Search& search : searches) {
      const int64_t* ofDigit = &counts[countsOf(search.known)];
      uint64_t digit = 0;
      while (search.rank >= ofDigit[digit]) search.rank -= ofDigit[digit++];
      search.known |= digit << shift;
    }
  }
  auto search = searches.begin();
  for (auto& [rank, value] : wanted) value = valueOfOrdered(search++->known);
}

std::vector<double> exactQuantiles(const Observations& observations, const QuantileRequest& request,
                                   std::pmr::memory_resource& memory) {
  constexpr int64_t kMostToCopy = 1 << 18;
  const bool isSmall = observations.size() <= kMostToCopy;
  std::pmr::vector<Observation> copied(&memory);
  if (isSmall) copied.reserve(observations.size());
  int64_t count = 0;
  observations.forEach([&](std::span<const Observation> batch) {
    for (const Observation& observation : batch) count = checkedAdd(count, observation.frequency);
    if (isSmall) copied.insert(copied.end(), batch.begin(), batch.end());
  });

  const int64_t last = count - 1;
  const auto positionOf = [&](double fraction) {
    if (request.method == QuantileRequest::Method::kLowerNeighbour)
      return std::floor(static_cast<double>(last) * fraction);
    return request.method == QuantileRequest::Method::kDiscrete
               ? std::ceil(static_cast<double>(count) * fraction) - 1
               : static_cast<double>(last) * fraction;
  };
  Ranked ranked;
  const auto at = [&](double position) -> double& {
    const auto rank = static_cast<int64_t>(std::clamp<Int128>(static_cast<Int128>(position), 0, last));
    return ranked[request.descending ? last - rank : rank];
  };
  for (const double fraction : request.fractions) {
    at(std::floor(positionOf(fraction))) = 0;
    at(std::ceil(positionOf(fraction))) = 0;
  }
  isSmall ? rankInMemory(copied, count, ranked) : rankInPasses(observations, ranked, memory);

  std::vector<double> values;
  for (const double fraction : request.fractions) {
    const double position = positionOf(fraction);
    const double lower = at(std::floor(position));
    const double higher = at(std::ceil(position));
    values.push_back(lower == higher || std::floor(position) == position
                         ? lower
                         : (std::ceil(position) - position) * lower +
                               (position - std::floor(position)) * higher);
  }
  return values;
}

// Greenwald and Khanna's summary, with the batch sizes at which Spark inserts and compresses. It gives
// Spark's answer for input in one partition.
class RankSummary {
 public:
  RankSummary(const Observations& observations, double error, std::pmr::memory_resource& memory)
      : error_(error), samples_(&memory) {
    constexpr size_t kBatchSize = 50'000;
    constexpr size_t kCompressFrom = 10'000;
    std::vector<Observation> batch;
    observations.forEach([&](std::span<const Observation> some) {
      for (const Observation& next : some) {
        if (batch.size() == kBatchSize) {
          insert(batch);
          batch.clear();
          if (samples_.size() >= kCompressFrom) compress();
        }
        batch.push_back(next);
      }
    });
    insert(batch);
    compress();
  }

  double quantile(double fraction) const {
    if (fraction <= error_) return samples_.front().value;
    if (fraction >= 1 - error_) return samples_.back().value;
    int64_t widest = 0;
    for (const Sample& sample : samples_) widest = std::max(widest, sample.gap + sample.doubt);
    const auto rank = static_cast<int64_t>(std::ceil(fraction * static_cast<double>(count_)));
    int64_t leastRank = 0;
    for (const Sample& sample : samples_) {
      leastRank += sample.gap;
      if (leastRank + sample.doubt - widest / 2 <= rank && rank <= leastRank + widest / 2)
        return sample.value;
    }
    return samples_.back().value;
  }

 private:
  struct Sample {
    double value;
    int64_t gap;    // from the least rank of the sample before
    int64_t doubt;  // between its own least and greatest rank
  };

  double tolerance() const { return 2 * error_ * static_cast<double>(count_); }

  void insert(std::span<Observation> batch) {
    std::ranges::sort(batch, comesBefore);
    std::pmr::vector<Sample> merged(samples_.get_allocator());
    merged.reserve(samples_.size() + batch.size());
    auto old = samples_.begin();
    for (const Observation& next : batch) {
      while (old != samples_.end() && old->value <= next.value) merged.push_back(*old++);
      ++count_;
      const bool extreme = merged.empty() || (old == samples_.end() && &next == &batch.back());
      merged.push_back({next.value, 1, extreme ? 0 : static_cast<int64_t>(tolerance())});
    }
    merged.insert(merged.end(), old, samples_.end());
    samples_ = std::move(merged);
  }

  void compress() {
    std::pmr::vector<Sample> kept(1, samples_.back(), samples_.get_allocator());
    for (size_t i = samples_.size() - 1; i-- > 0;) {
      if (i > 0 && static_cast<double>(samples_[i].gap + kept.back().gap + kept.back().doubt) < tolerance()) {
        kept.back().gap += samples_[i].gap;
      } else if (i > 0 || samples_[0].value <= kept.back().value) {
        kept.push_back(samples_[i]);
      }
    }
    samples_.assign(kept.rbegin(), kept.rend());
  }

  double error_;
  int64_t count_ = 0;
  std::pmr::vector<Sample> samples_;
};

}  // namespace

std::string QuantileRequest::encode() const {
  return fmt::format("{} {:d} {} {}", static_cast<int>(method), descending, accuracy,
                     fmt::join(fractions, " "));
}

QuantileRequest QuantileRequest::decode(std::string_view text) {
  const std::vector<std::string> words = split(trim(text), ' ');
  QuantileRequest request{static_cast<Method>(parseNumber<int>(words.at(0)).value()), words.at(1) == "1",
                          parseNumber<int64_t>(words.at(2)).value()};
  for (size_t i = 3; i < words.size(); ++i)
    request.fractions.push_back(parseNumber<double>(words[i]).value());
  return request;
}

std::vector<double> QuantileRequest::answer(const Observations& observations,
                                            std::pmr::memory_resource& memory) const {
  if (method != Method::kApproximate) return exactQuantiles(observations, *this, memory);
  const RankSummary summary(observations, 1 / static_cast<double>(accuracy), memory);
  std::vector<double> values;
  for (const double fraction : fractions) values.push_back(summary.quantile(fraction));
  return values;
}

}  // namespace sandur::dialect
