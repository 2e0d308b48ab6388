#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "sql/lexer.h"
#include "sql/modes.h"

// Parameter markers and IDENTIFIER(...) are bound before the grammar sees a statement. Each becomes one
// token, so whatever its value is, the tokens around it stay what they were.
namespace sandur::sql {

struct Bindings {
  // The kLiterals that :name and ? stand for. A marker without one is parsed as a kParameter.
  std::map<std::string, ExprPtr> named;
  std::vector<ExprPtr> positional;
  // Gives the argument of IDENTIFIER(...) as a kLiteral, or null if it is not constant.
  std::function<ExprPtr(const Expr&)> constant;
  // Leaves such an argument pending instead: see Token::isPending.
  bool defers = false;
};

// Also turns a "name" into a `name`, where the modes make it one. If anything changes, the tokens then lie in
// `text`, which spells what was bound, so that the text of a view means the same without the bindings.
std::vector<Token> bindTokens(std::vector<Token> tokens, const Bindings& bindings, const Modes& modes,
                              std::string& text);

// SQL that gives this value. For a type that has no such spelling, it is a marker.
std::string literalSql(const Value& value, const Type& type);

}  // namespace sandur::sql
