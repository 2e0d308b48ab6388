#include "session/result_state.h"
#include "session/statement_context.h"
#include "sql/parser.h"

namespace sandur {
namespace {

Result runStatement(const std::shared_ptr<Session::State>& session, const sql::Statement& statement) {
  session::StatementContext context(*session);
  return session::resultOf(session, session::execute(context, statement));
}

}  // namespace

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
  return runStatement(state_, sql::parseStatement(statement, state_->settings));
}

void Session::script(std::string_view text, const std::function<void(Result&)>& onResult) {
  sql::ScriptParser parser(text);
  state_->engine.resume();
  while (const auto statement = parser.next(state_->settings)) {
    try {
      state_->engine.checkInterrupt();
      Result result = runStatement(state_, *statement);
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
