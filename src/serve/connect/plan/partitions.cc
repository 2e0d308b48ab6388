#include "serve/connect/plan/partitions.h"

#include <algorithm>

#include "dialect/analyze/scope.h"
#include "dialect/walk.h"
#include "serve/connect/plan/literals.h"
#include "serve/connect/plan/planner.h"
#include "session/streaming/stream_plan.h"

namespace sandur::connect {
namespace {

sql::ExprPtr windowedCall(const std::string& function, std::vector<sql::ExprPtr> args, sql::Window window) {
  auto call = sql::newExpr(sql::Expr::Kind::kCall, {}, std::move(args), {function});
  call->window = std::make_shared<const sql::Window>(std::move(window));
  return call;
}

sql::ExprPtr numberOfRange(std::vector<sql::SortItem> order, int count) {
  const sql::ExprPtr rows = windowedCall("count", {intLiteral(1)}, {});
  const sql::ExprPtr before =
      sql::makeCall("-", {windowedCall("rank", {}, {.orderBy = std::move(order)}), intLiteral(1)});
  return sql::makeCall(
      "div", {sql::makeCall("*", {before, sql::makeCall("least", {rows, intLiteral(count)})}), rows});
}

// An alias of the DataFrame changes the qualifiers by which its columns are named.
sql::ExprPtr withCurrentNames(const sql::ExprPtr& expr, const Frame& frame) {
  const sql::Name& name = expr->name;
  for (const dialect::ScopeColumn& column :
       expr->kind == sql::Expr::Kind::kName ? frame.columns : Columns{}) {
    if (reference(column)->name[0] == name[0] && equalsIgnoreCase(column.name, name.back()))
      return reference(column);
  }
  auto copy = std::make_shared<sql::Expr>(*expr);
  for (sql::ExprPtr& arg : copy->args) arg = withCurrentNames(arg, frame);
  return copy;
}

}  // namespace

Frame planStep(const Planner& planner, const proto::Repartition& repartition) {
  if (repartition.num_partitions() < 1)
    fail(ErrorCode::kInvalidArgument, "The number of partitions must be positive");
  Frame frame = planner.plan(repartition.input());
  if (repartition.shuffle()) {
    frame.partitions = {.count = repartition.num_partitions()};
  } else {
    frame.partitions.count = std::min(frame.partitions.count, repartition.num_partitions());
  }
  return frame;
}

Frame planStep(const Planner& planner, const proto::RepartitionByExpression& repartition) {
  Frame frame = planner.plan(repartition.input());
  frame.partitions = {.count = std::max(repartition.num_partitions(), 1)};
  const Translator translator(planner, &frame, true);
  const Columns scope = scopeOf(frame, true);
  std::vector<sql::ExprPtr> hashed;
  std::vector<sql::SortItem> ranges;
  std::vector<dialect::SortKey> order;
  const auto analyzed = [&](const sql::ExprPtr& key) {
    dialect::ExprPtr value = dialect::analyzeExpression(*key, scope, planner.context.analysis());
    frame.partitions.columns.merge(dialect::freeColumns(value));
    return value;
  };
  for (const proto::Expression& key : repartition.partition_exprs()) {
    if (key.has_sort_order()) {
      const sql::SortItem& item = ranges.emplace_back(translator.sortItem(key.sort_order()));
      order.push_back({analyzed(item.expr), item.descending, item.nullsFirst});
      dialect::requireComparable(order.back().expr->type, "sorted", {});
    } else if (key.has_direct_shuffle_partition_id()) {
      const sql::ExprPtr id = translator.translate(key.direct_shuffle_partition_id().child());
      if (const Type type = analyzed(id)->type; !type.is(TypeKind::kInt)) {
        fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE"_class, "repartitionById takes an int, not {}",
             sqlTypeName(type));
      }
      frame.partitions.number = sql::makeCall("coalesce", {id, intLiteral(0)});
    } else {
      analyzed(hashed.emplace_back(translator.translate(key)));
    }
  }
  if (!hashed.empty()) frame.partitions.number = sql::makeCall("hash", std::move(hashed));
  if (ranges.empty() || session::streaming::isStreaming(frame.plan)) return frame;
  frame.partitions.number = numberOfRange(std::move(ranges), frame.partitions.count);
  frame.plan = dialect::sort(frame.plan, std::move(order));
  return frame;
}

sql::ExprPtr partitionIdOf(const Frame& frame) {
  if (frame.partitions.count == 1) return sql::makeCall("spark_partition_id", {});
  for (const dialect::ColumnId id : frame.partitions.columns) {
    if (std::ranges::count(frame.columns, id, &dialect::Column::id) == 0) {
      fail(ErrorCode::kUnsupported,
           "spark_partition_id() is not supported once the columns of the repartition are gone");
    }
  }
  const sql::ExprPtr number = frame.partitions.number ? withCurrentNames(frame.partitions.number, frame)
                                                      : sql::makeCall("monotonically_increasing_id", {});
  return sql::makeAlias(sql::makeCast(sql::makeCall("pmod", {number, intLiteral(frame.partitions.count)}),
                                      Type::of(TypeKind::kInt)),
                        "SPARK_PARTITION_ID()");
}

}  // namespace sandur::connect
