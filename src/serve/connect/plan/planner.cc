#include "serve/connect/plan/planner.h"

#include <algorithm>

#include "serve/connect/delta/delta_connect.h"
#include "serve/connect/plan/folded_steps.h"
#include "serve/connect/plan/long_plans.h"
#include "serve/connect/python/data_sources.h"
#include "session/cache.h"
#include "session/names/catalogs.h"

namespace sandur::connect {
namespace {

using Relation = proto::Relation;

Frame planSource(const Planner& planner, const Relation& node) {
  if (std::optional<Frame> frame = planPythonRead(planner, node.read())) return std::move(*frame);
  bool refreshed = false;
  for (const std::string& path : node.read().data_source().paths()) {
    const std::string location = planner.context.session.locate(path);
    planner.context.session.cache().noteSource(location);
    refreshed |= planner.state.cached.isRenewing(location);
  }
  if (!refreshed) return planRead(planner.context, planner.state.reads, node);
  FileReads anew;
  Frame frame = planRead(planner.context, anew, node);
  for (auto& [key, files] : anew) planner.state.reads[key] = std::move(files);
  return frame;
}

// A client sends a step with the same plan id each time, so that fixes its random values.
int64_t seedOfStep(const Planner& planner, const Relation& step) {
  return step.common().has_plan_id() ? planner.state.salt ^ step.common().plan_id() : randomId();
}

Frame planNode(const Planner& planner, const Relation& node) {
  if (std::optional<Frame> run = planLongRun(planner, node)) return std::move(*run);
  switch (node.rel_type_case()) {
    case Relation::kRead:
      return node.read().is_streaming() ? planStream(planner, node.read()) : planSource(planner, node);
    case Relation::kWithWatermark: return planStep(planner, node.with_watermark());
    case Relation::kLocalRelation: return planStep(planner, node.local_relation());
    case Relation::kCachedLocalRelation: return planStep(planner, node.cached_local_relation());
    case Relation::kChunkedCachedLocalRelation:
      return planStep(planner, node.chunked_cached_local_relation());
    case Relation::kParse: return planStep(planner, node.parse());
    case Relation::kRange: return planStep(planner, node.range());
    case Relation::kSql: return planStep(planner, node.sql());
    case Relation::kWithRelations: return planStep(planner, node.with_relations());
    case Relation::kProject: return planStep(planner, node.project());
    case Relation::kWithColumns: return planStep(planner, node.with_columns());
    case Relation::kWithColumnsRenamed: return planStep(planner, node.with_columns_renamed());
    case Relation::kToDf: return planStep(planner, node.to_df());
    case Relation::kToSchema: return planStep(planner, node.to_schema());
    case Relation::kDrop: return planStep(planner, node.drop());
    case Relation::kSubqueryAlias: return planStep(planner, node.subquery_alias());
    case Relation::kFilter: return planStep(planner, node.filter());
    case Relation::kSort: return planStep(planner, node.sort());
    case Relation::kLimit: return planStep(planner, node.limit());
    case Relation::kOffset: return planStep(planner, node.offset());
    case Relation::kTail: return planStep(planner, node.tail());
    case Relation::kDeduplicate: return planStep(planner, node.deduplicate());
    case Relation::kJoin: return planStep(planner, node.join());
    case Relation::kSetOp: return planStep(planner, node.set_op());
    case Relation::kAggregate: return planStep(planner, node.aggregate());
    case Relation::kUnpivot: return planStep(planner, node.unpivot());
    case Relation::kMapPartitions: return planStep(planner, node.map_partitions());
    case Relation::kGroupMap: return planStep(planner, node.group_map());
    case Relation::kApplyInPandasWithState: return planStep(planner, node.apply_in_pandas_with_state());
    case Relation::kCoGroupMap: return planStep(planner, node.co_group_map());
    case Relation::kCommonInlineUserDefinedTableFunction:
      return planStep(planner, node.common_inline_user_defined_table_function());
    case Relation::kLateralJoin: return planStep(planner, node.lateral_join());
    case Relation::kUnresolvedTableValuedFunction:
      return planStep(planner, node.unresolved_table_valued_function());
    case Relation::kTranspose: return planStep(planner, node.transpose());
    case Relation::kFillNa: return planStep(planner, node.fill_na());
    case Relation::kDropNa: return planStep(planner, node.drop_na());
    case Relation::kReplace: return planStep(planner, node.replace());
    case Relation::kDescribe: return planStep(planner, node.describe());
    case Relation::kSummary: return planStep(planner, node.summary());
    case Relation::kCov: return planStep(planner, node.cov());
    case Relation::kCorr: return planStep(planner, node.corr());
    case Relation::kShowString: return planStep(planner, node.show_string());
    case Relation::kHtmlString: return planStep(planner, node.html_string());
    case Relation::kCatalog: return planStep(planner, node.catalog());
    case Relation::kExtension: return planExtension(planner, node.extension());
    case Relation::kSample: return planStep(planner, node.sample(), seedOfStep(planner, node));
    case Relation::kSampleBy: return planStep(planner, node.sample_by(), seedOfStep(planner, node));
    case Relation::kCrosstab: return planStep(planner, node.crosstab());
    case Relation::kApproxQuantile: return planStep(planner, node.approx_quantile());
    case Relation::kFreqItems: return planStep(planner, node.freq_items());
    case Relation::kCollectMetrics: return planStep(planner, node.collect_metrics());
    case Relation::kCachedRemoteRelation:
      return readCheckpoint(planner.context, planner.state.held.find(node).get());
    case Relation::kRepartition: return planStep(planner, node.repartition());
    case Relation::kRepartitionByExpression: return planStep(planner, node.repartition_by_expression());
    case Relation::kHint: return planner.plan(node.hint().input());
    default: failUnsupported(node, node.rel_type_case());
  }
}

// As in Spark, a step that names a column which the cached rows lack reads their source instead. And a filter
// or a sort can name one that was left out before dropDuplicates.
Frame planWithAllColumns(const Planner& planner, const Relation& node) {
  auto& statement = planner.state.statement;
  const int cachedReads = statement.cachedReads;
  const int narrowed = statement.narrowedDistincts;
  try {
    return planNode(planner, node);
  } catch (const Error& error) {
    const bool lostCached = statement.cachedReads > cachedReads && !node.has_sql();
    const bool lostDropped = statement.narrowedDistincts > narrowed && (node.has_filter() || node.has_sort());
    if (std::exchange(statement.failed, true) || error.code() != ErrorCode::kAnalysis ||
        (!lostCached && !lostDropped))
      throw;
    Frame frame = planNode({planner.context, planner.state, planner.readsCached && !lostCached, true}, node);
    statement.failed = false;
    return frame;
  }
}

Frame planAnew(const Planner& planner, const Relation& relation) {
  auto& statement = planner.state.statement;
  if (std::ssize(statement.path) > kMostStepsDeep + 1) {
    fail(ErrorCode::kLimit, "A DataFrame may have {} steps in a row, those of its views included",
         kMostStepsDeep);
  }
  statement.path.push_back(&relation);
  const auto leave = [beside = std::exchange(statement.levels, 0)](PlannerState* state) {
    state->statement.path.pop_back();
    state->statement.levels = std::max(state->statement.levels, beside);
  };
  const std::unique_ptr<PlannerState, decltype(leave)> guard(&planner.state, leave);
  const auto held = planner.state.held.find(relation);
  const auto* names = std::get_if<PinnedNames>(held.get());
  Frame frame = names == nullptr ? planWithAllColumns(planner, relation)
                                 : planPinned(planner.context, *names,
                                              [&] { return planWithAllColumns(planner, relation); });
  finishStep(planner, relation, frame);
  return frame;
}

}  // namespace

void finishStep(const Planner& planner, const Relation& step, Frame& frame) {
  frame.plan = planner.state.statement.seeder.seeded(frame.plan, seedOfStep(planner, step));
  addOrigin(frame, step, std::make_shared<const Columns>(frame.columns));
  addLevel(planner, frame);
}

// Of a long loop's steps, the first and the latest ones stay.
void addOrigin(Frame& frame, const Relation& step, std::shared_ptr<const Columns> columns) {
  constexpr size_t kFirstOrigins = 448;
  constexpr size_t kLatestOrigins = 64;
  for (Frame::Origin& origin : frame.origins) ++origin.depth;
  while (frame.origins.size() >= kFirstOrigins + kLatestOrigins) {
    const int64_t gone = frame.origins[kFirstOrigins].planId;
    std::erase_if(frame.origins, [&](const Frame::Origin& origin) { return origin.planId == gone; });
  }
  if (step.common().has_plan_id()) frame.origins.push_back({step.common().plan_id(), 0, std::move(columns)});
}

Frame Planner::outline(const Relation& relation) const {
  state.statement.outlinesRead = 0;
  Frame frame = plan(relation);
  const std::string id = Holdings::idOf(relation);
  if (!id.empty() && !relation.has_cached_remote_relation() && !state.held.find(relation))
    state.held.keep(id, pinNames(context, frame));
  if (relation.common().has_plan_id()) state.outlines.add(relation.common().plan_id(), frame);
  return frame;
}

void Planner::cache(const Relation& relation, const proto::StorageLevel& level) const {
  state.cached.add(context, relation, level, std::bind_front(planAnew, *this));
}

Frame Planner::plan(const Relation& relation) const {
  // The views of a stream are planned as it is.
  if (readsCached && state.statement.streamSources != nullptr)
    return Planner{context, state, false, keepsDropped}.plan(relation);
  if (isFolded(relation)) return plan(unfolded(relation));  // from within another extension
  if (auto& count = state.statement.outlinesRead;
      count && relation.rel_type_case() == Relation::REL_TYPE_NOT_SET)
    return state.outlines.read(relation.common().plan_id(), (*count)++ == 0);
  auto frame =
      readsCached ? state.cached.read(context, relation, std::bind_front(planAnew, *this)) : std::nullopt;
  if (!frame) return planAnew(*this, relation);
  ++state.statement.cachedReads;
  return std::move(*frame);
}

void PassingViews::add(session::View view) {
  const std::string key = toLower(view.name);
  const auto old = context_.session.views.find(key);
  hidden_.emplace(key, old == context_.session.views.end() ? std::nullopt : std::optional(old->second));
  context_.session.views[key] = std::move(view);
}

PassingViews::~PassingViews() {
  for (auto& [key, old] : hidden_) {
    context_.session.views.erase(key);
    if (old) context_.session.views.emplace(key, std::move(*old));
  }
}

Properties optionsOf(const google::protobuf::Map<std::string, std::string>& options) {
  Properties lowered;
  for (const auto& [key, value] : options) lowered[toLower(key)] = value;
  return lowered;
}

Frame frameOfValue(std::string name, Value value, TypeKind kind) {
  return frameOf(
      dialect::values({{{.name = std::move(name), .type = Type::of(kind)}}, {{std::move(value)}}}));
}

}  // namespace sandur::connect
