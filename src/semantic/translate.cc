#include "semantic/translate.h"

#include <algorithm>

#include "base/error.h"
#include "semantic/tables.h"
#include "table/value_text.h"

namespace sandur::semantic {
namespace {

using sql::ExprPtr;
using sql::makeAlias;
using sql::makeCall;
using sql::makeName;

std::string keyName(size_t index) { return fmt::format("key{}", index); }
std::string aggregateName(size_t index) { return fmt::format("aggregate{}", index); }

// What an aggregate gives over no rows; nullptr where that is NULL.
ExprPtr overNoRows(const sql::Expr& call) {
  const std::string& name = call.name[0];
  if (name == "count" || name == "count_if" || name == "approx_count_distinct" || name == "regr_count")
    return longLiteral(0);
  if (name == "collect_list" || name == "collect_set" || name == "array_agg") return makeCall("array", {});
  return nullptr;
}

bool startsPeriod(int64_t days, Grain grain) {
  constexpr int64_t kFirstMonday = 4;
  const CivilDate date = civilFromDays(days);
  switch (grain) {
    case Grain::kWeek: return (days - kFirstMonday) % 7 == 0;
    case Grain::kMonth: return date.day == 1;
    case Grain::kQuarter: return date.day == 1 && date.month % 3 == 1;
    case Grain::kYear: return date.day == 1 && date.month == 1;
    default: return true;
  }
}

ExprPtr valueOf(const Dimension& dimension) {
  ExprPtr column = makeName({dimension.dataset, dimension.field});
  if (dimension.grain == Grain::kNone) return column;
  ExprPtr day = sql::makeCast(column, Type::of(TypeKind::kDate));
  if (dimension.grain == Grain::kDay) return day;
  return makeCall("trunc", {day, textLiteral(std::string(grainName(dimension.grain)))});
}

ExprPtr asText(const ExprPtr& value, const Type& type) {
  ExprPtr text = sql::makeCast(value, Type::of(TypeKind::kString));
  if (!type.is(TypeKind::kTimestampTz)) return text;
  // Without its offset, the hour that repeats when clocks go back would name two instants.
  return makeCall("concat", {text, makeCall("date_format", {value, textLiteral("XXX")})});
}

ExprPtr conditionOf(const Model& model, const Filter& filter) {
  const Type type = dimensionType(model, filter.dimension);
  const ExprPtr value = valueOf(filter.dimension);
  const Grain grain = filter.dimension.grain;
  for (const auto& text : filter.values) {
    const auto days = text ? parseDate(*text) : std::nullopt;
    if (days && !startsPeriod(*days, grain)) {
      fail(ErrorCode::kAnalysis, "{} is not the first day of a {}{}, by which {} names it", *text,
           grainName(grain), grain == Grain::kWeek ? " (a Monday)" : "", formatDimension(filter.dimension));
    }
  }
  if (filter.test == Filter::Test::kBetween) {
    if (filter.values.size() != 2)
      fail(ErrorCode::kAnalysis, "between takes two values: the lowest and the highest");
    const auto bound = [&](const char* test, const std::optional<std::string>& text) {
      return text ? makeCall(test, {value, memberLiteral(*text, type)}) : nullptr;
    };
    return both(bound(">=", filter.values[0]), bound("<=", filter.values[1]));
  }
  std::vector<ExprPtr> list = {value};
  for (const auto& text : filter.values) {
    if (text) list.push_back(memberLiteral(*text, type));
  }
  const bool listsNull = list.size() - 1 < filter.values.size();
  const bool keeps = filter.test == Filter::Test::kIn;
  ExprPtr test = list.size() == 1 ? sql::makeLiteral(Value::ofBool(false), Type::of(TypeKind::kBoolean))
                                  : makeCall("in", std::move(list));
  if (!keeps) test = makeCall("not", {test});
  if (listsNull == keeps) return makeCall("or", {test, makeCall("isnull", {value})});
  return both(test, makeCall("isnotnull", {value}));
}

// Aggregates each counted dataset by itself, so that no dataset's rows multiply another's.
class Translator {
 public:
  Translator(const Model& model, const ModelQuery& query, const Scanner& scan)
      : model_(model), query_(query), scan_(scan) {}

  Translation run() {
    sql::Select select;
    sql::Query result;
    for (size_t i = 0; i < query_.dimensions.size(); ++i) {
      const ExprPtr key = makeName({keyName(i)});
      const ExprPtr text = asText(key, dimensionType(model_, query_.dimensions[i]));
      select.items.push_back(makeAlias(text, fmt::format("member{}", i)));
      result.orderBy.push_back({.expr = key, .nullsFirst = false});
    }
    for (size_t i = 0; i < query_.metrics.size(); ++i) {
      const Metric& metric = model_.metric(query_.metrics[i]);
      const size_t first = aggregates_.size();
      for (const Aggregate& aggregate : metric.aggregates) aggregates_.push_back({&metric, &aggregate});
      const auto column = [&](size_t index) { return makeName({aggregateName(first + index)}); };
      select.items.push_back(makeAlias(fillFormula(metric.formula, column), fmt::format("metric{}", i)));
    }
    if (query_.order == ModelQuery::Order::kMetric && !query_.metrics.empty()) {
      result.orderBy.insert(result.orderBy.begin(), {makeName({"metric0"}), true, false});
    }
    if (query_.limit) {
      if (*query_.limit < 0 || *query_.limit > INT32_MAX)
        fail(ErrorCode::kAnalysis, "{} is no limit", *query_.limit);
      result.limit = sql::makeLiteral(Value::ofInt(*query_.limit), Type::of(TypeKind::kInt));
    }
    select.from = subqueryOf(allGroups(), "grouped");
    result.body = std::move(select);
    return {sql::makeQuery(std::move(result)), std::move(joins_)};
  }

 private:
  struct Wanted {
    const Metric* metric;
    const Aggregate* aggregate;
  };

  // A row for each group that any counted dataset has, with a column for each aggregate.
  sql::QueryPtr allGroups() {
    const std::vector<std::string> counted = countedDatasets(model_, query_);
    sql::QueryPtr rows = groupsOf(counted[0]);
    if (counted.size() == 1) return rows;
    for (size_t i = 1; i < counted.size(); ++i) {
      rows = sql::makeQuery(
          {.body = sql::SetOperation{.all = true, .left = rows, .right = groupsOf(counted[i])}});
    }
    sql::Select merged{.from = subqueryOf(rows, "parts")};
    for (size_t i = 0; i < query_.dimensions.size(); ++i) merged.items.push_back(makeName({keyName(i)}));
    if (!merged.items.empty()) merged.groupBy = {.keys = merged.items};
    for (size_t i = 0; i < aggregates_.size(); ++i) {
      ExprPtr value = makeCall("max", {makeName({"parts", aggregateName(i)})});
      if (const ExprPtr none = overNoRows(*aggregates_[i].aggregate->call))
        value = makeCall("coalesce", {value, none});
      merged.items.push_back(makeAlias(value, aggregateName(i)));
    }
    return sql::makeQuery({.body = std::move(merged)});
  }

  sql::QueryPtr groupsOf(const std::string& counted) {
    sql::Select select{.from = scan_(model_.dataset(counted))};
    std::vector<const Relationship*> joined;
    const auto reach = [&](const Dimension& dimension) {
      const auto path = model_.path(counted, dimension.dataset);
      if (!path) refuse(counted, dimension);
      for (const Relationship* step : *path) {
        if (std::ranges::find(joined, step) != joined.end()) continue;
        joined.push_back(step);
        select.from = join(select.from, *step);
      }
    };
    for (const Dimension& dimension : query_.dimensions) {
      reach(dimension);
      if (!select.groupBy) select.groupBy.emplace();
      select.groupBy->keys.push_back(valueOf(dimension));
      select.items.push_back(makeAlias(select.groupBy->keys.back(), keyName(select.items.size())));
    }
    for (const Filter& filter : query_.filters) {
      select.where = both(select.where, conditionOf(model_, filter));
      reach(filter.dimension);
    }
    for (size_t i = 0; i < aggregates_.size(); ++i) {
      const Aggregate& aggregate = *aggregates_[i].aggregate;
      const bool here = aggregate.dataset == counted;
      if (here) forEachName(*aggregate.call, [&](const sql::Name& name) { reach({name[0], name[1]}); });
      select.items.push_back(makeAlias(here ? aggregate.call : sql::makeLiteral({}, {}), aggregateName(i)));
    }
    return sql::makeQuery({.body = std::move(select)});
  }

  // A left join keeps the rows whose key has no match, so groups add up to the total.
  sql::RelationPtr join(sql::RelationPtr left, const Relationship& step) {
    joins_.push_back(&step);
    sql::Join node{
        .kind = sql::Join::Kind::kLeft, .left = std::move(left), .right = scan_(model_.dataset(step.to))};
    for (size_t i = 0; i < step.fromColumns.size(); ++i) {
      node.condition = both(node.condition, makeCall("=", {makeName({step.from, step.fromColumns[i]}),
                                                           makeName({step.to, step.toColumns[i]})}));
    }
    return sql::makeRelation({.node = std::move(node)});
  }

  [[noreturn]] void refuse(const std::string& counted, const Dimension& dimension) const {
    const auto wanted =
        std::ranges::find(aggregates_, counted, [](const Wanted& w) { return w.aggregate->dataset; });
    fail(ErrorCode::kAnalysis,
         "{0} cannot be split or filtered by {1}: no many-to-one relationships lead from {2} to {3}, so a "
         "row of "
         "{2} could count twice. Use a field of {2} or of a dataset that it leads to",
         wanted == aggregates_.end() ? counted : wanted->metric->name, formatDimension(dimension), counted,
         dimension.dataset);
  }

  const Model& model_;
  const ModelQuery& query_;
  const Scanner& scan_;
  std::vector<Wanted> aggregates_;
  std::vector<const Relationship*> joins_;
};

}  // namespace

Translation translate(const Model& model, const ModelQuery& query, const Scanner& scan) {
  constexpr size_t kMaxParts = 100;
  if (std::max({query.metrics.size(), query.dimensions.size(), query.filters.size()}) > kMaxParts) {
    fail(ErrorCode::kLimit, "a query may have {} metrics, dimensions and filters each", kMaxParts);
  }
  return Translator(model, query, scan).run();
}

std::vector<std::string> countedDatasets(const Model& model, const ModelQuery& query) {
  std::vector<std::string> counted;
  for (const std::string& name : query.metrics) {
    for (const Aggregate& aggregate : model.metric(name).aggregates) {
      if (std::ranges::find(counted, aggregate.dataset) == counted.end())
        counted.push_back(aggregate.dataset);
    }
  }
  if (!counted.empty()) return counted;
  if (query.dimensions.empty()) fail(ErrorCode::kAnalysis, "a query needs a metric or a dimension");
  // Without metrics: the nearest dataset that leads to all the dimensions.
  const Dataset* nearest = nullptr;
  for (const Dataset& dataset : model.datasets) {
    const bool leads = std::ranges::all_of(query.dimensions, [&](const Dimension& dimension) {
      return model.path(dataset.name, dimension.dataset).has_value();
    });
    if (leads && (!nearest || model.path(nearest->name, dataset.name))) nearest = &dataset;
  }
  return {(nearest ? *nearest : model.dataset(query.dimensions[0].dataset)).name};
}

Type dimensionType(const Model& model, const Dimension& dimension) {
  const Type& type = model.field(dimension).type;
  const bool hasGrain = dimension.grain != Grain::kNone;
  if (hasGrain ? !isTemporal(type) : !isPlain(type)) {
    fail(ErrorCode::kAnalysis, "{} is of type {}, {}", sql::formatName({dimension.dataset, dimension.field}),
         sqlTypeName(type),
         hasGrain ? "and only a date or timestamp has a time grain"
                  : "by which a report cannot group or filter");
  }
  return hasGrain ? Type::of(TypeKind::kDate) : type;
}

// CAST would cut 1.5 down to 1, and make NULL of what it cannot read. Either would filter wrongly.
ExprPtr memberLiteral(const std::string& text, const Type& type) {
  constexpr int kMaxPrecision = 38;
  std::string_view example = "12";
  if (type.is(TypeKind::kString)) return textLiteral(text);
  if (type.isIntegral()) {
    if (const auto number = parseNumber<int64_t>(text)) return longLiteral(*number);
  } else if (type.is(TypeKind::kDecimal)) {
    if (const auto number = parseDecimal(text, type.scale)) {
      return sql::makeLiteral(Value::ofDecimal(*number), Type::decimal(kMaxPrecision, type.scale));
    }
  } else if (type.isFloating()) {
    if (parseNumber<double>(text)) return sql::makeCast(textLiteral(text), type);
  } else if (type.is(TypeKind::kBoolean)) {
    example = "true";
    const bool yes = equalsIgnoreCase(text, "true");
    if (yes || equalsIgnoreCase(text, "false")) return sql::makeLiteral(Value::ofBool(yes), type);
  } else if (type.is(TypeKind::kDate)) {
    example = "2024-01-31";
    if (const auto days = parseDate(text)) return sql::makeLiteral(Value::ofInt(*days), type);
  } else {
    example = "2024-01-31 09:30:00";
    if (parseTimestamp(text, 6)) return sql::makeCast(textLiteral(text), type);
  }
  fail(ErrorCode::kAnalysis, "'{}' is no {}; write a value such as {}", text, sqlTypeName(type), example);
}

void forEachName(const sql::Expr& expr, const std::function<void(const sql::Name&)>& visit) {
  if (expr.kind == sql::Expr::Kind::kName) visit(expr.name);
  for (const ExprPtr& arg : expr.args) forEachName(*arg, visit);
  for (const sql::SortItem& item : expr.withinGroup) forEachName(*item.expr, visit);
  if (expr.filter) forEachName(*expr.filter, visit);
}

ExprPtr fillFormula(const ExprPtr& formula, const std::function<ExprPtr(size_t)>& aggregate) {
  if (formula->kind == sql::Expr::Kind::kParameter) return aggregate(formula->value.asInt());
  auto copy = std::make_shared<sql::Expr>(*formula);
  for (ExprPtr& arg : copy->args) arg = fillFormula(arg, aggregate);
  return copy;
}

}  // namespace sandur::semantic
