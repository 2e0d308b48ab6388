#include "sql/parser.h"

#include "sql/grammar.h"

namespace sandur::sql {
namespace {

template <typename Read>
auto readAll(std::vector<Token> tokens, Read read) {
  Cursor in(std::move(tokens));
  auto result = read(in);
  in.expectEnd();
  requireWindowsDefined(in, 0);
  return result;
}

template <typename Read>
auto parseFragment(std::string_view text, Read read) {
  auto tokens = Lexer(text).statement();
  if (!tokens.back().text.empty()) failAt(ErrorCode::kSyntax, tokens.back().position, "Syntax error at ';'");
  return readAll(std::move(tokens), read);
}

}  // namespace

ScriptParser::ScriptParser(std::string_view text) : rest_(text) {}

std::optional<Statement> ScriptParser::next() {
  while (!rest_.empty()) {
    Lexer lexer(rest_, position_);
    auto tokens = lexer.statement();
    rest_ = lexer.rest();
    position_ = lexer.position();
    if (tokens.size() > 1) return readAll(std::move(tokens), readStatement);
  }
  return std::nullopt;
}

Statement parseStatement(std::string_view text) {
  ScriptParser parser(text);
  auto statement = parser.next();
  if (!statement) failAt(ErrorCode::kSyntax, {}, "The text holds no statement");
  if (const auto second = parser.next()) {
    failAt(ErrorCode::kSyntax, second->position, "Expected one statement, but a second begins");
  }
  return std::move(*statement);
}

bool isComplete(std::string_view text) {
  Lexer lexer(text);
  try {
    while (true) {
      const auto tokens = lexer.statement();
      if (tokens.back().text.empty()) return tokens.size() == 1;
    }
  } catch (const Error&) {
    // More text cannot mend any other error, and running the text reports it.
    return !lexer.endedEarly();
  }
}

ExprPtr parseExpression(std::string_view text) { return parseFragment(text, readNamedExpression); }

Type parseType(std::string_view text) {
  return parseFragment(text, [](Cursor& in) {
    const bool unitFollows =
        in.at("INTERVAL") && in.atAny({"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"}, 1);
    const bool columns = (in.peek(1).isIdentifier() || in.at(":", 1)) && !unitFollows;
    return columns ? Type::structOf(in.list(readColumn)) : readType(in);
  });
}

Name parseName(std::string_view text) {
  return parseFragment(text, [](Cursor& in) { return in.name(); });
}

std::vector<SortField> parseSortOrder(std::string_view text) { return parseFragment(text, readSortOrder); }

}  // namespace sandur::sql
