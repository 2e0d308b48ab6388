#include "base/error.h"
#include "dialect/functions/casts.h"
#include "session/result_state.h"

namespace sandur {
namespace {

dialect::PlanPtr asText(const dialect::PlanPtr& plan, const dialect::FunctionContext& functions,
                        TextStyle style) {
  auto spell = style == TextStyle::kJson ? dialect::toJsonText : dialect::toText;
  if (style == TextStyle::kSparkShell) spell = dialect::toShellText;
  std::vector<dialect::NamedExpr> columns;
  for (const dialect::Column& column : plan->output) {
    if (!column.hidden) columns.push_back({column.name, spell(functions, dialect::columnRef(column))});
  }
  return dialect::project(plan, std::move(columns));
}

}  // namespace

Result::Result(std::unique_ptr<State> state) : state_(std::move(state)) {
  if (!state_->plan) return;
  for (const Field& field : dialect::outputFields(*state_->plan)) {
    state_->columns.push_back({field.name, sqlTypeName(field.type), field.type.isNumeric()});
  }
}

Result::Result(Result&&) noexcept = default;
Result& Result::operator=(Result&&) noexcept = default;
Result::~Result() = default;

const std::vector<Column>& Result::columns() const { return state_->columns; }

bool Result::next(std::vector<std::optional<std::string>>& row, TextStyle style) {
  State& state = *state_;
  if (!state.plan) return false;
  if (!state.stream) state.stream = state.session->engine.run(asText(state.plan, state.functions, style));
  if (!state.stream->next(state.cells)) return false;
  row.resize(state.cells.size());
  for (size_t i = 0; i < row.size(); ++i) {
    auto* text = std::get_if<std::string>(&state.cells[i].data);
    row[i] = text == nullptr ? std::nullopt : std::optional(std::move(*text));
  }
  return true;
}

void Result::exportArrow(ArrowArrayStream* stream) && {
  if (!state_->plan || state_->stream) {
    fail(ErrorCode::kInvalidArgument, "the statement returns no rows, or they are being read as text");
  }
  state_->session->engine.run(state_->plan)->exportArrow(stream);
}

}  // namespace sandur
