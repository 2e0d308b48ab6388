#include <algorithm>
#include <array>
#include <bit>

#include "base/utf8.h"
#include "sql/grammar.h"

namespace sandur::sql {
namespace {

struct BinaryOperator {
  std::string_view token;
  std::string_view function;
  int precedence;
  bool negated = false;
};

// In the order of the alternatives of Spark's rule valueExpression.
constexpr int kUnaryPrecedence = 8;
constexpr std::array<BinaryOperator, 3> kShifts = {{{">>>", ">>>", 5}, {">>", ">>", 5}, {"<<", "<<", 5}}};
constexpr std::array<BinaryOperator, 21> kBinaryOperators = {{
    {"*", "*", 7},   {"/", "/", 7},       {"%", "%", 7},        {"DIV", "div", 7},    {"+", "+", 6},
    {"-", "-", 6},   {"||", "concat", 6}, {"&", "&", 4},        {"^", "^", 3},        {"|", "|", 2},
    {"=", "=", 1},   {"==", "=", 1},      {"<>", "=", 1, true}, {"!=", "=", 1, true}, {"<=>", "<=>", 1},
    {"<", "<", 1},   {"<=", "<=", 1},     {"!>", "<=", 1},      {">", ">", 1},        {">=", ">=", 1},
    {"!<", ">=", 1},
}};

ExprPtr negateIf(bool negated, ExprPtr condition) {
  const Position position = condition->position;
  return negated ? makeCall("not", {std::move(condition)}, position) : condition;
}

// Each character of a shift is a token, as it must be at the end of ARRAY<ARRAY<INT>>.
bool atShift(const Cursor& in, std::string_view shift) {
  for (size_t i = 0; i < shift.size(); ++i) {
    const std::string_view text = in.peek(i).text;
    if (text != shift.substr(i, 1) || text.data() != in.peek().text.data() + i) return false;
  }
  return true;
}

const BinaryOperator* binaryOperatorAt(const Cursor& in) {
  if (in.atAny({",", ")"})) return nullptr;
  for (const auto& shift : kShifts) {
    if (atShift(in, shift.token)) return &shift;
  }
  for (const auto& candidate : kBinaryOperators) {
    if (in.at(candidate.token)) return &candidate;
  }
  return nullptr;
}

ExprPtr readOperations(Cursor& in, int leastPrecedence);

ExprPtr readUnary(Cursor& in, Cursor::Level& level) {
  if (!in.atAny({"-", "+", "~"}) || (in.at("-") && in.peek(1).kind == Token::Kind::kNumber)) {
    return readPrimary(in, level);
  }
  const Token& sign = in.take();
  const char* function = sign.text == "-" ? "negative" : (sign.text == "+" ? "positive" : "~");
  return makeCall(function, {readOperations(in, kUnaryPrecedence)}, sign.position);
}

ExprPtr readOperations(Cursor& in, int leastPrecedence) {
  Cursor::Level level(in);
  ExprPtr left = readUnary(in, level);
  while (const auto* found = binaryOperatorAt(in)) {
    if (found->precedence < leastPrecedence) break;
    const Position position = in.take().position;
    for (size_t i = 1; found->precedence == kShifts[0].precedence && i < found->token.size(); ++i) in.take();
    ExprPtr right = readOperations(in, found->precedence + 1);
    level.deepen(found->negated ? 2 : 1);
    left = negateIf(found->negated, makeCall(std::string(found->function), {left, right}, position));
  }
  return left;
}

ExprPtr chainOf(const char* function, const std::vector<ExprPtr>& conditions) {
  return balance<ExprPtr>(conditions, [function](const ExprPtr& left, const ExprPtr& right) {
    return makeCall(function, {left, right}, left->position);
  });
}

ExprPtr readIs(Cursor& in, const ExprPtr& left, Position position) {
  const bool negated = in.acceptAny({"NOT", "!"});
  if (in.acceptAny({"NULL", "UNKNOWN"})) return makeCall(negated ? "isnotnull" : "isnull", {left}, position);
  if (in.atAny({"TRUE", "FALSE"}))
    return negateIf(negated, makeCall("<=>", {left, tryConstant(in)}, position));
  if (!in.accept("DISTINCT FROM")) in.expected("NULL, TRUE, FALSE or DISTINCT FROM");
  return negateIf(!negated, makeCall("<=>", {left, readValue(in)}, position));
}

ExprPtr readIn(Cursor& in, const ExprPtr& left, Position position) {
  // To Spark, IN ((SELECT ...)) is a list of one scalar subquery.
  if (in.atQueryInParentheses() && in.peek(1).span + 2 != in.peek().span) {
    auto test = newExpr(Expr::Kind::kInSubquery, position, rowMembers(left));
    test->query = readQueryInParentheses(in);
    return test;
  }
  auto args = in.listInParentheses(readExpression);
  args.insert(args.begin(), left);
  return makeCall("in", std::move(args), position);
}

ExprPtr readLike(Cursor& in, const ExprPtr& left, size_t leftWeight, bool negated) {
  const Position position = in.position();
  const std::string function = toLower(in.take().text);
  if (in.atAny({"ANY (", "SOME (", "ALL ("})) {
    const bool all = equalsIgnoreCase(in.take().text, "ALL");
    auto tests = in.listInParentheses(readExpression);
    in.addWeight(leftWeight * tests.size());
    for (auto& test : tests) test = negateIf(negated, makeCall(function, {left, test}, position));
    return chainOf(all ? "and" : "or", tests);
  }
  std::vector<ExprPtr> args = {left, readValue(in)};
  if (in.at("ESCAPE") && in.atString(1)) {
    in.take();
    const Position at = in.position();
    std::string escape = readString(in);
    size_t length = 0;
    if (escape.empty() || !nextCodePoint(escape, length) || length != escape.size()) {
      failAt(ErrorCode::kSyntax, at, "ESCAPE takes exactly one character");
    }
    args.push_back(stringLiteral(std::move(escape), at));
  }
  return negateIf(negated, makeCall(function, std::move(args), position));
}

// Null where no predicate follows `left`.
ExprPtr tryPredicate(Cursor& in, const ExprPtr& left, size_t leftWeight) {
  if (in.peek().kind != Token::Kind::kWord && !in.at("!")) return nullptr;
  const Position position = in.position();
  if (in.accept("IS")) return readIs(in, left, position);
  const bool negated = in.acceptAny({"NOT", "!"});
  if (in.accept("IN")) return negateIf(negated, readIn(in, left, position));
  if (in.atAny({"LIKE", "ILIKE"})) return readLike(in, left, leftWeight, negated);
  if (in.acceptAny({"RLIKE", "REGEXP"})) {
    return negateIf(negated, makeCall("rlike", {left, readValue(in)}, position));
  }
  if (in.accept("BETWEEN")) {
    in.addWeight(leftWeight);
    ExprPtr lower = makeCall(">=", {left, readValue(in)}, position);
    in.expect("AND");
    auto both = newExpr(Expr::Kind::kCall, position, {lower, makeCall("<=", {left, readValue(in)}, position)},
                        {"and"});
    both->syntax = Expr::Syntax::kBetween;
    return negateIf(negated, both);
  }
  if (negated) in.expected("IN, LIKE, ILIKE, RLIKE or BETWEEN");
  return nullptr;
}

// Raises `nodes` to the number that the condition puts above its operands.
ExprPtr readCondition(Cursor& in, int& nodes) {
  if (in.atAny({"NOT", "!"})) {
    const Cursor::Level level(in);
    const Position position = in.take().position;
    return makeCall("not", {readCondition(in, nodes)}, position);
  }
  const size_t start = in.weight();
  ExprPtr left = readValue(in);
  ExprPtr predicate = tryPredicate(in, left, in.weight() - start);
  if (!predicate) return left;
  int above = 0;
  for (const Expr* node = predicate.get(); node != left.get() && node->kind == Expr::Kind::kCall; ++above) {
    node = node->args[0].get();
  }
  nodes = std::max(nodes, above);
  return predicate;
}

}  // namespace

ExprPtr readValue(Cursor& in) { return readOperations(in, 1); }

ExprPtr readExpression(Cursor& in) {
  Cursor::Level level(in);
  std::vector<ExprPtr> alternatives;
  size_t longest = 0;
  int nodes = 0;
  do {
    std::vector<ExprPtr> conditions;
    do {
      conditions.push_back(readCondition(in, nodes));
    } while (in.accept("AND"));
    longest = std::max(longest, conditions.size());
    alternatives.push_back(chainOf("and", conditions));
  } while (in.accept("OR"));
  level.deepen(nodes +
               static_cast<int>(std::bit_width(longest - 1) + std::bit_width(alternatives.size() - 1)));
  return chainOf("or", alternatives);
}

}  // namespace sandur::sql
