#include "base/error.h"
#include "sql/grammar.h"

namespace sandur::sql {
namespace {

// Whether the keyword stands directly within the parentheses that begin here, with an operand after it.
bool separatesArguments(const Cursor& in, std::string_view keyword) {
  for (size_t ahead = 1; ahead < in.peek().span; ahead += in.peek(ahead).span + 1) {
    if (in.at(keyword, ahead) && !in.atAny({",", ")"}, ahead + 1) &&
        !in.atAny({"DISTINCT", "."}, ahead - 1)) {
      return true;
    }
  }
  return false;
}

// Reads "(" and an operand, then one more after each keyword; the last keyword may be left out.
std::vector<ExprPtr> readKeywordArguments(Cursor& in, Cursor::Phrases keywords) {
  in.expect("(");
  std::vector<ExprPtr> args = {readValue(in)};
  for (const auto keyword : keywords) {
    if (keyword == "FOR" && in.at(")")) break;
    if (!in.accept(",")) in.expect(keyword);
    args.push_back(readValue(in));
  }
  return args;
}

void readTrim(Cursor& in, Expr& call) {
  in.expect("(");
  if (in.accept("LEADING")) {
    call.name = {"ltrim"};
  } else if (in.accept("TRAILING")) {
    call.name = {"rtrim"};
  } else {
    in.accept("BOTH");
  }
  if (!in.at("FROM")) call.args.push_back(readValue(in));
  in.expect("FROM");
  call.args.push_back(readValue(in));
}

// The first is one token.
bool hasThreeArguments(const Cursor& in) {
  if (!in.at(",", 2)) return false;
  for (size_t ahead = 3; ahead < in.peek().span; ahead += in.peek(ahead).span + 1) {
    if (in.at(",", ahead)) return true;
  }
  return false;
}

// With two arguments, as in datediff(day, start), the word is a column.
bool atDatetimeUnit(const Cursor& in) {
  return in.atAny({"YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "DAYOFYEAR", "HOUR", "MINUTE", "SECOND",
                   "MILLISECOND", "MICROSECOND"},
                  1) &&
         hasThreeArguments(in);
}

// Reads the arguments of the functions that have a syntax of their own, up to the closing parenthesis.
bool trySpecialArguments(Cursor& in, Expr& call) {
  const std::string function = call.name[0];
  const bool adds = function == "timestampadd" || function == "dateadd" || function == "date_add";
  const bool subtracts = function == "timestampdiff" || function == "datediff" || function == "date_diff" ||
                         function == "timediff";
  // A DataFrame's functions give the unit as a string, but SQL may not.
  if ((adds || subtracts) && in.atString(1) && hasThreeArguments(in))
    failAt("INVALID_PARAMETER_VALUE.DATETIME_UNIT"_class, in.peek(1).position,
           "Write the unit without quotes, such as DAY");
  if ((adds || subtracts) && atDatetimeUnit(in)) {
    in.expect("(");
    call.name = {adds ? "timestampadd" : "timestampdiff"};
    call.args = {stringLiteral(toUpper(in.take().text), call.position)};
    while (in.accept(",")) call.args.push_back(readValue(in));
  } else if (function == "extract" && in.at("FROM", 2)) {
    in.expect("(");
    call.args = {stringLiteral(in.atString() ? readString(in) : in.identifier(), call.position)};
    in.expect("FROM");
    call.args.push_back(readValue(in));
  } else if (function == "trim" && separatesArguments(in, "FROM")) {
    readTrim(in, call);
  } else if (function == "position" && separatesArguments(in, "IN")) {
    call.name = {"locate"};
    call.args = readKeywordArguments(in, {"IN"});
  } else if ((function == "substring" || function == "substr") &&
             (separatesArguments(in, "FROM") || separatesArguments(in, "FOR"))) {
    call.name = {"substring"};
    call.args = readKeywordArguments(in, {"FROM", "FOR"});
  } else if (function == "overlay" && separatesArguments(in, "PLACING")) {
    call.args = readKeywordArguments(in, {"PLACING", "FROM", "FOR"});
  } else {
    return false;
  }
  return true;
}

// One item, or several in parentheses. As in Spark, no bare list: it could as well be further arguments.
template <typename Read>
auto readTableKeys(Cursor& in, Read read) {
  size_t end = 0;
  for (int depth = 0; in.at("(") && !in.atEnd(end) && (end == 0 || depth > 0); ++end)
    depth += in.at("(", end) ? 1 : in.at(")", end) ? -1 : 0;
  if (end > 0 && in.atAny({",", ")", "ORDER BY", "SORT BY"}, end)) return in.listInParentheses(read);
  std::vector keys{read(in)};
  if (in.at(",") && !in.at("=>", 2) && !in.at("TABLE", 1))
    in.expected("parentheses around the keys of a TABLE argument, since other values follow them");
  return keys;
}

std::shared_ptr<const Window> readTablePartitioning(Cursor& in) {
  auto window = std::make_shared<Window>();
  if (in.acceptAny({"PARTITION BY", "DISTRIBUTE BY"})) {
    window->partitionBy = readTableKeys(in, readExpression);
  } else {
    in.expect("WITH SINGLE PARTITION");
  }
  if (in.acceptAny({"ORDER BY", "SORT BY"})) window->orderBy = readTableKeys(in, readSortItem);
  return window;
}

// An expression, or the rows for a table function: TABLE (query), TABLE (name) or TABLE name.
ExprPtr readArgumentValue(Cursor& in) {
  const bool bare = in.peek(1).isIdentifier() &&
                    in.atAny({",", ")", ".", "PARTITION BY", "DISTRIBUTE BY", "WITH SINGLE"}, 2);
  if (!in.at("TABLE") || !(bare || in.at("(", 1))) return readExpression(in);
  auto table = newExpr(Expr::Kind::kCall, in.take().position, {}, {"table"});
  if (in.atQueryInParentheses()) {
    table->query = readQueryInParentheses(in);
  } else {
    in.accept("(");
    table->query =
        selectAll(makeRelation({.node = TableRef{.name = readTableName(in)}, .position = table->position}));
    table->value = Value::ofBool(true);
    if (!bare) in.expect(")");
  }
  if (in.atAny({"PARTITION BY", "DISTRIBUTE BY", "WITH SINGLE"})) table->window = readTablePartitioning(in);
  return table;
}

ExprPtr readArgument(Cursor& in) {
  if (!in.at("=>", 1)) return readArgumentValue(in);
  auto argument = newExpr(Expr::Kind::kNamedArgument, in.position());
  argument->name = {in.identifier()};
  in.take();
  argument->args = {readArgumentValue(in)};
  return argument;
}

void readNullTreatment(Cursor& in, Expr& call) {
  if (in.accept("IGNORE NULLS")) {
    call.ignoreNulls = true;
  } else {
    in.accept("RESPECT NULLS");
  }
}

void readArguments(Cursor& in, Expr& call) {
  in.expect("(");
  if (in.at(")")) return;
  if (!in.atAny({",", ")", "."}, 1)) {
    call.distinct = in.accept("DISTINCT");
    if (!call.distinct) in.accept("ALL");
  }
  call.args = in.list(call.name == Name{"struct"} ? readNamedExpression : readArgument);
  readNullTreatment(in, call);
  const Expr& first = *call.args[0];
  if (call.name == Name{"count"} && !call.distinct && call.args.size() == 1 &&
      first.kind == Expr::Kind::kStar && first.name.empty() && first.args.empty()) {
    call.args = {makeLiteral(Value::ofInt(1), Type::of(TypeKind::kInt), first.position)};
  }
}

}  // namespace

ExprPtr readCall(Cursor& in, Name function, Position position) {
  for (auto& part : function) part = toLower(part);
  auto call = newExpr(Expr::Kind::kCall, position, {}, std::move(function));
  if (call->name.size() > 1 || !trySpecialArguments(in, *call)) readArguments(in, *call);
  in.expect(")");
  if (in.accept("WITHIN GROUP")) {
    in.expect("( ORDER BY");
    call->withinGroup = in.list(readSortItem);
    in.expect(")");
  }
  if (in.accept("FILTER (")) {
    in.expect("WHERE");
    call->filter = readExpression(in);
    in.expect(")");
  }
  readNullTreatment(in, *call);
  if (in.at("OVER") && !in.followsExpression(1)) call->window = readOver(in);
  in.calls().push_back(call);
  return call;
}

}  // namespace sandur::sql
