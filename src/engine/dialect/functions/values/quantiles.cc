#include "engine/dialect/functions/values/quantiles.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "base/table/value.h"
#include "engine/dialect/functions/values/time_zone.h"

namespace sandur::dialect {
namespace {

bool comesBefore(const Observation& a, const Observation& b) {
  return a.value < b.value || (std::isnan(b.value) && !std::isnan(a.value));
}

// Finds values by their rank, from 0, as if each were repeated by its frequency.
class Ranking {
 public:
  explicit Ranking(std::span<Observation> observations) : observations_(observations) {
    for (const Observation& observation : observations) count_ = checkedAdd(count_, observation.frequency);
    if (weighted()) std::ranges::sort(observations_, comesBefore);
  }

  int64_t count() const { return count_; }

  double at(int64_t rank) {
    if (weighted()) {
      return std::ranges::find_if(observations_,
                                  [&](const Observation& o) { return (rank -= o.frequency) < 0; })
          ->value;
    }
    std::ranges::nth_element(observations_, observations_.begin() + rank, comesBefore);
    return observations_[rank].value;
  }

 private:
  bool weighted() const { return count_ != std::ssize(observations_); }

  std::span<Observation> observations_;
  int64_t count_ = 0;
};

double exactQuantile(Ranking& ranking, double fraction, const QuantileRequest& request) {
  const int64_t last = ranking.count() - 1;
  const auto at = [&](double position) {
    const auto rank = static_cast<int64_t>(std::clamp<Int128>(static_cast<Int128>(position), 0, last));
    return ranking.at(request.descending ? last - rank : rank);
  };
  if (request.method == QuantileRequest::Method::kDiscrete) {
    return at(std::ceil(static_cast<double>(ranking.count()) * fraction) - 1);
  }
  const double position = static_cast<double>(last) * fraction;
  const double lower = at(std::floor(position));
  const double higher = at(std::ceil(position));
  if (lower == higher) return lower;
  return (std::ceil(position) - position) * lower + (position - std::floor(position)) * higher;
}

// Greenwald and Khanna's summary, with the batch sizes at which Spark inserts and compresses. It gives
// Spark's answer for input in one partition.
class RankSummary {
 public:
  RankSummary(std::span<Observation> observations, double error) : error_(error) {
    constexpr size_t kBatchSize = 50'000;
    constexpr size_t kCompressFrom = 10'000;
    while (!observations.empty()) {
      const std::span<Observation> batch = observations.first(std::min(kBatchSize, observations.size()));
      observations = observations.subspan(batch.size());
      insert(batch);
      if (observations.empty() || samples_.size() >= kCompressFrom) compress();
    }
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
    std::vector<Sample> merged;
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
    std::vector<Sample> kept{samples_.back()};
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
  std::vector<Sample> samples_;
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

std::vector<double> QuantileRequest::answer(std::span<Observation> observations) const {
  std::vector<double> values;
  if (method == Method::kApproximate) {
    const RankSummary summary(observations, 1 / static_cast<double>(accuracy));
    for (const double fraction : fractions) values.push_back(summary.quantile(fraction));
  } else {
    Ranking ranking(observations);
    for (const double fraction : fractions) values.push_back(exactQuantile(ranking, fraction, *this));
  }
  return values;
}

}  // namespace sandur::dialect
