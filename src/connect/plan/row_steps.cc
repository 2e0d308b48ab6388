#include "connect/plan/planner.h"
#include "engine/dialect/analyze/scope.h"

// Steps that choose or order rows.
namespace sandur::connect {
namespace {

// Adds to the plan a column that counts the rows of each of the window's partitions from 1.
dialect::ExprPtr numberRows(dialect::PlanPtr& plan, dialect::Window window) {
  const dialect::Column number{dialect::newColumnId(), "", Type::of(TypeKind::kLong), true};
  const auto call = std::make_shared<const dialect::Expr>(dialect::Expr{
      .kind = dialect::Expr::Kind::kWindow, .type = number.type, .code = "row_number() OVER ()"});
  dialect::Plan step{.kind = dialect::Plan::Kind::kWindow, .output = plan->output, .inputs = {plan}};
  step.calls.push_back({.id = number.id, .expr = call, .window = std::move(window)});
  step.output.push_back(number);
  plan = std::make_shared<const dialect::Plan>(std::move(step));
  return dialect::columnRef(number);
}

int64_t rowCount(int32_t count) {
  if (count < 0) fail(ErrorCode::kAnalysis, "A number of rows cannot be negative, as {} is", count);
  return count;
}

}  // namespace

Frame planStep(const Planner& planner, const proto::Filter& filter) {
  const Frame input = planner.plan(filter.input());
  return where(planner.context, input,
               *Translator(planner.context, &input, true).translate(filter.condition()));
}

Frame planStep(const Planner& planner, const proto::Sort& sort) {
  Frame frame = planner.plan(sort.input());
  const Columns scope = scopeOf(frame, true);
  std::vector<dialect::SortKey> keys;
  for (const auto& order : sort.order()) {
    const sql::SortItem key = Translator(planner.context, &frame, true).sortItem(order);
    auto value = dialect::analyzeExpression(*key.expr, scope, planner.context.analysis());
    if (key.expr->kind == sql::Expr::Kind::kLiteral && key.expr->type.is(TypeKind::kInt) &&
        !key.expr->value.isNull()) {
      const Columns columns = frame.visible();
      const int64_t position = key.expr->value.asInt();
      if (position < 1 || position > std::ssize(columns))
        fail(ErrorCode::kAnalysis, "There is no column {} to sort by", position);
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
  frame.plan = dialect::limit(frame.plan, rowCount(limit.limit()));
  return frame;
}

Frame planStep(const Planner& planner, const proto::Offset& offset) {
  Frame frame = planner.plan(offset.input());
  frame.plan = dialect::limit(frame.plan, std::nullopt, rowCount(offset.offset()));
  return frame;
}

Frame planStep(const Planner& planner, const proto::Tail& tail) {
  Frame frame = planner.plan(tail.input());
  const dialect::ExprPtr position = numberRows(frame.plan, {});
  frame.plan = dialect::sort(
      dialect::limit(dialect::sort(frame.plan, {{position, true}}), rowCount(tail.limit())), {{position}});
  return frame;
}

// Of the rows that are equal in some columns, the first one stays.
Frame planStep(const Planner& planner, const proto::Deduplicate& deduplicate) {
  if (deduplicate.within_watermark()) fail(ErrorCode::kUnsupported, "Structured streaming is not supported");
  Frame frame = planner.plan(deduplicate.input());
  frame.columns = frame.visible();
  frame.dropped.clear();
  frame.plan = frame.rows();
  Columns keys = deduplicate.all_columns_as_keys() ? frame.columns : Columns{};
  for (const std::string& name : deduplicate.column_names()) keys.push_back(frame.column(name));
  dialect::Window window;
  for (const auto& key : keys) {
    dialect::requireComparable(key.type, "made distinct", {});
    window.partition.push_back(dialect::columnRef(key));
  }
  if (deduplicate.all_columns_as_keys()) {
    frame.plan = dialect::distinct(frame.plan);
    return frame;
  }
  window.order = {{numberRows(frame.plan, {})}};
  const dialect::ExprPtr rank = numberRows(frame.plan, window);
  frame.plan = dialect::sort(
      dialect::filter(frame.plan, dialect::native("$1 = 1", {rank}, Type::of(TypeKind::kBoolean))),
      window.order);
  return frame;
}

}  // namespace sandur::connect
