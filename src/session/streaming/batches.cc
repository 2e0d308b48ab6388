#include "session/streaming/batches.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "dialect/draws.h"
#include "dialect/operations.h"
#include "session/streaming/batch_plan.h"
#include "session/streaming/event_time.h"
#include "session/streaming/keyed_state.h"
#include "table/value_text.h"

namespace sandur::session::streaming {
namespace {

constexpr std::string_view kNoDataBatchesKey = "spark.sql.streaming.noDataMicroBatches.enabled";

}  // namespace

Batches::Batches(std::unique_ptr<SessionState> session, StreamRequest request)
    : session_(std::move(session)), request_(std::move(request)), streamId_(randomUuid()) {
  StatementContext context(*session_);
  const dialect::PlanPtr plan = request_.plan(context, known_);
  const Survey survey = surveyOf(plan, request_.mode);
  sources_ = survey.sources;
  // What is refused leaves nothing behind, so a checkpoint that is there is looked at first.
  const auto open = [&] {
    if (checkpoint_ || request_.checkpoint.empty()) return;
    streamId_ = checkpoint_.emplace(context.session.store, request_.checkpoint).streamId();
    if (request_.resumes || !checkpoint_->hasBatches()) return;
    fail(ErrorCode::kAnalysis,
         "This query does not support recovering from checkpoint location. Delete {} to start over",
         request_.checkpoint);
  };
  if (!request_.checkpoint.empty() && context.session.store->folderExists(request_.checkpoint)) open();
  request_.sink->prepare(context, dialect::outputFields(*plan), request_.mode);
  open();
  for (const StatefulStep& step : survey.steps)
    states_.emplace_back(context.session.engine, checkpoint_ ? &*checkpoint_ : nullptr, step);
}

void Batches::resume(const std::string& runId) {
  if (!checkpoint_) return;
  number_ = checkpoint_->resume(runId, std::bind_front(&Batches::pass, this),
                                std::bind_front(&Batches::loadState, this));
  begun_ = checkpoint_->offsetsOf(number_);
}

void Batches::refresh() {
  checkInterrupt();
  for (Source* source : sources_) source->refresh();
}

BatchReport Batches::runNext(bool limited, const std::function<void()>& begins) {
  BatchReport report{.number = number_, .sink = request_.sink->description()};
  for (const Source* source : sources_)
    report.inputs.push_back({source->description(), source->offset(), source->offset()});
  std::optional<std::string> offsets = begun_ ? std::exchange(begun_, std::nullopt) : nextOffsets(limited);
  if (!offsets) return report;
  begins();
  if (checkpoint_) offsets = checkpoint_->begin(number_, *offsets);
  run(JsonDocument(*offsets).root(), report);
  report.ran = true;
  ++number_;
  return report;
}

void Batches::awaitRows() {
  StatementContext context(*session_);
  checkInterrupt();
  request_.sink->awaitRows(context);
}

void Batches::interrupt() noexcept {
  interrupted_ = true;
  session_->engine.interrupt();
}

// A new statement clears the engine's interrupt.
void Batches::checkInterrupt() {
  if (interrupted_) session_->engine.interrupt();
  session_->engine.checkInterrupt();
}

std::optional<std::string> Batches::nextOffsets(bool limited) {
  const auto isDue = [now = nowMillis()](const StepState& state) { return state.wakesAt() <= now; };
  bool any = watermarkMoved_ || (std::ranges::any_of(states_, isDue) &&
                                 booleanProperty(session_->settings, kNoDataBatchesKey, true));
  std::string offsets = offsetsOf([&](Source& source) {
    const std::optional<std::string> stretch = source.next(limited);
    any |= stretch.has_value();
    return stretch.value_or("null");
  });
  return any ? std::optional(std::move(offsets)) : std::nullopt;
}

std::string Batches::offsetsOf(const std::function<std::string(Source&)>& stretchOf) const {
  JsonWriter json;
  json.beginObject().key("sources").array(sources_, [&](Source* source) {
    json.beginObject().key("kind").string(source->kind()).key("rows").raw(stretchOf(*source)).endObject();
  });
  return json.endObject().take();
}

void Batches::pass(const JsonValue& offsets) {
  const std::vector<JsonValue> logged = offsets.at("sources").items();
  const auto isOfKind = [](const JsonValue& entry, const Source* source) {
    return entry.at("kind").asString() == source->kind();
  };
  if (!std::ranges::equal(logged, sources_, isOfKind)) {
    fail(ErrorCode::kAnalysis,
         "The checkpoint {} is of a stream with other sources. Start with a new checkpoint",
         request_.checkpoint);
  }
  for (size_t i = 0; i < logged.size(); ++i) {
    if (const JsonValue stretch = logged[i]["rows"]) sources_[i]->pass(stretch);
  }
}

// All that takes the engine comes before the sink, so a batch that is in the sink is also committed, even if
// the stream is being stopped.
void Batches::run(const JsonValue& offsets, BatchReport& report) {
  pass(offsets);
  StatementContext context(*session_);
  checkInterrupt();
  engine::Engine& engine = context.session.engine;
  const dialect::PlanPtr plan = dialect::withOtherSeeds(request_.plan(context, known_), randomId());
  const Survey survey = surveyOf(plan, request_.mode);
  if (survey.sources != sources_ || survey.steps.size() != states_.size())
    fail(ErrorCode::kAnalysis, "A view that the stream reads has changed since it started. Start it again");

  BatchPlan batch;
  const std::vector<JsonValue> logged = offsets.at("sources").items();
  for (size_t i = 0; i < sources_.size(); ++i) {
    const JsonValue stretch = logged[i]["rows"];
    std::vector<dialect::PlanPtr> parts =
        stretch ? sources_[i]->read(stretch) : std::vector<dialect::PlanPtr>{};
    for (const dialect::PlanPtr& part : parts) report.inputs[i].rows += countOf(engine, part);
    report.inputs[i].end = sources_[i]->offset();
    batch.setRows(*sources_[i], std::move(parts));
  }
  for (size_t i = 0; i < states_.size(); ++i) {
    const StatefulStep& step = survey.steps[i];
    const auto enclose = [&](dialect::PlanPtr rows) { return batch.enclosed(std::move(rows), step.within); };
    const dialect::PlanPtr input = batch.of(step.step->inputs[0]);
    batch.replace(step.step, keepsKeyedState(*step.step)
                                 ? states_[i].callFunction(step, input, number_ == 0, marks_, enclose)
                                 : states_[i].run(step, input, request_.mode, marks_, enclose));
  }
  if (survey.eventTimes) {
    const dialect::PlanPtr times = batch.enclosed(batch.of(survey.eventTimes), survey.eventTimesWithin);
    const dialect::ExprPtr micros = microsOfEvent(times->output.back());
    const Value latest =
        aggregateOf(engine, times, dialect::operation(dialect::Op::kMax, {micros}, micros->type));
    report.watermarkMillis = marks_.late = marks_.current;
    if (!latest.isNull())
      marks_.current = std::max(marks_.current, floorDiv(latest.asInt(), 1000) - survey.delayMillis);
    watermarkMoved_ =
        marks_.current > marks_.late && booleanProperty(context.session.settings, kNoDataBatchesKey, true);
  }
  const std::string entry = checkpoint_ ? saveState() : "";
  checkInterrupt();
  request_.sink->add(context, {streamId_, number_, request_.mode, batch.of(plan)});
  report.outputRows = request_.sink->rowsAdded();
  if (checkpoint_) commit(entry);
}

std::string Batches::saveState() {
  JsonWriter json;
  json.beginObject().key("watermark").number(marks_.current).key("lateWatermark").number(marks_.late);
  json.key("states").beginArray();
  for (StepState& state : states_) json.raw(state.save(number_));
  return json.endArray().endObject().take();
}

void Batches::loadState(const JsonValue& commit) {
  marks_ = {commit.at("lateWatermark").asLong(), commit.at("watermark").asLong()};
  const std::vector<JsonValue> saved = commit.at("states").items();
  if (saved.size() != states_.size()) {
    fail(ErrorCode::kAnalysis,
         "The checkpoint {} is of a stream with {} stateful steps, and this one has {}. Start with a new "
         "checkpoint",
         request_.checkpoint, saved.size(), states_.size());
  }
  for (size_t i = 0; i < saved.size(); ++i) {
    states_[i].load(saved[i]);
    states_[i].addFileNames(stateFiles_);
  }
}

void Batches::commit(const std::string& entry) {
  if (const std::string standing = checkpoint_->commit(number_, entry); standing != entry)
    loadState(JsonDocument(standing).root());
  // A run that is taking over may be reading the state of the batch before.
  std::set<std::string> needed = std::exchange(stateFiles_, {});
  for (const StepState& state : states_) state.addFileNames(stateFiles_);
  needed.insert(stateFiles_.begin(), stateFiles_.end());
  if (!states_.empty()) checkpoint_->keepState(number_, needed);
  checkpoint_->compact(number_, [&] { return offsetsOf([](Source& source) { return source.summary(); }); });
}

}  // namespace sandur::session::streaming
