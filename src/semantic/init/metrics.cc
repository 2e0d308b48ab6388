#include <algorithm>

#include "semantic/init/draft.h"
#include "semantic/names.h"

namespace sandur::semantic {
namespace {

constexpr size_t kMaxMetricsOfDataset = 7;

// Numbers that name or place something, and mean nothing when added or averaged.
bool isMeasurement(const Draft& draft, const Dataset& dataset, const ColumnProfile& column) {
  if (!column.type.isNumeric() || looksLikeId(column.name)) return false;
  if (wordsOf(column.name) == singularOf(wordsOf(dataset.name))) return false;
  if (hasWord(column.name, {"lat", "latitude", "lon", "lng", "longitude", "zip", "phone", "version"}))
    return false;
  if (column.type.isIntegral() && hasWord(column.name, {"year", "quarter", "month", "week", "weekday", "day",
                                                        "date", "hour", "minute", "time"})) {
    return false;
  }
  return std::ranges::none_of(draft.model.relationships, [&](const Relationship& link) {
    return link.from == dataset.name && link.fromColumns[0] == column.name;
  });
}

// An average is the safer guess: it misleads less for an amount than a sum does for a temperature.
bool addsUp(const std::string& name) {
  return !hasWord(name, {"unit", "per", "rate", "ratio", "pct", "percent", "avg", "average"}) &&
         hasWord(name, {"amount", "total", "revenue", "sales", "profit", "cost", "quantity", "qty", "units",
                        "count", "distance", "bytes"});
}

void add(Draft& draft, DraftMetric metric) {
  metric.name = wordsOf(metric.name);
  std::ranges::replace(metric.name, ' ', '_');
  if (findNamed(draft.metrics, metric.name)) {
    metric.name = metric.dataset + "_" + metric.name;
    metric.label += " of " + wordsOf(metric.dataset);
  }
  while (findNamed(draft.metrics, metric.name)) metric.name += "_";
  draft.metrics.push_back(std::move(metric));
}

}  // namespace

void addMetrics(Draft& draft) {
  for (const Dataset& dataset : draft.model.datasets) {
    const auto& links = draft.model.relationships;
    // A table that only describes the rows of others gets none.
    if (std::ranges::count(links, dataset.name, &Relationship::to) > 0 &&
        std::ranges::count(links, dataset.name, &Relationship::from) == 0) {
      continue;
    }
    const size_t end = draft.metrics.size() + kMaxMetricsOfDataset;
    add(draft, {singularOf(dataset.name) + "_count", labelOf(dataset.name), dataset.name, "count"});
    for (const ColumnProfile& column : draft.profileOf(dataset.name).columns) {
      if (draft.metrics.size() == end || !isMeasurement(draft, dataset, column)) continue;
      const bool sums = addsUp(column.name);
      const std::string prefix = !sums ? "average " : hasWord(column.name, {"total"}) ? "" : "total ";
      const std::string words = prefix + wordsOf(column.name);
      const int wholeDecimals = sums ? 0 : 1;
      add(draft, {words, toUpper(words.substr(0, 1)) + words.substr(1), dataset.name, sums ? "sum" : "avg",
                  column.name, column.type.isIntegral() ? wholeDecimals : 2});
    }
  }
}

}  // namespace sandur::semantic
