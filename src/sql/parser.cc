#include "sql/parser.h"

#include <algorithm>
#include <utility>

#include "sql/grammar.h"

namespace sandur::sql {
namespace {

template <typename Read>
auto readAll(std::vector<Token> tokens, Read read, const Modes& modes) {
  Cursor in(std::move(tokens), modes);
  auto result = read(in);
  in.expectEnd();
  requireWindowsDefined(in, 0);
  return result;
}

std::vector<Token> soleStatement(Lexer lexer) {
  auto tokens = lexer.statement();
  if (!tokens.back().text.empty()) failAt(ErrorCode::kSyntax, tokens.back().position, "Syntax error at ';'");
  return tokens;
}

template <typename Read>
auto parseFragment(std::string_view text, Read read, const Modes& modes = {}) {
  return readAll(soleStatement(Lexer(text)), read, modes);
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

std::optional<Statement> ScriptParser::next(const Properties& settings) {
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
    if (tokens.size() > 1) return readAll(std::move(tokens), readStatement, Modes::of(settings));
  }
  return std::nullopt;
}

Statement parseStatement(std::string_view text, const Properties& settings) {
  ScriptParser parser(text);
  auto statement = parser.next(settings);
  if (!statement) failAt(ErrorCode::kSyntax, {}, "The text holds no statement");
  if (const auto second = parser.next(settings)) {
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

ExprPtr parseExpression(std::string_view text, const Modes& modes) {
  return parseFragment(text, readNamedExpression, modes);
}

Type parseType(std::string_view text, const Modes& modes) {
  return parseFragment(
      text,
      [](Cursor& in) {
        const bool unitFollows =
            in.at("INTERVAL") && in.atAny({"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"}, 1);
        const bool columns = (in.peek(1).isIdentifier() || in.at(":", 1)) && !unitFollows;
        return columns ? Type::structOf(in.list(readColumn)) : readType(in);
      },
      modes);
}

Name parseName(std::string_view text) {
  return parseFragment(text, [](Cursor& in) { return in.name(); });
}

std::vector<SortColumn> parseSortOrder(std::string_view text) { return parseFragment(text, readSortOrder); }

std::vector<Name> parseZOrder(std::string_view text) {
  return parseFragment(text, [](Cursor& in) {
    for (size_t ahead = 0; !in.atEnd(ahead); ++ahead) {
      if (in.at("ZORDER (", ahead)) return readZOrder(in);
    }
    in.takeRest();
    return std::vector<Name>{};
  });
}

}  // namespace sandur::sql
