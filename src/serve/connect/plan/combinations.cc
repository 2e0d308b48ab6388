#include <algorithm>

#include "dialect/analyze/scope.h"
#include "serve/connect/plan/calls.h"
#include "serve/connect/plan/literals.h"
#include "serve/connect/plan/planner.h"
#include "serve/connect/plan/types.h"

// Steps with two inputs.
namespace sandur::connect {
namespace {

sql::Join::Kind joinKindOf(const proto::Join& join) {
  using enum sql::Join::Kind;
  switch (join.join_type()) {
    case proto::Join::JOIN_TYPE_FULL_OUTER: return kFull;
    case proto::Join::JOIN_TYPE_LEFT_OUTER: return kLeft;
    case proto::Join::JOIN_TYPE_RIGHT_OUTER: return kRight;
    case proto::Join::JOIN_TYPE_LEFT_ANTI: return kAnti;
    case proto::Join::JOIN_TYPE_LEFT_SEMI: return kSemi;
    default: return kInner;
  }
}

// Spark looks for these once it has moved conditions down into joins, so a step above may still give one.
void requireWantedProduct(const Planner& planner, const proto::Join& join) {
  constexpr std::string_view kKey = "spark.sql.crossJoin.enabled";
  const auto& statement = planner.state.statement;
  const auto mayGiveCondition = [&](const proto::Relation* step) {
    return step->has_filter() || step->has_sql() || (step->has_join() && &step->join() != &join);
  };
  if (!statement.collects || join.has_join_condition() || !join.using_columns().empty() ||
      join.join_type() == proto::Join::JOIN_TYPE_CROSS ||
      booleanProperty(planner.context.session.settings, kKey, true) ||
      std::ranges::any_of(statement.path, mayGiveCondition))
    return;
  fail(ErrorCode::kAnalysis, "A join has no condition, and {} is false; give it one, or call crossJoin",
       kKey);
}

// The fields of `first`, and then those that only `second` has, at every depth.
Type withAllFields(Type first, const Type& second, bool allowMissing) {
  if (first.kind != second.kind || !first.isNested()) return first;
  if (first.is(TypeKind::kMap) && ddlOf(first.key()) != ddlOf(second.key()) && first.key().isNested())
    fail(ErrorCode::kUnsupported, "unionByName is not supported for maps whose nested keys differ");
  const size_t count = first.fields.size();
  for (const Field& field : second.fields) {
    const auto same = std::ranges::find_if(
        first.fields, [&](const Field& own) { return equalsIgnoreCase(own.name, field.name); });
    if (same == first.fields.end()) {
      first.fields.push_back(field);
    } else {
      same->type = withAllFields(same->type, field.type, allowMissing);
    }
  }
  if (!allowMissing && (first.fields.size() != count || count != second.fields.size()))
    fail(ErrorCode::kAnalysis, "Only one side of unionByName has all fields of {}; pass allowMissingColumns",
         sqlTypeName(first));
  return first;
}

void alignByName(session::StatementContext& context, Frame& left, Frame& right, bool allowMissing) {
  std::vector<sql::ExprPtr> leftItems;
  std::vector<sql::ExprPtr> rightItems;
  for (const auto& column : left.visible()) {
    leftItems.push_back(reference(left.column(column.name)));
    if (allowMissing && dialect::findColumn(right.columns, {column.name}, {}) == nullptr) {
      rightItems.push_back(nullLiteral(column.type));
      continue;
    }
    const dialect::ScopeColumn other = right.column(column.name);
    // A union pairs the fields of structs by position.
    const Type type = withAllFields(column.type, other.type, allowMissing);
    leftItems.back() = sql::makeAlias(withFieldsOf(type, leftItems.back(), column.type), column.name);
    rightItems.push_back(withFieldsOf(type, reference(other), other.type));
  }
  for (const auto& column : right.visible()) {
    if (dialect::findColumn(left.columns, {column.name}, {}) != nullptr) continue;
    if (!allowMissing)
      fail("NUM_COLUMNS_MISMATCH"_class, "Only the second DataFrame of unionByName has the column {}",
           column.name);
    leftItems.push_back(sql::makeAlias(nullLiteral(column.type), column.name));
    rightItems.push_back(reference(column));
  }
  left = select(context, left, std::move(leftItems));
  right = select(context, right, std::move(rightItems));
}

}  // namespace

Frame planStep(const Planner& planner, const proto::Join& join) {
  const Frame left = planner.plan(join.left());
  const Frame right = planner.plan(join.right());
  requireWantedProduct(planner, join);
  return joined(
      planner,
      {.kind = joinKindOf(join), .usingColumns = {join.using_columns().begin(), join.using_columns().end()}},
      left, right, join.has_join_condition() ? &join.join_condition() : nullptr);
}

Frame joined(const Planner& planner, sql::Join node, const Frame& left, const Frame& right,
             const proto::Expression* condition) {
  Frame both{.columns = left.columns, .origins = left.origins};
  both.columns.insert(both.columns.end(), right.columns.begin(), right.columns.end());
  both.origins.insert(both.origins.end(), right.origins.begin(), right.origins.end());

  using enum sql::Join::Kind;
  node.left = inputRelation(0);
  node.right = inputRelation(1);
  if (condition != nullptr) node.condition = Translator(planner, &both).translate(*condition);
  Frame frame = relate(planner.context, {.node = node}, {&left, &right});
  if (node.kind != kRight && node.kind != kFull) frame.neverNull = left.neverNull;
  if (node.kind != kLeft && node.kind != kFull)
    frame.neverNull.insert(right.neverNull.begin(), right.neverNull.end());
  return frame;
}

Frame planStep(const Planner& planner, const proto::SetOperation& operation) {
  Frame left = planner.plan(operation.left_input());
  return combine(planner.context, operation, std::move(left), planner.plan(operation.right_input()));
}

Frame combine(session::StatementContext& context, const proto::SetOperation& operation, Frame left,
              Frame right) {
  if (operation.by_name()) alignByName(context, left, right, operation.allow_missing_columns());
  using enum sql::SetOperation::Kind;
  const auto kind = operation.set_op_type() == proto::SetOperation::SET_OP_TYPE_UNION    ? kUnion
                    : operation.set_op_type() == proto::SetOperation::SET_OP_TYPE_EXCEPT ? kExcept
                                                                                         : kIntersect;
  const sql::SetOperation node{kind, operation.is_all(), sql::selectAll(inputRelation(0)),
                               sql::selectAll(inputRelation(1))};
  Frame frame = relate(context, {.node = sql::Subquery{sql::makeQuery({.body = node})}}, {&left, &right});

  // The columns go on being those of the first DataFrame.
  const Columns first = left.visible();
  const Columns second = right.visible();
  std::vector<dialect::ExprPtr> values;
  for (size_t i = 0; i < first.size(); ++i) {
    values.push_back(dialect::columnRef(frame.columns[i]));
    frame.columns[i].id = first[i].id;
    if (left.neverNull.contains(first[i].id) && right.neverNull.contains(second[i].id))
      frame.neverNull.insert(first[i].id);
  }
  frame.plan = dialect::project(frame.plan, {frame.columns.begin(), frame.columns.end()}, std::move(values));
  frame.origins = left.origins;
  return frame;
}

}  // namespace sandur::connect
