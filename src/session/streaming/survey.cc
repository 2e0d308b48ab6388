#include "session/streaming/survey.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "dialect/batch_function.h"
#include "dialect/operations.h"
#include "dialect/walk.h"
#include "session/streaming/event_time.h"
#include "session/streaming/keyed_state.h"

namespace sandur::session::streaming {
namespace {

constexpr std::array<std::string_view, 3> kOutputModeNames{"Append", "Update", "Complete"};

// What is known of the rows that come out of a step.
struct Flow {
  bool streams = false;
  bool grouped = false;
  EventTime time;
  bool measured = false;      // a step below has taken the rows that move the watermark
  bool groupsByTime = false;  // that step is an aggregation, and Spark may move a filter below it
  bool needsTime = false;     // dropDuplicates drops late rows only if a later step still reads their time
};

[[noreturn]] void failAsSparkDoes(std::string_view what) {
  fail(ErrorCode::kAnalysis, "{} is not supported on streaming DataFrames. Do it within foreachBatch", what);
}

std::vector<dialect::Column> columnsAmong(const dialect::Plan& rows, const std::set<dialect::ColumnId>& ids) {
  std::vector<dialect::Column> columns = rows.output;
  std::erase_if(columns, [&](const dialect::Column& column) { return !ids.contains(column.id); });
  return columns;
}

class Surveyor {
 public:
  explicit Surveyor(OutputMode mode) : mode_(mode) {}

  Survey of(const dialect::PlanPtr& plan) && {
    const Flow flow = visit(plan);
    if (!flow.streams) fail(ErrorCode::kAnalysis, "writeStream is for a streaming DataFrame; use write");
    if (mode_ == OutputMode::kComplete && !flow.grouped)
      fail(ErrorCode::kAnalysis,
           "Complete output mode not supported when there are no streaming aggregations");
    std::set<dialect::ColumnId> shown;
    for (const dialect::Column& column : plan->output) shown.insert(column.id);
    requireTimeRead(flow, shown);
    if (survey_.eventTimes && watermarks_ > 1)
      fail(ErrorCode::kUnsupported, "A stateful stream with more than one withWatermark is not supported");
    return std::move(survey_);
  }

 private:
  Flow visit(const dialect::PlanPtr& step) {
    if (const auto seen = flows_.find(step.get()); seen != flows_.end()) return seen->second;
    return flows_[step.get()] = flowOf(step);
  }

  Flow flowOf(const dialect::PlanPtr& plan) {
    using enum dialect::Plan::Kind;
    const dialect::Plan& step = *plan;
    requireStaticSubqueries(step);
    if (const StreamRelation* relation = streamRelationOf(step)) {
      Source* source = relation->source.get();
      if (std::ranges::count(survey_.sources, source) == 0) survey_.sources.push_back(source);
      return {.streams = true};
    }
    if (step.kind == kWith) {
      definitions_[step.cte] = step.inputs[0];
      visit(step.inputs[0]);
      within_.push_back(plan);
      Flow flow = visit(step.inputs[1]);
      within_.pop_back();
      flow.time.pass(step, *step.inputs[1]);
      return flow;
    }
    if (step.kind == kRecursion) definitions_[step.cte] = step.inputs[0];
    if (step.kind == kCteScan) {
      Flow flow = visit(definitions_.at(step.cte));
      flow.time.pass(step, *definitions_.at(step.cte));
      return flow;
    }
    std::vector<Flow> inputs;
    for (const dialect::PlanPtr& input : step.inputs) inputs.push_back(visit(input));
    const auto streaming = std::ranges::find_if(inputs, &Flow::streams);
    if (streaming == inputs.end()) return {};
    Flow flow = *streaming;
    if (const StreamMark* mark = markOf(step)) return pastMark(plan, *mark, std::move(flow));
    if (keepsKeyedState(step)) return pastFunction(plan, std::move(flow));
    if (step.kind == kAggregate) addAggregation(plan, flow);
    checkStep(step, inputs, flow);
    flow.time.pass(step, *step.inputs[streaming - inputs.begin()]);
    return flow;
  }

  void requireStaticSubqueries(const dialect::Plan& step) {
    const auto check = [&](const dialect::ExprPtr& expr) {
      if (expr && dialect::anyNode(
                      expr, [&](const auto& node) { return node.subquery && visit(node.subquery).streams; }))
        failAsSparkDoes("A subquery of a stream");
    };
    std::ranges::for_each(step.exprs, check);
    check(step.condition);
  }

  void checkStep(const dialect::Plan& step, const std::vector<Flow>& inputs, const Flow& flow) const {
    using enum dialect::Plan::Kind;
    const bool isWhole = mode_ == OutputMode::kComplete && flow.grouped;
    switch (step.kind) {
      case kProject:
      case kUnnest:
      case kAggregate: return;
      case kFilter: return checkFilter(step, flow);
      case kJoin: return checkJoin(step, inputs[0].streams, inputs[1].streams);
      case kSet: return checkUnion(step, inputs);
      case kMap:
        if (step.batch->form == dialect::BatchCall::Form::kTable ||
            step.batch->form == dialect::BatchCall::Form::kPartitions)
          return;
        fail(ErrorCode::kUnsupported,
             "A Python function over the groups of a stream is not supported. Do it within foreachBatch");
      case kWindow:
        failAsSparkDoes("A window function, session_window, applyInPandas, or numbering the rows,");
      case kSort:
        if (!isWhole) failAsSparkDoes("Sorting, but for that of an aggregation in complete mode,");
        return;
      case kLimit:
        if (isWhole && step.offset == 0) return;
        fail(ErrorCode::kUnsupported,
             "A limit on a stream is not supported, but for one on an aggregation in complete mode");
      case kDistinct:
        fail(ErrorCode::kUnsupported, "SELECT DISTINCT on a stream is not supported; use dropDuplicates");
      default:
        fail(ErrorCode::kUnsupported, "This step is not supported on a stream. Do it within foreachBatch");
    }
  }

  static void checkFilter(const dialect::Plan& step, const Flow& flow) {
    const auto staysAbove = [&](const dialect::ExprPtr& part) {
      return flow.time.reaches(dialect::freeColumns(part));
    };
    if (!flow.groupsByTime || std::ranges::all_of(dialect::conjunctsOf(step.condition), staysAbove)) return;
    fail(ErrorCode::kUnsupported,
         "A filter on the keys of an aggregation with a watermark is not supported; filter before "
         "withWatermark");
  }

  static void checkJoin(const dialect::Plan& step, bool left, bool right) {
    using enum dialect::JoinKind;
    if (left && right)
      fail(ErrorCode::kUnsupported, "A join of two streams is not supported; one side must be static");
    if (step.join == kInner || (step.join != kFull && right == (step.join == kRight))) return;
    failAsSparkDoes("An outer, semi or anti join that keeps the rows of its static side");
  }

  static void checkUnion(const dialect::Plan& step, const std::vector<Flow>& inputs) {
    if (step.set != dialect::SetKind::kUnion || !step.all)
      failAsSparkDoes("INTERSECT, EXCEPT or UNION without ALL");
    if (!std::ranges::all_of(inputs, &Flow::streams)) failAsSparkDoes("A union with a static DataFrame");
    const auto isPlain = [](const Flow& flow) { return !flow.grouped && !flow.time.isWatermarked(); };
    if (std::ranges::all_of(inputs, isPlain)) return;
    if (std::ranges::any_of(inputs, &Flow::grouped))
      fail(ErrorCode::kUnsupported, "A union of an aggregated stream is not supported");
    if (!inputs[0].time.isWatermarked())
      fail(ErrorCode::kUnsupported,
           "withWatermark on one side of a union is not supported; put it after the union");
  }

  Flow pastMark(const dialect::PlanPtr& step, const StreamMark& mark, Flow flow) {
    const dialect::PlanPtr& input = step->inputs[0];
    const std::vector<dialect::Column> named = columnsAmong(*input, dialect::freeColumns(step->condition));
    if (mark.kind == StreamMark::Kind::kWatermark) {
      ++watermarks_;
      survey_.delayMillis = mark.delayMillis;
      flow.time = EventTime(input, named.at(0));
      return flow;
    }
    if (flow.grouped)
      fail(ErrorCode::kUnsupported, "dropDuplicates after an aggregation of a stream is not supported");
    StatefulStep stateful{.step = step, .kept = named};
    if (const auto time = flow.time.among(input->output)) stateful.time = microsOfEvent(*time);
    if (mark.kind == StreamMark::Kind::kDropWithinWatermark) {
      if (!stateful.time)
        fail(ErrorCode::kAnalysis, "dropDuplicatesWithinWatermark needs withWatermark, and its column");
      const Type& micros = stateful.time->type;
      stateful.expiry = dialect::operation(
          dialect::Op::kAdd,
          {stateful.time, dialect::literal(Value::ofInt(survey_.delayMillis * 1000), micros)}, micros);
    } else if (flow.time.among(named)) {
      stateful.expiry = stateful.time;
    } else if (stateful.time) {
      flow.needsTime = true;
    }
    add(std::move(stateful), flow, flow.time.isWatermarked());
    return flow;
  }

  Flow pastFunction(const dialect::PlanPtr& step, Flow flow) {
    if (flow.grouped) failAsSparkDoes("A function with state after an aggregation");
    const std::vector<dialect::Column>& input = step->inputs[0]->output;
    StatefulStep stateful{.step = step, .isWatermarked = flow.time.isWatermarked()};
    if (step->batch->state->clock == dialect::BatchCall::State::Clock::kEventTime) {
      const auto time = flow.time.among({input.begin() + step->batch->keys, input.end()});
      if (!time) fail(ErrorCode::kAnalysis, "Timeouts by the event time need withWatermark, and its column");
      stateful.time = microsOfEvent(*time);
    }
    if (stateful.isWatermarked && !flow.measured && !flow.time.measured()) {
      fail(ErrorCode::kUnsupported,
           "A join, union, explode or WITH between withWatermark and a function with state is not supported");
    }
    add(std::move(stateful), flow, flow.time.isWatermarked());
    return {.streams = true};
  }

  void addAggregation(const dialect::PlanPtr& step, Flow& flow) {
    if (flow.grouped) fail(ErrorCode::kUnsupported, "A second aggregation of a stream is not supported");
    std::set<dialect::ColumnId> read(step->keys.begin(), step->keys.end());
    const std::optional<dialect::Column> time =
        mode_ == OutputMode::kComplete ? std::nullopt : flow.time.among(columnsAmong(*step->inputs[0], read));
    for (dialect::Call call : step->calls) {
      if (call.distinct) failAsSparkDoes("An aggregate with DISTINCT");
      dialect::forEachExpr(call, [&](dialect::ExprPtr& expr) {
        if (!dialect::isDeterministic(expr) || dialect::hasSubquery(expr))
          fail(ErrorCode::kUnsupported,
               "A random value or a subquery in an aggregate of a stream is not supported");
        read.merge(dialect::freeColumns(expr));
      });
    }
    if (mode_ == OutputMode::kAppend && !time) {
      fail(ErrorCode::kAnalysis,
           "Append output mode not supported when there are streaming aggregations without watermark. Group "
           "by a "
           "window of the column of withWatermark, or use the mode complete or update");
    }
    if (time && !step->groupingSets.empty())
      fail(ErrorCode::kUnsupported, "rollup and cube by the event time of a stream are not supported");
    requireTimeRead(flow, read);
    flow.needsTime = false;
    flow.grouped = true;
    flow.groupsByTime = time && !flow.measured;
    const dialect::ExprPtr micros = time ? microsOfEvent(*time) : nullptr;
    add({step, columnsAmong(*step->inputs[0], read), micros, micros}, flow,
        mode_ != OutputMode::kComplete && flow.time.isWatermarked());
  }

  void add(StatefulStep stateful, Flow& flow, bool watches) {
    stateful.within = within_;
    if (watches && !flow.measured) {
      if (stateful.time && (!flow.time.measured() || survey_.eventTimes)) {
        fail(ErrorCode::kUnsupported,
             "A join, union, explode, WITH or branch between withWatermark and a stateful step is not "
             "supported; "
             "put withWatermark right before the aggregation or dropDuplicates");
      }
      flow.measured = flow.time.measured() && !survey_.eventTimes;
      if (flow.measured) {
        survey_.eventTimes = flow.time.measured();
        survey_.eventTimesWithin = within_;
      }
    }
    survey_.steps.push_back(std::move(stateful));
  }

  static void requireTimeRead(const Flow& flow, const std::set<dialect::ColumnId>& read) {
    if (!flow.needsTime || flow.time.reaches(read)) return;
    fail(ErrorCode::kUnsupported,
         "dropDuplicates with a watermark whose column is neither a key nor used later is not supported; use "
         "dropDuplicatesWithinWatermark");
  }

  OutputMode mode_;
  Survey survey_;
  int watermarks_ = 0;
  std::map<const dialect::Plan*, Flow> flows_;
  std::map<dialect::ColumnId, dialect::PlanPtr> definitions_;  // of WITH
  std::vector<dialect::PlanPtr> within_;
};

}  // namespace

OutputMode outputModeOf(const std::string& name) {
  if (name.empty()) return OutputMode::kAppend;
  const auto* found = std::ranges::find_if(kOutputModeNames, std::bind_front(equalsIgnoreCase, name));
  if (found == kOutputModeNames.end())
    fail(ErrorCode::kInvalidArgument, "The output mode must be append, complete or update, not '{}'", name);
  return static_cast<OutputMode>(found - kOutputModeNames.begin());
}

std::string_view nameOfMode(OutputMode mode) { return kOutputModeNames.at(static_cast<size_t>(mode)); }

Survey surveyOf(const dialect::PlanPtr& plan, OutputMode mode) { return Surveyor(mode).of(plan); }

}  // namespace sandur::session::streaming
