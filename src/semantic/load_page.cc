#include <algorithm>
#include <array>

#include "base/error.h"
#include "semantic/load_parts.h"
#include "semantic/query.h"
#include "semantic/translate.h"

namespace sandur::semantic {
namespace {

struct Shape {
  const char* type;
  int width;
  bool (*fits)(size_t dimensions, size_t metrics);
  const char* takes;
};

bool fitsAxes(size_t dimensions, size_t metrics) {
  return (dimensions == 1 && metrics >= 1) || (dimensions == 2 && metrics == 1);
}

// In the order of Visual::Kind.
constexpr std::array<Shape, 6> kShapes = {{
    {"card", 3, [](size_t d, size_t m) { return d == 0 && m == 1; }, "one metric and no 'by'"},
    {"bar", 6, fitsAxes, "metrics by one field, or one metric by two fields"},
    {"line", 6, fitsAxes, "metrics by one field, or one metric by two fields"},
    {"pie", 6, [](size_t d, size_t m) { return d == 1 && m == 1; }, "one metric by one field"},
    {"scatter", 6, [](size_t d, size_t m) { return d == 1 && (m == 2 || m == 3); },
     "two or three metrics (x, y and size) by one field"},
    {"table", 12, [](size_t d, size_t m) { return d + m > 0; }, "at least one metric or field"},
}};

Dimension readDimension(const Model& model, const Node& node) {
  const sql::ExprPtr parsed = expressionIn(node);
  return node.blame([&] {
    const bool hasGrain = parsed->kind == sql::Expr::Kind::kCall && parsed->args.size() == 1;
    const sql::Expr& name = hasGrain ? *parsed->args[0] : *parsed;
    if (name.kind != sql::Expr::Kind::kName) {
      fail(
          ErrorCode::kAnalysis,
          "write a field as DATASET.FIELD or month(DATASET.FIELD), with `back quotes` around a name that has "
          "spaces or signs");
    }
    Dimension dimension = resolveField(model, name.name, nullptr);
    if (hasGrain) dimension.grain = parseGrain(parsed->name[0]);
    dimensionType(model, dimension);
    return dimension;
  });
}

Filter readFilter(const Model& model, const Node& node) {
  node.allowKeys({"field", "in", "not_in", "between"});
  Filter filter{.dimension = readDimension(model, node.at("field"))};
  const Type type = dimensionType(model, filter.dimension);
  const std::array<const Node*, 3> tests = {node.find("in"), node.find("not_in"), node.find("between")};
  if (std::ranges::count(tests, nullptr) != 2) node.fail("a filter takes one of in, not_in and between");
  const auto test = std::ranges::find_if(tests, [](const Node* given) { return given != nullptr; });
  filter.test = static_cast<Filter::Test>(test - tests.begin());
  for (const Node* value : (*test)->items()) {
    filter.values.push_back(value->isNull() ? std::nullopt : std::optional(value->text(true)));
    if (!value->isNull()) value->blame([&] { return memberLiteral(*filter.values.back(), type); });
  }
  if (filter.values.empty()) (*test)->fail("the filter has no values");
  return filter;
}

std::string defaultTitle(const Model& model, const ModelQuery& query) {
  std::vector<std::string> metrics;
  std::vector<std::string> dimensions;
  for (const std::string& name : query.metrics) metrics.push_back(model.metric(name).label);
  for (const Dimension& dimension : query.dimensions) {
    dimensions.emplace_back(dimension.grain == Grain::kNone ? std::string_view(model.field(dimension).label)
                                                            : grainName(dimension.grain));
  }
  return join(metrics, ", ") + (metrics.empty() || dimensions.empty() ? "" : " by ") + join(dimensions, ", ");
}

// Time and numbers read best in their own order, and categories by size.
ModelQuery::Order defaultOrder(const Model& model, const Visual& visual) {
  const ModelQuery& query = visual.query;
  const bool bySize = !query.metrics.empty() && !query.dimensions.empty() &&
                      visual.kind != Visual::Kind::kLine &&
                      dimensionType(model, query.dimensions[0]).is(TypeKind::kString);
  return bySize ? ModelQuery::Order::kMetric : ModelQuery::Order::kDimensions;
}

Visual readVisual(const Model& model, const Node& node) {
  constexpr int kMaxTop = 10'000;
  node.allowKeys({"type", "title", "width", "metrics", "by", "filters", "top", "sort"});
  std::vector<std::string> types;
  for (const Shape& shape : kShapes) types.emplace_back(shape.type);
  const size_t kind = node.at("type").choice("type of visual", types);
  const Shape& shape = kShapes.at(kind);
  Visual visual{.kind = static_cast<Visual::Kind>(kind), .width = shape.width};
  if (const Node* width = node.find("width")) visual.width = width->integer(1, 12);

  ModelQuery& query = visual.query;
  for (const Node* item : node.itemsAt("metrics"))
    query.metrics.push_back(namedBy(*item, "metric", model.metrics).name);
  for (const Node* item : node.itemsAt("by")) query.dimensions.push_back(readDimension(model, *item));
  for (const Node* item : node.itemsAt("filters")) query.filters.push_back(readFilter(model, *item));
  if (!shape.fits(query.dimensions.size(), query.metrics.size())) {
    node.fail(fmt::format("a {} takes {}", shape.type, shape.takes));
  }

  query.order = defaultOrder(model, visual);
  const Node* sort = node.find("sort");
  if (sort) query.order = static_cast<ModelQuery::Order>(sort->choice("sort", {"field", "metric"}));
  if (const Node* top = node.find("top")) {
    if (query.metrics.empty() || query.dimensions.size() != 1 ||
        (sort && query.order != ModelQuery::Order::kMetric)) {
      top->fail("top takes one field in 'by', and sorts its values by the first metric");
    }
    query.limit = top->integer(1, kMaxTop);
    query.order = ModelQuery::Order::kMetric;
  }
  node.blame([&] { checkQuery(model, query); });
  visual.title = node.textOr("title", defaultTitle(model, query));
  return visual;
}

}  // namespace

Page readPage(const Model& model, const Node& node) {
  node.allowKeys({"title", "slicers", "visuals"});
  Page page{.title = node.at("title").text()};
  for (const Node* item : node.itemsAt("slicers")) page.slicers.push_back(readDimension(model, *item));
  for (const Node* item : node.itemsAt("visuals")) page.visuals.push_back(readVisual(model, *item));
  return page;
}

}  // namespace sandur::semantic
