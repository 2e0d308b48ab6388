#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "dialect/analyze/analyzer.h"
#include "session/session_state.h"
#include "sql/statement.h"
#include "table/rows.h"

namespace sandur::session {

class Resolver;

// One statement of a session. It fixes now(), and sees one version of each table. Making it clears an
// interrupt. The statement's plan outlives it, so nothing in a plan or a view may refer to it.
class StatementContext final : private dialect::TableResolver {
 public:
  explicit StatementContext(SessionState& state);
  StatementContext(const StatementContext&) = delete;
  ~StatementContext() override;

  SessionState& session;
  // The literals that :name and ? stand for.
  std::map<std::string, dialect::ExprPtr> namedParameters;
  std::vector<dialect::ExprPtr> positionalParameters;

  Resolver& resolver() { return *resolver_; }

  // With the session's tables, views, cached rows and time zone.
  dialect::AnalysisContext analysis();
  // An expression without columns, such as an argument of CALL, as a literal: see its `value` and `type`.
  dialect::ExprPtr constant(const sql::Expr& expr);
  // The same, cast to `type` as CAST does.
  Value constantAs(const sql::Expr& expr, const Type& type);

 private:
  dialect::ResolvedTable resolve(const dialect::TableRequest& request) override;

  std::unique_ptr<Resolver> resolver_;
  int64_t startMicros_;
};

// Runs a statement. The result is the plan of its rows, or null when it returns none.
dialect::PlanPtr execute(StatementContext& context, const sql::Statement& statement);

}  // namespace sandur::session
