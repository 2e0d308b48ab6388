#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sql/ast.h"

// The statements about variables and functions, and scripts. statement.h has the others.
namespace sandur::sql {

struct Statement;

struct DeclareVariable {
  std::vector<Name> names;
  bool replace = false;
  std::optional<Type> type;
  ExprPtr initial;  // a kLiteral NULL if there is no DEFAULT
};

// SET VAR a = 1, b = 2 is parsed as SET VAR (a, b) = (SELECT 1, 2).
struct SetVariable {
  std::vector<Name> names;
  QueryPtr query;
};

struct DropVariable {
  Name name;
  bool ifExists = false;
};

struct ExecuteImmediate {
  ExprPtr text;
  std::vector<Name> into;
  std::vector<ExprPtr> arguments;  // each perhaps a kAlias
};

struct FunctionParameter {
  Field field;
  std::string defaultText;  // empty if it has none
};

struct CreateFunction {
  Name name;  // of one part, if it is temporary
  bool temporary = false;
  bool replace = false;
  bool ifNotExists = false;
  std::vector<FunctionParameter> parameters;
  bool givesRows = false;
  std::optional<Type> result;  // of rows, a struct
  std::string comment;
  std::optional<bool> deterministic;
  std::optional<bool> readsData;
  // The body. That of a scalar function is parsed as SELECT (body).
  QueryPtr query;
  std::string text;
};

struct FunctionCommand {
  enum class Action : uint8_t { kDrop, kDescribe, kRefresh };
  Action action = Action::kDrop;
  Name name;
  bool temporary = false;
  bool ifExists = false;
};

// A statement in a script. An expression there is parsed as SELECT (expression).
struct ScriptPart {
  std::shared_ptr<const Statement> statement;
  // Set if it has an IDENTIFIER(...) that may read a variable. It is then parsed again each time it runs.
  std::string text;
};

// Labels and `rowName` are in lower case, and empty where none is written.
struct ScriptStep {
  enum class Kind : uint8_t {
    kStatement,  // `part`
    kBlock,      // BEGIN `body` END, with the kHandlers `clauses`
    kHandler,    // runs `body` for `conditions`, and then leaves its block
    kChoice,     // IF and CASE: the first of the kBranches `clauses` that holds, else `body`
    kBranch,     // `body`, if `part` is true, or is equal to the `part` of its kChoice
    kWhile,      // `part` is the condition
    kRepeat,     // likewise
    kLoop,
    kFor,  // `body` for each row of `part`
    kLeave,
    kIterate,
  };

  Kind kind = Kind::kStatement;
  Position position;
  std::string label;
  std::string rowName;
  ScriptPart part;
  std::vector<ScriptStep> body;
  std::vector<ScriptStep> clauses;
  // In upper case: error classes, "SQLSTATE 22012", "NOT FOUND" and "SQLEXCEPTION".
  std::vector<std::string> conditions;
};

struct Script {
  ScriptStep block;
};

}  // namespace sandur::sql
