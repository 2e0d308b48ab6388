#include "sql/parser.h"

#include <algorithm>
#include <utility>

#include "sql/grammar.h"

namespace sandur::sql {
namespace {

template <typename Read>
auto readAll(std::vector<Token> tokens, Read read, const Modes& modes, const Bindings& bindings) {
  std::string bound;
  Cursor in(bindTokens(std::move(tokens), bindings, modes, bound), modes);
  auto result = read(in);
  in.expectEnd();
  requireWindowsDefined(in, 0);
  return result;
}

std::vector<Token> soleStatement(Lexer lexer) {
  auto tokens = lexer.statement();
  if (!tokens.back().text.empty())
    failAt("PARSE_SYNTAX_ERROR"_class, tokens.back().position, "Syntax error at ';'");
  return tokens;
}

std::vector<Token> tokensOfFragment(std::string_view text) {
  std::vector<Token> tokens = soleStatement(Lexer(text));
  if (tokens.size() == 1) fail("PARSE_EMPTY_STATEMENT"_class, "Syntax error: the text is empty");
  return tokens;
}

template <typename Read>
auto parseFragment(std::string_view text, Read read, const Modes& modes = {}, const Bindings& bindings = {}) {
  return readAll(tokensOfFragment(text), read, modes, bindings);
}

// What IDENTIFIER(...) stands for in a script is known only as that runs.
Statement statementOf(std::vector<Token> tokens, const Modes& modes, const Bindings& bindings) {
  if (!beginsScript(tokens)) return readAll(std::move(tokens), readStatement, modes, bindings);
  Bindings deferring = bindings;
  deferring.defers = true;
  return readAll(std::move(tokens), readScript, modes, deferring);
}

// The prefixes are those of Spark's VariableSubstitution. An unknown variable stays as it is: in a comment it
// does no harm, and elsewhere the grammar refuses it.
std::string substituteVariables(std::string_view text, const Properties& settings) {
  std::string out;
  for (size_t open = text.find("${"); open != std::string_view::npos; open = text.find("${")) {
    const size_t close = std::min(text.find_first_of("}$ \t\r\n", open + 2), text.size());
    std::string_view key = text.substr(open + 2, close - open - 2);
    for (const std::string_view prefix : {"hivevar:", "hiveconf:", "spark:", "sparkconf:"}) {
      if (key.starts_with(prefix)) key.remove_prefix(prefix.size());
    }
    const auto found = text.substr(close).starts_with('}') ? settings.find(key) : settings.end();
    const bool known = found != settings.end();
    out.append(text.substr(0, known ? open : close)).append(known ? std::string_view(found->second) : "");
    text.remove_prefix(known ? close + 1 : close);
    if (out.size() > kMaxStatementBytes) break;  // the lexer will refuse it
  }
  return out.append(text);
}

}  // namespace

ScriptParser::ScriptParser(std::string_view text) : rest_(text) {}

std::optional<Statement> ScriptParser::next(const Properties& settings, const Bindings& bindings) {
  while (!rest_.empty()) {
    Lexer lexer(rest_, position_);
    auto tokens = lexer.statement();
    const std::string_view written(rest_.data(), tokens.back().text.data());
    const Position start = std::exchange(position_, lexer.position());
    rest_ = lexer.rest();
    std::string substituted;
    if (written.find("${") != std::string_view::npos) {
      substituted = substituteVariables(written, settings);
      tokens = soleStatement(Lexer(substituted, start));
    }
    if (tokens.size() > 1) return statementOf(std::move(tokens), Modes::of(settings), bindings);
  }
  return std::nullopt;
}

Statement parseStatement(std::string_view text, const Properties& settings, const Bindings& bindings) {
  ScriptParser parser(text);
  auto statement = parser.next(settings, bindings);
  if (!statement) fail("PARSE_EMPTY_STATEMENT"_class, "The text holds no statement");
  if (const auto second = parser.next(settings, {.defers = true})) {
    failAt("PARSE_SYNTAX_ERROR"_class, second->position, "Expected one statement, but a second begins");
  }
  return std::move(*statement);
}

Statement parseScriptPart(const ScriptPart& part, const Modes& modes, const Bindings& bindings) {
  return readAll(soleStatement(Lexer(part.text, part.statement->position)), readStatement, modes, bindings);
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

ExprPtr parseExpression(std::string_view text, const Modes& modes, const Bindings& bindings) {
  return parseFragment(text, readNamedExpression, modes, bindings);
}

Type parseType(std::string_view text, const Modes& modes) {
  return parseFragment(
      text,
      [](Cursor& in) {
        const bool unitFollows =
            in.at("INTERVAL") && in.atAny({"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"}, 1);
        const bool columns =
            (in.peek(1).isIdentifier() || in.at(":", 1)) && !unitFollows && !in.at("STRING COLLATE");
        return columns ? Type::structOf(in.list(readColumn)) : readType(in);
      },
      modes);
}

Name parseName(std::string_view text) {
  Cursor in(tokensOfFragment(text));
  Name name = in.name();
  in.expectEnd();
  return name;
}

std::vector<SortColumn> parseSortOrder(std::string_view text) { return parseFragment(text, readSortOrder); }

std::vector<Name> parseZOrder(std::string_view text) {
  if (trim(text).empty()) return {};
  return parseFragment(text, [](Cursor& in) {
    for (size_t ahead = 0; !in.atEnd(ahead); ++ahead) {
      if (in.at("ZORDER (", ahead)) return readZOrder(in);
    }
    in.takeRest();
    return std::vector<Name>{};
  });
}

}  // namespace sandur::sql
