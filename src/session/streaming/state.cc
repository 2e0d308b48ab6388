#include "session/streaming/state.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "dialect/operations.h"
#include "dialect/row_order.h"
#include "dialect/walk.h"
#include "session/names/table_reading.h"
#include "session/streaming/keyed_state.h"
#include "storage/location.h"
#include "table/scan_by_name.h"

namespace sandur::session::streaming {
namespace {

constexpr size_t kMostStateFiles = 32;

std::vector<Field> stateColumnsOf(const StatefulStep& step) {
  if (keepsKeyedState(*step.step)) return keyedStateColumns(*step.step);
  std::vector<Field> columns;
  for (const dialect::Column& column : step.kept)
    columns.push_back({.name = fmt::format("c{}", columns.size()), .type = column.type});
  columns.push_back({.name = "expiry", .type = Type::of(TypeKind::kLong)});
  return columns;
}

// False where the time is NULL.
dialect::ExprPtr hasPassed(const dialect::ExprPtr& micros, int64_t watermarkMillis) {
  const dialect::ExprPtr watermark = dialect::literal(Value::ofInt(watermarkMillis * 1000), micros->type);
  return dialect::testOf(dialect::Op::kAnd,
                         {dialect::testOf(dialect::Op::kIsNotNull, {micros}),
                          dialect::testOf(dialect::Op::kLessOrEqual, {micros, watermark})});
}

dialect::PlanPtr withoutPassed(const dialect::PlanPtr& rows, const dialect::ExprPtr& micros,
                               int64_t watermark) {
  return dialect::filter(rows, dialect::testOf(dialect::Op::kNot, {hasPassed(micros, watermark)}));
}

dialect::PlanPtr stateRowsOf(const StatefulStep& step, const dialect::PlanPtr& input) {
  std::vector<dialect::NamedExpr> values;
  for (const dialect::Column& column : step.kept) values.push_back({"value", dialect::columnRef(column)});
  values.push_back({"expiry", step.expiry ? step.expiry : dialect::literal({}, Type::of(TypeKind::kLong))});
  return dialect::project(input, std::move(values));
}

// The first columns of `rows` stand for `columns`.
dialect::PlanPtr standingFor(const dialect::PlanPtr& rows, const std::vector<dialect::Column>& columns) {
  std::vector<dialect::ExprPtr> values;
  while (values.size() < columns.size()) values.push_back(dialect::columnRef(rows->output[values.size()]));
  return dialect::project(rows, columns, std::move(values));
}

// The engine stores no hidden column, such as that of _metadata.
dialect::PlanPtr withAllVisible(const dialect::PlanPtr& rows) {
  std::vector<dialect::NamedExpr> values;
  for (const dialect::Column& column : rows->output) values.push_back({"value", dialect::columnRef(column)});
  return dialect::project(rows, std::move(values));
}

bool goesByRowOrder(const dialect::Call& call) {
  return dialect::anyNode(call.expr, [](const dialect::Expr& node) {
    return node.is(dialect::Op::kFirst) || node.is(dialect::Op::kLast) || node.is(dialect::Op::kCollect);
  });
}

dialect::PlanPtr flagged(const dialect::PlanPtr& rows, bool isNew) {
  const Type type = Type::of(TypeKind::kBoolean);
  return dialect::extend(rows, {{dialect::newColumnId(), "new", type}},
                         {dialect::literal(Value::ofBool(isNew), type)});
}

}  // namespace

StepState::StepState(engine::Engine& engine, Checkpoint* checkpoint, const StatefulStep& step)
    : engine_(engine),
      checkpoint_(checkpoint),
      rows_(stateColumnsOf(step)),
      signature_(fmt::format("{} {}",
                             markOf(*step.step) != nullptr ? "dropDuplicates"
                             : keepsKeyedState(*step.step) ? "function"
                                                           : "aggregation",
                             sqlTypeName(Type::structOf(rows_.columns())))),
      goesByClock_(keepsKeyedState(*step.step) &&
                   step.step->batch->state->clock == dialect::BatchCall::State::Clock::kProcessingTime) {
  // Two columns of one type would else be taken for each other.
  for (const dialect::Column& column : step.kept) signature_ += " " + column.name;
}

dialect::PlanPtr StepState::run(const StatefulStep& step, dialect::PlanPtr input, OutputMode mode,
                                const Watermarks& marks,
                                const std::function<dialect::PlanPtr(dialect::PlanPtr)>& enclose) {
  if (step.time) input = withoutPassed(input, step.time, marks.late);
  dialect::PlanPtr output;
  dialect::RelationPtr fresh;
  if (markOf(*step.step) == nullptr) {
    fresh = engine_.materialize(enclose(stateRowsOf(step, input)));
    output = aggregate(step, fresh, mode, marks.current);
  } else {
    const dialect::RelationPtr passed = engine_.materialize(enclose(withAllVisible(unseen(step, input))));
    output = standingFor(dialect::scan(passed), step.step->output);
    fresh = engine_.materialize(stateRowsOf(step, output));
  }
  remember(std::move(fresh), step.expiry ? std::optional(marks.current) : std::nullopt);
  return output;
}

// The function sees the keys that have rows or are due. All others keep what they have.
dialect::PlanPtr StepState::callFunction(const StatefulStep& step, dialect::PlanPtr input, bool isFirst,
                                         const Watermarks& marks,
                                         const std::function<dialect::PlanPtr(dialect::PlanPtr)>& enclose) {
  const dialect::Plan& function = *step.step;
  dialect::BatchCall::State state{function.batch->state->clock, nowMillis()};
  if (step.isWatermarked) state.watermarkMillis = marks.current;
  if (step.time) input = withoutPassed(input, step.time, marks.late);
  const dialect::RelationPtr fresh = engine_.materialize(enclose(withAllVisible(input)));
  const dialect::ExprPtr now = dialect::literal(Value::ofInt(goesByClock_ ? state.nowMillis : marks.current),
                                                Type::of(TypeKind::kLong));
  const auto stored = [&](bool due, std::optional<dialect::JoinKind> byRows) {
    dialect::PlanPtr rows = rows_.all();
    const dialect::ExprPtr expiry = dialect::columnRef(rows->output.back());
    const dialect::ExprPtr isDue =
        dialect::testOf(dialect::Op::kAnd, {dialect::testOf(dialect::Op::kIsNotNull, {expiry}),
                                            dialect::testOf(dialect::Op::kLessOrEqual, {expiry, now})});
    rows = dialect::filter(rows, due ? isDue : dialect::testOf(dialect::Op::kNot, {isDue}));
    if (!byRows) return rows;
    const dialect::PlanPtr given = dialect::scan(fresh);
    std::vector<dialect::ExprPtr> equal;
    for (size_t i = 0; i < function.batch->keys; ++i) {
      equal.push_back(dialect::testOf(dialect::Op::kNotDistinct, {dialect::columnRef(rows->output[i]),
                                                                  dialect::columnRef(given->output[i])}));
    }
    return dialect::joinPlans(*byRows, rows, given,
                              equal.empty() ? nullptr : dialect::testOf(dialect::Op::kAnd, equal));
  };
  std::vector inputs{dialect::scan(fresh)};
  if (isFirst && function.inputs.size() > 1) inputs.push_back(enclose(function.inputs[1]));
  const dialect::PlanPtr called =
      dialect::unionAll({stored(true, {}), stored(false, dialect::JoinKind::kSemi)});
  const dialect::RelationPtr answer =
      engine_.materialize(withAllVisible(callWithState(function, inputs, called, state)));
  rows_.replace(engine_.materialize(dialect::unionAll(
      {stored(false, dialect::JoinKind::kAnti), storedByCall(function, dialect::scan(answer))})));
  files_.clear();
  unsaved_ = rows_.all();
  findWakingTime();
  return outputOfCall(function, dialect::scan(answer));
}

void StepState::findWakingTime() {
  if (!goesByClock_) return;
  const dialect::PlanPtr all = rows_.all();
  const dialect::ExprPtr expiry = dialect::columnRef(all->output.back());
  const Value first =
      aggregateOf(engine_, all, dialect::operation(dialect::Op::kMin, {expiry}, expiry->type));
  wakesAt_ = first.isNull() ? INT64_MAX : first.asInt();
}

dialect::PlanPtr StepState::aggregate(const StatefulStep& step, const dialect::RelationPtr& fresh,
                                      OutputMode mode, int64_t watermark) const {
  dialect::PlanPtr all =
      dialect::unionAll({flagged(rows_.all(), false), flagged(dialect::scan(fresh), true)});
  std::vector<dialect::Column> columns = step.kept;
  const dialect::Column expiry = columns.emplace_back(all->output[columns.size()]);
  const dialect::Column isNew = columns.emplace_back(all->output.back());
  // Unless they are sorted, an aggregation takes the rows of the batches in any order.
  const dialect::ExprPtr position =
      std::ranges::any_of(step.step->calls, goesByRowOrder) ? dialect::numberRows(all, {}) : nullptr;
  if (mode == OutputMode::kAppend)
    all = dialect::filter(all, hasPassed(dialect::columnRef(expiry), watermark));
  if (position) all = dialect::sort(all, {{position}});
  dialect::Plan groups = *step.step;
  groups.inputs = {standingFor(all, columns)};
  if (mode != OutputMode::kUpdate || groups.keys.empty())
    return std::make_shared<const dialect::Plan>(std::move(groups));

  const dialect::Column changed{dialect::newColumnId(), "", isNew.type};
  groups.calls.push_back(
      {.id = changed.id,
       .expr = dialect::operation(dialect::Op::kAnyTrue, {dialect::columnRef(isNew)}, isNew.type)});
  groups.output.push_back(changed);
  return dialect::keep(
      dialect::filter(std::make_shared<const dialect::Plan>(std::move(groups)), dialect::columnRef(changed)),
      step.step->output);
}

// The first row of each key that no earlier batch had.
dialect::PlanPtr StepState::unseen(const StatefulStep& step, const dialect::PlanPtr& input) const {
  const dialect::PlanPtr seen = rows_.all();
  std::vector<dialect::ExprPtr> keys;
  std::vector<dialect::ExprPtr> equal;
  for (const dialect::Column& column : step.kept) {
    keys.push_back(dialect::columnRef(column));
    equal.push_back(dialect::testOf(dialect::Op::kNotDistinct,
                                    {keys.back(), dialect::columnRef(seen->output[equal.size()])}));
  }
  return dialect::keep(
      dialect::joinPlans(dialect::JoinKind::kAnti, dialect::firstRowOfEach(input, keys), seen,
                         equal.empty() ? nullptr : dialect::testOf(dialect::Op::kAnd, equal)),
      step.step->output);
}

void StepState::remember(dialect::RelationPtr fresh, std::optional<int64_t> watermark) {
  unsaved_ = dialect::scan(fresh);
  rows_.add(engine_, std::move(fresh));
  const dialect::PlanPtr all = rows_.all();
  const dialect::ExprPtr expiry = dialect::columnRef(all->output.back());
  const bool forgets = watermark && countOf(engine_, dialect::filter(all, hasPassed(expiry, *watermark))) > 0;
  if (forgets) rows_.replace(engine_.materialize(withoutPassed(all, expiry, *watermark)));
  if (!forgets && files_.size() < kMostStateFiles) return;
  files_.clear();
  unsaved_ = rows_.all();
}

std::string StepState::save(int64_t batch) {
  const engine::WriteSpec spec{.columns = scanByName("", rows_.columns(), {})->schema().fields,
                               .ordered = true,
                               .nextPath = [&](const std::vector<Value>& /*partition*/) {
                                 return checkpoint_->stateFile(Checkpoint::newStateName(batch));
                               }};
  for (const WrittenFile& file : engine_.write(unsaved_, spec))
    files_.emplace_back(storage::nameOf(file.path), file.sizeInBytes);
  JsonWriter json;
  json.beginObject().key("step").string(signature_).key("files").array(files_, [&](const auto& file) {
    json.beginObject().key("name").string(file.first).key("size").number(file.second).endObject();
  });
  return json.endObject().take();
}

void StepState::load(const JsonValue& saved) {
  if (saved.at("step").asString() != signature_) {
    fail(ErrorCode::kAnalysis,
         "The checkpoint {} has the state of another query ({}, and not {}). Start with a new checkpoint",
         checkpoint_->folder(), saved.at("step").asString(), signature_);
  }
  files_.clear();
  std::vector<ScanFile> files;
  for (const JsonValue& file : saved.itemsOf("files")) {
    const auto& [name, size] = files_.emplace_back(file.at("name").asString(), file.at("size").asLong());
    files.push_back({.path = checkpoint_->stateFile(name), .sizeInBytes = size});
  }
  const auto stored =
      engine::tableRelation(scanByName(checkpoint_->folder(), rows_.columns(), std::move(files)));
  rows_.replace(engine_.materialize(visibleColumns(dialect::scan(stored))));
  findWakingTime();
}

void StepState::addFileNames(std::set<std::string>& names) const {
  for (const auto& file : files_) names.insert(file.first);
}

}  // namespace sandur::session::streaming
