// The operators after |>. Each becomes a query over the one before it.
#include "sql/grammar.h"

namespace sandur::sql {
namespace {

QueryPtr selectOver(const RelationPtr& input, Position position, Select select) {
  select.from = input;
  return makeQuery({.body = std::move(select), .position = position});
}

QueryPtr projectionOver(const RelationPtr& input, Position position, std::vector<ExprPtr> items) {
  return selectOver(input, position, {.items = std::move(items), .pipe = Select::Pipe::kProjection});
}

QueryPtr readPipedSelect(Cursor& in, const RelationPtr& input, Cursor::Level& level) {
  const Position position = in.position();
  const size_t firstWindowUse = in.windowUses().size();
  Select select{.pipe = Select::Pipe::kProjection};
  readSelectList(in, select);
  readWindowClause(in, level, firstWindowUse);
  requireWindowsDefined(in, firstWindowUse);
  return selectOver(input, position, std::move(select));
}

QueryPtr readExtend(Cursor& in, const RelationPtr& input) {
  const Position position = in.take().position;
  std::vector<ExprPtr> items = in.list(readNamedExpression);
  for (const ExprPtr& item : items) {
    if (item->kind == Expr::Kind::kStar)
      failAt("INVALID_USAGE_OF_STAR_OR_REGEX"_class, item->position, "EXTEND takes no *");
  }
  items.insert(items.begin(), makeStar({}, position));
  return projectionOver(input, position, std::move(items));
}

// Each assignment sees those before it.
QueryPtr readPipedSet(Cursor& in, RelationPtr input, Cursor::Level& level) {
  in.take();
  while (true) {
    const Position position = in.position();
    std::string column = in.identifier("a column");
    if (in.at(".")) in.expected("'=', since SET replaces whole columns");
    in.expect("=");
    const ExprPtr value = newExpr(Expr::Kind::kAlias, position, {readExpression(in)}, {std::move(column)});
    QueryPtr query = projectionOver(input, position, {newExpr(Expr::Kind::kStar, position, {value})});
    if (!in.accept(",")) return query;
    input = pipedRelation(std::move(query));
    level.deepen();
  }
}

QueryPtr readPipedDrop(Cursor& in, const RelationPtr& input) {
  const Position position = in.take().position;
  std::vector<ExprPtr> columns = in.list([](Cursor& list) {
    const Position start = list.position();
    return makeName({list.identifier("a column")}, start);
  });
  return projectionOver(input, position, {newExpr(Expr::Kind::kStar, position, std::move(columns))});
}

QueryPtr readPipedWhere(Cursor& in, const RelationPtr& input) {
  const Position position = in.take().position;
  const ExprPtr condition = readExpression(in);
  if (in.at("WINDOW")) {
    failAt("NOT_ALLOWED_IN_PIPE_OPERATOR_WHERE.WINDOW_CLAUSE"_class, in.position(),
           "WHERE takes no window. Compute it with EXTEND first");
  }
  return selectOver(input, position, {.items = {makeStar({}, position)}, .where = condition});
}

[[noreturn]] void refuseInAggregate(Position position, std::string_view what) {
  failAt("UNSUPPORTED_FEATURE.PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE"_class, position,
         fmt::format("|> AGGREGATE does not take {}", what));
}

void checkAggregated(const ExprPtr& expr) {
  if (expr->window) refuseInAggregate(expr->position, "a window. Compute it in a later SELECT");
  if (expr->kind == Expr::Kind::kCall &&
      (expr->name == Name{"grouping"} || expr->name == Name{"grouping_id"}))
    refuseInAggregate(expr->position, expr->name[0] + "()");
  for (const ExprPtr& arg : expr->args) checkAggregated(arg);
}

QueryPtr readAggregate(Cursor& in, const RelationPtr& input) {
  const Position position = in.take().position;
  Select select{.pipe = Select::Pipe::kAggregate};
  if (!in.at("GROUP BY")) select.items = in.list(readNamedExpression);
  if (!in.accept("GROUP BY")) return selectOver(input, position, std::move(select));
  const auto refuseSets = [&] {
    if (in.atAny({"ROLLUP (", "CUBE (", "GROUPING SETS", "WITH ROLLUP", "WITH CUBE"}))
      refuseInAggregate(in.position(), "ROLLUP, CUBE or GROUPING SETS");
  };
  std::vector<ExprPtr> keys = in.list([&](Cursor&) {
    refuseSets();
    ExprPtr key = readExpression(in);
    refuseSets();
    return readAliasOf(in, key);
  });
  if (keys.size() == 1 && keys[0]->kind == Expr::Kind::kName &&
      equalsIgnoreCase(join(keys[0]->name, "."), "all"))
    refuseInAggregate(keys[0]->position, "GROUP BY ALL");
  for (const auto* exprs : {&select.items, &keys}) {
    for (const ExprPtr& expr : *exprs) checkAggregated(expr);
  }
  select.groupBy = GroupBy{.keys = std::move(keys)};
  return selectOver(input, position, std::move(select));
}

QueryPtr readPipedOrdering(Cursor& in, const RelationPtr& input) {
  Query query = *selectAll(input);
  query.position = in.position();
  const bool orders = !in.atAny({"LIMIT", "OFFSET"});
  if (!orders) {
    readLimits(in, query);
    return makeQuery(std::move(query));
  }
  const bool sortsFirst = in.at("SORT BY");
  readOrdering(in, query);
  // What Spark's grammar has later in a query would be a part of this operator.
  if (!sortsFirst && in.atAny({"SORT BY", "DISTRIBUTE BY"})) {
    failAt("UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES"_class, in.position(),
           "ORDER BY and CLUSTER BY do not go with SORT BY or DISTRIBUTE BY");
  }
  if (in.atAny({"LIMIT", "OFFSET"})) {
    failAt("MULTIPLE_QUERY_RESULT_CLAUSES_WITH_PIPE_OPERATORS"_class, in.position(),
           "LIMIT and OFFSET need a |> of their own");
  }
  return makeQuery(std::move(query));
}

}  // namespace

RelationPtr pipedRelation(QueryPtr query) {
  const Position position = query->position;
  return makeRelation({.node = Subquery{std::move(query), true}, .position = position});
}

QueryPtr readPipeOperator(Cursor& in, const QueryPtr& left, Cursor::Level& level) {
  const RelationPtr input = pipedRelation(left);
  if (in.at("SELECT")) return readPipedSelect(in, input, level);
  if (in.at("EXTEND")) return readExtend(in, input);
  if (in.at("SET")) return readPipedSet(in, input, level);
  if (in.at("DROP")) return readPipedDrop(in, input);
  if (in.at("WHERE")) return readPipedWhere(in, input);
  if (in.at("AGGREGATE")) return readAggregate(in, input);
  if (in.atAny({"ORDER BY", "SORT BY", "CLUSTER BY", "DISTRIBUTE BY", "LIMIT", "OFFSET"}))
    return readPipedOrdering(in, input);
  if (in.accept("AS")) {
    return selectAll(makeRelation(
        {.node = Subquery{left}, .position = in.position(), .alias = in.identifier("an alias")}));
  }
  const RelationPtr relation = tryRelationOperator(in, input);
  if (!relation) in.expected("an operator, such as SELECT, WHERE, EXTEND, AGGREGATE, JOIN or ORDER BY");
  return selectAll(relation);
}

}  // namespace sandur::sql
