#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/ids.h"
#include "report/pbip/dax.h"
#include "report/pbip/parts.h"
#include "semantic/translate.h"
#include "table/value_text.h"

namespace sandur::report {
namespace {

using Json = nlohmann::ordered_json;
using semantic::Dimension;
using semantic::Filter;
using semantic::Grain;
using semantic::ModelQuery;
using VisualKind = semantic::Visual::Kind;

constexpr int kPageWidth = 1280;
constexpr int kGap = 8;

Json with(const std::string& key, Json value) { return Json::object({{key, std::move(value)}}); }
Json listOf(Json item) { return Json::array({std::move(item)}); }
Json literal(const std::string& text) { return with("Literal", with("Value", text)); }
Json property(const char* name, const std::string& value) { return with(name, with("expr", literal(value))); }
Json sourceOf(const char* alias, const std::string& table) {
  return {{"Name", alias}, {"Entity", table}, {"Type", 0}};
}

// A column or measure. Within a filter, `alias` stands for its table.
Json fieldOf(const char* kind, const std::string& table, const std::string& name, const char* alias) {
  const Json source = alias ? with("Source", alias) : with("Entity", table);
  return with(kind, {{"Expression", with("SourceRef", source)}, {"Property", name}});
}

Json valueOf(const std::optional<std::string>& text, const Type& type) {
  if (!text) return literal("null");
  if (type.is(TypeKind::kString)) return literal(enclosed(*text, '\''));
  if (type.is(TypeKind::kBoolean)) return literal(toLower(*text));
  if (type.isNumeric()) return literal(*text + (type.isIntegral() ? "L" : "D"));
  const int64_t micros = *parseTimestamp(type.is(TypeKind::kDate) ? *text + " 00:00:00" : *text, 6);
  return literal("datetime'" + formatTimestamp(micros, 6) + "'");
}

// Bars over such values stand upright, as on the report page.
bool isOrdered(const Type& type) { return type.isNumeric() || type.is(TypeKind::kDate); }

// Fills rows from the left, as the report page does.
class Layout {
 public:
  Json place(int twelfths, int height) {
    if (used_ + twelfths > 12) endRow();
    const int x = kGap + used_ * (kPageWidth - kGap) / 12;
    used_ += twelfths;
    rowHeight_ = std::max(rowHeight_, height + kGap);
    const int order = count_++;
    return {{"x", x},           {"y", top_},
            {"z", order},       {"width", used_ * (kPageWidth - kGap) / 12 - x},
            {"height", height}, {"tabOrder", order}};
  }

  // Returns the height so far.
  int endRow() {
    used_ = 0;
    return top_ += std::exchange(rowHeight_, 0);
  }

 private:
  int top_ = kGap;
  int used_ = 0;
  int rowHeight_ = 0;
  int count_ = 0;
};

class ReportWriter {
 public:
  explicit ReportWriter(const Export& out) : out_(out), model_(out.model), name_(out.project.name) {}

  void write() {
    put(name_ + ".pbip", "pbip/pbipProperties/1.0.0",
        {{"version", "1.0"}, {"artifacts", listOf(with("report", with("path", name_ + ".Report")))}});
    put(name_ + ".SemanticModel/definition.pbism", "item/semanticModel/definitionProperties/1.0.0",
        with("version", "4.2"));
    for (const char* type : {"SemanticModel", "Report"}) {
      put(name_ + "." + type + "/.platform", "gitIntegration/platformProperties/2.0.0",
          {{"metadata", {{"type", type}, {"displayName", name_}}},
           {"config", {{"version", "2.0"}, {"logicalId", randomUuid()}}}});
    }
    put(name_ + ".Report/definition.pbir", "item/report/definitionProperties/2.0.0",
        {{"version", "4.0"},
         {"datasetReference", with("byPath", with("path", "../" + name_ + ".SemanticModel"))}});
    putDefinition("version.json", "versionMetadata/1.0.0", with("version", "2.0.0"));
    putDefinition("report.json", "report/3.3.0", with("themeCollection", Json::object()));

    // A report must have a page.
    const std::vector<semantic::Page> pages =
        model_.pages.empty() ? std::vector{semantic::Page{model_.name}} : model_.pages;
    Json order = Json::array();
    for (const semantic::Page& page : pages) {
      order.push_back(fmt::format("page{}", order.size() + 1));
      writePage(page, order.back().get<std::string>());
    }
    putDefinition("pages/pages.json", "pagesMetadata/1.0.0",
                  {{"pageOrder", order}, {"activePageName", order[0]}});
  }

 private:
  void put(const std::string& path, const std::string& schema, const Json& content) const {
    Json file =
        with("$schema", "https://developer.microsoft.com/json-schemas/fabric/" + schema + "/schema.json");
    file.update(content);
    out_.project.files[path] = file.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
  }

  void putDefinition(const std::string& path, const std::string& schema, const Json& content) const {
    put(name_ + ".Report/definition/" + path, "item/report/definition/" + schema, content);
  }

  Json column(const Dimension& dimension, const char* alias = nullptr) const {
    return fieldOf("Column", dimension.dataset, out_.columnOf(dimension), alias);
  }

  const std::string& homeOf(const std::string& metric) const {
    return model_.metric(metric).aggregates[0].dataset;
  }

  Json measure(const std::string& metric, const char* alias = nullptr) const {
    return fieldOf("Measure", homeOf(metric), out_.measures.at(metric), alias);
  }

  Json projection(const Dimension& dimension) const {
    const std::string name = out_.columnOf(dimension);
    return {{"field", column(dimension)},
            {"queryRef", dimension.dataset + "." + name},
            {"nativeQueryRef", name},
            {"displayName", name == dimension.field ? model_.field(dimension).label : name}};
  }

  Json projection(const std::string& metric) const {
    const std::string& name = out_.measures.at(metric);
    return {{"field", measure(metric)},
            {"queryRef", homeOf(metric) + "." + name},
            {"nativeQueryRef", name},
            {"displayName", model_.metric(metric).label}};
  }

  Json conditionOf(const Filter& filter) const {
    const Type type = semantic::dimensionType(model_, filter.dimension);
    const Json field = column(filter.dimension, "t");
    const auto compare = [&](int kind, const std::optional<std::string>& text) {
      return with("Comparison", {{"ComparisonKind", kind}, {"Left", field}, {"Right", valueOf(text, type)}});
    };
    if (filter.test == Filter::Test::kBetween) {
      constexpr int kEqual = 0;
      constexpr int kAtLeast = 2;
      constexpr int kAtMost = 4;
      Json test =
          with("Not", with("Expression", compare(kEqual, std::nullopt)));  // BLANK would pass for zero
      if (filter.values[0])
        test = with("And", {{"Left", test}, {"Right", compare(kAtLeast, filter.values[0])}});
      if (filter.values[1])
        test = with("And", {{"Left", test}, {"Right", compare(kAtMost, filter.values[1])}});
      return test;
    }
    Json values = Json::array();
    for (const auto& text : filter.values) values.push_back(listOf(valueOf(text, type)));
    const Json test = with("In", {{"Expressions", listOf(field)}, {"Values", values}});
    return filter.test == Filter::Test::kIn ? test : with("Not", with("Expression", test));
  }

  Json filterOn(const Dimension& dimension, const char* type, const Json& from, const Json& condition) {
    return {{"name", fmt::format("filter{}", ++filters_)},
            {"field", column(dimension)},
            {"type", type},
            {"filter", {{"Version", 2}, {"From", from}, {"Where", listOf(with("Condition", condition))}}}};
  }

  Json topFilter(const ModelQuery& query) {
    const Dimension& dimension = query.dimensions[0];
    const Json table = sourceOf("t", dimension.dataset);
    const bool oneTable = homeOf(query.metrics[0]) == dimension.dataset;
    Json selected = column(dimension, "t");
    selected["Name"] = "field";
    const Json top = {
        {"Version", 2},
        {"From", oneTable ? listOf(table) : Json::array({table, sourceOf("m", homeOf(query.metrics[0]))})},
        {"Select", listOf(selected)},
        {"OrderBy",
         listOf({{"Direction", 2}, {"Expression", measure(query.metrics[0], oneTable ? "t" : "m")}})},
        {"Top", *query.limit}};
    const Json subquery = {
        {"Name", "top"}, {"Expression", with("Subquery", with("Query", top))}, {"Type", 2}};
    const Json within = {{"Expressions", listOf(column(dimension, "t"))},
                         {"Table", with("SourceRef", with("Source", "top"))}};
    return filterOn(dimension, "TopN", Json::array({subquery, table}), with("In", within));
  }

  Json queryOf(VisualKind kind, const ModelQuery& query) const {
    constexpr std::array kAxes = {"X", "Y", "Size"};
    Json roles = Json::object();
    for (size_t i = 0; i < query.dimensions.size(); ++i) {
      const char* role = i == 0 ? "Category" : "Series";
      roles[kind == VisualKind::kTable ? "Values" : role]["projections"].push_back(
          projection(query.dimensions[i]));
    }
    for (size_t i = 0; i < query.metrics.size(); ++i) {
      const char* role = kind == VisualKind::kScatter ? kAxes.at(i) : "Y";
      if (kind == VisualKind::kCard) role = "Data";
      if (kind == VisualKind::kTable) role = "Values";
      roles[role]["projections"].push_back(projection(query.metrics[i]));
    }
    Json result = with("queryState", roles);
    if (query.dimensions.empty() || kind == VisualKind::kScatter) return result;
    const bool bySize = query.order == ModelQuery::Order::kMetric && !query.metrics.empty();
    result["sortDefinition"] =
        with("sort", listOf({{"field", bySize ? measure(query.metrics[0]) : column(query.dimensions[0])},
                             {"direction", bySize ? "Descending" : "Ascending"}}));
    return result;
  }

  Json containerOf(const semantic::Visual& visual) {
    constexpr std::array kTypes = {"cardVisual", "clusteredBarChart", "lineChart",
                                   "donutChart", "scatterChart",      "tableEx"};
    const ModelQuery& query = visual.query;
    Json title = property("show", "true");
    title.update(property("text", enclosed(visual.title, '\'')));
    const bool stands = visual.kind == VisualKind::kBar && query.order != ModelQuery::Order::kMetric &&
                        isOrdered(semantic::dimensionType(model_, query.dimensions[0]));
    Json container =
        with("visual",
             {{"visualType", stands ? "clusteredColumnChart" : kTypes.at(static_cast<size_t>(visual.kind))},
              {"query", queryOf(visual.kind, query)},
              {"visualContainerObjects", with("title", listOf(with("properties", title)))},
              {"drillFilterOtherVisuals", true}});
    for (const Filter& filter : query.filters) {
      if (filter.test == Filter::Test::kBetween && !filter.values[0] && !filter.values[1]) continue;
      container["filterConfig"]["filters"].push_back(
          filterOn(filter.dimension, filter.test == Filter::Test::kBetween ? "Advanced" : "Categorical",
                   listOf(sourceOf("t", filter.dimension.dataset)), conditionOf(filter)));
    }
    if (query.limit) container["filterConfig"]["filters"].push_back(topFilter(query));
    return container;
  }

  Json containerOf(const Dimension& slicer) const {
    const Json roles = with("Values", with("projections", listOf(projection(slicer))));
    return with("visual",
                {{"visualType", "slicer"},
                 {"query", with("queryState", roles)},
                 {"objects", with("data", listOf(with("properties", property("mode", "'Dropdown'"))))},
                 {"drillFilterOtherVisuals", true}});
  }

  // Whether Direct Lake lacks the dimension's column. If so, it warns of the outcome.
  bool lacks(const Dimension& dimension, const std::string& outcome) const {
    if (dimension.grain == Grain::kNone || out_.directLake.empty()) return false;
    out_.project.warnings.push_back(
        fmt::format("Direct Lake has no calculated column for {}, so {}; store the period in a column",
                    semantic::formatDimension(dimension), outcome));
    return true;
  }

  void writePage(const semantic::Page& page, const std::string& pageName) {
    Layout layout;
    int count = 0;
    const auto add = [&](const Json& container, int width, int height) {
      const std::string name = fmt::format("{}visual{}", pageName, ++count);
      Json file = {{"name", name}, {"position", layout.place(width, height)}};
      file.update(container);
      putDefinition("pages/" + pageName + "/visuals/" + name + "/visual.json", "visualContainer/2.9.0", file);
    };
    for (const Dimension& slicer : page.slicers) {
      lacks(slicer, "its slicer lists the field's own values");
      add(containerOf(slicer), 3, 80);
    }
    layout.endRow();
    for (const semantic::Visual& visual : page.visuals) {
      const auto cannotFilter = [&](const Filter& filter) {
        return lacks(filter.dimension, "'" + visual.title + "', which is filtered by it, is left out");
      };
      if (std::ranges::any_of(visual.query.filters, cannotFilter)) continue;
      for (const Dimension& by : visual.query.dimensions)
        lacks(by, "'" + visual.title + "' shows the field's own values");
      add(containerOf(visual), visual.width, visual.kind == VisualKind::kCard ? 120 : 320);
    }
    putDefinition("pages/" + pageName + "/page.json", "page/2.1.0",
                  {{"name", pageName},
                   {"displayName", page.title},
                   {"displayOption", "FitToWidth"},
                   {"height", std::max(layout.endRow(), 720)},
                   {"width", kPageWidth}});
  }

  const Export& out_;
  const semantic::Model& model_;
  const std::string& name_;
  int filters_ = 0;
};

}  // namespace

void writeReport(const Export& out) { ReportWriter(out).write(); }

}  // namespace sandur::report
