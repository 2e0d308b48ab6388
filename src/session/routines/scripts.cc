// EXECUTE IMMEDIATE, and BEGIN ... END.
#include <algorithm>

#include "base/error.h"
#include "base/letter_case.h"
#include "dialect/functions/functions.h"
#include "session/cache.h"
#include "session/routines/routines.h"
#include "session/routines/statement_routines.h"
#include "sql/parser.h"

namespace sandur::session {
namespace {

struct StatementOutcome {
  dialect::PlanPtr rows;
  bool isQuery = false;
};

StatementOutcome runImmediately(StatementContext& context, const sql::ExecuteImmediate& statement);

StatementOutcome outcomeOfStatement(StatementContext& context, const sql::Statement& statement) {
  if (const auto* immediate = std::get_if<sql::ExecuteImmediate>(&statement.node))
    return runImmediately(context, *immediate);
  return {execute(context, statement), std::holds_alternative<sql::QueryPtr>(statement.node)};
}

std::string textToExecute(StatementContext& context, const sql::Expr& written) {
  const dialect::ExprPtr text = dialect::analyzeExpression(written, {}, context.analysis());
  if (!text->type.is(TypeKind::kString)) {
    fail("INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE"_class, "EXECUTE IMMEDIATE takes a string, not {}",
         sqlTypeName(text->type));
  }
  const Value value = context.session.engine.evaluate(text);
  if (value.isNull()) fail("NULL_QUERY_STRING_EXECUTE_IMMEDIATE"_class, "EXECUTE IMMEDIATE was given NULL");
  return value.asString();
}

// A variable in USING is also known by its own name.
void bindUsingClause(StatementContext& context, const std::vector<sql::ExprPtr>& arguments,
                     sql::Bindings& bindings) {
  for (const sql::ExprPtr& argument : arguments) {
    const sql::ExprPtr value = context.literalOf(*argument);
    if (!value) {
      sql::failAt("UNSUPPORTED_EXPR_FOR_PARAMETER"_class, argument->position,
                  "USING takes constants and variables; put this value in a variable with SET VAR");
    }
    bindings.positional.push_back(value);
    if (argument->kind == sql::Expr::Kind::kAlias || argument->kind == sql::Expr::Kind::kName)
      bindings.named[argument->name.back()] = value;
  }
}

// As in Spark, the statement sees no variable of a script.
StatementOutcome runImmediately(StatementContext& context, const sql::ExecuteImmediate& statement) {
  const std::string text = textToExecute(context, *statement.text);
  StatementContext inner(context, nullptr);
  sql::Bindings bindings = inner.bindings();
  bindUsingClause(context, statement.arguments, bindings);
  StatementOutcome outcome;
  try {
    const sql::Statement parsed = sql::parseStatement(text, context.session.settings, bindings);
    if (std::holds_alternative<sql::Script>(parsed.node))
      fail("SQL_SCRIPT_IN_EXECUTE_IMMEDIATE"_class, "A BEGIN ... END cannot run from a string");
    if (!statement.into.empty() && !std::holds_alternative<sql::QueryPtr>(parsed.node))
      fail("INVALID_STATEMENT_FOR_EXECUTE_INTO"_class, "INTO needs a query");
    outcome = outcomeOfStatement(inner, parsed);
  } catch (const Error& error) {
    throw sql::within(error, "the text of EXECUTE IMMEDIATE");
  }
  if (statement.into.empty()) return outcome;
  assignVariables(context, statement.into, outcome.rows);
  return {};
}

// No handler hides that Sandur has refused what Spark would run, or that it does not know what was written.
bool mayBeHandled(const Error& error) {
  using enum ErrorCode;
  const ErrorCode code = error.code();
  if (code == kCancelled || code == kInternal || code == kCommitUnknown) return false;
  return !error.errorClass().empty() || (code != kUnsupported && code != kLimit);
}

// The block's handler that fits best, or null.
const sql::ScriptStep* handlerFor(const Error& error, const sql::ScriptStep& block) {
  if (!mayBeHandled(error)) return nullptr;
  const std::string name(error.errorClass());
  const std::string_view state = error.sqlState();
  const char* general = state.starts_with("02") ? "NOT FOUND" : "SQLEXCEPTION";
  for (const std::string& condition :
       {name, name.substr(0, name.find('.')), fmt::format("SQLSTATE {}", state),
        std::string(state.starts_with("XX") ? "" : general)}) {
    for (const sql::ScriptStep& handler : block.clauses) {
      if (std::ranges::count(handler.conditions, condition) > 0) return &handler;
    }
  }
  return nullptr;
}

class ScriptRun {
 public:
  explicit ScriptRun(StatementContext& context)
      : context_(context),
        engine_(context.session.engine),
        modes_(sql::Modes::of(context.session.settings)) {}

  dialect::PlanPtr resultOf(const sql::Script& script) {
    runStep(script.block, nullptr);
    return result_ ? dialect::scan(result_) : nullptr;
  }

 private:
  using Step = sql::ScriptStep;
  // The LEAVE or ITERATE that is on its way out to its label, or null.
  using Jump = const Step*;

  // Each part is a statement of its own, with its own now() and its own versions of tables.
  template <typename Use>
  auto withPart(const sql::ScriptPart& part, LocalVariables* locals, const Use& use) {
    StatementContext context(context_, locals);
    try {
      if (part.text.empty()) return use(context, *part.statement);
      return use(context, sql::parseScriptPart(part, modes_, context.bindings()));
    } catch (const Error& error) {
      throw error.at(part.statement->position);
    }
  }

  // For as long as the result lasts, these variables are the ones that cached views mean by their names.
  auto showToCache(LocalVariables& locals) {
    const auto refresh = [&cache = context_.session.cache()](const LocalVariables* scope) {
      for (const auto& [key, variable] : scope->variables) cache.refresh(sourceOfVariable(key));
    };
    refresh(&locals);
    return std::unique_ptr<LocalVariables, decltype(refresh)>(&locals, refresh);
  }

  // As a literal.
  dialect::ExprPtr valueOfPart(const sql::ScriptPart& part, LocalVariables* locals) {
    return withPart(part, locals, [&](StatementContext& context, const sql::Statement& statement) {
      const dialect::PlanPtr row = execute(context, statement);
      return dialect::literal(engine_.collect(row).at(0).at(0), row->output[0].type);
    });
  }

  // Whether the part is true, or else equal to `subject` if there is one.
  bool holds(const sql::ScriptPart& part, LocalVariables* locals, const dialect::ExprPtr& subject = nullptr) {
    dialect::ExprPtr test = valueOfPart(part, locals);
    if (subject) test = dialect::callFunction(context_.session.functions(), "=", {subject, test});
    if (!test->type.is(TypeKind::kBoolean)) {
      sql::failAt("INVALID_BOOLEAN_STATEMENT"_class, part.statement->position,
                  fmt::format("A condition must be boolean, not {}", sqlTypeName(test->type)));
    }
    return engine_.evaluate(test) == Value::ofBool(true);
  }

  Jump runSteps(const std::vector<Step>& steps, LocalVariables* locals) {
    for (const Step& step : steps) {
      if (const Jump jump = runStep(step, locals)) return jump;
    }
    return nullptr;
  }

  Jump runStep(const Step& step, LocalVariables* locals) {
    engine_.checkInterrupt();
    Jump jump = nullptr;
    switch (step.kind) {
      case Step::Kind::kStatement: runPart(step.part, locals); return nullptr;
      case Step::Kind::kChoice: return runChoice(step, locals);
      case Step::Kind::kLeave:
      case Step::Kind::kIterate: return &step;
      case Step::Kind::kBlock: jump = runBlock(step, locals); break;
      case Step::Kind::kFor: jump = runFor(step, locals); break;
      default: jump = runLoop(step, locals);
    }
    return jump != nullptr && jump->label == step.label ? nullptr : jump;
  }

  // A query runs in its turn, since what follows may change its tables.
  void runPart(const sql::ScriptPart& part, LocalVariables* locals) {
    withPart(part, locals, [&](StatementContext& context, const sql::Statement& statement) {
      const StatementOutcome outcome = outcomeOfStatement(context, statement);
      if (outcome.isQuery) result_ = engine_.materialize(outcome.rows);
    });
  }

  Jump runBlock(const Step& block, LocalVariables* outer) {
    LocalVariables locals{block.label, outer};
    const auto shown = showToCache(locals);
    const Step* handler = nullptr;
    try {
      return runSteps(block.body, &locals);
    } catch (const Error& error) {
      handler = handlerFor(error, block);
      if (handler == nullptr) throw;
    }
    return runSteps(handler->body, &locals);
  }

  Jump runChoice(const Step& choice, LocalVariables* locals) {
    const dialect::ExprPtr subject = choice.part.statement ? valueOfPart(choice.part, locals) : nullptr;
    for (const Step& branch : choice.clauses) {
      if (holds(branch.part, locals, subject)) return runSteps(branch.body, locals);
    }
    return runSteps(choice.body, locals);
  }

  static bool endsLoop(Jump jump, const Step& loop) {
    return jump != nullptr && (jump->kind == Step::Kind::kLeave || jump->label != loop.label);
  }

  Jump runLoop(const Step& loop, LocalVariables* locals) {
    while (loop.kind != Step::Kind::kWhile || holds(loop.part, locals)) {
      if (const Jump jump = runSteps(loop.body, locals); endsLoop(jump, loop)) return jump;
      if (loop.kind == Step::Kind::kRepeat && holds(loop.part, locals)) break;
    }
    return nullptr;
  }

  Jump runFor(const Step& loop, LocalVariables* outer) {
    std::vector<Field> columns;
    const auto rows = withPart(loop.part, outer, [&](StatementContext& context, const sql::Statement& query) {
      const dialect::PlanPtr plan = execute(context, query);
      columns = dialect::outputFields(*plan);
      return engine_.runWhole(plan);
    });
    const sql::ExprPtr null = sql::makeLiteral({}, {});
    for (Value::Items row; rows->next(row);) {
      LocalVariables locals{loop.rowName, outer};
      for (size_t i = 0; i < columns.size(); ++i) {
        const Variable column{dialect::literal(std::move(row[i]), columns[i].type), null};
        if (locals.variables.emplace(foldCase(columns[i].name), column).second) continue;
        sql::failAt("VARIABLE_ALREADY_EXISTS"_class, loop.position,
                    fmt::format("The query of FOR has two columns called {}", columns[i].name));
      }
      const auto shown = showToCache(locals);
      if (const Jump jump = runSteps(loop.body, &locals); endsLoop(jump, loop)) return jump;
    }
    return nullptr;
  }

  StatementContext& context_;
  engine::Engine& engine_;
  const sql::Modes modes_;  // that the script was parsed under
  dialect::RelationPtr result_;
};

}  // namespace

dialect::PlanPtr planOfRun(StatementContext& context, const sql::ExecuteImmediate& statement) {
  return runImmediately(context, statement).rows;
}

dialect::PlanPtr planOfRun(StatementContext& context, const sql::Script& statement) {
  return ScriptRun(context).resultOf(statement);
}

}  // namespace sandur::session
