#include <algorithm>
#include <numeric>

#include "serve/connect/plan/literals.h"
#include "serve/connect/plan/partitions.h"
#include "serve/connect/plan/planner.h"
#include "sql/parser.h"

// Grouping, pivoting and unpivoting.
namespace sandur::connect {
namespace {

using Aggregate = proto::Aggregate;
using Sets = std::vector<std::vector<size_t>>;

Sets groupingSetsOf(const Aggregate& aggregate, size_t keys) {
  Sets sets;
  if (aggregate.group_type() == Aggregate::GROUP_TYPE_ROLLUP) {
    for (size_t count = keys + 1; count-- > 0;) {
      sets.emplace_back(count);
      std::iota(sets.back().begin(), sets.back().end(), 0);
    }
  } else if (aggregate.group_type() == Aggregate::GROUP_TYPE_CUBE) {
    sets.emplace_back();
    for (size_t key = 0; key < keys; ++key) {
      if (sets.size() * 2 > sql::kMaxGroupingSets)
        fail(ErrorCode::kLimit, "a cube may have {} grouping sets", sql::kMaxGroupingSets);
      for (std::vector<size_t> set : Sets(sets)) {
        set.push_back(key);
        sets.push_back(std::move(set));
      }
    }
  }
  return sets;
}

// A key may stand more than once, and its first place is the one that grouping_id() goes by.
void addListedSets(const Translator& translator, const Aggregate& aggregate, sql::GroupBy& groupBy) {
  if (aggregate.grouping_sets().size() > static_cast<int>(sql::kMaxGroupingSets))
    fail(ErrorCode::kLimit, "an aggregation may have {} grouping sets", sql::kMaxGroupingSets);
  for (const Aggregate::GroupingSets& listed : aggregate.grouping_sets()) {
    std::vector<size_t>& set = groupBy.sets.emplace_back();
    for (const sql::ExprPtr& key : translator.translate(listed.grouping_set())) {
      set.push_back(groupBy.keys.size());
      groupBy.keys.push_back(key->kind == sql::Expr::Kind::kAlias ? key->args[0] : key);
    }
  }
}

std::vector<sql::ExprPtr> distinctValues(session::StatementContext& context, const Frame& input,
                                         const sql::ExprPtr& column) {
  constexpr std::string_view kLimitKey = "spark.sql.pivotMaxValues";
  const int64_t most =
      std::clamp<int64_t>(integerProperty(context.session.settings, kLimitKey, 10'000), 0, INT32_MAX);
  Frame values = select(context, input, {column});
  const dialect::ScopeColumn only = values.columns[0];
  values.plan = dialect::sort(dialect::distinct(values.rows()), {{dialect::columnRef(only)}});
  std::vector<sql::ExprPtr> literals;
  for (Value::Items& row : collect(context, values, most + 1))
    literals.push_back(sql::makeLiteral(std::move(row[0]), only.type));
  if (std::ssize(literals) > most) {
    fail(ErrorCode::kAnalysis, "The pivot column has more than {} values; list those you want, or raise {}",
         most, kLimitKey);
  }
  return literals;
}

// SQL's PIVOT groups by the visible columns that it does not read, so only copies of the keys are left
// visible.
Frame pivot(const Planner& planner, const Frame& input, const Aggregate& aggregate) {
  session::StatementContext& context = planner.context;
  const Translator translator(planner, &input);
  const sql::ExprPtr column = translator.translate(aggregate.pivot().col());
  sql::Pivot node{.input = inputRelation(),
                  .aggregates = translator.translate(aggregate.aggregate_expressions())};
  for (const auto& value : aggregate.pivot().values()) node.values.push_back(literalOf(value));
  if (node.values.empty()) node.values = distinctValues(context, input, column);

  std::vector<sql::ExprPtr> keys = translator.translate(aggregate.grouping_expressions());
  const Columns named = select(context, input, keys).visible();
  keys.push_back(column);
  for (size_t i = 0; i < keys.size(); ++i) {
    keys[i] = sql::makeAlias(keys[i]->kind == sql::Expr::Kind::kAlias ? keys[i]->args[0] : keys[i],
                             fmt::format("pivot key {}", i));
  }
  node.columns = keys.back()->name;
  Frame prepared = select(context, input, keys);
  std::copy_if(prepared.dropped.begin(), prepared.dropped.end(), std::back_inserter(prepared.columns),
               [&](const auto& dropped) {
                 return std::ranges::count(input.columns, dropped.id, &dialect::Column::id) > 0;
               });
  Frame frame = relate(context, {.node = std::move(node)}, {&prepared});
  for (size_t i = 0; i < named.size(); ++i) frame.columns[i].name = named[i].name;
  return frame;
}

// A key cannot number the rows, so a column before it does.
void computePartitionIds(session::StatementContext& context, const Aggregate& aggregate, Frame& input,
                         std::vector<sql::ExprPtr>& keys) {
  if (input.partitions.count == 1 || std::ssize(keys) != aggregate.grouping_expressions_size()) return;
  for (size_t i = 0; i < keys.size(); ++i) {
    const proto::Expression& key = aggregate.grouping_expressions(static_cast<int>(i));
    if (!isPartitionId((key.has_alias() ? key.alias().expr() : key).unresolved_function())) continue;
    input = select(context, input, {sql::makeStar(), keys[i]});
    input.columns.back().hidden = true;
    keys[i] = reference(input.columns.back());
  }
}

}  // namespace

Frame planStep(const Planner& planner, const Aggregate& aggregate) {
  Frame input = planner.plan(aggregate.input());
  if (aggregate.group_type() == Aggregate::GROUP_TYPE_PIVOT) return pivot(planner, input, aggregate);
  const Translator translator(planner, &input);
  std::vector<sql::ExprPtr> items = translator.translate(aggregate.grouping_expressions());
  computePartitionIds(planner.context, aggregate, input, items);
  const size_t keys = items.empty() ? 0 : select(planner.context, input, items).columns.size();
  sql::GroupBy groupBy{.sets = groupingSetsOf(aggregate, keys)};
  while (groupBy.keys.size() < keys) groupBy.keys.push_back(intLiteral(std::ssize(groupBy.keys) + 1));
  addListedSets(translator, aggregate, groupBy);
  for (const sql::ExprPtr& value : translator.translate(aggregate.aggregate_expressions()))
    items.push_back(value);
  Frame frame = select(planner.context, input, std::move(items), std::move(groupBy));
  for (const auto& expr : aggregate.grouping_expressions()) applyMetadata(expr.alias(), frame);
  for (const auto& expr : aggregate.aggregate_expressions()) applyMetadata(expr.alias(), frame);
  return frame;
}

Frame planStep(const Planner& planner, const proto::StatCrosstab& crosstab) {
  session::StatementContext& context = planner.context;
  const auto asText = [](const std::string& name) {
    const auto text = sql::makeCast(sql::makeName(attributeName(name)), Type::of(TypeKind::kString));
    return sql::makeCall("coalesce", {text, textLiteral("null")});
  };
  const auto heading = sql::makeCall("replace", {asText(crosstab.col2()), textLiteral("`")});
  Frame pairs = select(context, planner.plan(crosstab.input()),
                       {sql::makeAlias(asText(crosstab.col1()), "row"), sql::makeAlias(heading, "heading")});
  sql::Pivot node{.input = inputRelation(),
                  .aggregates = {sql::makeCall("count", {intLiteral(1)})},
                  .columns = {"heading"},
                  .values = distinctValues(context, pairs, reference(pairs.columns[1]))};
  const Frame counts = node.values.empty() ? select(context, pairs, {item(pairs.columns[0])})
                                           : relate(context, {.node = std::move(node)}, {&pairs});
  std::vector<sql::ExprPtr> items;
  for (const auto& column : counts.visible()) {
    items.push_back(
        items.empty()
            ? sql::makeAlias(reference(column), crosstab.col1() + "_" + crosstab.col2())
            : sql::makeAlias(sql::makeCall("coalesce", {reference(column), intLiteral(0)}), column.name));
  }
  return select(context, counts, std::move(items));
}

Frame planStep(const Planner& planner, const proto::Unpivot& unpivot) {
  const Frame input = planner.plan(unpivot.input());
  const Translator translator(planner, &input);
  std::vector<sql::ExprPtr> items = translator.translate(unpivot.ids());
  const Columns ids = select(planner.context, input, items).visible();
  for (const sql::ExprPtr& value : translator.translate(unpivot.values().values())) items.push_back(value);
  for (const auto& column : unpivot.has_values() ? Columns{} : input.visible()) {
    if (std::ranges::count(ids, column.id, &dialect::Column::id) == 0) items.push_back(item(column));
  }
  Frame prepared = select(planner.context, input, std::move(items));
  sql::Unpivot node{.input = inputRelation(),
                    .valueColumns = {unpivot.value_column_name()},
                    .nameColumn = unpivot.variable_column_name(),
                    .includeNulls = true};
  for (size_t i = ids.size(); i < prepared.columns.size(); ++i) {
    prepared.columns[i].repeated = false;
    node.groups.push_back({{reference(prepared.columns[i])->name}, prepared.columns[i].name});
  }
  if (node.groups.empty())
    fail("UNPIVOT_REQUIRES_VALUE_COLUMNS"_class, "unpivot needs at least one column of values");
  return relate(planner.context, {.node = std::move(node)}, {&prepared});
}

}  // namespace sandur::connect
