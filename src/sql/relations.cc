#include "sql/grammar.h"
#include "sql/parser.h"

namespace sandur::sql {
namespace {

template <typename Node>
std::shared_ptr<Relation> relationOf(Node node, Position position) {
  auto relation = std::make_shared<Relation>();
  relation->node = std::move(node);
  relation->position = position;
  return relation;
}

ExprPtr readFunctionInFrom(Cursor& in) {
  const Position position = in.position();
  Name function = in.reference("a function");
  return readCall(in, std::move(function), position);
}

// n PERCENT, or BUCKET x OUT OF y, which for Spark is a share like any other.
double readShare(Cursor& in) {
  if (in.accept("BUCKET")) {
    const auto some = static_cast<double>(in.integer());
    in.expect("OUT OF");
    const double share = some / static_cast<double>(in.integer());
    if (in.at("ON")) in.refuse("TABLESAMPLE with BUCKET ON", "filter by hash() instead");
    if (!(share >= 0 && share <= 1)) in.expected("no more buckets than there are");
    return share;
  }
  if (!in.at("PERCENT", 1)) in.refuse("TABLESAMPLE by bytes", "use (n ROWS) or (n PERCENT)");
  const double percent = parseNumber<double>(in.peek().text).value_or(-1);
  if (!(percent >= 0 && percent <= 100)) in.expected("a percentage from 0 to 100");
  in.take();
  in.expect("PERCENT");
  return percent / 100;
}

std::shared_ptr<Relation> readSample(Cursor& in, const RelationPtr& input) {
  const Position position = in.position();
  const bool rows = in.at("ROWS", in.peek(1).span);
  in.expect("TABLESAMPLE (");
  Query query = *selectAll(input);
  if (rows) query.limit = readExpression(in);
  const double share = rows ? 1 : readShare(in);
  in.expect(rows ? "ROWS )" : ")");
  std::vector<ExprPtr> seed;
  if (in.accept("REPEATABLE (")) {
    seed.push_back(makeLiteral(Value::ofInt(in.integer()), Type::of(TypeKind::kLong), position));
    in.expect(")");
  }
  if (!rows) {
    const ExprPtr bound = makeLiteral(Value::ofDouble(share), Type::of(TypeKind::kDouble), position);
    std::get<Select>(query.body).where = makeCall("<", {makeCall("rand", seed, position), bound}, position);
  }
  return relationOf(Subquery{makeQuery(std::move(query)), true}, input->position);
}

std::optional<Join::Kind> tryJoinKind(Cursor& in) {
  using Kind = Join::Kind;
  if (in.acceptAny({"LEFT SEMI", "SEMI"})) return Kind::kSemi;
  if (in.acceptAny({"LEFT ANTI", "ANTI"})) return Kind::kAnti;
  if (in.acceptAny({"LEFT OUTER", "LEFT"})) return Kind::kLeft;
  if (in.acceptAny({"RIGHT OUTER", "RIGHT"})) return Kind::kRight;
  if (in.acceptAny({"FULL OUTER", "FULL"})) return Kind::kFull;
  if (in.accept("CROSS")) return Kind::kCross;
  if (in.accept("INNER") || in.at("JOIN")) return Kind::kInner;
  return std::nullopt;
}

void readRightSide(Cursor& in, Join& join) {
  join.lateral = in.accept("LATERAL");
  join.right = readRelationPrimary(in);
  if (join.lateral && std::holds_alternative<TableRef>(join.right->node)) {
    failAt("INVALID_SQL_SYNTAX.LATERAL_WITHOUT_SUBQUERY_OR_TABLE_VALUED_FUNC"_class, join.right->position,
           "LATERAL takes a subquery or a function that gives rows");
  }
}

RelationPtr tryJoin(Cursor& in, const RelationPtr& left) {
  const Position position = in.position();
  Join join;
  join.left = left;
  if (in.accept(",")) {
    readRightSide(in, join);
    return relationOf(std::move(join), position);
  }
  join.natural = in.accept("NATURAL");
  const auto kind = tryJoinKind(in);
  if (!kind && !join.natural) return nullptr;
  in.expect("JOIN");
  join.kind = kind.value_or(Join::Kind::kInner);
  readRightSide(in, join);
  if (join.natural && (join.lateral || kind == Join::Kind::kCross)) {
    failAt("INCOMPATIBLE_JOIN_TYPES"_class, position, "A NATURAL join cannot be LATERAL or CROSS");
  }
  if (!join.natural && in.accept("ON")) {
    join.condition = readExpression(in);
  } else if (!join.natural && in.accept("USING")) {
    join.usingColumns = in.identifierList();
  }
  return relationOf(std::move(join), position);
}

RelationPtr readPivot(Cursor& in, const RelationPtr& input) {
  const Position position = in.position();
  Pivot pivot;
  pivot.input = input;
  in.expect("PIVOT (");
  pivot.aggregates = in.list(readNamedExpression);
  in.expect("FOR");
  pivot.columns = in.at("(") ? in.identifierList() : Name{in.identifier()};
  in.expect("IN");
  pivot.values = in.listInParentheses(readNamedExpression);
  in.expect(")");
  return relationOf(std::move(pivot), position);
}

RelationPtr readUnpivot(Cursor& in, const RelationPtr& input) {
  const Position position = in.take().position;
  Unpivot unpivot;
  unpivot.input = input;
  unpivot.includeNulls = !in.accept("EXCLUDE NULLS") && in.accept("INCLUDE NULLS");
  in.expect("(");
  const bool several = in.at("(");
  unpivot.valueColumns = several ? in.identifierList() : Name{in.identifier()};
  in.expect("FOR");
  unpivot.nameColumn = in.identifier();
  in.expect("IN");
  unpivot.groups = in.listInParentheses([several](Cursor& list) {
    const auto column = [](Cursor& names) { return names.name(); };
    Unpivot::Group group;
    group.columns = several ? list.listInParentheses(column) : std::vector<Name>{column(list)};
    if (list.accept("AS") || list.peek().isIdentifier()) group.alias = list.identifier("an alias");
    return group;
  });
  in.expect(")");
  auto relation = relationOf(std::move(unpivot), position);
  readTableAlias(in, relation->alias, relation->columnAliases);
  return relation;
}

bool atUnpivot(const Cursor& in) { return in.atAny({"UNPIVOT (", "UNPIVOT INCLUDE", "UNPIVOT EXCLUDE"}); }

// The words that Spark never takes for a table's alias: the join words of its rule strictNonReserved.
bool atJoinWord(const Cursor& in) {
  return in.atAny(
      {"JOIN", "ON", "USING", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "NATURAL"});
}

std::shared_ptr<Relation> readUnaliasedRelation(Cursor& in) {
  const Position position = in.position();
  if (in.atQueryInParentheses()) return relationOf(Subquery{readQueryInParentheses(in)}, position);
  if (in.at("VALUES") && (!in.followsExpression(1) || in.at("-", 1))) {
    return relationOf(Subquery{readValues(in)}, position);
  }
  if (in.peek().isIdentifier() && in.at("(", 1))
    return relationOf(TableFunction{readFunctionInFrom(in)}, position);
  if (in.atString()) in.expected("a table, or a file written as format.`path`");
  TableRef table;
  table.name = readTableName(in);
  readTimeTravel(in, table);
  return relationOf(std::move(table), position);
}

}  // namespace

void readTimeTravel(Cursor& in, TableRef& table) {
  if (in.acceptAny({"FOR SYSTEM_VERSION", "FOR VERSION"}) || in.atAny({"SYSTEM_VERSION AS", "VERSION AS"})) {
    in.acceptAny({"SYSTEM_VERSION", "VERSION"});
    in.expect("AS OF");
    const Position position = in.position();
    if (!in.atString() && in.peek().kind != Token::Kind::kNumber && !in.at("-")) {
      in.expected("a snapshot id, a version, or a 'branch' or 'tag'");
    }
    table.version = in.atString()
                        ? stringLiteral(readString(in), position)
                        : makeLiteral(Value::ofInt(in.integer()), Type::of(TypeKind::kLong), position);
  } else if (in.acceptAny({"FOR SYSTEM_TIME", "FOR TIMESTAMP"}) ||
             in.atAny({"SYSTEM_TIME AS", "TIMESTAMP AS"})) {
    in.acceptAny({"SYSTEM_TIME", "TIMESTAMP"});
    in.expect("AS OF");
    table.timestamp = readValue(in);
  }
}

Name readTableName(Cursor& in) { return in.reference("a table's name"); }

void readTableAlias(Cursor& in, std::string& alias, std::vector<std::string>& columns) {
  const bool follows = in.peek().isIdentifier() && !atClause(in) && !atJoinWord(in) && !atUnpivot(in) &&
                       !in.atAny({"PIVOT (", "SET", "WHEN", "INSERT"});
  // In "AS (a, b)", Spark takes AS itself for the alias.
  if (!in.at("AS (") && !in.accept("AS") && !follows) return;
  alias = in.identifier("an alias");
  if (in.at("(")) columns = in.identifierList();
}

RelationPtr readRelationPrimary(Cursor& in) {
  std::shared_ptr<Relation> relation;
  RelationPtr parenthesised;
  if (in.at("(") && !in.atQuery()) {
    in.take();
    parenthesised = readFrom(in);
    in.expect(")");
    relation = relationOf(Subquery{selectAll(parenthesised)}, parenthesised->position);
  } else {
    relation = readUnaliasedRelation(in);
  }
  const bool sampled = in.at("TABLESAMPLE (");
  if (sampled) relation = readSample(in, relation);
  readTableAlias(in, relation->alias, relation->columnAliases);
  return parenthesised && !sampled && relation->alias.empty() ? parenthesised : relation;
}

RelationPtr tryRelationOperator(Cursor& in, const RelationPtr& input) {
  if (in.at("TABLESAMPLE (")) return readSample(in, input);
  const bool pivots = in.at("PIVOT (");
  if (!pivots && !atUnpivot(in)) return in.at(",") ? nullptr : tryJoin(in, input);
  RelationPtr result = pivots ? readPivot(in, input) : readUnpivot(in, input);
  if (pivots ? atUnpivot(in) : in.at("PIVOT (")) {
    failAt("NOT_ALLOWED_IN_FROM.UNPIVOT_WITH_PIVOT"_class, in.position(),
           "PIVOT and UNPIVOT each need a |> of their own");
  }
  return result;
}

RelationPtr readLateralViews(Cursor& in, RelationPtr input, Cursor::Level& level) {
  while (in.at("LATERAL VIEW")) {
    const Position position = in.position();
    in.expect("LATERAL VIEW");
    LateralView view;
    view.input = input;
    view.outer = in.accept("OUTER");
    view.generator = readFunctionInFrom(in);
    // In "explode(a) AS x", Spark takes AS itself for the view's name.
    view.alias = in.identifier("a name for the view");
    if (in.accept("AS") ||
        (in.peek().isIdentifier() && !atClause(in) && !in.at("PIVOT (") && !atUnpivot(in))) {
      view.columns = in.list([](Cursor& list) { return list.identifier(); });
    }
    input = relationOf(std::move(view), position);
    level.deepen();
  }
  return input;
}

// As in Spark (AstBuilder.visitFromClause), a comma binds as tightly as JOIN.
RelationPtr readFrom(Cursor& in) {
  Cursor::Level level(in);
  in.accept("LATERAL");
  RelationPtr result = readRelationPrimary(in);
  while (true) {
    if (in.at("LATERAL VIEW")) {
      result = readLateralViews(in, result, level);
    } else if (in.at("PIVOT (")) {
      result = readPivot(in, result);
    } else if (atUnpivot(in)) {
      result = readUnpivot(in, result);
    } else if (RelationPtr join = tryJoin(in, result)) {
      result = join;
    } else {
      return result;
    }
    level.deepen();
  }
}

}  // namespace sandur::sql
