#include "sql/grammar.h"

namespace sandur::sql {
namespace {

ExprPtr readCase(Cursor& in) {
  auto result = newExpr(Expr::Kind::kCase, in.take().position);
  const size_t start = in.weight();
  const ExprPtr subject = in.at("WHEN") ? nullptr : readExpression(in);
  const size_t subjectWeight = in.weight() - start;
  in.expect("WHEN");
  do {
    ExprPtr test = readExpression(in);
    in.addWeight(subjectWeight);
    result->args.push_back(subject ? makeCall("=", {subject, test}, test->position) : test);
    in.expect("THEN");
    result->args.push_back(readExpression(in));
  } while (in.accept("WHEN"));
  if (in.accept("ELSE")) result->args.push_back(readExpression(in));
  in.expect("END");
  return result;
}

ExprPtr readCast(Cursor& in) {
  auto cast = newExpr(in.at("CAST") ? Expr::Kind::kCast : Expr::Kind::kTryCast, in.position());
  in.take();
  in.expect("(");
  cast->args = {readExpression(in)};
  in.expect("AS");
  cast->type = readType(in);
  in.expect(")");
  return cast;
}

ExprPtr readLambda(Cursor& in) {
  auto lambda = newExpr(Expr::Kind::kLambda, in.position());
  lambda->name = in.at("(") ? in.identifierList() : Name{in.identifier()};
  in.expect("->");
  lambda->args = {readExpression(in)};
  return lambda;
}

ExprPtr readSubqueryExpression(Cursor& in, Expr::Kind kind, Position position) {
  auto subquery = newExpr(kind, position);
  subquery->query = readQueryInParentheses(in);
  return subquery;
}

ExprPtr readParentheses(Cursor& in) {
  const Position position = in.position();
  if (in.at("->", in.peek().span + 1)) return readLambda(in);
  if (in.atQuery()) return readSubqueryExpression(in, Expr::Kind::kScalarSubquery, position);
  auto members = in.listInParentheses(readNamedExpression);
  if (members.size() > 1) {
    auto row = newExpr(Expr::Kind::kCall, position, std::move(members), {"struct"});
    row->syntax = Expr::Syntax::kRow;
    return row;
  }
  if (members[0]->kind == Expr::Kind::kAlias) {
    failAt(ErrorCode::kSyntax, members[0]->position,
           "Syntax error: expected ')' or an operator after this expression, not the name " +
               members[0]->name[0]);
  }
  return members[0];
}

ExprPtr readParameter(Cursor& in) {
  auto parameter = newExpr(Expr::Kind::kParameter, in.position());
  if (in.accept("?")) {
    parameter->value = Value::ofInt(in.nextParameterNumber());
  } else {
    in.expect(":");
    parameter->name = {in.identifier()};
  }
  return parameter;
}

// What follows a star. With a query in its parentheses, EXCEPT is the set operation.
ExprPtr readStar(Cursor& in, Name qualifier, Position position) {
  auto star = newExpr(Expr::Kind::kStar, position, {}, std::move(qualifier));
  if (in.at("EXCEPT (") && !in.atQuery(1)) {
    in.take();
    star->args = in.listInParentheses([](Cursor& list) {
      const Position start = list.position();
      return makeName(list.name("a column"), start);
    });
  }
  return star;
}

// As in Spark, IDENTIFIER('t').c is a field of the column t, and no column of the table t.
ExprPtr readFieldOfClause(Cursor& in) {
  const Token& clause = in.take();
  in.expect(".");
  return newExpr(Expr::Kind::kField, clause.position, {makeName(clause.bound->name, clause.position)},
                 {in.identifier("a field's name")});
}

// The reserved words that begin an expression also where they cannot be names.
bool atReservedOperand(const Cursor& in) {
  return in.modes().enforcesReservedKeywords && !in.at(".", 1) &&
         in.atAny({"CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER", "SESSION_USER",
                   "USER", "ALL", "FILTER (", "LEFT (", "RIGHT ("});
}

ExprPtr readOperand(Cursor& in) {
  if (ExprPtr constant = tryConstant(in)) return constant;
  const Position position = in.position();
  if (in.at("(")) return readParentheses(in);
  if (in.accept("*")) return readStar(in, {}, position);
  if (in.atAny({"?", ":"})) return readParameter(in);
  if (in.at("$ {"))
    failAt(ErrorCode::kAnalysis, position, "This variable is not set; give it with SET or --conf");
  if (in.at("CASE") && !in.atAny({",", ")", ".", "=", "FROM"}, 1)) return readCase(in);
  if (in.atAny({"CAST (", "TRY_CAST ("})) return readCast(in);
  if (in.at("EXISTS (") && in.atQuery(1)) {
    in.take();
    return readSubqueryExpression(in, Expr::Kind::kExists, position);
  }
  if (in.at("->", 1)) return readLambda(in);
  // Spark would take these for columns, and report a missing one instead of the missing expression.
  if (in.atAny({"FROM", "WHERE", "SELECT"}) && !in.followsExpression(1)) in.expected("an expression");
  if (in.peek().bound && in.at(".", 1) && !in.at("*", 2) && !in.at("(", 3)) return readFieldOfClause(in);
  Name name = atReservedOperand(in) ? Name{in.take().unquoted()} : in.reference("an expression");
  if (in.atString() && name.size() == 1) {
    failAt("UNSUPPORTED_TYPED_LITERAL"_class, position,
           fmt::format("Syntax error: a string follows {}, which is no type of a literal. An alias needs no "
                       "quotes, or `back quotes`",
                       name[0]));
  }
  if (in.at("(")) return readCall(in, std::move(name), position);
  if (in.accept(". *")) return readStar(in, std::move(name), position);
  return makeName(std::move(name), position);
}

ExprPtr withField(const ExprPtr& input, std::string field, Position position) {
  if (input->kind != Expr::Kind::kName)
    return newExpr(Expr::Kind::kField, position, {input}, {std::move(field)});
  Name name = input->name;
  name.push_back(std::move(field));
  return makeName(std::move(name), input->position);
}

// What follows the colon in v:a.b[0]['c d']. As in Spark, a dot divides even a name in back quotes.
ExprPtr readVariantPath(Cursor& in, ExprPtr input, Position position) {
  std::string path = "$";
  std::optional<std::string> lastKey;
  while (path == "$" || in.atAny({".", "["})) {
    if (!in.accept("[")) {
      if (path != "$") in.take();
      const std::string name = in.identifier("a field's name");
      path += "." + name;
      lastKey = name.substr(name.rfind('.') + 1);
      continue;
    }
    if (in.atString()) {
      lastKey = readString(in);
      path += fmt::format("[{0}{1}{0}]", lastKey->find('\'') == std::string::npos ? '\'' : '"', *lastKey);
    } else {
      path += fmt::format("[{}]", in.integer());
    }
    in.expect("]");
  }
  std::vector<ExprPtr> args{std::move(input), stringLiteral(path, position)};
  if (lastKey) args.push_back(stringLiteral(*lastKey, position));
  return makeCall(":", std::move(args), position);
}

bool atColumnAlias(const Cursor& in) {
  if (!in.peek().isIdentifier() || in.at("FROM")) return false;
  if (in.atAny({",", "FROM"}, 1)) return true;
  return !atClause(in) && !in.at("FOR");
}

}  // namespace

ExprPtr readPrimary(Cursor& in, Cursor::Level& level) {
  ExprPtr result = readOperand(in);
  while (in.atAny({"[", ".", "::", ":"}) ||
         (in.at("COLLATE") && in.peek(1).isIdentifier() && !in.followsExpression(1))) {
    const Token& token = in.take();
    if (token.text == ".") {
      result = withField(result, in.identifier("a field's name"), token.position);
    } else if (token.kind == Token::Kind::kWord) {
      const Position named = in.position();
      result = makeCall("collate", {result, stringLiteral(join(in.name("a collation"), "."), named)},
                        token.position);
    } else if (token.text == ":") {
      result = readVariantPath(in, result, token.position);
    } else if (token.text == "::") {
      auto cast = newExpr(Expr::Kind::kCast, token.position, {result});
      cast->type = readType(in);
      result = std::move(cast);
    } else {
      result = newExpr(Expr::Kind::kSubscript, token.position, {result, readValue(in)});
      in.expect("]");
    }
    level.deepen();
  }
  return result;
}

ExprPtr readNamedExpression(Cursor& in) { return readAliasOf(in, readExpression(in)); }

ExprPtr readAliasOf(Cursor& in, const ExprPtr& expr) {
  if (expr->kind == Expr::Kind::kStar) return expr;
  const bool generatorColumns = in.at("(") && expr->kind == Expr::Kind::kCall;
  if (!in.accept("AS") && !generatorColumns && !atColumnAlias(in)) return expr;
  return newExpr(Expr::Kind::kAlias, expr->position, {expr},
                 in.at("(") ? in.identifierList() : Name{in.identifier("an alias")});
}

std::vector<ExprPtr> rowMembers(const ExprPtr& row) {
  if (row->kind != Expr::Kind::kCall || row->name != Name{"struct"} || row->args.empty()) return {row};
  std::vector<ExprPtr> members;
  members.reserve(row->args.size());
  for (const auto& arg : row->args) members.push_back(arg->kind == Expr::Kind::kAlias ? arg->args[0] : arg);
  return members;
}

}  // namespace sandur::sql
