// SHOW FUNCTIONS, DESCRIBE FUNCTION, and what spark.catalog tells of functions.
#include <algorithm>
#include <set>

#include "base/error.h"
#include "dialect/functions/functions.h"
#include "session/commands/table_text.h"
#include "session/routines/function_records.h"
#include "session/routines/routines.h"

namespace sandur::session {
namespace {

Rows linesCalled(std::string column, const auto& lines) {
  Rows rows{.columns = {{.name = std::move(column), .type = Type::of(TypeKind::kString)}}};
  for (const std::string& line : lines) rows.rows.push_back({Value::ofString(line)});
  return rows;
}

std::set<std::string> temporaryFunctionNames(const SessionState& session) {
  std::set<std::string> names;
  for (const auto& [name, function] : session.temporaryFunctions) names.insert(name);
  for (const auto& [name, function] : session.userFunctions.registered) names.insert(name);
  for (const auto& [name, function] : session.userFunctions.registeredTables) names.insert(name);
  return names;
}

// Null for one that is not written in SQL.
std::shared_ptr<const DefinedFunction> definitionOfListed(SessionState& session,
                                                          const ListedFunction& function) {
  if (function.stored) return findStoredFunction(session, *function.stored);
  const auto found = session.temporaryFunctions.find(function.name);
  return found == session.temporaryFunctions.end() ? nullptr : found->second;
}

std::string declarationOfField(const Field& field, const std::string& defaultText) {
  return fmt::format("{} {}{}{}", sql::quoteIdentifier(field.name), typeDeclaration(field.type),
                     defaultText.empty() ? "" : " DEFAULT " + defaultText,
                     field.doc.empty() ? "" : " COMMENT " + quotedText(field.doc));
}

void describeDefinition(const DefinedFunction& function, std::vector<std::string>& lines) {
  std::vector<std::string> parameters;
  for (const auto& [field, defaultText] : function.parameters)
    parameters.push_back(declarationOfField(field, defaultText));
  const Type result = function.result.value_or(Type{});
  std::vector<std::string> columns;
  for (const Field& field : result.fields) columns.push_back(declarationOfField(field, ""));
  lines.push_back(fmt::format("Type: {}", function.givesRows ? "TABLE" : "SCALAR"));
  lines.push_back(fmt::format("Input: ({})", join(parameters, ", ")));
  lines.push_back("Returns: " +
                  (function.givesRows ? "(" + join(columns, ", ") + ")" : typeDeclaration(result)));
  if (!function.comment.empty()) lines.push_back("Comment: " + function.comment);
  if (!function.deterministic) lines.emplace_back("Deterministic: false");
  lines.push_back(fmt::format("Data Access: {}", function.readsData ? "READS SQL DATA" : "CONTAINS SQL"));
  std::string_view body = function.definition.text;
  constexpr std::string_view kAroundValue = "SELECT (";
  if (!function.givesRows && body.starts_with(kAroundValue))
    body = body.substr(kAroundValue.size(), body.size() - kAroundValue.size() - 1);
  lines.push_back(fmt::format("Body: {}", body));
}

}  // namespace

bool isBuiltInFunction(const std::string& name) {
  return std::ranges::binary_search(dialect::functionNames(), name);
}

std::vector<ListedFunction> functionsSeenFrom(SessionState& session, const NamespaceName& space) {
  std::vector<ListedFunction> functions;
  for (const std::string& name : storedFunctionsIn(session, space))
    functions.push_back({name, TableName{space.catalogName, space.catalog, {space.space, name}}});
  const std::set<std::string> temporary = temporaryFunctionNames(session);
  for (const std::string& name : temporary) functions.push_back({name});
  for (const std::string& name : dialect::functionNames()) {
    if (!temporary.contains(name)) functions.push_back({.name = name, .isBuiltIn = true});
  }
  return functions;
}

std::optional<ListedFunction> functionCalled(SessionState& session, const sql::Name& name) {
  sql::Name lower = name;
  const std::string& last = lower.back() = toLower(name.back());
  if (name.size() == 1 && temporaryFunctionNames(session).contains(last)) return ListedFunction{last};
  if (name.size() == 1 && isBuiltInFunction(last)) return ListedFunction{.name = last, .isBuiltIn = true};
  TableName whole = session.catalogs().resolveTable(lower);
  if (!hasStoredFunction(session, whole)) return std::nullopt;
  return ListedFunction{last, std::move(whole)};
}

std::string commentOfFunction(SessionState& session, const ListedFunction& function) {
  try {
    const auto definition = definitionOfListed(session, function);
    return definition ? definition->comment : "";
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt && error.code() != ErrorCode::kUnsupported) throw;
    return "";
  }
}

void failNoFunction(const sql::Name& name) {
  fail("UNRESOLVED_ROUTINE"_class, "There is no function {}; SHOW FUNCTIONS lists those that exist",
       sql::formatName(name));
}

Rows showFunctions(SessionState& session, const sql::Show& statement) {
  const NamespaceName space = session.catalogs().resolveNamespace(statement.name);
  if (!statement.name.empty() && !session.catalogs().exists(space))
    fail("SCHEMA_NOT_FOUND"_class, "Namespace {} not found{}", space.toString(), space.suggestion());
  std::set<std::string> names;
  for (const ListedFunction& function : functionsSeenFrom(session, space)) {
    if (!(function.isBuiltIn ? statement.ofSystem : statement.ofUser)) continue;
    if (statement.pattern && !sql::matchesPattern(function.name, *statement.pattern)) continue;
    names.insert(function.stored ? function.stored->toString() : function.name);
  }
  return linesCalled("function", names);
}

Rows describeFunction(StatementContext& context, const sql::Name& name) {
  const std::optional<ListedFunction> function = functionCalled(context.session, name);
  if (!function) failNoFunction(name);
  std::vector<std::string> lines{"Function: " +
                                 (function->stored ? function->stored->toString() : function->name)};
  if (const auto definition = definitionOfListed(context.session, *function)) {
    describeDefinition(*definition, lines);
  } else {
    lines.emplace_back(function->isBuiltIn ? "Type: BUILT-IN" : "Type: PYTHON");
  }
  return linesCalled("function_desc", lines);
}

}  // namespace sandur::session
