#include "report/html/protocol.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "table/value_text.h"

namespace sandur::report {
namespace {

using semantic::Dimension;
using semantic::Model;
using semantic::ModelQuery;

constexpr int64_t kMostRows = 5000;

// In the order of their enums.
constexpr std::array kKinds{"card", "bar", "line", "pie", "scatter", "table"};
constexpr std::array kStyles{"number", "percent", "currency"};
constexpr std::array kTests{"in", "not_in", "between"};
constexpr std::array kOrders{"dimensions", "metric"};

template <typename Enum>
Enum parseChoice(const auto& names, const Json& choice) {
  const auto found = std::ranges::find(names, choice.get<std::string>());
  if (found == names.end()) fail(ErrorCode::kInvalidArgument, "a model query knows no {}", serialize(choice));
  return static_cast<Enum>(found - names.begin());
}

template <typename T>
Json orNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json arrayOf(const auto& items, const auto& convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

const Json::array_t& itemsOf(const Json& object, const char* key) {
  return object.at(key).get_ref<const Json::array_t&>();
}

Json describeDimension(const Dimension& dimension) {
  return {{"dataset", dimension.dataset}, {"field", dimension.field}, {"grain", grainName(dimension.grain)}};
}

Dimension parseDimension(const Json& dimension) {
  const std::string grain = dimension.value("grain", "");
  return {dimension.at("dataset"), dimension.at("field"),
          grain.empty() ? semantic::Grain::kNone : semantic::parseGrain(grain)};
}

Json describeField(const Model& model, const Dimension& dimension) {
  const semantic::ModelField& field = model.field(dimension);
  const bool hasGrain = dimension.grain != semantic::Grain::kNone;
  const char* type = field.type.isNumeric() ? "number" : "text";
  if (hasGrain || field.type.is(TypeKind::kDate)) type = "date";
  return {{"dimension", describeDimension(dimension)},
          {"label", hasGrain ? fmt::format("{} ({})", field.label, grainName(dimension.grain)) : field.label},
          {"type", type}};
}

Json describeMetric(const semantic::Metric& metric) {
  return {{"label", metric.label},
          {"style", kStyles.at(static_cast<size_t>(metric.format.style))},
          {"decimals", metric.format.decimals},
          {"currency", metric.format.currency}};
}

Json describeFilter(const semantic::Filter& filter) {
  return {{"dimension", describeDimension(filter.dimension)},
          {"test", kTests.at(static_cast<size_t>(filter.test))},
          {"values", arrayOf(filter.values, orNull<std::string>)}};
}

Json describeVisual(const Model& model, const semantic::Visual& visual) {
  const ModelQuery& query = visual.query;
  Json reach = Json::array();
  for (const semantic::Dataset& dataset : model.datasets) {
    if (!dataset.fields.empty() && canFilter(model, query, {dataset.name, dataset.fields[0].name})) {
      reach.push_back(dataset.name);
    }
  }
  return {
      {"kind", kKinds.at(static_cast<size_t>(visual.kind))},
      {"title", visual.title},
      {"width", visual.width},
      {"query",
       {{"metrics", query.metrics},
        {"dimensions", arrayOf(query.dimensions, describeDimension)},
        {"filters", arrayOf(query.filters, describeFilter)},
        {"order", kOrders.at(static_cast<size_t>(query.order))},
        {"limit", orNull(query.limit)}}},
      {"fields", arrayOf(query.dimensions, [&](const auto& one) { return describeField(model, one); })},
      {"metrics", arrayOf(query.metrics, [&](const auto& one) { return describeMetric(model.metric(one)); })},
      {"reach", reach}};
}

Json numberText(const Value& value, const Type& type) {
  if (value.isNull()) return nullptr;
  if (type.isIntegral()) return std::to_string(value.asInt());
  if (!type.isFloating()) return formatDecimal(value.asDecimal(), type.scale);
  const double number = value.asDouble();
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
  if (std::isnan(number)) return "NaN";
  return type.is(TypeKind::kFloat) ? fmt::to_string(static_cast<float>(number)) : fmt::to_string(number);
}

}  // namespace

Json describeModel(const Model& model) {
  const auto describePage = [&](const semantic::Page& page) -> Json {
    return {{"title", page.title},
            {"slicers", arrayOf(page.slicers, [&](const auto& one) { return describeField(model, one); })},
            {"visuals", arrayOf(page.visuals, [&](const auto& one) { return describeVisual(model, one); })}};
  };
  return {{"name", model.name},
          {"description", model.description},
          {"pages", arrayOf(model.pages, describePage)}};
}

ModelQuery parseQuery(const Json& query) {
  ModelQuery parsed;
  query.at("metrics").get_to(parsed.metrics);
  for (const Json& dimension : itemsOf(query, "dimensions"))
    parsed.dimensions.push_back(parseDimension(dimension));
  for (const Json& filter : itemsOf(query, "filters")) {
    semantic::Filter& added = parsed.filters.emplace_back();
    added.dimension = parseDimension(filter.at("dimension"));
    added.test = parseChoice<semantic::Filter::Test>(kTests, filter.at("test"));
    for (const Json& value : itemsOf(filter, "values")) {
      added.values.push_back(value.is_null() ? std::nullopt : std::optional(value.get<std::string>()));
    }
    if (added.test == semantic::Filter::Test::kBetween && added.values.size() != 2) {
      fail(ErrorCode::kInvalidArgument, "between takes two values");
    }
  }
  parsed.order = parseChoice<ModelQuery::Order>(kOrders, query.at("order"));
  if (const Json& limit = query.at("limit"); !limit.is_null()) parsed.limit = limit.get<int64_t>();
  if (parsed.limit && *parsed.limit < 1) fail(ErrorCode::kInvalidArgument, "a limit is at least 1");
  return parsed;
}

Json answer(semantic::QueryRunner& runner, const Model& model, ModelQuery query) {
  query.limit = std::min(query.limit.value_or(kMostRows + 1), kMostRows + 1);
  semantic::Answer found = runner.run(model, query);
  const bool truncated = std::ssize(found.rows) > kMostRows;
  if (truncated) found.rows.resize(kMostRows);
  const auto describeRow = [&](const semantic::Answer::Row& row) -> Json {
    Json metrics = Json::array();
    for (size_t i = 0; i < row.metrics.size(); ++i)
      metrics.push_back(numberText(row.metrics[i], found.metricTypes[i]));
    return {{"members", arrayOf(row.members, orNull<std::string>)}, {"metrics", metrics}};
  };
  return {{"rows", arrayOf(found.rows, describeRow)}, {"truncated", truncated}};
}

std::string serialize(const Json& value) {
  std::string text;
  for (const char c : value.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace sandur::report
