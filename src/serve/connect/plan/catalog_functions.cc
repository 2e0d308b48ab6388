// What spark.catalog tells of functions.
#include <algorithm>

#include "serve/connect/plan/planner.h"
#include "session/routines/routines.h"
#include "sql/parser.h"

namespace sandur::connect {
namespace {

// As in Spark, a built-in one counts as temporary.
Frame frameOfFunctions(session::SessionState& session,
                       const std::vector<session::ListedFunction>& functions) {
  Rows rows{sql::parseType("name string, catalog string, namespace array<string>, description string, "
                           "className string, isTemporary boolean")
                .fields};
  for (const session::ListedFunction& function : functions) {
    Value::Items& row = rows.rows.emplace_back(rows.columns.size());
    row[0] = Value::ofString(function.name);
    if (function.stored) {
      Value::Items space;
      for (const std::string& level : function.stored->id.space) space.push_back(Value::ofString(level));
      row[1] = Value::ofString(function.stored->catalogName);
      row[2] = Value::ofItems(std::move(space));
    }
    const std::string comment = session::commentOfFunction(session, function);
    row[3] = Value::ofString(comment.empty() ? "N/A." : comment);
    row[5] = Value::ofBool(!function.stored);
  }
  return frameOf(dialect::values(rows));
}

// An operator's name is not one that SQL could parse.
template <typename Call>
sql::Name functionNameOf(const Call& call) {
  const std::string& written = call.function_name();
  if (call.db_name().empty() && session::isBuiltInFunction(written)) return {written};
  sql::Name name = call.db_name().empty() ? sql::Name{} : sql::parseName(call.db_name());
  std::ranges::move(sql::parseName(written), std::back_inserter(name));
  return name;
}

}  // namespace

Frame planStep(const Planner& planner, const proto::ListFunctions& call) {
  session::SessionState& session = planner.context.session;
  const session::NamespaceName space = session.catalogs().resolveNamespace(
      call.db_name().empty() ? sql::Name{} : sql::parseName(call.db_name()));
  if (!session.catalogs().exists(space))
    fail("SCHEMA_NOT_FOUND"_class, "Namespace {} not found{}", space.toString(), space.suggestion());
  std::vector<session::ListedFunction> functions = session::functionsSeenFrom(session, space);
  std::erase_if(functions, [&](const session::ListedFunction& function) {
    return call.has_pattern() && !sql::matchesPattern(function.name, call.pattern());
  });
  return frameOfFunctions(session, functions);
}

Frame planStep(const Planner& planner, const proto::GetFunction& call) {
  const sql::Name name = functionNameOf(call);
  const auto function = session::functionCalled(planner.context.session, name);
  if (!function) session::failNoFunction(name);
  return frameOfFunctions(planner.context.session, {*function});
}

Frame planStep(const Planner& planner, const proto::FunctionExists& call) {
  const bool exists = session::functionCalled(planner.context.session, functionNameOf(call)).has_value();
  return frameOfValue("value", Value::ofBool(exists), TypeKind::kBoolean);
}

}  // namespace sandur::connect
