#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/ast.h"

namespace sandur::sql {

constexpr bool isWordCharacter(char c) { return isAsciiLetter(c) || isAsciiDigit(c) || c == '_'; }

struct Token {
  enum class Kind : uint8_t {
    kWord,        // a keyword or a plain identifier
    kQuotedName,  // in back quotes
    kString,
    kNumber,
    kSymbol,  // an operator, or any other character
    kValue,   // a parameter's, unless it is a string or a number without a sign
    kEnd,     // of the text, or a semicolon
  };

  Kind kind = Kind::kEnd;
  std::string_view text;  // as written, with its quotes
  Position position;
  uint32_t span = 0;  // for an opening parenthesis, how many tokens ahead the closing one is; 0 if unclosed
  ExprPtr bound;      // see bindings.h: the kLiteral of a parameter, or the kName of an IDENTIFIER(...)

  bool isIdentifier() const { return kind == Kind::kWord || kind == Kind::kQuotedName; }
  bool is(std::string_view word) const { return equalsIgnoreCase(text, word); }
  bool isAny(std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(words, [this](std::string_view word) { return is(word); });
  }
  bool touches(const Token& next) const { return text.data() + text.size() == next.text.data(); }
  // An IDENTIFIER(...) that has a made-up name, since its argument is not known yet.
  bool isPending() const { return bound && kind == Kind::kQuotedName && text[0] != '`'; }
  // Of an identifier.
  std::string unquoted() const;
};

// Sets each `span`.
void matchParentheses(std::span<Token> tokens);

// These two are in blocks.cc, and take the tokens up to and with the next kEnd.
bool beginsScript(std::span<const Token> tokens);
// How many more blocks they begin than they end.
int blocksOpenedBy(std::span<const Token> tokens);

// Splits text into tokens as Spark's SqlBaseLexer.g4 does, dropping white space, comments and hints.
class Lexer {
 public:
  explicit Lexer(std::string_view text, Position start = {1, 1}) : rest_(text), position_(start) {}

  // The tokens before the next semicolon, which is skipped, and then one of kEnd. That last token's text
  // is the semicolon, or empty at the end of the text. A script, BEGIN ... END, is one statement, with a kEnd
  // for each of its semicolons. Throws kSyntax for a quote or a comment that is never
  // closed and for text that is not UTF-8, and kLimit past the limits in parser.h.
  std::vector<Token> statement();

  // All tokens, semicolons too, of a text that another parser is to judge. It refuses nothing, since Spark
  // takes any text after SET or ADD JAR: a quote that is never closed is a token by itself, and such a
  // comment runs to the end.
  static std::vector<Token> tokensOfAnyText(std::string_view text);

  std::string_view rest() const { return rest_; }
  Position position() const { return position_; }
  // Whether statement() failed because the text ends inside quotes or a comment.
  bool endedEarly() const { return endedEarly_; }

 private:
  Token next();
  void skipSpace();
  size_t blockCommentLength();
  size_t spaceLength() const;
  size_t quotedLength(size_t start, bool escapes);
  size_t numberLength() const;
  Token take(Token::Kind kind, size_t length);
  char peek(size_t offset) const { return offset < rest_.size() ? rest_[offset] : '\0'; }

  std::string_view rest_;
  Position position_;
  bool endedEarly_ = false;
  bool refuses_ = true;
};

}  // namespace sandur::sql
