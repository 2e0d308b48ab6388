#include "session/streaming/keyed_state.h"

#include "base/clock.h"
#include "base/error.h"
#include "dialect/batch_steps.h"
#include "dialect/operations.h"

namespace sandur::session::streaming {
namespace {

Type rowTypeAfterKeys(const dialect::Plan& rows, size_t keys) {
  const std::vector<Field> fields = dialect::outputFields(rows);
  return Type::structOf({fields.begin() + keys, fields.end()});
}

// The keys, and a column for each of `types`, which is NULL but for the one of this side.
dialect::PlanPtr sideOfStateCall(const dialect::PlanPtr& rows, size_t keys, const std::vector<Type>& types,
                                 size_t side) {
  std::vector<dialect::NamedExpr> columns;
  std::vector<dialect::ExprPtr> rest;
  for (const dialect::Column& column : rows->output) {
    if (columns.size() < keys) {
      columns.push_back({"", dialect::columnRef(column)});
    } else {
      rest.push_back(dialect::columnRef(column));
    }
  }
  for (const Type& type : types) columns.push_back({"", dialect::literal({}, type)});
  columns[keys + side].expr =
      types[side].is(TypeKind::kStruct) ? dialect::makeStruct(rest, types[side]) : rest[0];
  return dialect::project(rows, std::move(columns));
}

dialect::PlanPtr rowsByState(const dialect::PlanPtr& answer, dialect::Op test) {
  return dialect::filter(answer, dialect::testOf(test, {dialect::columnRef(answer->output.end()[-2])}));
}

}  // namespace

dialect::PlanPtr keyedStateStep(dialect::BatchCall call, std::vector<dialect::PlanPtr> inputs) {
  dialect::Plan step{.kind = dialect::Plan::Kind::kMap,
                     .output = dialect::resultColumns(*call.members[0].function),
                     .inputs = std::move(inputs)};
  step.batch = std::make_shared<const dialect::BatchCall>(std::move(call));
  return std::make_shared<const dialect::Plan>(std::move(step));
}

bool keepsKeyedState(const dialect::Plan& step) { return step.batch && step.batch->state; }

std::vector<Field> keyedStateColumns(const dialect::Plan& step) {
  std::vector<Field> columns;
  while (columns.size() < step.batch->keys) {
    columns.push_back(
        {.name = fmt::format("c{}", columns.size()), .type = step.inputs[0]->output[columns.size()].type});
  }
  columns.push_back({.name = "state", .type = Type::of(TypeKind::kBinary)});
  columns.push_back({.name = "expiry", .type = Type::of(TypeKind::kLong)});
  return columns;
}

dialect::PlanPtr callWithState(const dialect::Plan& step, const std::vector<dialect::PlanPtr>& inputs,
                               const dialect::PlanPtr& stored, const dialect::BatchCall::State& state) {
  dialect::BatchCall call = *step.batch;
  const size_t keys = call.keys;
  const Type bytes = Type::of(TypeKind::kBinary);
  const std::vector types{rowTypeAfterKeys(*step.inputs[0], keys),
                          inputs.size() > 1 ? rowTypeAfterKeys(*step.inputs[1], keys) : bytes, bytes};
  std::vector<dialect::PlanPtr> sides;
  for (const dialect::PlanPtr& rows : inputs)
    sides.push_back(sideOfStateCall(rows, keys, types, sides.size()));
  sides.push_back(sideOfStateCall(stored, keys, types, 2));
  const dialect::PlanPtr all = dialect::unionAll(std::move(sides));

  dialect::MapColumns columns{.kept = {all->output.begin(), all->output.begin() + keys},
                              .results = dialect::resultColumns(*call.members[0].function)};
  for (const dialect::Column& column : all->output)
    (columns.keys.size() < keys ? columns.keys : columns.arguments).push_back(dialect::columnRef(column));
  columns.results.push_back({dialect::newColumnId(), "state", bytes});
  columns.results.push_back({dialect::newColumnId(), "expiry", Type::of(TypeKind::kLong)});
  for (dialect::Column& key : columns.kept) key.name = "key";
  call.members[0].arguments.resize(types.size());
  call.state = state;
  return dialect::mapRows(all, std::move(call), columns);
}

dialect::PlanPtr outputOfCall(const dialect::Plan& step, const dialect::PlanPtr& answer) {
  std::vector<dialect::ExprPtr> values;
  while (values.size() < step.output.size())
    values.push_back(dialect::columnRef(answer->output[step.batch->keys + values.size()]));
  return dialect::project(rowsByState(answer, dialect::Op::kIsNull), step.output, std::move(values));
}

dialect::PlanPtr storedByCall(const dialect::Plan& step, const dialect::PlanPtr& answer) {
  std::vector<dialect::Column> columns = answer->output;
  columns.erase(columns.begin() + step.batch->keys, columns.end() - 2);
  return dialect::keep(rowsByState(answer, dialect::Op::kIsNotNull), std::move(columns));
}

dialect::PlanPtr asOnlyBatch(const dialect::Plan& step) {
  const auto clock = step.batch->state->clock;
  if (clock == dialect::BatchCall::State::Clock::kEventTime)
    fail(ErrorCode::kUnsupported, "The timeMode EventTime is not supported for rows that are no stream");
  const dialect::PlanPtr none = dialect::values(Rows{keyedStateColumns(step)});
  return outputOfCall(step, callWithState(step, step.inputs, none, {clock, nowMillis()}));
}

}  // namespace sandur::session::streaming
