#include "dialect/analyze/group_keys.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/analyze/expressions.h"
#include "dialect/analyze/queries.h"

namespace sandur::dialect {
namespace {

// In the rows of a total, Spark turns a constant key into NULL wherever else that constant is written.
void refuseKeysInside(const sql::Expr& expr, const Scope& scope, const Aggregation& aggregation) {
  for (const sql::ExprPtr& arg : expr.args) {
    const bool constant = arg->kind == sql::Expr::Kind::kLiteral || arg->kind == sql::Expr::Kind::kTypedText;
    if (constant && expr.name != sql::Name{"count"} && aggregation.groupsBy(resolveExpr(*arg, scope))) {
      sql::failAt(ErrorCode::kUnsupported, arg->position,
                  "A constant that is also a key of ROLLUP, CUBE or GROUPING SETS is not supported. Make "
                  "the key a column of a subquery");
    }
    refuseKeysInside(*arg, scope, aggregation);
  }
}

const SelectItem* itemOfKey(const sql::Expr& key, const sql::Select& select, const Scope& scope) {
  if (!scope.functions().modes.groupsByOrdinal) return nullptr;
  const SelectItem* item = itemAtPosition(key, *scope.items, "GROUP_BY_POS_OUT_OF_RANGE"_class);
  const auto isWrittenStar = [](const sql::ExprPtr& written) {
    return written->kind == sql::Expr::Kind::kStar && written->position.line > 0;
  };
  if (item != nullptr && std::ranges::any_of(select.items, isWrittenStar))
    sql::failAt("STAR_GROUP_BY_POS"_class, key.position,
                "GROUP BY takes no position in a select list with *");
  return item;
}

}  // namespace

bool resolveGroupBy(const sql::Select& select, const Scope& scope, Aggregation& aggregation,
                    const std::function<ResultsRead(const ExprPtr&)>& resultsRead) {
  const sql::GroupBy& groupBy = *select.groupBy;
  const auto add = [&](const ExprPtr& key, sql::Position position, ErrorClass ifAggregate) {
    const ResultsRead read = resultsRead(key);
    if (read.aggregates || read.later || read.items) {
      sql::failAt(read.aggregates ? ifAggregate
                  : read.later    ? "UNSUPPORTED_EXPR_FOR_OPERATOR"_class
                                  : "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GROUP_BY"_class,
                  position,
                  "GROUP BY cannot use an item that holds an aggregate, a window, a generator or another "
                  "item's alias");
    }
    requireGroupable(key->type, position);
    return aggregation.addKey(key);
  };
  Scope names = scope;
  if (!scope.functions().modes.groupsByAliases) names.items = nullptr;
  if (groupBy.keys.size() == 1 && groupBy.sets.empty() && meansAll(*groupBy.keys[0], names)) {
    for (const SelectItem& item : *scope.items) {
      const ResultsRead read = resultsRead(item.expr);
      if (!read.aggregates && !read.later) add(item.expr, groupBy.keys[0]->position, scope.ifAggregate);
    }
    return true;
  }
  std::vector<size_t> positions;
  for (const sql::ExprPtr& key : groupBy.keys) {
    const SelectItem* item = itemOfKey(*key, select, scope);
    positions.push_back(item ? add(item->expr, key->position, "GROUP_BY_POS_AGGREGATE"_class)
                             : add(resolveExpr(*key, names), key->position, scope.ifAggregate));
  }
  std::vector<std::vector<size_t>> sets = groupBy.sets;
  for (auto& set : sets) {
    for (size_t& key : set) key = positions[key];
  }
  aggregation.setGroupingSets(std::move(sets));
  if (groupBy.sets.empty()) return false;
  for (const sql::ExprPtr& item : select.items)
    refuseKeysInside(item->kind == sql::Expr::Kind::kAlias ? *item->args[0] : *item, scope, aggregation);
  if (select.having) refuseKeysInside(*select.having, scope, aggregation);
  return false;
}

}  // namespace sandur::dialect
