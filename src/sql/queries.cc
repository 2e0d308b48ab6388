#include <bit>
#include <numeric>
#include <set>

#include "base/error.h"
#include "sql/grammar.h"

namespace sandur::sql {
namespace {

// Shorter chains keep their shape, since the order in which Spark widens their types can show.
constexpr size_t kLongestUnbalancedUnion = 64;

// `from` is the FROM clause that came first, or null.
QueryPtr readSelect(Cursor& in, RelationPtr from, Position position) {
  Cursor::Level level(in);
  const size_t firstWindowUse = in.windowUses().size();
  auto query = std::make_shared<Query>();
  query->position = position;
  auto& select = query->body.emplace<Select>();
  select.from = std::move(from);
  readSelectList(in, select);
  if (!select.from && in.accept("FROM")) select.from = readFrom(in);
  select.from = readLateralViews(in, select.from, level);
  if (in.accept("WHERE")) select.where = readExpression(in);
  if (in.accept("GROUP")) {
    in.expect("BY");
    select.groupBy = readGroupBy(in);
  }
  if (in.accept("HAVING")) select.having = readExpression(in);
  readWindowClause(in, level, firstWindowUse);
  if (in.at("QUALIFY")) in.refuse("QUALIFY", "filter on the window's result in an outer query");
  return query;
}

QueryPtr readQueryPrimary(Cursor& in) {
  if (in.at("(")) return readQueryInParentheses(in);
  const Position position = in.position();
  if (in.at("SELECT")) return readSelect(in, nullptr, position);
  if (in.accept("FROM")) {
    RelationPtr from = readFrom(in);
    if (in.at("SELECT")) return readSelect(in, std::move(from), position);
    if (!in.atAny({"MAP", "REDUCE"})) return selectAll(std::move(from));
  }
  if (in.atAny({"MAP", "REDUCE"})) in.refuse("MAP or REDUCE with a script");
  Relation relation;
  relation.position = position;
  if (in.accept("TABLE")) {
    relation.node.emplace<TableRef>().name = readTableName(in);
  } else {
    if (!in.at("VALUES")) in.expected("a query");
    QueryPtr values = readValues(in);
    readTableAlias(in, relation.alias, relation.columnAliases);
    if (relation.alias.empty()) return values;
    relation.node = Subquery{values};
  }
  return selectAll(makeRelation(std::move(relation)));
}

QueryPtr combined(SetOperation::Kind kind, bool all, QueryPtr left, QueryPtr right) {
  auto query = std::make_shared<Query>();
  query->position = right->position;
  query->body = SetOperation{kind, all, std::move(left), std::move(right)};
  return query;
}

bool readSetQuantifier(Cursor& in) { return !in.accept("DISTINCT") && in.accept("ALL"); }

QueryPtr readIntersections(Cursor& in) {
  Cursor::Level level(in);
  QueryPtr left = readQueryPrimary(in);
  while (!in.modes().legacySetPrecedence && in.accept("INTERSECT")) {
    const bool all = readSetQuantifier(in);
    left = combined(SetOperation::Kind::kIntersect, all, left, readQueryPrimary(in));
    level.deepen();
  }
  return left;
}

// Reads on for as long as the unions are all ALL or all DISTINCT.
QueryPtr readUnions(Cursor& in, QueryPtr first, Cursor::Level& level) {
  const bool all = in.at("UNION ALL");
  std::vector<QueryPtr> inputs = {std::move(first)};
  while (in.at("UNION ALL") == all && in.accept("UNION")) {
    readSetQuantifier(in);
    inputs.push_back(readIntersections(in));
  }
  const auto unite = [all](const QueryPtr& left, const QueryPtr& right) {
    return combined(SetOperation::Kind::kUnion, all, left, right);
  };
  if (inputs.size() > kLongestUnbalancedUnion) {
    level.deepen(static_cast<int>(std::bit_width(inputs.size())));
    return balance<QueryPtr>(inputs, unite);
  }
  level.deepen(static_cast<int>(inputs.size() - 1));
  return std::accumulate(inputs.begin() + 1, inputs.end(), inputs[0], unite);
}

std::optional<SetOperation::Kind> trySetOperator(Cursor& in) {
  if (in.accept("UNION")) return SetOperation::Kind::kUnion;
  if (in.accept("INTERSECT")) return SetOperation::Kind::kIntersect;
  return in.acceptAny({"EXCEPT", "MINUS"}) ? std::optional(SetOperation::Kind::kExcept) : std::nullopt;
}

// And pipe operators, each of which takes all that is on its left.
QueryPtr readSetOperations(Cursor& in, Cursor::Level& level) {
  QueryPtr left = readIntersections(in);
  while (true) {
    if (in.at("UNION")) {
      left = readUnions(in, left, level);
      continue;
    }
    const bool piped = in.accept("|>");
    if (const auto kind = trySetOperator(in)) {
      const bool all = readSetQuantifier(in);
      const bool single = piped || kind == SetOperation::Kind::kIntersect;
      left = combined(*kind, all, left, single ? readQueryPrimary(in) : readIntersections(in));
    } else if (piped) {
      left = readPipeOperator(in, left, level);
    } else {
      return left;
    }
    level.deepen();
  }
}

bool hasClauses(const Query& query) {
  return !query.with.empty() || !query.orderBy.empty() || !query.distributeBy.empty() || query.limit ||
         query.offset || query.limitAll;
}

// `body` with `with`, and with the clauses that follow it.
QueryPtr readClausesOf(Cursor& in, QueryPtr body, Cursor::Level& level, size_t firstWindowUse,
                       std::vector<CommonTable> with) {
  auto query = std::make_shared<Query>();
  query->with = std::move(with);
  query->position = body->position;
  readOrdering(in, *query);
  readWindowClause(in, level, firstWindowUse);
  requireWindowsDefined(in, firstWindowUse);
  readLimits(in, *query);
  if (!hasClauses(*query)) return body;
  if (hasClauses(*body)) {
    query->body = body;
  } else {
    query->body = body->body;
  }
  return query;
}

}  // namespace

void readSelectList(Cursor& in, Select& select) {
  in.expect("SELECT");
  if (in.at("TRANSFORM (") && in.atAny({"USING", "ROW FORMAT"}, in.peek(1).span + 2)) {
    in.refuse("SELECT TRANSFORM ... USING");
  }
  select.distinct = in.accept("DISTINCT");
  if (!select.distinct && in.at("ALL") && (!in.followsExpression(1) || in.at("*", 1))) in.take();
  select.items = in.list(readNamedExpression);
}

void readOrdering(Cursor& in, Query& query) {
  if (in.accept("ORDER")) {
    in.expect("BY");
    query.orderBy = in.list(readSortItem);
  } else if (in.accept("CLUSTER BY")) {
    query.distributeBy = in.list(readExpression);
    for (const auto& key : query.distributeBy) query.orderBy.push_back({key});
  } else {
    if (in.accept("DISTRIBUTE BY")) query.distributeBy = in.list(readExpression);
    if (in.accept("SORT BY")) query.orderBy = in.list(readSortItem);
  }
}

void readLimits(Cursor& in, Query& query) {
  query.limitAll = in.accept("LIMIT ALL");
  if (!query.limitAll && in.accept("LIMIT")) query.limit = readExpression(in);
  if (in.accept("OFFSET")) query.offset = readExpression(in);
}

bool atClause(const Cursor& in) {
  return in.atAny({"FROM", "WHERE", "GROUP", "HAVING", "ORDER", "SORT BY", "CLUSTER BY", "DISTRIBUTE BY",
                   "LIMIT", "UNION", "EXCEPT", "MINUS", "INTERSECT", "LATERAL", "SELECT", "INSERT INTO",
                   "INSERT OVERWRITE"}) ||
         (in.atAny({"OFFSET", "WINDOW", "QUALIFY"}) && !in.followsExpression(1));
}

QueryPtr readValues(Cursor& in) {
  auto query = std::make_shared<Query>();
  query->position = in.take().position;
  auto& rows = query->body.emplace<Values>().rows;
  do {
    const Position position = in.position();
    rows.push_back(rowMembers(readExpression(in)));
    if (rows.back().size() != rows[0].size()) {
      failAt("INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH"_class, position,
             fmt::format("Row {} of VALUES has {} columns, but the first has {}", rows.size(),
                         rows.back().size(), rows[0].size()));
    }
  } while (in.accept(","));
  return query;
}

std::vector<CommonTable> readWith(Cursor& in, Cursor::Level& level) {
  if (!in.accept("WITH")) return {};
  const bool recursive = !in.atAny({"AS", "("}, 1) && in.accept("RECURSIVE");
  std::set<std::string> names;
  return in.list([&](Cursor&) {
    CommonTable table{.position = in.position(), .recursive = recursive};
    table.name = in.identifier();
    if (!names.insert(toLower(table.name)).second) {
      failAt("DUPLICATED_CTE_NAMES"_class, table.position, "WITH defines " + table.name + " twice");
    }
    if (in.at("(") && !in.atQuery()) table.columns = in.identifierList();
    if (in.at("MAX RECURSION") && !recursive) in.expected("AS, since this is no WITH RECURSIVE");
    if (in.accept("MAX RECURSION")) {
      in.expect("LEVEL");
      table.maxLevel = in.integer();
    }
    in.accept("AS");
    table.query = readQueryInParentheses(in);
    level.deepen();  // each may build on the one before
    return table;
  });
}

QueryPtr readQueryBody(Cursor& in, Cursor::Level& level, std::vector<CommonTable> with) {
  const size_t firstWindowUse = in.windowUses().size();
  QueryPtr body = readSetOperations(in, level);
  return readClausesOf(in, std::move(body), level, firstWindowUse, std::move(with));
}

QueryPtr readSelectOver(Cursor& in, RelationPtr from) {
  Cursor::Level level(in);
  const size_t firstWindowUse = in.windowUses().size();
  QueryPtr body = readSelect(in, std::move(from), in.position());
  return readClausesOf(in, std::move(body), level, firstWindowUse, {});
}

QueryPtr readQuery(Cursor& in) {
  Cursor::Level level(in);
  auto with = readWith(in, level);
  return readQueryBody(in, level, std::move(with));
}

QueryPtr readQueryInParentheses(Cursor& in) {
  in.expect("(");
  QueryPtr query = readQuery(in);
  in.expect(")");
  return query;
}

}  // namespace sandur::sql
