#include "session/statement_context.h"

#include "base/clock.h"
#include "base/error.h"
#include "dialect/functions/casts.h"
#include "dialect/functions/functions.h"
#include "session/cache.h"
#include "session/names/resolver.h"
#include "session/routines/statement_routines.h"

namespace sandur::session {

StatementContext::StatementContext(SessionState& state)
    : session(state),
      resolver_(std::make_unique<Resolver>(*this)),
      routines_(std::make_unique<StatementRoutines>(*this, nullptr)),
      startMicros_(nowMillis() * 1000) {
  session.engine.resume();
  session.stepsDone = -1;
}

StatementContext::StatementContext(StatementContext& outer, LocalVariables* locals)
    : session(outer.session),
      resolver_(std::make_unique<Resolver>(*this)),
      routines_(std::make_unique<StatementRoutines>(*this, locals)),
      startMicros_(nowMillis() * 1000),
      depth_(outer.depth_ + 1) {
  constexpr int kMaxStatementDepth = 32;
  if (depth_ > kMaxStatementDepth)
    fail(ErrorCode::kLimit, "Statements run one another more than {} deep", kMaxStatementDepth);
  resolver_->onLag = outer.resolver_->onLag;
}

StatementContext::~StatementContext() = default;

dialect::AnalysisContext StatementContext::analysis() {
  dialect::AnalysisContext analysis{
      .functions = session.functions(), .tables = this, .routines = routines_.get()};
  analysis.functions.startMicros = startMicros_;
  analysis.outer = outerScope;
  resolver_->adaptToView(analysis);
  return analysis;
}

dialect::ExprPtr StatementContext::constant(const sql::Expr& expr) {
  return dialect::analyzeConstant(expr, analysis());
}

sql::ExprPtr StatementContext::literalOf(const sql::Expr& expr) {
  const dialect::AnalysisContext context = analysis();
  const dialect::ExprPtr resolved = dialect::analyzeExpression(expr, {}, context);
  std::optional<Value> value = dialect::constantValue(context.functions, resolved);
  return value ? sql::makeLiteral(std::move(*value), resolved->type) : nullptr;
}

// These may serve many statements, and each must see the functions as they are by then.
sql::Bindings StatementContext::bindings() {
  return {.constant = [this](const sql::Expr& expr) {
    return StatementContext(*this, routines_->locals).literalOf(expr);
  }};
}

Value StatementContext::constantAs(const sql::Expr& expr, const Type& type) {
  return session.engine.evaluate(
      dialect::castTo(dialect::withAnsi(analysis().functions, false), constant(expr), type));
}

dialect::ResolvedTable StatementContext::resolve(const dialect::TableRequest& request) {
  return session.cache().resolve(*this, request);
}

}  // namespace sandur::session
