#include <cmath>

#include "serve/connect/plan/calls.h"
#include "serve/connect/plan/literals.h"
#include "serve/connect/plan/planner.h"

// describe, summary, cov, corr, approxQuantile and freqItems.
namespace sandur::connect {
namespace {

sql::ExprPtr asDouble(const dialect::ScopeColumn& column) {
  const auto cast = sql::newExpr(sql::Expr::Kind::kTryCast, {}, {reference(column)});
  cast->type = Type::of(TypeKind::kDouble);
  return cast;
}

sql::ExprPtr statisticOf(const std::string& name, const dialect::ScopeColumn& column) {
  const sql::ExprPtr number =
      column.type.isNumeric() ? reference(column) : tryCast(reference(column), Type::of(TypeKind::kDouble));
  if (name == "mean") return sql::makeCall("avg", {number});
  if (name == "stddev") return sql::makeCall("stddev", {number});
  if (name == "count" || name == "min" || name == "max" || name == "approx_count_distinct")
    return sql::makeCall(name, {reference(column)});
  if (name == "count_distinct") {
    auto call = sql::newExpr(sql::Expr::Kind::kCall, {}, {reference(column)}, {"count"});
    call->distinct = true;
    return call;
  }
  const auto percent =
      name.ends_with('%') ? parseNumber<double>(name.substr(0, name.size() - 1)) : std::nullopt;
  if (!percent)
    fail(ErrorCode::kInvalidArgument, "UNRECOGNIZED_STATISTIC"_class, "{} is no statistic that summary knows",
         name);
  return sql::makeCall("percentile_approx", {number, doubleLiteral(*percent / 100)});
}

Frame summarize(session::StatementContext& context, const Frame& input, Columns columns,
                const std::vector<std::string>& statistics) {
  const Type text = Type::of(TypeKind::kString);
  std::erase_if(columns, [](const auto& column) {
    return !column.type.isNumeric() && !column.type.is(TypeKind::kString);
  });
  std::vector<sql::ExprPtr> rows;
  for (const std::string& statistic : statistics) {
    std::vector<sql::ExprPtr> cells{sql::makeAlias(textLiteral(statistic), "summary")};
    for (const auto& column : columns)
      cells.push_back(
          sql::makeAlias(sql::makeCast(statisticOf(toLower(statistic), column), text), column.name));
    rows.push_back(sql::makeCall("struct", std::move(cells)));
  }
  const Frame totals = select(
      context, input, {sql::makeAlias(sql::makeCall("array", std::move(rows)), "rows")}, sql::GroupBy{});
  return select(context, totals, {sql::makeCall("inline", {reference(totals.columns[0])})});
}

// Spark takes NULL for 0 here, unlike in the SQL functions.
Frame pairStatistic(const Planner& planner, const auto& pair, const std::string& function,
                    const std::string& name, double ifUndefined) {
  const Frame input = planner.plan(pair.input());
  std::vector<sql::ExprPtr> values;
  for (const std::string& columnName : {pair.col1(), pair.col2()}) {
    const dialect::ScopeColumn column = input.column(columnName);
    if (!column.type.isNumeric())
      fail(ErrorCode::kInvalidArgument, "{} needs numbers, which {} does not hold", name, columnName);
    values.push_back(sql::makeCall("coalesce", {asDouble(column), doubleLiteral(0)}));
  }
  const auto value =
      sql::makeCall("coalesce", {sql::makeCall(function, std::move(values)), doubleLiteral(ifUndefined)});
  return select(planner.context, input, {sql::makeAlias(value, name)});
}

}  // namespace

Frame planStep(const Planner& planner, const proto::StatDescribe& describe) {
  const Frame input = planner.plan(describe.input());
  Columns columns = describe.cols().empty() ? input.visible() : Columns{};
  for (const std::string& name : describe.cols()) columns.push_back(input.column(name));
  return summarize(planner.context, input, std::move(columns), {"count", "mean", "stddev", "min", "max"});
}

Frame planStep(const Planner& planner, const proto::StatSummary& summary) {
  const Frame input = planner.plan(summary.input());
  std::vector<std::string> statistics(summary.statistics().begin(), summary.statistics().end());
  if (statistics.empty()) statistics = {"count", "mean", "stddev", "min", "25%", "50%", "75%", "max"};
  return summarize(planner.context, input, input.visible(), statistics);
}

// Spark's summary for this error, if that is 1/n, and else a finer one.
Frame planStep(const Planner& planner, const proto::StatApproxQuantile& quantile) {
  const double error = quantile.relative_error();
  if (!(error >= 0)) fail(ErrorCode::kInvalidArgument, "The relative error cannot be {}", error);
  const double accuracy = std::max(std::ceil(1 / error - 1e-6), 1.0);
  const Type real = Type::of(TypeKind::kDouble);
  std::vector<sql::ExprPtr> shares;
  for (const double share : quantile.probabilities()) shares.push_back(doubleLiteral(share));
  const auto none = sql::makeLiteral(Value::ofItems({}), Type::listOf(real));
  const Frame input = planner.plan(quantile.input());
  std::vector<sql::ExprPtr> lists;
  for (const std::string& name : quantile.cols()) {
    const sql::ExprPtr column = sql::makeName(attributeName(name));
    if (!dialect::analyzeExpression(*column, scopeOf(input), planner.context.analysis())->type.isNumeric())
      fail(ErrorCode::kInvalidArgument, "approxQuantile needs numbers, which {} does not hold", name);
    const auto value = sql::makeCall("nanvl", {sql::makeCast(column, real), nullLiteral(real)});
    auto found =
        sql::newExpr(sql::Expr::Kind::kCall, {}, {sql::makeCall("array", shares)}, {"percentile_disc"});
    if (accuracy > std::numeric_limits<int32_t>::max()) {
      found->withinGroup = {{value}};
    } else {
      found->name = {"percentile_approx"};
      found->args = {value, found->args[0], intLiteral(static_cast<int64_t>(accuracy))};
    }
    lists.push_back(shares.empty() ? none : sql::makeCall("coalesce", {found, none}));
  }
  return select(planner.context, input, {sql::makeAlias(sql::makeCall("array", lists), "approx_quantile")},
                sql::GroupBy{});
}

// The counters of Misra and Gries, which keep the items that Spark keeps from one partition.
Frame planStep(const Planner& planner, const proto::StatFreqItems& frequent) {
  const double support = frequent.has_support() ? frequent.support() : 0.01;
  if (!(support >= 1e-4 && support <= 1))
    fail(ErrorCode::kInvalidArgument, "The support of freqItems must be from 0.0001 to 1, not {}", support);
  std::vector<sql::ExprPtr> names;
  for (const std::string& name : frequent.cols()) names.push_back(sql::makeName(attributeName(name)));
  const Frame input = select(planner.context, planner.plan(frequent.input()), names);
  std::vector<std::map<Value, int64_t>> counters(names.size());
  const auto stream = planner.context.session.engine.run(input.rows());
  for (Value::Items row; stream->next(row);) {
    for (size_t i = 0; i < counters.size(); ++i) {
      ++counters[i][row[i]];
      if (counters[i].size() <= static_cast<size_t>(1 / support)) continue;
      for (auto& [value, count] : counters[i]) --count;
      std::erase_if(counters[i], [](const auto& entry) { return entry.second == 0; });
    }
  }
  Rows rows{{}, std::vector<Value::Items>(1)};
  for (size_t i = 0; i < counters.size(); ++i) {
    Value::Items items;
    for (const auto& [value, count] : counters[i]) items.push_back(value);
    rows.rows[0].push_back(Value::ofItems(std::move(items)));
    rows.columns.push_back({.name = frequent.cols(static_cast<int>(i)) + "_freqItems",
                            .type = Type::listOf(input.columns[i].type)});
  }
  return frameOf(dialect::values(rows));
}

Frame planStep(const Planner& planner, const proto::StatCov& cov) {
  return pairStatistic(planner, cov, "covar_samp", "cov", 0);
}

Frame planStep(const Planner& planner, const proto::StatCorr& corr) {
  return pairStatistic(planner, corr, "corr", "corr", std::numeric_limits<double>::quiet_NaN());
}

}  // namespace sandur::connect
