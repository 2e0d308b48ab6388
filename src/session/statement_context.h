#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dialect/analyze/analyzer.h"
#include "session/session_state.h"
#include "sql/bindings.h"
#include "sql/statement.h"
#include "table/rows.h"

namespace sandur::session {

class Resolver;
class StatementRoutines;

// One statement of a session. It fixes now(), and sees one version of each table. Making it clears an
// interrupt. The statement's plan outlives it, so nothing in a plan or a view may refer to it.
class StatementContext final : private dialect::TableResolver {
 public:
  explicit StatementContext(SessionState& state);
  // One that `outer` runs, as a script does. It clears no interrupt. `locals` may be null.
  StatementContext(StatementContext& outer, LocalVariables* locals);
  StatementContext(const StatementContext&) = delete;
  ~StatementContext() override;

  SessionState& session;
  const dialect::Scope* outerScope = nullptr;  // while a DataFrame is planned as a subquery

  Resolver& resolver() { return *resolver_; }
  StatementRoutines& routines() { return *routines_; }
  // For the parser, without parameters yet. They refer to this context.
  sql::Bindings bindings();

  // With the session's tables, views, cached rows and time zone.
  dialect::AnalysisContext analysis();
  // An expression without columns, such as an argument of CALL, as a literal: see its `value` and `type`.
  dialect::ExprPtr constant(const sql::Expr& expr);
  // The same as the parser has a literal, or null if it is not constant.
  sql::ExprPtr literalOf(const sql::Expr& expr);
  // A constant, cast to `type` as CAST does.
  Value constantAs(const sql::Expr& expr, const Type& type);

 private:
  dialect::ResolvedTable resolve(const dialect::TableRequest& request) override;

  std::unique_ptr<Resolver> resolver_;
  std::unique_ptr<StatementRoutines> routines_;
  int64_t startMicros_;
  int depth_ = 0;  // of statements around it
};

// Runs a statement. The result is the plan of its rows, or null when it returns none.
dialect::PlanPtr execute(StatementContext& context, const sql::Statement& statement);

}  // namespace sandur::session
