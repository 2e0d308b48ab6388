// Tells where a script ends without parsing it, as a shell must, and a session whose statements Spark parses.
#include <algorithm>

#include "sql/lexer.h"

namespace sandur::sql {
namespace {

// Walks over the words that lead into a statement: labels, BEGIN, IF ... THEN, WHILE ... DO and their like.
class BlockScan {
 public:
  explicit BlockScan(std::span<const Token> tokens) : tokens_(tokens) {}

  int run() {
    int opened = 0;
    while (true) {
      if (peek(1).is(":") && peek(2).isAny({"BEGIN", "WHILE", "REPEAT", "LOOP", "FOR"})) {
        index_ += 2;
      } else if (accept({"BEGIN"})) {
        ++opened;
        accept({"NOT"});
        accept({"ATOMIC"});
      } else if (accept({"END"})) {
        return accept({"IF", "CASE", "WHILE", "REPEAT", "LOOP", "FOR"}) ? opened : opened - 1;
      } else if (accept({"IF", "ELSEIF", "CASE", "WHEN"})) {
        skipPast("THEN");
      } else if (accept({"WHILE", "FOR"})) {
        skipPast("DO");
      } else if (peek().is("DECLARE") && peek(2).is("HANDLER") && peek(3).is("FOR")) {
        skipConditions();
      } else if (!accept({"ELSE", "LOOP", "REPEAT"})) {
        return opened;
      }
    }
  }

 private:
  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(index_ + ahead, tokens_.size() - 1)]; }

  bool accept(std::initializer_list<std::string_view> words) {
    const bool found = peek().isAny(words);
    index_ += found ? 1 : 0;
    return found;
  }

  // Passes over the CASE expressions on the way.
  void skipPast(std::string_view word) {
    for (int cases = 0; index_ < tokens_.size(); ++index_) {
      if (tokens_[index_ - 1].is(".")) continue;
      if (cases == 0 && accept({word})) return;
      if (peek().is("CASE")) ++cases;
      if (peek().is("END") && cases > 0) --cases;
    }
  }

  void skipConditions() {
    index_ += 4;
    do {
      accept({"SQLSTATE", "NOT"});
      accept({"VALUE"});
      accept({":"});
      ++index_;
    } while (accept({",", "."}));
  }

  std::span<const Token> tokens_;
  size_t index_ = 0;
};

}  // namespace

bool beginsScript(std::span<const Token> tokens) {
  return tokens[0].is("BEGIN") && !tokens[1].is(";") && !tokens[1].is("TRANSACTION");
}

int blocksOpenedBy(std::span<const Token> tokens) { return BlockScan(tokens).run(); }

}  // namespace sandur::sql
