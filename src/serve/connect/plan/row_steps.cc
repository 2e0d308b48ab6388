#include <algorithm>

#include "dialect/analyze/input_files.h"
#include "dialect/analyze/scope.h"
#include "dialect/row_order.h"
#include "serve/connect/plan/planner.h"
#include "serve/connect/python/data_sources.h"
#include "session/streaming/stream_plan.h"

// Steps that choose or order rows.
namespace sandur::connect {
namespace {

int64_t rowCount(int32_t count) {
  if (count < 0)
    fail("INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE"_class, "A number of rows cannot be negative, as {} is",
         count);
  return count;
}

// Plans `input`, and gives each of `exprs` its form over that. Right above an aggregation, one such as sum(x)
// may read the rows of the groups: it joins the aggregates, and rides along unseen.
Frame planFor(const Planner& planner, const proto::Relation& input,
              const std::vector<const proto::Expression*>& exprs, std::vector<sql::ExprPtr>& translated) {
  Frame frame = planner.plan(input);
  const bool grouped = input.has_aggregate() && !input.aggregate().has_pivot();
  std::optional<proto::Relation> wider;
  std::vector<bool> added;
  for (const proto::Expression* expr : exprs) {
    added.push_back(false);
    if (!grouped) continue;
    try {
      dialect::analyzeExpression(*Translator(planner, &frame, true).translate(*expr), scopeOf(frame, true),
                                 planner.context.analysis());
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kAnalysis) throw;
      if (!wider) wider = input;
      auto& alias = *wider->mutable_aggregate()->add_aggregate_expressions()->mutable_alias();
      *alias.mutable_expr() = *expr;
      alias.add_name(fmt::format("unseen key {}", added.size()));
      added.back() = true;
    }
  }
  if (wider) frame = planner.plan(*wider);
  auto next = frame.columns.end() - std::ranges::count(added, true);
  for (size_t i = 0; i < exprs.size(); ++i) {
    if (added[i]) next->hidden = true;
    translated.push_back(added[i] ? reference(*next++)
                                  : Translator(planner, &frame, true).translate(*exprs[i]));
  }
  return frame;
}

}  // namespace

Frame planStep(const Planner& planner, const proto::Filter& filter) {
  std::vector<sql::ExprPtr> condition;
  Frame input = planFor(planner, filter.input(), {&filter.condition()}, condition);
  if (std::optional<Frame> frame = whereInPython(planner.context, input, condition[0]))
    return std::move(*frame);
  return where(planner.context, std::move(input), *condition[0]);
}

Frame planStep(const Planner& planner, const proto::Sort& sort) {
  std::vector<const proto::Expression*> written;
  for (const auto& order : sort.order()) written.push_back(&order.child());
  std::vector<sql::ExprPtr> exprs;
  Frame frame = planFor(planner, sort.input(), written, exprs);
  Columns scope = scopeOf(frame, true);
  dialect::addInputFiles(frame.plan, scope, exprs);
  std::vector<dialect::SortKey> keys;
  for (const auto& order : sort.order()) {
    using Order = proto::Expression::SortOrder;
    const sql::SortItem key{exprs[keys.size()], order.direction() == Order::SORT_DIRECTION_DESCENDING,
                            order.null_ordering() != Order::SORT_NULLS_LAST};
    auto value = dialect::analyzeExpression(*key.expr, scope, planner.context.analysis());
    if (key.expr->kind == sql::Expr::Kind::kLiteral && key.expr->type.is(TypeKind::kInt) &&
        !key.expr->value.isNull()) {
      const Columns columns = frame.visible();
      const int64_t position = key.expr->value.asInt();
      if (position < 1 || position > std::ssize(columns))
        fail("ORDER_BY_POS_OUT_OF_RANGE"_class, "There is no column {} to sort by", position);
      value = dialect::columnRef(columns[position - 1]);
    }
    dialect::requireComparable(value->type, "sorted", {});
    keys.push_back({std::move(value), key.descending, key.nullsFirst});
  }
  frame.plan = dialect::sort(frame.plan, std::move(keys));
  return frame;
}

Frame planStep(const Planner& planner, const proto::Limit& limit) {
  Frame frame = planner.plan(limit.input());
  frame.plan = dialect::limit(dialect::inputToLimit(frame.plan), rowCount(limit.limit()));
  return frame;
}

Frame planStep(const Planner& planner, const proto::Offset& offset) {
  Frame frame = planner.plan(offset.input());
  frame.plan = dialect::limit(frame.plan, std::nullopt, rowCount(offset.offset()));
  return frame;
}

Frame planStep(const Planner& planner, const proto::Tail& tail) {
  Frame frame = planner.plan(tail.input());
  frame.plan = dialect::lastRows(frame.plan, rowCount(tail.limit()));
  return frame;
}

// Of the rows that are equal in some columns, the first one stays.
Frame planStep(const Planner& planner, const proto::Deduplicate& deduplicate) {
  Frame frame = planner.plan(deduplicate.input());
  frame.columns = frame.visible();
  if (!planner.keepsDropped && !frame.dropped.empty()) {
    frame.dropped.clear();
    ++planner.state.statement.narrowedDistincts;
  }
  frame.plan = dialect::keep(frame.plan, frame.carried());
  Columns keys = deduplicate.all_columns_as_keys() ? frame.columns : Columns{};
  for (const std::string& name : deduplicate.column_names()) {
    const size_t before = keys.size();
    std::ranges::copy_if(frame.columns, std::back_inserter(keys),
                         [&](const auto& column) { return equalsIgnoreCase(column.name, name); });
    if (keys.size() == before) keys.push_back(frame.column(name));
  }
  std::vector<dialect::ExprPtr> values;
  for (const auto& key : keys) {
    dialect::requireComparable(key.type, "made distinct", {});
    values.push_back(dialect::columnRef(key));
  }
  if (deduplicate.within_watermark() || session::streaming::isStreaming(frame.plan)) {
    frame.plan = session::streaming::withoutDuplicates(frame.plan, values, deduplicate.within_watermark());
    return frame;
  }
  frame.plan = deduplicate.all_columns_as_keys() && frame.dropped.empty()
                   ? dialect::distinct(frame.plan)
                   : dialect::firstRowOfEach(frame.plan, std::move(values));
  return frame;
}

}  // namespace sandur::connect
