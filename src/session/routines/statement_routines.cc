#include "session/routines/statement_routines.h"

#include <algorithm>

#include "base/error.h"
#include "base/letter_case.h"
#include "session/cache.h"
#include "session/names/resolver.h"
#include "session/views/views.h"

namespace sandur::session {
namespace {

// Functions that each call the one before twice would take for ever.
constexpr int64_t kMaxFunctionCalls = 20'000;

// Notes whether any table or view is read.
struct WatchedTables final : dialect::TableResolver {
  dialect::ResolvedTable resolve(const dialect::TableRequest& request) override {
    wereRead = true;
    return tables->resolve(request);
  }

  dialect::TableResolver* tables = nullptr;
  bool wereRead = false;
};

// As a view's rows, `analyze` gets the namespace, the settings and the temporary views of the definition.
RowPlanner plannerOfBody(std::function<void(const dialect::AnalysisContext&)> analyze) {
  return [analyze = std::move(analyze)](StatementContext& context) {
    analyze(context.analysis());
    return dialect::oneRow();
  };
}

}  // namespace

std::optional<std::string> sessionVariableKey(const sql::Name& name) {
  const std::string qualifier = toLower(sql::formatName({name.begin(), name.end() - 1}));
  if (!qualifier.empty() && qualifier != "session" && qualifier != "system.session") return std::nullopt;
  return foldCase(name.back());
}

std::string sourceOfVariable(std::string_view name) { return "variable:" + formatHex(foldCase(name)); }

const View* StatementRoutines::innermostStored() const {
  const std::vector<const View*>& around = context_.resolver().expanding();
  const auto stored = std::find_if(around.rbegin(), around.rend(), std::mem_fn(&View::isStored));
  return stored == around.rend() ? nullptr : *stored;
}

Variable* StatementRoutines::findVariable(const sql::Name& name, sql::Name* fullName) {
  const std::string key = foldCase(name.back());
  const auto in = [&](Variables& variables, sql::Name qualifier) -> Variable* {
    const auto found = variables.find(key);
    if (found == variables.end()) return nullptr;
    qualifier.push_back(key);
    if (fullName != nullptr) *fullName = std::move(qualifier);
    return &found->second;
  };
  for (LocalVariables* scope = name.size() <= 2 ? locals : nullptr; scope != nullptr; scope = scope->outer) {
    if (name.size() == 2 && !equalsIgnoreCase(name[0], scope->label)) continue;
    if (Variable* found = in(scope->variables, scope->label.empty() ? sql::Name{} : sql::Name{scope->label}))
      return found;
  }
  return sessionVariableKey(name) ? in(context_.session.variables, {"system", "session"}) : nullptr;
}

std::optional<dialect::FoundVariable> StatementRoutines::variable(const sql::Name& name) {
  sql::Name fullName;
  const Variable* found = findVariable(name, &fullName);
  if (found == nullptr) return std::nullopt;
  if (const View* stored = innermostStored()) {
    fail(ErrorCode::kAnalysis, "INVALID_TEMP_OBJ_REFERENCE"_class,
         "{} outlasts the session, so it cannot read the variable {}", stored->name, name.back());
  }
  context_.session.cache().noteSource(sourceOfVariable(name.back()));
  return dialect::FoundVariable{found->value, std::move(fullName)};
}

const dialect::SqlFunction* StatementRoutines::function(const sql::Name& name, bool temporaryOnly) {
  SessionState& session = context_.session;
  const auto temporary =
      name.size() == 1 ? session.temporaryFunctions.find(name[0]) : session.temporaryFunctions.end();
  if (temporary != session.temporaryFunctions.end() && innermostStored() == nullptr) {
    // A Python function of the name was registered since.
    const dialect::UserFunctions& python = session.userFunctions;
    const bool isHidden =
        (temporary->second->givesRows ? python.registeredTables : python.registered).contains(name[0]);
    return isHidden ? nullptr : temporary->second.get();
  }
  if (temporaryOnly) return nullptr;
  const std::vector<const View*>& around = context_.resolver().expanding();
  const TableName whole =
      session.catalogs().resolveTable(name, around.empty() ? sql::Name{} : around.back()->home);
  const std::string key = session.catalogs().base() + " " + whole.toString();
  if (!stored_.contains(key)) stored_.emplace(key, findStoredFunction(session, whole));
  return stored_.at(key).get();
}

void StatementRoutines::enter(const dialect::SqlFunction& function,
                              const std::function<void(const dialect::AnalysisContext&)>& analyze) {
  const auto& defined = static_cast<const DefinedFunction&>(function);
  if (std::ranges::count(context_.resolver().expanding(), defined.definition.source, &View::source) > 0)
    fail("CYCLIC_FUNCTION_REFERENCE"_class, "The function {} leads back to itself", function.name);
  if (++calls_ > kMaxFunctionCalls) {
    fail(ErrorCode::kLimit,
         "With those in their bodies, the statement has more than {} calls of SQL functions",
         kMaxFunctionCalls);
  }
  context_.session.engine.checkInterrupt();
  calledReader_ |= defined.readsData;
  View body = defined.definition;
  body.rows = plannerOfBody(analyze);
  try {
    context_.resolver().expand(body);
  } catch (const Error& error) {
    throw sql::within(error, "the function " + function.name);
  }
}

void StatementRoutines::admit(DefinedFunction& function) {
  WatchedTables watched;
  function.definition.rows = plannerOfBody([&](dialect::AnalysisContext analysis) {
    watched.tables = std::exchange(analysis.tables, &watched);
    function.result = dialect::checkSqlFunction(function, analysis);
  });
  admitView(context_, function.definition);
  function.definition.rows = function.body;
  function.readsData = watched.wereRead || calledReader_;
}

}  // namespace sandur::session
