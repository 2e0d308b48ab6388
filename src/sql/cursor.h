#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sql/lexer.h"
#include "sql/modes.h"

namespace sandur::sql {

// The parser's place in one statement's tokens. A phrase is keywords and symbols, in upper case and
// separated by spaces: "ORDER BY", "FILTER ( WHERE".
class Cursor {
 public:
  using Phrases = std::initializer_list<std::string_view>;

  explicit Cursor(std::vector<Token> tokens, Modes modes = {})
      : tokens_(std::move(tokens)), modes_(std::move(modes)) {}

  const Modes& modes() const { return modes_; }

  const Token& peek(size_t ahead = 0) const;
  const Token& take();
  Position position() const { return peek().position; }
  bool atEnd(size_t ahead = 0) const { return peek(ahead).kind == Token::Kind::kEnd; }
  bool atString(size_t ahead = 0) const { return peek(ahead).kind == Token::Kind::kString; }
  bool at(std::string_view phrase, size_t ahead = 0) const { return match(phrase, ahead) > 0; }
  bool atAny(Phrases phrases, size_t ahead = 0) const;
  bool accept(std::string_view phrase);
  bool acceptAny(Phrases phrases);
  void expect(std::string_view phrase);
  void expectEnd() const;

  // Whether the token can only follow an expression. Keywords are not reserved, so this tells a column
  // named `from` or `values` from the clause.
  bool followsExpression(size_t ahead) const;
  // Whether a query begins here, perhaps in parentheses.
  bool atQuery(size_t ahead = 0) const;
  bool atQueryInParentheses() const { return at("(") && atQuery(); }

  std::string identifier(std::string_view what = "a name");
  Name name(std::string_view what = "a name");
  // A name where Spark takes IDENTIFIER(...) also under spark.sql.legacy.identifierClause.
  Name reference(std::string_view what);
  std::vector<std::string> identifierList();  // (a, b)
  int64_t integer();
  std::string_view takeRest();  // as written
  // What was read from that token on, as written.
  std::string textSince(const Token& first) const;
  // Makes the next such word outside parentheses a kEnd, so that it is not taken for an alias.
  void endAt(std::string_view word);
  int64_t nextParameterNumber() { return parameters_++; }

  // One or more items between commas.
  template <typename Parse>
  auto list(Parse parse) {
    std::vector<decltype(parse(*this))> items;
    do {
      items.push_back(parse(*this));
    } while (accept(","));
    return items;
  }

  template <typename Parse>
  auto listInParentheses(Parse parse) {
    expect("(");
    auto items = list(parse);
    expect(")");
    return items;
  }

  [[noreturn]] void expected(std::string_view what) const;
  // "<what> is not supported; <remedy>", at the next token.
  [[noreturn]] void refuse(std::string_view what, std::string_view remedy = {}) const;

  // The tokens read so far, with those of repeated subtrees counted each time.
  size_t weight() const { return index_ + repeated_; }
  void addWeight(size_t tokens);

  // Bounds the depth of both the parser's recursion and the tree. Every recursive rule holds one.
  class Level {
   public:
    explicit Level(Cursor& cursor);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level();

    // Puts nodes above all that was parsed within this level, as each link of a + b + c does.
    void deepen(int nodes = 1);
    int height() const { return cursor_.height_; }

   private:
    Cursor& cursor_;
    int siblingHeight_;
  };

  // An OVER clause that names a window, waiting for the WINDOW clause that comes later.
  struct WindowUse {
    std::string name;
    Position position;
    std::shared_ptr<Window> window;
  };
  std::vector<WindowUse>& windowUses() { return windowUses_; }
  // The calls by name that were read so far.
  std::vector<ExprPtr>& calls() { return calls_; }

 private:
  Name nameParts(std::string_view what);
  std::string mistakenName() const;
  size_t match(std::string_view phrase, size_t ahead) const;

  std::vector<Token> tokens_;
  Modes modes_;
  size_t index_ = 0;
  size_t repeated_ = 0;
  int64_t parameters_ = 0;
  int depth_ = 0;
  int height_ = 0;
  std::vector<WindowUse> windowUses_;
  std::vector<ExprPtr> calls_;
};

}  // namespace sandur::sql
