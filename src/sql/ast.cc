#include "sql/ast.h"

#include <algorithm>

#include "base/error.h"
#include "sql/lexer.h"

namespace sandur::sql {

void failAt(ErrorCode code, Position position, std::string_view message) {
  throw Error(code, std::string(message)).at(position);
}

void failAt(ErrorClass errorClass, Position position, std::string_view message) {
  throw errorOfClass(errorClass, message).at(position);
}

Error within(const Error& error, std::string_view place) {
  return Error(error.code(), fmt::format("{}, in {}", error.what(), place), error.errorClass(), std::nullopt)
      .withParameters(error.parameters());
}

std::string backQuoted(std::string_view identifier) { return "`" + join(split(identifier, '`'), "``") + "`"; }

std::string quoteIdentifier(std::string_view identifier) {
  if (!identifier.empty() && !isAsciiDigit(identifier[0]) &&
      std::ranges::all_of(identifier, isWordCharacter)) {
    return std::string(identifier);
  }
  return backQuoted(identifier);
}

std::string formatName(const Name& name) {
  Name quoted;
  for (const auto& part : name) quoted.push_back(quoteIdentifier(part));
  return join(quoted, ".");
}

std::shared_ptr<Expr> newExpr(Expr::Kind kind, Position position, std::vector<ExprPtr> args, Name name) {
  auto expr = std::make_shared<Expr>();
  expr->kind = kind;
  expr->position = position;
  expr->args = std::move(args);
  expr->name = std::move(name);
  return expr;
}

ExprPtr makeLiteral(Value value, Type type, Position position) {
  auto expr = newExpr(Expr::Kind::kLiteral, position);
  expr->value = std::move(value);
  expr->type = std::move(type);
  return expr;
}

ExprPtr makeName(Name name, Position position) {
  return newExpr(Expr::Kind::kName, position, {}, std::move(name));
}

ExprPtr makeStar(Name qualifier, Position position) {
  return newExpr(Expr::Kind::kStar, position, {}, std::move(qualifier));
}

ExprPtr makeCall(std::string function, std::vector<ExprPtr> args, Position position) {
  return newExpr(Expr::Kind::kCall, position, std::move(args), {std::move(function)});
}

ExprPtr makeCast(ExprPtr input, Type type) {
  const Position position = input->position;
  auto expr = newExpr(Expr::Kind::kCast, position, {std::move(input)});
  expr->type = std::move(type);
  return expr;
}

ExprPtr makeAlias(ExprPtr input, std::string alias) {
  const Position position = input->position;
  return newExpr(Expr::Kind::kAlias, position, {std::move(input)}, {std::move(alias)});
}

RelationPtr makeRelation(Relation relation) { return std::make_shared<const Relation>(std::move(relation)); }

QueryPtr makeQuery(Query query) { return std::make_shared<const Query>(std::move(query)); }

QueryPtr selectAll(RelationPtr from) {
  Query query;
  query.position = from->position;
  auto& select = query.body.emplace<Select>();
  select.items = {makeStar({}, from->position)};
  select.from = std::move(from);
  return makeQuery(std::move(query));
}

}  // namespace sandur::sql
