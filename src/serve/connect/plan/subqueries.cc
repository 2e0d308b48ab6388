#include <algorithm>

#include "dialect/analyze/scope.h"
#include "serve/connect/plan/planner.h"

// DataFrames that may read the columns of another around them: subqueries, and the right side of a lateral
// join. As in Spark Connect, a name means an outer column if it means no inner one.
namespace sandur::connect {
namespace {

// Plans `inner` where it sees `scope`, which has the columns of `outer`.
Frame planWithin(const Planner& planner, const proto::Relation& inner, const dialect::Scope* scope,
                 const Frame& outer) {
  planner.state.statement.outerFrames.push_back(&outer);
  const auto leave = [around = std::exchange(planner.context.outerScope, scope)](const Planner* self) {
    self->context.outerScope = around;
    self->state.statement.outerFrames.pop_back();
  };
  const std::unique_ptr<const Planner, decltype(leave)> guard(&planner, leave);
  return planner.plan(inner);
}

const proto::Relation& referencedRelation(const Planner& planner, int64_t planId) {
  const auto& path = planner.state.statement.path;
  for (auto step = path.rbegin(); step != path.rend(); ++step) {
    for (const proto::Relation& reference : (*step)->with_relations().references()) {
      if (reference.common().plan_id() == planId && std::ranges::count(path, &reference) == 0)
        return reference;
    }
  }
  fail(ErrorCode::kUnsupported, "A DataFrame as a subquery is not supported here; join it, or use SQL");
}

}  // namespace

sql::ExprPtr subqueryOf(const Planner& planner, const proto::SubqueryExpression& subquery, const Frame* outer,
                        std::vector<sql::ExprPtr> values) {
  using Subquery = proto::SubqueryExpression;
  using enum sql::Expr::Kind;
  const Subquery::SubqueryType type = subquery.subquery_type();
  if (type != Subquery::SUBQUERY_TYPE_SCALAR && type != Subquery::SUBQUERY_TYPE_EXISTS &&
      (type != Subquery::SUBQUERY_TYPE_IN || values.empty()))
    fail(ErrorCode::kAnalysis, "asTable() can only be an argument of a table function");
  auto rows = std::make_shared<dialect::PlannedRows>();
  rows->plan = [planner, inner = &referencedRelation(planner, subquery.plan_id()),
                around = outer != nullptr ? *outer : Frame{}](const dialect::Scope* scope) {
    return planWithin(planner, *inner, scope, around).rows();
  };
  auto call = sql::newExpr(kCall, {}, {}, {"a DataFrame"});
  call->callee = std::move(rows);
  auto result = sql::newExpr(type == Subquery::SUBQUERY_TYPE_SCALAR ? kScalarSubquery
                             : type == Subquery::SUBQUERY_TYPE_IN   ? kInSubquery
                                                                    : kExists,
                             {}, std::move(values));
  result->query = sql::selectAll(sql::makeRelation({.node = sql::TableFunction{call}}));
  return result;
}

Frame planStep(const Planner& planner, const proto::LateralJoin& join) {
  const proto::Join::JoinType type = join.join_type();
  const bool keepsLeft = type == proto::Join::JOIN_TYPE_LEFT_OUTER;
  if (!keepsLeft && type != proto::Join::JOIN_TYPE_INNER && type != proto::Join::JOIN_TYPE_CROSS)
    fail(ErrorCode::kAnalysis, "INVALID_LATERAL_JOIN_TYPE"_class, "A lateral join is inner, cross or left");
  if (std::optional<Frame> frame = planLateralTableFunction(planner, join)) return std::move(*frame);
  const Frame left = planner.plan(join.left());
  const dialect::AnalysisContext analysis = planner.context.analysis();
  const Columns columns = scopeOf(left);
  const dialect::Scope scope{.environment = {analysis}, .columns = columns, .clause = "FROM"};
  const Frame right = planWithin(planner, join.right(), &scope, left);
  return joined(planner,
                {.kind = keepsLeft ? sql::Join::Kind::kLeft : sql::Join::Kind::kInner, .lateral = true}, left,
                right, join.has_join_condition() ? &join.join_condition() : nullptr);
}

Frame planStep(const Planner& planner, const proto::UnresolvedTableValuedFunction& function) {
  const Frame none;
  auto call =
      sql::newExpr(sql::Expr::Kind::kCall, {}, Translator(planner, &none).translate(function.arguments()));
  call->name = attributeName(toLower(function.function_name()));
  return relate(planner.context, {.node = sql::TableFunction{call}}, {});
}

}  // namespace sandur::connect
