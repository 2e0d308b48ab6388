#include <algorithm>

#include "base/error.h"
#include "dialect/analyze/expressions.h"
#include "dialect/analyze/queries.h"
#include "dialect/analyze/user_calls.h"
#include "dialect/operations.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

JoinKind joinKindOf(sql::Join::Kind kind) {
  switch (kind) {
    case sql::Join::Kind::kLeft: return JoinKind::kLeft;
    case sql::Join::Kind::kRight: return JoinKind::kRight;
    case sql::Join::Kind::kFull: return JoinKind::kFull;
    case sql::Join::Kind::kSemi: return JoinKind::kSemi;
    case sql::Join::Kind::kAnti: return JoinKind::kAnti;
    default: return JoinKind::kInner;
  }
}

bool keepsRight(JoinKind kind) { return kind != JoinKind::kSemi && kind != JoinKind::kAnti; }

std::vector<ScopeColumn> bothSides(const Source& left, const Source& right) {
  std::vector<ScopeColumn> columns = left.columns;
  columns.insert(columns.end(), right.columns.begin(), right.columns.end());
  return columns;
}

// As in Spark, the first of its name.
ScopeColumn keyOfSide(const Source& side, std::string_view which, const std::string& name,
                      sql::Position position) {
  for (const ScopeColumn& column : side.columns) {
    if (!column.hidden && equalsIgnoreCase(column.name, name)) return column;
  }
  sql::failAt(
      "UNRESOLVED_USING_COLUMN_FOR_JOIN"_class, position,
      fmt::format("There is no column {} on the {} side of the join", sql::formatName({name}), which));
}

// Each key stands once, in front. The sides' own keys can still be named with their tables' names.
Source joinUsing(JoinKind kind, const Source& left, const Source& right,
                 const std::vector<std::string>& names, sql::Position position,
                 const FunctionContext& context) {
  Source result;
  std::vector<ExprPtr> equalities;
  std::vector<Column> merged;
  std::vector<ExprPtr> mergedExprs;
  std::vector<ScopeColumn> keys;
  for (const std::string& name : names) {
    const ScopeColumn leftKey = keyOfSide(left, "left", name, position);
    const ScopeColumn rightKey = keyOfSide(right, "right", name, position);
    keys.push_back(leftKey);
    if (keepsRight(kind)) keys.push_back(rightKey);
    withPosition(position, [&] {
      equalities.push_back(callFunction(context, "=", {columnRef(leftKey), columnRef(rightKey)}));
      if (kind != JoinKind::kFull) return;
      mergedExprs.push_back(callFunction(context, "coalesce", {columnRef(leftKey), columnRef(rightKey)}));
      merged.push_back({newColumnId(), leftKey.name, mergedExprs.back()->type});
    });
    result.columns.push_back(kind == JoinKind::kFull    ? ScopeColumn{merged.back()}
                             : kind == JoinKind::kRight ? rightKey
                                                        : leftKey);
  }
  for (ScopeColumn key : keys) {
    key.hidden = key.joinKey = true;
    if (std::ranges::count(result.columns, key.id, &Column::id) == 0)
      result.columns.push_back(std::move(key));
  }
  for (ScopeColumn column : keepsRight(kind) ? bothSides(left, right) : left.columns) {
    if (std::ranges::count(keys, column.id, &Column::id) == 0) result.columns.push_back(std::move(column));
  }
  ExprPtr condition;
  if (!equalities.empty())
    condition = equalities.size() == 1 ? equalities[0] : callFunction(context, "and", equalities);
  result.plan = extend(joinPlans(kind, left.plan, right.plan, condition), merged, mergedExprs);
  return result;
}

// Spark compares these names exactly.
std::vector<std::string> commonNames(const Source& left, const Source& right) {
  std::vector<std::string> names;
  for (const ScopeColumn& column : left.columns) {
    const auto isNamesake = [&](const Column& other) { return !other.hidden && other.name == column.name; };
    if (!column.hidden &&
        std::ranges::count(names, column.name) < std::ranges::count_if(right.columns, isNamesake))
      names.push_back(column.name);
  }
  return names;
}

bool readsSide(const ExprPtr& expr, const Source& side) {
  const std::set<ColumnId> read = freeColumns(expr);
  return std::ranges::any_of(side.columns, [&](const Column& column) { return read.contains(column.id); });
}

// A test of one side becomes that side's filter, where the join allows. In what stays in the condition, Spark
// has IN (subquery) false for NULL, and so NOT IN true.
ExprPtr withInAsExistence(const ExprPtr& condition, JoinKind kind, const Source& left, const Source& right) {
  if (!condition || !hasSubquery(condition)) return condition;
  const bool filtersLeft = kind == JoinKind::kInner || kind == JoinKind::kSemi || kind == JoinKind::kRight;
  const bool filtersRight = kind != JoinKind::kRight && kind != JoinKind::kFull;
  std::vector<ExprPtr> parts = conjunctsOf(condition);
  for (ExprPtr& part : parts) {
    if ((filtersLeft && !readsSide(part, right)) || (filtersRight && !readsSide(part, left))) continue;
    part = replaceNodes(part, [&](const ExprPtr& node) -> ExprPtr {
      if (node->kind != Expr::Kind::kInSubquery || !(readsSide(node, left) || readsSide(node, right)))
        return nullptr;
      return testOf(Op::kCoalesce, {node, literal(Value::ofBool(false), node->type)});
    });
  }
  return parts.size() == 1 ? parts[0] : testOf(Op::kAnd, std::move(parts));
}

bool hasOneRowAtMost(const Plan& plan) {
  using enum Plan::Kind;
  switch (plan.kind) {
    case kValues: return plan.rows.size() <= 1;
    case kAggregate: return plan.keys.empty() && plan.groupingSets.empty();
    case kLimit: return plan.limit.value_or(2) <= 1 || hasOneRowAtMost(*plan.inputs[0]);
    case kProject:
    case kFilter:
    case kSort:
    case kDistinct:
    case kWith: return hasOneRowAtMost(*plan.inputs.back());
    default: return false;
  }
}

// The right side is computed once for the left rows that agree in what it reads.
void checkLateralDraws(const Source& left, const Source& right, const ExprPtr& condition,
                       sql::Position position) {
  if (condition && !isDeterministic(condition)) {
    sql::failAt("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.LATERAL_JOIN_CONDITION_NON_DETERMINISTIC"_class,
                position, "The condition of a lateral join cannot hold a random value");
  }
  if (!hasOneRowAtMost(*left.plan) && !isDeterministic(*right.plan)) {
    sql::failAt("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.NON_DETERMINISTIC_LATERAL_SUBQUERIES"_class,
                position, "A lateral subquery cannot hold a random value. Compute that on the left side");
  }
}

}  // namespace

Source resolveJoin(const sql::Join& join, sql::Position position, const Environment& environment) {
  const JoinKind kind = joinKindOf(join.kind);
  Source left = resolveRelation(*join.left, environment);
  const Scope leftScope{environment, left.columns, "FROM"};
  const bool byName = join.natural || !join.usingColumns.empty();
  if (join.lateral && (byName || (kind != JoinKind::kInner && kind != JoinKind::kLeft))) {
    sql::failAt(byName ? "UNSUPPORTED_FEATURE.LATERAL_JOIN_USING"_class : "INVALID_LATERAL_JOIN_TYPE"_class,
                position, "LATERAL needs an inner, cross or left join, without USING or NATURAL");
  }
  const auto conditionOver = [&](const std::vector<ScopeColumn>& columns) {
    if (!join.condition) return ExprPtr();
    return resolveCondition(*join.condition, {environment, columns, "ON"},
                            "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE"_class);
  };

  // A generator needs no join: it can repeat the rows of the left side.
  const auto* function = std::get_if<sql::TableFunction>(&join.right->node);
  if (join.lateral && function && userTableFunctionOf(*function->call, environment.functions()))
    return resolveLateralUserTable(join, left, environment);
  if (join.lateral && kind == JoinKind::kInner && function && isGenerator(*function->call)) {
    const Generator generator =
        resolveGenerator(*function->call, false, join.right->columnAliases, leftScope);
    Source result = generate(left, generator, join.right->alias);
    if (join.condition) result.plan = filter(result.plan, conditionOver(result.columns));
    return result;
  }

  Source right = resolveRelation(*join.right, join.lateral ? leftScope.inner() : environment);
  if (byName) {
    return joinUsing(kind, left, right, join.natural ? commonNames(left, right) : join.usingColumns, position,
                     environment.functions());
  }
  std::vector<ScopeColumn> columns = bothSides(left, right);
  ExprPtr condition = conditionOver(columns);
  if (join.lateral) {
    checkLateralDraws(left, right, condition, position);
  } else if (condition && !isDeterministic(condition)) {
    sql::failAt("INVALID_NON_DETERMINISTIC_EXPRESSIONS"_class, position,
                "The condition of a join cannot hold a random value. Compute that in one of its sides");
  } else {
    condition = withInAsExistence(condition, kind, left, right);
  }
  // A lateral join has no condition of its own.
  if (join.lateral && condition) right.plan = filter(right.plan, std::exchange(condition, nullptr));
  Source result{.columns = keepsRight(kind) ? std::move(columns) : std::move(left.columns)};
  withPosition(position,
               [&] { result.plan = joinPlans(kind, left.plan, right.plan, condition, join.lateral); });
  return result;
}

}  // namespace sandur::dialect
