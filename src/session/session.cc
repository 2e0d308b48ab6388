#include "session/result_state.h"
#include "session/statement_context.h"
#include "sql/parser.h"

namespace sandur {

Result session::resultOf(std::shared_ptr<Session::State> session, dialect::PlanPtr plan) {
  auto state = std::make_unique<Result::State>();
  if (plan) state->functions = session->functions();
  state->session = std::move(session);
  state->plan = std::move(plan);
  return Result(std::move(state));
}

Session::Session(SessionOptions options) : state_(std::make_shared<State>(std::move(options))) {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

Result Session::sql(std::string_view statement) {
  session::StatementContext context(*state_);
  const sql::Statement parsed = sql::parseStatement(statement, state_->settings, context.bindings());
  return session::resultOf(state_, session::execute(context, parsed));
}

void Session::script(std::string_view text, const std::function<void(Result&)>& onResult) {
  sql::ScriptParser parser(text);
  session::StatementContext whole(*state_);
  while (const auto statement = parser.next(state_->settings, whole.bindings())) {
    try {
      state_->engine.checkInterrupt();
      session::StatementContext context(*state_);
      Result result = session::resultOf(state_, session::execute(context, *statement));
      onResult(result);
    } catch (const Error& error) {
      throw error.at(statement->position);
    }
  }
}

void Session::interrupt() noexcept { state_->engine.interrupt(); }

double Session::progress() const {
  const double steps = state_->stepsDone;
  return steps >= 0 ? steps : state_->engine.progress();
}

}  // namespace sandur
