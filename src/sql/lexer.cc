#include "sql/lexer.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/utf8.h"
#include "sql/parser.h"

namespace sandur::sql {
namespace {

constexpr std::array<std::string_view, 13> kLongSymbols = {"<=>", "<=", ">=", "<>", "!=", "==", "!<",
                                                           "!>",  "||", "|>", "->", "=>", "::"};

}  // namespace

std::string Token::unquoted() const {
  if (kind == Kind::kWord) return std::string(text);
  std::string name;
  for (size_t i = 1; i + 1 < text.size(); i += text[i] == text[0] ? 2 : 1) name += text[i];
  return name;
}

void matchParentheses(std::span<Token> tokens) {
  std::vector<size_t> open;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind == Token::Kind::kEnd) open.clear();
    if (tokens[i].text == "(") open.push_back(i);
    if (tokens[i].text != ")" || open.empty()) continue;
    tokens[open.back()].span = static_cast<uint32_t>(i - open.back());
    open.pop_back();
  }
}

std::vector<Token> Lexer::statement() {
  std::vector<Token> tokens;
  const size_t available = rest_.size();
  int blocks = 0;
  do {
    const size_t first = tokens.size();
    do {
      tokens.push_back(next());
      if (tokens.size() > kMaxTokens || available - rest_.size() > kMaxStatementBytes) {
        failAt(
            ErrorCode::kLimit, tokens[0].position,
            fmt::format("The statement is past the limit of {} tokens or {} MiB; split it, or put its data "
                        "in a file",
                        kMaxTokens, kMaxStatementBytes >> 20));
      }
    } while (tokens.back().kind != Token::Kind::kEnd);
    if (first > 0 || beginsScript(tokens)) blocks += blocksOpenedBy(std::span(tokens).subspan(first));
  } while (blocks > 0 && !tokens.back().text.empty());
  matchParentheses(tokens);
  return tokens;
}

std::vector<Token> Lexer::tokensOfAnyText(std::string_view text) {
  Lexer lexer(text);
  lexer.refuses_ = false;
  std::vector<Token> tokens;
  for (Token token = lexer.next(); !token.text.empty(); token = lexer.next()) tokens.push_back(token);
  return tokens;
}

Token Lexer::next() {
  skipSpace();
  if (rest_.empty()) return take(Token::Kind::kEnd, 0);
  const char first = rest_[0];
  if (first == ';') return take(Token::Kind::kEnd, 1);
  if ((first == 'r' || first == 'R') && (peek(1) == '\'' || peek(1) == '"')) {
    return take(Token::Kind::kString, quotedLength(1, false));
  }
  if (first == '`' || first == '\'' || first == '"') {
    // Two of its quotes in a row stand for one.
    const bool isString = first != '`';
    size_t length = quotedLength(0, isString);
    while (peek(length) == first) length = quotedLength(length, isString);
    return take(isString ? Token::Kind::kString : Token::Kind::kQuotedName, length);
  }
  if (const size_t length = numberLength()) return take(Token::Kind::kNumber, length);
  if (isWordCharacter(first)) {
    const size_t length = std::ranges::find_if_not(rest_, isWordCharacter) - rest_.begin();
    const bool digits = std::ranges::all_of(rest_.substr(0, length), isAsciiDigit);
    return take(digits ? Token::Kind::kNumber : Token::Kind::kWord, length);
  }
  for (const auto symbol : kLongSymbols) {
    if (first == symbol[0] && rest_.starts_with(symbol)) return take(Token::Kind::kSymbol, symbol.size());
  }
  size_t length = 0;
  nextCodePoint(rest_, length);
  return take(Token::Kind::kSymbol, length);
}

size_t Lexer::spaceLength() const {
  if (static_cast<unsigned char>(peek(0)) < 0x80)
    return std::min(rest_.find_first_not_of(" \t\r\n\f\v"), rest_.size());
  size_t length = 0;
  const char32_t code = nextCodePoint(rest_, length).value_or(0);
  constexpr std::u32string_view kOtherSpaces = U"\u00A0\u1680\u2028\u202F\u205F\u3000";
  const bool isSpace =
      (code >= 0x2000 && code <= 0x200A) || kOtherSpaces.find(code) != std::u32string_view::npos;
  return isSpace ? length : 0;
}

void Lexer::skipSpace() {
  while (true) {
    size_t length = spaceLength();
    if (rest_.starts_with(kByteOrderMark)) {
      rest_.remove_prefix(kByteOrderMark.size());
      continue;
    }
    if (rest_.starts_with("--")) {
      // In SIMPLE_COMMENT, a backslash at the end of the line continues the comment.
      while (length < rest_.size() && rest_[length] != '\n' && rest_[length] != '\r') {
        length += rest_[length] == '\\' && peek(length + 1) == '\n' ? 2 : 1;
      }
    } else if (rest_.starts_with("/*")) {
      length = blockCommentLength();
    }
    if (length == 0) return;
    take(Token::Kind::kSymbol, length);
  }
}

size_t Lexer::blockCommentLength() {
  size_t depth = 1;
  size_t length = 2;
  while (depth > 0) {
    if (length >= rest_.size()) {
      if (!refuses_) return rest_.size();
      endedEarly_ = true;
      failAt("UNCLOSED_BRACKETED_COMMENT"_class, position_,
             "Syntax error: this comment is never closed by */");
    }
    const std::string_view pair = rest_.substr(length, 2);
    // BRACKETED_COMMENT nests, but the start of a hint opens nothing within one.
    const bool opens = pair == "/*" && peek(length + 2) != '+';
    const bool closes = pair == "*/";
    if (opens) ++depth;
    if (closes) --depth;
    length += opens || closes ? 2 : 1;
  }
  return length;
}

size_t Lexer::quotedLength(size_t start, bool escapes) {
  const char quote = rest_[start];
  for (size_t i = start + 1; i < rest_.size(); ++i) {
    if (rest_[i] == quote) return i + 1;
    if (escapes && rest_[i] == '\\') ++i;
  }
  if (!refuses_) return start + 1;
  endedEarly_ = true;
  failAt("PARSE_SYNTAX_ERROR"_class, position_, fmt::format("Syntax error: this {} is never closed", quote));
}

// Zero where the digits begin an identifier, as in 1st or t.2nd: the rule of Spark's isValidDecimal().
size_t Lexer::numberLength() const {
  if (!isAsciiDigit(peek(peek(0) == '.' ? 1 : 0))) return 0;
  size_t length = 0;
  const auto skipDigits = [&] {
    while (isAsciiDigit(peek(length))) ++length;
  };
  skipDigits();
  const size_t whole = length;
  if (peek(length) == '.') {
    ++length;
    skipDigits();
  }
  if (peek(length) == 'e' || peek(length) == 'E') {
    const size_t digits = length + (peek(length + 1) == '+' || peek(length + 1) == '-' ? 2 : 1);
    if (isAsciiDigit(peek(digits))) {
      length = digits;
      skipDigits();
    }
  }
  const std::string_view suffixes = length == whole ? "fFdDlLsSyY" : "fFdD";
  if (equalsIgnoreCase(rest_.substr(length, 2), "bd")) {
    length += 2;
  } else if (suffixes.find(peek(length)) != std::string_view::npos) {
    ++length;
  }
  return isWordCharacter(peek(length)) ? 0 : length;
}

Token Lexer::take(Token::Kind kind, size_t length) {
  Token token{kind, rest_.substr(0, length), position_};
  for (size_t offset = 0; offset < length;) {
    const auto character = nextCodePoint(rest_, offset);
    if (refuses_ && character.value_or(0) == 0) {
      failAt(ErrorCode::kSyntax, position_, "The SQL is not UTF-8 text; save it as UTF-8");
    }
    const bool newLine = character == U'\n' || (character == U'\r' && peek(offset) != '\n');
    position_ = newLine ? Position{position_.line + 1, 1} : Position{position_.line, position_.column + 1};
  }
  rest_.remove_prefix(length);
  return token;
}

}  // namespace sandur::sql
