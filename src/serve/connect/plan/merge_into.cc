#include "serve/connect/plan/writes.h"
#include "session/dml/dml.h"
#include "sql/parser.h"

namespace sandur::connect {
namespace {

sql::MergeClause clauseOfAction(const Translator& translator, sql::MergeClause::When when,
                                const proto::MergeAction& action) {
  using Action = proto::MergeAction;
  using enum sql::MergeClause::Action;
  const auto valueOf = [&](const proto::Expression& expr) {
    const sql::ExprPtr value = translator.translate(expr);
    return value->kind == sql::Expr::Kind::kAlias ? value->args[0] : value;
  };
  const Action::ActionType type = action.action_type();
  const bool inserts = type == Action::ACTION_TYPE_INSERT || type == Action::ACTION_TYPE_INSERT_STAR;
  const bool updates = type == Action::ACTION_TYPE_UPDATE || type == Action::ACTION_TYPE_UPDATE_STAR;
  sql::MergeClause clause{
      .when = when,
      .condition = action.has_condition() ? valueOf(action.condition()) : nullptr,
      .action = inserts   ? kInsert
                : updates ? kUpdate
                          : kDelete,
      .star = type == Action::ACTION_TYPE_INSERT_STAR || type == Action::ACTION_TYPE_UPDATE_STAR};
  if ((clause.action == kDelete && type != Action::ACTION_TYPE_DELETE) ||
      inserts != (when == sql::MergeClause::When::kNotMatched) ||
      (clause.star && when == sql::MergeClause::When::kNotMatchedBySource))
    fail(ErrorCode::kAnalysis, "A clause of the merge has an action for a row that it does not have");
  for (const Action::Assignment& assignment : action.assignments()) {
    const sql::ExprPtr column = valueOf(assignment.key());
    if (column->kind != sql::Expr::Kind::kName)
      fail(ErrorCode::kAnalysis, "Only a column, or a field of one, can be assigned");
    clause.assignments.push_back({column->name, valueOf(assignment.value())});
  }
  return clause;
}

}  // namespace

void mergeInto(const Planner& planner, const proto::MergeIntoTableCommand& command) {
  Frame source = planner.plan(command.source_table_plan());
  source.columns = source.visible();
  source.dropped.clear();
  const Translator translator(planner, &source);
  sql::Merge merge{.target = {.table = sql::parseName(command.target_table_name())},
                   .on = translator.translate(command.merge_condition()),
                   .mergeSchema = command.with_schema_evolution()};
  const auto add = [&](sql::MergeClause::When when, const Expressions& actions) {
    for (const proto::Expression& action : actions) {
      if (!merge.clauses.empty() && merge.clauses.back().when == when && !merge.clauses.back().condition)
        fail(ErrorCode::kAnalysis,
             "Of the clauses of one kind in a merge, only the last may lack a condition");
      merge.clauses.push_back(clauseOfAction(translator, when, action.merge_action()));
    }
  };
  using enum sql::MergeClause::When;
  add(kMatched, command.match_actions());
  add(kNotMatched, command.not_matched_actions());
  add(kNotMatchedBySource, command.not_matched_by_source_actions());
  if (merge.clauses.empty())
    fail("NO_MERGE_ACTION_SPECIFIED"_class, "A merge needs a clause, such as whenMatched().updateAll()");
  session::merge(planner.context, merge, {source.rows(), scopeOf(source)});
}

}  // namespace sandur::connect
