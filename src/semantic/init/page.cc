#include <algorithm>

#include "semantic/init/draft.h"
#include "semantic/names.h"

namespace sandur::semantic {
namespace {

using VisualKind = Visual::Kind;
using Metrics = std::vector<const DraftMetric*>;

constexpr int kPageWidth = 12;
constexpr int64_t kPieSlices = 6;
constexpr int64_t kBars = 10;
constexpr int64_t kTableRows = 20;
constexpr int64_t kFewValues = 50;  // as many as a slicer or a scatter chart shows well

struct Category {
  Dimension dimension;
  int64_t values = 0;
  std::optional<Dimension> slicer;
};

// The text that names a row of a lookup table.
const ColumnProfile* nameColumn(const TableProfile& table, const std::string& key) {
  const ColumnProfile* found = nullptr;
  for (const ColumnProfile& column : table.columns) {
    if (!column.type.is(TypeKind::kString) || column.name == key || column.distinct * 2 <= table.rows)
      continue;
    if (hasWord(column.name, {"name", "title", "label"})) return &column;
    if (!found) found = &column;
  }
  return found;
}

// Lays out a page about the largest table that has metrics.
class PageWriter {
 public:
  explicit PageWriter(const Draft& draft) : draft_(draft), model_(draft.model) {
    const auto rows = [&](const DraftMetric& metric) { return draft.profileOf(metric.dataset).rows; };
    fact_ = std::ranges::max_element(draft.metrics, {}, rows)->dataset;
    for (const DraftMetric& metric : draft.metrics) {
      if (metric.dataset == fact_) metrics_.push_back(&metric);
      if (metric.dataset == fact_ && metric.function == "avg" && averages_.size() < 2)
        averages_.push_back(&metric);
    }
    const auto money = std::ranges::find_if(metrics_, [](const DraftMetric* metric) {
      return metric->function == "sum" && hasWord(metric->column, {"amount", "revenue", "sales", "total"});
    });
    if (money != metrics_.end()) std::rotate(metrics_.begin(), money, money + 1);
    metrics_.resize(std::min<size_t>(metrics_.size(), 4));
    findCategories();
    findTime();
  }

  Page write() {
    page_.title = labelOf(fact_);
    const DraftMetric* chief = metrics_[0];
    for (const DraftMetric* metric : metrics_)
      add(VisualKind::kCard, kPageWidth / metrics_.size(), {metric}, nullptr);

    std::vector<Category> barred = categories_;
    const auto few = std::ranges::find_if(barred, [](const Category& c) { return c.values <= kPieSlices; });
    if (period_) add(VisualKind::kLine, few == barred.end() ? kPageWidth : 8, {chief}, &*period_);
    if (few != barred.end()) {
      add(VisualKind::kPie, period_ ? 4 : 6, {chief}, &few->dimension);
      barred.erase(few);
    }
    barred.resize(std::min<size_t>(barred.size(), 2));
    for (const Category& category : barred)
      add(VisualKind::kBar, 6, {chief}, &category.dimension, category.values > kBars ? kBars : 0);
    if (trend_ && !averages_.empty()) add(VisualKind::kLine, 6, averages_, &*trend_);
    const auto points = std::ranges::find_if(
        categories_, [](const Category& c) { return c.values > kPieSlices && c.values <= kFewValues; });
    if (points != categories_.end() && averages_.size() == 2) {
      add(VisualKind::kScatter, 6, {averages_[0], averages_[1], chief}, &points->dimension);
      page_.visuals.back().title = titleOf(averages_, points->dimension);
    }
    if (used_ % kPageWidth != 0) page_.visuals.back().width += kPageWidth - used_ % kPageWidth;
    if (!categories_.empty()) {
      const Category& first = barred.empty() ? categories_[0] : barred[0];
      add(VisualKind::kTable, kPageWidth, metrics_, &first.dimension,
          first.values > kTableRows ? kTableRows : 0);
    }

    for (const Category& category : categories_) {
      if (category.slicer && page_.slicers.size() < 3) page_.slicers.push_back(*category.slicer);
    }
    if (periodSlicer_) page_.slicers.push_back(*periodSlicer_);
    return page_;
  }

 private:
  // The names of related rows first, then the table's own categories, then those of related tables.
  void findCategories() {
    for (const Relationship& link : model_.relationships) {
      if (link.from != fact_) continue;
      const ColumnProfile& key = *findNamed(draft_.profileOf(fact_).columns, link.fromColumns[0]);
      if (isTemporal(key.type) || key.distinct < 2) continue;
      const TableProfile& lookup = draft_.profileOf(link.to);
      const ColumnProfile* name = nameColumn(lookup, link.toColumns[0]);
      const Dimension code{fact_, key.name};
      Category& category =
          categories_.emplace_back(Category{name ? Dimension{link.to, name->name} : code, key.distinct});
      if (key.distinct <= kFewValues) category.slicer = lookup.rows <= kFewValues ? category.dimension : code;
    }
    addColumnsOf(fact_, kFewValues);
    // Most values of a large lookup table may occur in no row, so its columns only fill a bare page.
    const bool bare = categories_.size() < 3;
    for (const Dataset& dataset : model_.datasets) {
      if (!bare && draft_.profileOf(dataset.name).rows > kFewValues) continue;
      if (dataset.name != fact_ && model_.path(fact_, dataset.name)) addColumnsOf(dataset.name, kFewValues);
    }
    if (categories_.empty()) addColumnsOf(fact_, INT64_MAX);
  }

  void addColumnsOf(const std::string& dataset, int64_t mostValues) {
    for (const ColumnProfile& column : draft_.profileOf(dataset).columns) {
      const Dimension dimension{dataset, column.name};
      const bool isKey = std::ranges::any_of(model_.relationships, [&](const Relationship& link) {
        return dimension == Dimension{link.from, link.fromColumns[0]} ||
               dimension == Dimension{link.to, link.toColumns[0]};
      });
      const bool isCategory = column.type.is(TypeKind::kString) || column.type.is(TypeKind::kBoolean);
      if (isKey || !isCategory || column.distinct < 2 || column.distinct > mostValues) continue;
      if (std::ranges::count(categories_, dimension, &Category::dimension) > 0) continue;
      categories_.push_back({dimension, column.distinct});
      if (column.distinct <= kFewValues) categories_.back().slicer = dimension;
    }
  }

  void findTime() {
    const std::vector<ColumnProfile>& columns = draft_.profileOf(fact_).columns;
    const auto time =
        std::ranges::find_if(columns, [](const ColumnProfile& column) { return column.spanDays > 0; });
    if (time != columns.end()) {
      const int64_t years = time->spanDays / 366;
      const Grain fine = time->spanDays <= 92 ? Grain::kDay : years < 2 ? Grain::kWeek : Grain::kMonth;
      const Grain coarse = fine == Grain::kDay ? fine : years < 10 ? Grain::kMonth : Grain::kYear;
      trend_ = {fact_, time->name, years < 10 ? fine : coarse};
      period_ = {fact_, time->name, coarse};
      if (years > 0) periodSlicer_ = {fact_, time->name, Grain::kYear};
    }
    // A table's own calendar does not depend on the session's time zone, which can spill a few rows into a
    // month of their own.
    const ColumnProfile* year = findNamed(columns, "year");
    const ColumnProfile* own = year && year->distinct > 1 ? year : findNamed(columns, "month");
    if (own && own->type.isIntegral() && own->distinct > 1 && (!period_ || (year && own != year))) {
      period_ = periodSlicer_ = {fact_, own->name};
      if (!trend_) trend_ = period_;
    }
  }

  std::string nameOf(const Dimension& by) const {
    return by.grain == Grain::kNone ? wordsOf(model_.field(by).label) : std::string(grainName(by.grain));
  }

  std::string titleOf(const Metrics& metrics, const Dimension& by) const {
    if (metrics.size() > 2) return "Details by " + nameOf(by);
    return metrics[0]->label + (metrics.size() == 2 ? " and " + wordsOf(metrics[1]->label) : "") + " by " +
           nameOf(by);
  }

  void add(VisualKind kind, int width, const Metrics& metrics, const Dimension* by, int64_t top = 0) {
    Visual& visual = page_.visuals.emplace_back(Visual{.kind = kind, .width = width});
    used_ += width;
    for (const DraftMetric* metric : metrics) visual.query.metrics.push_back(metric->name);
    if (!by) return;
    visual.query.dimensions = {*by};
    visual.title = titleOf(metrics, *by);
    if (top == 0) return;
    visual.query.limit = top;
    visual.title += fmt::format(", top {}", top);
  }

  const Draft& draft_;
  const Model& model_;
  std::string fact_;
  Metrics metrics_;  // the chief one first
  Metrics averages_;
  std::vector<Category> categories_;
  std::optional<Dimension> period_;  // for totals
  std::optional<Dimension> trend_;   // finer, for averages, which a period that is cut short does not bend
  std::optional<Dimension> periodSlicer_;
  Page page_;
  int used_ = 0;
};

}  // namespace

void addPage(Draft& draft) { draft.model.pages.push_back(PageWriter(draft).write()); }

}  // namespace sandur::semantic
