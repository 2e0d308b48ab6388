// DECLARE, SET VAR and DROP TEMPORARY VARIABLE.
#include <algorithm>
#include <set>

#include "base/error.h"
#include "dialect/functions/casts.h"
#include "session/cache.h"
#include "session/routines/routines.h"
#include "session/routines/statement_routines.h"

namespace sandur::session {
namespace {

[[noreturn]] void failNoVariable(const sql::Name& name) {
  fail("UNRESOLVED_VARIABLE"_class, "There is no variable {}. DECLARE makes one, called NAME or session.NAME",
       sql::formatName(name));
}

std::string keyOfNewVariable(const sql::Name& name, bool isLocal) {
  if (isLocal && name.size() > 1) {
    fail("INVALID_VARIABLE_DECLARATION.QUALIFIED_LOCAL_VARIABLE"_class,
         "A script's variable has a name of one part, unlike {}", sql::formatName(name));
  }
  std::optional<std::string> key = sessionVariableKey(name);
  if (!key) failNoVariable(name);
  return std::move(*key);
}

std::vector<Variable*> assignedVariables(StatementContext& context, const std::vector<sql::Name>& names) {
  std::vector<Variable*> targets;
  for (const sql::Name& name : names) {
    Variable* target = context.routines().findVariable(name);
    if (target == nullptr) failNoVariable(name);
    if (std::ranges::count(targets, target) > 0)
      fail("DUPLICATE_ASSIGNMENTS"_class, "The variable {} is set twice", sql::formatName(name));
    targets.push_back(target);
  }
  return targets;
}

bool isDefaultWord(const sql::Expr& expr) {
  return expr.kind == sql::Expr::Kind::kName && expr.name.size() == 1 &&
         equalsIgnoreCase(expr.name[0], "default");
}

bool hasDefaultWord(const sql::ExprPtr& expr) {
  return isDefaultWord(*expr) || std::ranges::any_of(expr->args, hasDefaultWord);
}

// The query with the variables' initial values for its items that are DEFAULT.
sql::Query withInitialValues(sql::Query query, const std::vector<Variable*>& targets) {
  const auto replaceIn = [&](std::vector<sql::ExprPtr>& items) {
    for (size_t i = 0; i < items.size() && i < targets.size(); ++i) {
      if (isDefaultWord(items[i]->kind == sql::Expr::Kind::kAlias ? *items[i]->args[0] : *items[i])) {
        items[i] = targets[i]->initial;
      } else if (hasDefaultWord(items[i])) {
        sql::failAt("DEFAULT_PLACEMENT_INVALID"_class, items[i]->position,
                    "DEFAULT stands for a whole value, and cannot be a part of one");
      }
    }
  };
  if (auto* select = std::get_if<sql::Select>(&query.body)) replaceIn(select->items);
  if (auto* values = std::get_if<sql::Values>(&query.body)) std::ranges::for_each(values->rows, replaceIn);
  return query;
}

}  // namespace

Rows run(StatementContext& context, const sql::DeclareVariable& statement) {
  LocalVariables* locals = context.routines().locals;
  if (locals != nullptr && statement.replace)
    fail("INVALID_VARIABLE_DECLARATION.REPLACE_LOCAL_VARIABLE"_class,
         "In a script, DECLARE takes no OR REPLACE");
  Variables& variables = locals != nullptr ? locals->variables : context.session.variables;
  std::set<std::string> keys;
  for (const sql::Name& name : statement.names) {
    const std::string key = keyOfNewVariable(name, locals != nullptr);
    if (!keys.insert(key).second)
      fail("DUPLICATE_VARIABLE_NAME_INSIDE_DECLARE"_class, "The variable {} is declared twice", key);
    if (!statement.replace && variables.contains(key)) {
      fail("VARIABLE_ALREADY_EXISTS"_class, "The variable {} exists already{}", key,
           locals != nullptr ? "" : "; use DECLARE OR REPLACE");
    }
  }
  const std::function<bool(const sql::ExprPtr&)> hasQuery = [&](const sql::ExprPtr& expr) {
    return expr->query || std::ranges::any_of(expr->args, hasQuery);
  };
  if (hasQuery(statement.initial)) {
    fail("INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION"_class,
         "A variable's DEFAULT cannot hold a subquery; give it its value with SET VAR");
  }
  const dialect::AnalysisContext analysis = context.analysis();
  dialect::ExprPtr value = dialect::analyzeExpression(*statement.initial, {}, analysis);
  if (statement.type) value = dialect::castTo(analysis.functions, value, *statement.type);
  const Variable variable{dialect::literal(context.session.engine.evaluate(value), value->type),
                          statement.initial};
  for (const std::string& key : keys) {
    variables[key] = variable;
    context.session.cache().refresh(sourceOfVariable(key));
  }
  return {};
}

void assignVariables(StatementContext& context, const std::vector<sql::Name>& names,
                     const dialect::PlanPtr& rows) {
  const std::vector<Variable*> targets = assignedVariables(context, names);
  if (rows->output.size() != targets.size()) {
    fail("ASSIGNMENT_ARITY_MISMATCH"_class, "{} variables are set to {} columns", targets.size(),
         rows->output.size());
  }
  // As in Spark, this is an ANSI cast in either mode.
  const dialect::FunctionContext functions = dialect::withAnsi(context.analysis().functions, true);
  std::vector<dialect::NamedExpr> values;
  for (const dialect::Column& column : rows->output) {
    const Type& type = targets[values.size()]->value->type;
    values.push_back({"", dialect::castTo(functions, dialect::columnRef(column), type)});
  }
  std::vector<Value::Items> found =
      context.session.engine.collect(dialect::project(dialect::limit(rows, 2), std::move(values)));
  if (found.size() > 1)
    fail("ROW_SUBQUERY_TOO_MANY_ROWS"_class, "The query for the variables gives more than one row");
  found.resize(1, Value::Items(targets.size()));
  for (size_t i = 0; i < targets.size(); ++i) {
    targets[i]->value = dialect::literal(std::move(found[0][i]), targets[i]->value->type);
    context.session.cache().refresh(sourceOfVariable(names[i].back()));
  }
}

Rows run(StatementContext& context, const sql::SetVariable& statement) {
  const std::vector<Variable*> targets = assignedVariables(context, statement.names);
  dialect::PlanPtr rows;
  try {
    rows = dialect::analyze(*statement.query, context.analysis());
  } catch (const Error& error) {
    // A column that is called `default` comes first.
    if (!error.errorClass().starts_with("UNRESOLVED_COLUMN")) throw;
    rows = dialect::analyze(withInitialValues(*statement.query, targets), context.analysis());
  }
  assignVariables(context, statement.names, rows);
  return {};
}

Rows run(StatementContext& context, const sql::DropVariable& statement) {
  if (context.routines().locals != nullptr) {
    fail("UNSUPPORTED_FEATURE.SQL_SCRIPTING_DROP_TEMPORARY_VARIABLE"_class,
         "A script drops a session's variable only with EXECUTE IMMEDIATE 'DROP TEMPORARY VARIABLE ...'");
  }
  if (context.session.variables.erase(keyOfNewVariable(statement.name, false)) == 0 && !statement.ifExists)
    fail("VARIABLE_NOT_FOUND"_class, "There is no variable {}", sql::formatName(statement.name));
  context.session.cache().refresh(sourceOfVariable(statement.name.back()));
  return {};
}

void requireNoVariableCalled(StatementContext& context, const std::string& key) {
  if (context.routines().findVariable(split(key, '.')) == nullptr) return;
  fail("UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET"_class, "{0} is a variable; write SET VAR {0} = ...", key);
}

}  // namespace sandur::session
