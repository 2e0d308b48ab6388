#include "sql/bindings.h"

#include <algorithm>

#include "sql/grammar.h"
#include "sql/parser.h"

namespace sandur::sql {
namespace {

constexpr int kMaxIdentifierNesting = 8;

// One token in the place of `count`.
struct TokenReplacement {
  size_t first = 0;
  size_t count = 1;
  Token::Kind kind = Token::Kind::kValue;
  std::string text;
  ExprPtr bound;
};

void replaceTokens(std::vector<Token>& tokens, const std::vector<TokenReplacement>& replacements,
                   std::string& text) {
  if (replacements.empty()) return;
  std::string spelled;
  std::vector<Token> result;
  std::vector<size_t> offsets;
  const char* copied = tokens.front().text.data();
  auto next = replacements.begin();
  for (size_t i = 0; i < tokens.size(); ++i) {
    Token& token = result.emplace_back(tokens[i]);
    spelled.append(copied, token.text.data());
    const bool replaced = next != replacements.end() && next->first == i;
    if (replaced) {
      token = {.kind = next->kind, .text = next->text, .position = token.position, .bound = next->bound};
      i += next->count - 1;
      ++next;
      spelled += ' ';
    }
    offsets.push_back(spelled.size());
    spelled.append(token.text).append(replaced ? " " : "");
    copied = tokens[i].text.data() + tokens[i].text.size();
  }
  text = std::move(spelled);
  for (size_t i = 0; i < result.size(); ++i)
    result[i].text = std::string_view(text).substr(offsets[i], result[i].text.size());
  tokens = std::move(result);
  matchParentheses(tokens);
}

// The rest of SET and RESET is plain text, unless it is about a variable, the zone or the catalog.
bool isPlainSetting(const std::vector<Token>& tokens) {
  if (!tokens[0].is("SET")) return tokens[0].is("RESET");
  return tokens.size() <= 3 || !tokens[1].isAny({"VAR", "VARIABLE", "TIME", "CATALOG"}) ||
         tokens[2].isAny({"=", "."});
}

// The colon of v:path, struct<a:int> and label:BEGIN clings to what stands before it.
bool beginsNamedMarker(const std::vector<Token>& tokens, size_t i) {
  if (!tokens[i].is(":") || !tokens[i + 1].isIdentifier()) return false;
  if (i == 0 || !tokens[i - 1].touches(tokens[i])) return true;
  const Token& before = tokens[i - 1];
  return (!before.isIdentifier() && !before.isAny({")", "]"})) ||
         before.isAny({"SELECT", "WHERE", "AND", "OR", "NOT", "WHEN", "THEN", "ELSE", "LIKE", "LIMIT"});
}

TokenReplacement tokenOfValue(size_t first, size_t count, const Expr& value, Position position) {
  TokenReplacement token{first, count, Token::Kind::kValue, literalSql(value.value, value.type),
                         makeLiteral(value.value, value.type, position)};
  if (isAsciiDigit(token.text[0])) token.kind = Token::Kind::kNumber;
  if (token.text[0] == '\'') token.kind = Token::Kind::kString;
  // As in Spark, a decimal has the precision of its digits.
  if (value.type.is(TypeKind::kDecimal) && !value.value.isNull())
    token.bound = makeLiteral(value.value, parseExpression(token.text)->type, position);
  return token;
}

std::vector<TokenReplacement> boundMarkers(const std::vector<Token>& tokens, const Bindings& bindings) {
  std::vector<TokenReplacement> replacements;
  if (bindings.named.empty() && bindings.positional.empty()) return replacements;
  size_t positional = 0;
  const Token* named = nullptr;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const Position position = tokens[i].position;
    if (tokens[i].is("?")) {
      if (positional == bindings.positional.size() && bindings.named.empty()) {
        failAt("UNBOUND_SQL_PARAMETER"_class, position,
               fmt::format("No value was given for parameter {}", positional + 1));
      }
      if (positional < bindings.positional.size())
        replacements.push_back(tokenOfValue(i, 1, *bindings.positional[positional], position));
      ++positional;
    } else if (beginsNamedMarker(tokens, i)) {
      const auto found = bindings.named.find(tokens[i + 1].unquoted());
      if (found != bindings.named.end()) replacements.push_back(tokenOfValue(i, 2, *found->second, position));
      if (found != bindings.named.end() || tokens[i].touches(tokens[i + 1])) named = &tokens[i];
    }
  }
  if (named != nullptr && positional > 0) {
    failAt("INVALID_QUERY_MIXED_QUERY_PARAMETERS"_class, named->position,
           "A statement takes :name or ? for its parameters, but not both");
  }
  if (named != nullptr && bindings.positional.size() > bindings.named.size()) {
    failAt("ALL_PARAMETERS_MUST_BE_NAMED"_class, named->position,
           "The statement has parameters with names, so each value needs a name");
  }
  return replacements;
}

// Where a backslash escapes nothing, a stored text would else give another string.
std::vector<TokenReplacement> withoutEscapes(std::vector<TokenReplacement> values) {
  for (TokenReplacement& value : values) {
    if (value.kind != Token::Kind::kString || value.text.find('\\') == std::string::npos) continue;
    value.text = fmt::format("CAST(X'{}' AS STRING)", formatHex(value.bound->value.asString()));
  }
  return values;
}

std::vector<TokenReplacement> doubleQuotedNames(const std::vector<Token>& tokens) {
  std::vector<TokenReplacement> replacements;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (!tokens[i].text.starts_with('"')) continue;
    replacements.push_back({i, 1, Token::Kind::kQuotedName, backQuoted(tokens[i].unquoted())});
  }
  return replacements;
}

// Null if the tokens between the parentheses are not one expression, as after a table called `identifier`.
ExprPtr argumentOfClause(std::span<const Token> parentheses, const Modes& modes) {
  std::vector<Token> inside(parentheses.begin() + 1, parentheses.end());
  inside.back().kind = Token::Kind::kEnd;
  Cursor in(std::move(inside), modes);
  try {
    ExprPtr argument = readExpression(in);
    return in.atEnd() ? argument : nullptr;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kSyntax) throw;
    return nullptr;
  }
}

Name nameOfClause(const ExprPtr& argument, const Bindings& bindings, Position position) {
  ExprPtr text = argument->kind == Expr::Kind::kLiteral ? argument : nullptr;
  if (!text && !argument->query && bindings.constant) text = bindings.constant(*argument);
  if (!text) {
    failAt("NOT_A_CONSTANT_STRING.NOT_CONSTANT"_class, position,
           "IDENTIFIER takes a constant, which may be made of parameters and variables");
  }
  if (!text->type.is(TypeKind::kString)) {
    failAt("NOT_A_CONSTANT_STRING.WRONG_TYPE"_class, position,
           "IDENTIFIER takes a string, not " + sqlTypeName(text->type));
  }
  if (text->value.isNull()) failAt("NOT_A_CONSTANT_STRING.NULL"_class, position, "IDENTIFIER was given NULL");
  try {
    return parseName(text->value.asString());
  } catch (const Error& error) {
    throw within(error, fmt::format("the name '{:.100}'", text->value.asString())).at(position);
  }
}

// Those that hold no other.
std::vector<TokenReplacement> boundClauses(const std::vector<Token>& tokens, const Bindings& bindings,
                                           const Modes& modes) {
  std::vector<size_t> starts;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i + 1].span > 1 && tokens[i].is("IDENTIFIER")) starts.push_back(i);
  }
  std::vector<TokenReplacement> replacements;
  for (auto start = starts.begin(); start != starts.end(); ++start) {
    const auto clause = std::span(tokens).subspan(*start, tokens[*start + 1].span + 2);
    if (start + 1 != starts.end() && start[1] < *start + clause.size()) continue;
    const ExprPtr argument = argumentOfClause(clause.subspan(1), modes);
    if (!argument) continue;
    Name name{fmt::format("_unknown_{}", *start)};
    std::string text(clause.front().text.begin(), clause.back().text.end());
    if (!bindings.defers || argument->kind == Expr::Kind::kLiteral) {
      name = nameOfClause(argument, bindings, clause[0].position);
      Name quoted;
      for (const std::string& part : name) quoted.push_back(backQuoted(part));
      text = join(quoted, ".");
    }
    replacements.push_back(
        {*start, clause.size(), Token::Kind::kQuotedName, std::move(text), makeName(std::move(name))});
  }
  return replacements;
}

}  // namespace

std::vector<Token> bindTokens(std::vector<Token> tokens, const Bindings& bindings, const Modes& modes,
                              std::string& text) {
  if (isPlainSetting(tokens)) return tokens;
  if (modes.ansi && modes.doubleQuotedIdentifiers) replaceTokens(tokens, doubleQuotedNames(tokens), text);
  const std::vector<TokenReplacement> values = boundMarkers(tokens, bindings);
  replaceTokens(tokens, modes.escapedStringLiterals ? withoutEscapes(values) : values, text);
  for (int round = 0; round < kMaxIdentifierNesting; ++round) {
    const std::vector<TokenReplacement> clauses = boundClauses(tokens, bindings, modes);
    if (clauses.empty()) break;
    replaceTokens(tokens, clauses, text);
  }
  return tokens;
}

}  // namespace sandur::sql
