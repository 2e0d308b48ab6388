#include "session/statement_context.h"

#include "base/clock.h"
#include "dialect/functions/casts.h"
#include "session/cache.h"
#include "session/names/resolver.h"

namespace sandur::session {

StatementContext::StatementContext(SessionState& state)
    : session(state), resolver_(std::make_unique<Resolver>(*this)), startMicros_(nowMillis() * 1000) {
  session.engine.resume();
  session.stepsDone = -1;
}

StatementContext::~StatementContext() = default;

dialect::AnalysisContext StatementContext::analysis() {
  dialect::AnalysisContext analysis{.functions = session.functions(),
                                    .tables = this,
                                    .namedParameters = namedParameters,
                                    .positionalParameters = positionalParameters};
  analysis.functions.startMicros = startMicros_;
  resolver_->adaptToView(analysis);
  return analysis;
}

dialect::ExprPtr StatementContext::constant(const sql::Expr& expr) {
  return dialect::analyzeConstant(expr, analysis());
}

Value StatementContext::constantAs(const sql::Expr& expr, const Type& type) {
  return session.engine.evaluate(
      dialect::castTo(dialect::withAnsi(analysis().functions, false), constant(expr), type));
}

dialect::ResolvedTable StatementContext::resolve(const dialect::TableRequest& request) {
  return session.cache().resolve(*this, request);
}

}  // namespace sandur::session
