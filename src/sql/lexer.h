#pragma once

#include <cstdint>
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
    kEnd,
  };

  Kind kind = Kind::kEnd;
  std::string_view text;  // as written, with its quotes
  Position position;
  uint32_t span = 0;  // for an opening parenthesis, how many tokens ahead the closing one is; 0 if unclosed

  bool isIdentifier() const { return kind == Kind::kWord || kind == Kind::kQuotedName; }
};

// Splits text into tokens as Spark's SqlBaseLexer.g4 does, dropping white space, comments and hints.
class Lexer {
 public:
  explicit Lexer(std::string_view text, Position start = {1, 1}) : rest_(text), position_(start) {}

  // The tokens before the next semicolon, which is skipped, and then one of kEnd. That last token's text
  // is the semicolon, or empty at the end of the text. Throws kSyntax for a quote or a comment that is never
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
