#pragma once

#include <optional>
#include <string>
#include <vector>

#include "session/names/catalogs.h"
#include "session/statement_context.h"

// This folder has variables, SQL functions, EXECUTE IMMEDIATE and scripts. statement_routines.h is what
// analysis sees of them, and function_records.h how a lakehouse keeps a function.
namespace sandur::session {

// In variables.cc.

Rows run(StatementContext& context, const sql::DeclareVariable& statement);
Rows run(StatementContext& context, const sql::SetVariable& statement);
Rows run(StatementContext& context, const sql::DropVariable& statement);
// Throws if SET would be taken to set a variable.
void requireNoVariableCalled(StatementContext& context, const std::string& key);
// Gives them the one row of `rows`, or NULLs if there is none.
void assignVariables(StatementContext& context, const std::vector<sql::Name>& names,
                     const dialect::PlanPtr& rows);

// In functions.cc.

Rows run(StatementContext& context, const sql::CreateFunction& statement);
Rows run(StatementContext& context, const sql::FunctionCommand& statement);

// In function_listing.cc.

struct ListedFunction {
  std::string name;
  std::optional<TableName> stored;
  bool isBuiltIn = false;
};
bool isBuiltInFunction(const std::string& name);
// The built-in ones, the session's, and those stored in the namespace.
std::vector<ListedFunction> functionsSeenFrom(SessionState& session, const NamespaceName& space);
std::optional<ListedFunction> functionCalled(SessionState& session, const sql::Name& name);
// Empty if it has none, or its record cannot be read.
std::string commentOfFunction(SessionState& session, const ListedFunction& function);
[[noreturn]] void failNoFunction(const sql::Name& name);
Rows showFunctions(SessionState& session, const sql::Show& statement);
Rows describeFunction(StatementContext& context, const sql::Name& name);

// In scripts.cc. As execute() does, these give a plan, or null.

dialect::PlanPtr planOfRun(StatementContext& context, const sql::ExecuteImmediate& statement);
// The rows of the last query that it ran.
dialect::PlanPtr planOfRun(StatementContext& context, const sql::Script& statement);

}  // namespace sandur::session
