#include "serve/connect/plan/frame_views.h"

#include "serve/connect/plan/folded_steps.h"
#include "session/names/resolver.h"
#include "session/views/view_settings.h"
#include "session/views/views.h"
#include "sql/parser.h"

namespace sandur::connect {
namespace {

// All that another session sees of the state of the one that made a global view.
struct SharedInputs {
  std::map<std::string, std::string> uploads;
  std::map<std::string, PinnedNames> pins;
};

// The rows of a view of a DataFrame. If it is shared, another session plans them with its own rights.
struct FrameRows {
  int64_t maker;
  PlannerState* state;  // the maker's, which may be gone
  int64_t salt;
  bool readsCached;
  std::shared_ptr<const proto::Relation> relation;
  std::shared_ptr<const SharedInputs> shared;
  std::vector<std::shared_ptr<const Held>> needed;

  dialect::PlanPtr operator()(session::StatementContext& user) const {
    if (!shared || user.session.id == maker) return Planner{user, *state, readsCached}.plan(*relation).rows();
    PlannerState guest{.artifacts = shared->uploads, .salt = salt};
    for (const auto& [id, names] : shared->pins) guest.held.keep(id, names);
    guest.statement.isOfOtherSession = true;
    return Planner{user, guest}.plan(*relation).rows();
  }
};

// These make views independent of the session, with all that they keep. False or null if one cannot be.
bool makeShareable(session::View& view, const PlannerState& state);

bool makeShareable(std::shared_ptr<const session::Views>& views, const PlannerState& state) {
  if (!views) return true;
  session::Views kept = *views;
  for (auto& [key, view] : kept) {
    if (!makeShareable(view, state)) return false;
  }
  views = std::make_shared<const session::Views>(std::move(kept));
  return true;
}

std::shared_ptr<const SharedInputs> sharedInputsOf(const proto::Relation& relation,
                                                   const PlannerState& state) {
  SharedInputs inputs;
  const std::string bytes = relation.SerializeAsString();
  for (const auto& [name, data] : state.artifacts) {
    if (name.starts_with("cache/") && bytes.find(name.substr(name.find('/') + 1)) != std::string::npos)
      inputs.uploads.emplace(name, data);
  }
  bool isShareable = true;
  const auto addPin = [&](const proto::Relation& step) {
    const std::shared_ptr<const Held> held = state.held.find(step);
    if (!held) return true;
    const auto* names = std::get_if<PinnedNames>(held.get());
    isShareable =
        isShareable && names != nullptr &&
        makeShareable(inputs.pins.try_emplace(Holdings::idOf(step), *names).first->second.views, state);
    return true;
  };
  addPin(relation);
  forEachRelation(relation, addPin);
  return isShareable ? std::make_shared<const SharedInputs>(std::move(inputs)) : nullptr;
}

bool makeShareable(session::View& view, const PlannerState& state) {
  if (auto* planner = std::get_if<session::RowPlanner>(&view.rows)) {
    auto* frame = planner->target<FrameRows>();
    if (frame == nullptr || view.owner != 0) return false;
    if (!frame->shared) frame->shared = sharedInputsOf(*frame->relation, state);
    if (!frame->shared) return false;
  }
  return makeShareable(view.pinned, state);
}

}  // namespace

session::View Planner::viewOf(std::string name, const proto::Relation& relation) const {
  const session::RowPlanner rows = FrameRows{context.session.id,
                                             &state,
                                             state.salt,
                                             readsCached,
                                             std::make_shared<const proto::Relation>(relation),
                                             nullptr,
                                             state.held.neededBy(relation)};
  return {.name = std::move(name), .rows = rows, .home = context.session.catalogs().current()};
}

void createView(const Planner& planner, const proto::CreateDataFrameViewCommand& command) {
  session::StatementContext& context = planner.context;
  const sql::Name name = sql::parseName(command.name());
  if (name.size() != 1)
    fail(ErrorCode::kAnalysis, "TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS"_class,
         "The name of a temporary view has one part, unlike {}", command.name());
  if (!command.is_global() && !command.replace() && context.session.views.contains(toLower(name[0]))) {
    fail(ErrorCode::kAlreadyExists, "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS"_class,
         "the view {} exists already; use createOrReplaceTempView", name[0]);
  }
  session::View view = planner.viewOf(name[0], command.input());
  for (const auto& column : planner.plan(command.input()).visible())
    view.sourceColumns.push_back(column.name);
  view.pinned = std::make_shared<const session::Views>(context.resolver().usedViews());
  if (!command.is_global()) {
    context.session.views[toLower(name[0])] = std::move(view);
    return;
  }
  view.settings = session::viewSettingsOf(context.session.functions());
  const bool isShareable = makeShareable(view, planner.state);
  session::addGlobalView(context.session, std::move(view), command.replace(), isShareable);
}

}  // namespace sandur::connect
