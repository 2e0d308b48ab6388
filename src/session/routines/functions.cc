// CREATE, DROP and REFRESH FUNCTION.
#include <set>

#include "base/error.h"
#include "base/letter_case.h"
#include "dialect/functions/functions.h"
#include "session/cache.h"
#include "session/routines/routines.h"
#include "session/routines/statement_routines.h"
#include "session/views/views.h"

namespace sandur::session {
namespace {

[[noreturn]] void failFunctionExists(const std::string& name) {
  fail("ROUTINE_ALREADY_EXISTS"_class, "The function {} exists already; use CREATE OR REPLACE", name);
}

void requireDistinctFields(const std::vector<Field>& fields, ErrorClass errorClass, std::string_view what) {
  std::set<std::string> names;
  for (const Field& field : fields) {
    if (!names.insert(foldCase(field.name)).second)
      fail(errorClass, "The function has two {} called {}", what, field.name);
  }
}

void checkFunctionParameters(const std::vector<sql::FunctionParameter>& parameters) {
  std::vector<Field> fields;
  for (const auto& [field, defaultText] : parameters) {
    if (defaultText.empty() && !fields.empty() && !parameters[fields.size() - 1].defaultText.empty()) {
      fail("USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_PARAMETER_POSITION"_class,
           "The parameter {} needs a DEFAULT, since the one before it has one", field.name);
    }
    fields.push_back(field);
  }
  requireDistinctFields(fields, "DUPLICATE_ROUTINE_PARAMETER_NAMES"_class, "parameters");
}

std::string sourceOfTemporaryFunction(std::string_view name) { return "function:" + formatHex(name); }

// `file` has no root for a temporary function.
DefinedFunction functionOfStatement(StatementContext& context, const sql::CreateFunction& create,
                                    const ViewFile& file) {
  checkFunctionParameters(create.parameters);
  const std::string name = toLower(create.name.back());
  DefinedFunction function{{name, name, create.parameters, create.givesRows, create.result, create.query},
                           viewOfQuery(context, name, create.query, create.text, file.root),
                           create.comment,
                           create.deterministic.value_or(true)};
  function.definition.source = file.location;
  context.routines().admit(function);
  if (function.givesRows)
    requireDistinctFields(function.result->fields, "DUPLICATE_ROUTINE_RETURNS_COLUMNS"_class, "columns");
  if (function.readsData && !create.readsData.value_or(true)) {
    fail("INVALID_SQL_FUNCTION_DATA_ACCESS"_class,
         "The function reads a table or a view, so it cannot be CONTAINS SQL; write READS SQL DATA");
  }
  function.readsData |= create.readsData.value_or(false);
  return function;
}

// The parser writes operators as calls of some functions, and analysis knows the others by their names.
void requireReplaceable(const std::string& name) {
  static const std::set<std::string> kOperators = {
      "and",       "concat", "div",   "extract", "grouping",       "grouping_id", "ilike",     "in",
      "isnotnull", "isnull", "like",  "locate",  "ltrim",          "negative",    "not",       "or",
      "positive",  "rand",   "rlike", "rtrim",   "session_window", "struct",      "substring", "window"};
  const bool isWord = !name.empty() && isAsciiLetter(name[0]);
  if (isWord && !kOperators.contains(name) && dialect::functionKind(name) == dialect::FunctionKind::kScalar)
    return;
  fail(ErrorCode::kUnsupported, "The built-in function {} cannot be replaced. Use another name", name);
}

bool dropRegisteredFunction(SessionState& session, const std::string& name) {
  return session.userFunctions.registered.erase(name) + session.userFunctions.registeredTables.erase(name) >
         0;
}

void createTemporaryFunction(StatementContext& context, const sql::CreateFunction& create) {
  SessionState& session = context.session;
  const std::string name = toLower(create.name[0]);
  const std::optional<ListedFunction> known = functionCalled(session, {name});
  if (known && !known->stored && !create.replace) failFunctionExists(name);
  if (isBuiltInFunction(name)) requireReplaceable(name);
  const std::string source = sourceOfTemporaryFunction(name);
  DefinedFunction function = functionOfStatement(context, create, {"", source});
  dropRegisteredFunction(session, name);
  session.temporaryFunctions[name] = std::make_shared<const DefinedFunction>(std::move(function));
  session.cache().refresh(source);
}

// As a table does, a function makes its schema.
void createStoredFunction(StatementContext& context, const sql::CreateFunction& create) {
  SessionState& session = context.session;
  const TableName name = session.catalogs().resolveTable(create.name);
  const std::optional<ViewFile> file = functionFileOf(session, name);
  if (!file) {
    fail(ErrorCode::kUnsupported,
         "{} cannot name a stored function, which is NAME, SCHEMA.NAME or LAKEHOUSE.SCHEMA.NAME in {}, with "
         "names that a table could have",
         name.toString(), kSessionCatalog);
  }
  const DefinedFunction function = functionOfStatement(context, create, *file);
  sql::Name space = name.parts();
  space.pop_back();
  if (!name.catalog->namespaceExists(name.id.space))
    execute(context, {sql::CreateNamespace{.name = std::move(space), .ifNotExists = true}});
  if (!writeStoredFunction(session, function, create.replace) && !create.ifNotExists)
    failFunctionExists(name.toString());
}

bool dropFunction(SessionState& session, const sql::FunctionCommand& drop) {
  if (!drop.temporary && removeStoredFunction(session, session.catalogs().resolveTable(drop.name)))
    return true;
  if (drop.name.size() > 1) return false;
  const std::string name = toLower(drop.name[0]);
  const bool wasRegistered = dropRegisteredFunction(session, name);
  if (!drop.temporary) return wasRegistered;
  session.cache().refresh(sourceOfTemporaryFunction(name));
  return session.temporaryFunctions.erase(name) > 0 || wasRegistered;
}

}  // namespace

Rows run(StatementContext& context, const sql::CreateFunction& statement) {
  (statement.temporary ? createTemporaryFunction : createStoredFunction)(context, statement);
  return {};
}

Rows run(StatementContext& context, const sql::FunctionCommand& statement) {
  using Action = sql::FunctionCommand::Action;
  SessionState& session = context.session;
  if (statement.action == Action::kDescribe) return describeFunction(context, statement.name);
  // Each statement reads a function's record anew, so REFRESH has nothing to do.
  if (statement.action == Action::kRefresh
          ? hasStoredFunction(session, session.catalogs().resolveTable(statement.name))
          : dropFunction(session, statement) || statement.ifExists) {
    return {};
  }
  fail("ROUTINE_NOT_FOUND"_class, "There is no {} function {}; SHOW USER FUNCTIONS lists those that exist",
       statement.temporary ? "temporary" : "stored", sql::formatName(statement.name));
}

}  // namespace sandur::session
