#include "sql/called_functions.h"

#include "sql/bindings.h"
#include "sql/grammar.h"

namespace sandur::sql {

std::vector<Name> calledFunctions(std::string_view statement) {
  std::string bound;
  const std::vector<Token> tokens = bindTokens(Lexer(statement).statement(), {.defers = true}, {}, bound);
  Cursor in(tokens);
  (beginsScript(tokens) ? readScript : readStatement)(in);
  in.expectEnd();
  std::vector<Name> names;
  for (const ExprPtr& call : in.calls()) names.push_back(call->name);
  return names;
}

}  // namespace sandur::sql
