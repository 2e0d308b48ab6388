#include "serve/connect/plan/long_plans.h"

#include <algorithm>
#include <unordered_map>

#include "dialect/batch_calls.h"
#include "dialect/row_order.h"
#include "dialect/walk.h"
#include "serve/connect/plan/nullability.h"

namespace sandur::connect {
namespace {

using Run = std::vector<const proto::Relation*>;  // from the first step to the last

constexpr size_t kShortestRun = 64;
constexpr int kMostLevels = 200;
constexpr int kMostLaterLevels = 64;      // once rows are stored anyway
constexpr size_t kColumnsOfALevel = 300;  // the engine takes some 25 kB for each column of each level
constexpr size_t kMostPlannedColumns = 1'000'000;
constexpr size_t kMostMergedNodes = 64;
constexpr size_t kMostRepeatedNodes = 12;  // for a new column, beside which its sources are computed too
constexpr size_t kWidestCopiedOrigin = 256;
constexpr size_t kMostUnionInputs = 512;

// The same columns, hidden ones too, read from rows that are stored when they are first needed.
dialect::PlanPtr viaStoredRows(session::StatementContext& context, dialect::PlanPtr plan) {
  const dialect::ExprPtr position = dialect::isSorted(*plan) ? dialect::numberRows(plan, {}) : nullptr;
  std::vector<dialect::Column> stored = plan->output;
  for (dialect::Column& column : stored) column.hidden = false;
  dialect::Plan scan = *dialect::scan(storedLater(context, dialect::keep(plan, std::move(stored))));
  scan.output = plan->output;
  const auto rows = std::make_shared<const dialect::Plan>(std::move(scan));
  return position ? dialect::sort(rows, {{position}}) : rows;
}

// Such a step costs the engine nothing.
bool onlyRenames(const dialect::Plan& plan, const dialect::PlanPtr& input) {
  return plan.kind == dialect::Plan::Kind::kProject && plan.inputs[0] == input &&
         std::ranges::all_of(plan.exprs,
                             [](const auto& expr) { return expr->kind == dialect::Expr::Kind::kColumn; });
}

// False for an expression that needs more than the columns that it names.
bool collectNames(const sql::Expr& expr, std::set<std::string>& names) {
  using enum sql::Expr::Kind;
  if (expr.kind == kStar || expr.query || expr.window) return false;
  if (expr.kind == kCall && expr.name[0].starts_with("input_file")) return false;
  for (const std::string& part : expr.kind == kName ? expr.name : sql::Name{}) names.insert(toLower(part));
  return std::ranges::all_of(expr.args, [&](const sql::ExprPtr& arg) { return collectNames(*arg, names); });
}

// Whether it is the same wherever, and however often, it is computed.
bool isMovable(const dialect::ExprPtr& expr) {
  using enum dialect::Expr::Kind;
  constexpr std::array kPlain{kLiteral, kColumn, kOperation, kKernel, kComposition, kStruct, kField, kCast};
  return !dialect::hasBatchCall(expr) && !dialect::anyNode(expr, [&](const dialect::Expr& node) {
    return !node.deterministic || std::ranges::count(kPlain, node.kind) == 0;
  });
}

// Takes the number of nodes, each use counted, off `room`.
bool fitsIn(const dialect::Expr& expr, size_t& room) {
  if (room == 0) return false;
  --room;
  return std::ranges::all_of(expr.args, [&](const dialect::ExprPtr& arg) { return fitsIn(*arg, room); });
}

// Merges withColumn steps into few projections, at a cost that does not grow with the number of columns.
class ColumnRun {
 public:
  ColumnRun(const Planner& planner, Frame input) : planner_(planner), frame_(std::move(input)) {}

  Frame plan(const Run& run) && {
    for (const proto::Relation* step : run) {
      // The first step puts hidden columns aside.
      const bool merged = step != run.front() && merge(step->with_columns());
      if (!merged) {
        flush();
        frame_ = withColumns(planner_, step->with_columns(), frame_);
        places_.clear();
        for (const auto& column : frame_.columns) places_.emplace(toLower(column.name), places_.size());
      }
      std::erase_if(frame_.origins,
                    [&](const auto& origin) { return origin.columns.get() == &frame_.columns; });
      if (step == run.back()) break;
      if (!merged) {
        finishStep(planner_, *step, frame_);
      } else if (frame_.columns.size() <= kWidestCopiedOrigin) {
        addOrigin(frame_, *step, std::make_shared<const Columns>(frame_.columns));
      } else {
        // Only for the next step.
        addOrigin(frame_, *step, {std::shared_ptr<void>(), &frame_.columns});
      }
    }
    flush();
    return std::move(frame_);
  }

 private:
  bool merge(const proto::WithColumns& with) {
    if (with.aliases_size() != 1 || with.aliases(0).has_metadata() ||
        with.aliases(0).expr().alias().has_metadata())
      return false;
    const sql::ExprPtr alias = Translator(planner_, &frame_).alias(with.aliases(0));
    const std::string key = toLower(alias->name[0]);
    std::set<std::string> names;
    if (alias->name.size() != 1 || places_.count(key) > 1 || !collectNames(*alias, names)) return false;
    Frame read;
    for (const std::string& name : names) {
      for (auto [place, end] = places_.equal_range(name); place != end; ++place)
        read.columns.push_back(frame_.columns[place->second]);
    }
    const Columns scope = scopeOf(read);
    dialect::ExprPtr value;
    try {
      value = dialect::analyzeExpression(*alias->args[0], scope, planner_.context.analysis());
    } catch (const Error&) {
      return false;  // a generator, or a fault that the ordinary way reports
    }
    if (!isMovable(value)) return false;

    dialect::ScopeColumn column{{dialect::newColumnId(), alias->name[0], value->type}};
    dialect::inheritNotes(column, *value, read.columns);
    if (isNeverNull(*alias, scope, frame_.neverNull)) frame_.neverNull.insert(column.id);
    const dialect::ExprPtr inlined = dialect::replaceNodes(value, [&](const dialect::ExprPtr& node) {
      const auto found = node->kind == dialect::Expr::Kind::kColumn ? open_.find(node->column) : open_.end();
      return found == open_.end() ? nullptr : found->second;
    });
    if (size_t room = places_.contains(key) ? kMostMergedNodes : kMostRepeatedNodes;
        inlined == value || fitsIn(*inlined, room)) {
      value = inlined;
    } else {
      flush();
    }
    open_[column.id] = std::move(value);
    if (const auto place = places_.find(key); place != places_.end()) {
      frame_.columns[place->second] = std::move(column);
    } else {
      places_.emplace(key, frame_.columns.size());
      frame_.columns.push_back(std::move(column));
    }
    return true;
  }

  void flush() {
    if (open_.empty()) return;
    std::vector<dialect::Column> output = frame_.carried();
    std::vector<dialect::ExprPtr> values;
    for (const dialect::Column& column : output)
      values.push_back(open_.contains(column.id) ? open_.at(column.id) : dialect::columnRef(column));
    frame_.plan = dialect::project(frame_.plan, std::move(output), std::move(values));
    open_.clear();
    addLevel(planner_, frame_);
  }

  const Planner& planner_;
  Frame frame_;
  std::unordered_map<dialect::ColumnId, dialect::ExprPtr>
      open_;                                             // the columns that the plan does not have yet
  std::unordered_multimap<std::string, size_t> places_;  // by lower-case name
};

bool areAlike(const Columns& a, const Columns& b, bool byName) {
  return std::ranges::equal(a, b, [&](const auto& x, const auto& y) {
    return sameShape(x.type, y.type) && (!byName || x.name == y.name);
  });
}

dialect::PlanPtr unionOfMany(session::StatementContext& context, std::vector<dialect::PlanPtr> parts,
                             const Columns& columns) {
  if (parts.size() > kMostUnionInputs) {
    std::vector<dialect::PlanPtr> groups;
    for (auto first = parts.begin(); first != parts.end();) {
      const auto end = first + std::min<ptrdiff_t>(kMostUnionInputs / 4, parts.end() - first);
      groups.push_back(dialect::scan(storedLater(context, dialect::unionAll({first, end}))));
      first = end;
    }
    return unionOfMany(context, std::move(groups), columns);
  }
  const dialect::PlanPtr rows = dialect::unionAll(std::move(parts));
  std::vector<dialect::ExprPtr> values;
  for (const dialect::Column& column : rows->output) values.push_back(dialect::columnRef(column));
  return dialect::project(rows, {columns.begin(), columns.end()}, std::move(values));
}

// One union of many inputs, for as long as the columns stay the same.
Frame planUnionRun(const Planner& planner, const Run& run) {
  session::StatementContext& context = planner.context;
  Frame frame = planner.plan(run.front()->set_op().left_input());
  std::vector<dialect::PlanPtr> parts;
  for (const proto::Relation* step : run) {
    const proto::SetOperation& operation = step->set_op();
    const Frame next = planner.plan(operation.right_input());
    Frame alone;
    if (!parts.empty()) {
      frame.plan = noRowsOf(frame.carried());
      alone = combine(context, operation, frame, next);
    }
    if (!parts.empty() && areAlike(frame.columns, alone.columns, true)) {
      parts.push_back(areAlike(frame.columns, next.visible(), operation.by_name()) ? next.rows()
                                                                                   : alone.rows());
      frame.neverNull = alone.neverNull;
    } else {
      if (!parts.empty()) frame.plan = unionOfMany(context, std::move(parts), frame.columns);
      frame = combine(context, operation, frame, next);
      addLevel(planner, frame);
      parts = {frame.rows()};
    }
    if (step != run.back()) addOrigin(frame, *step, std::make_shared<const Columns>(frame.columns));
  }
  frame.plan = unionOfMany(context, std::move(parts), frame.columns);
  return frame;
}

const proto::Relation* inputInRun(const proto::Relation& step) {
  if (step.has_with_columns()) return &step.with_columns().input();
  const bool adds =
      step.set_op().set_op_type() == proto::SetOperation::SET_OP_TYPE_UNION && step.set_op().is_all();
  return adds ? &step.set_op().left_input() : nullptr;
}

}  // namespace

std::optional<Frame> planLongRun(const Planner& planner, const proto::Relation& last) {
  // A stream looks through its whole plan, and so must find no stored rows in it.
  if (!planner.readsCached) return std::nullopt;
  Run run;
  for (const proto::Relation* step = &last; step->rel_type_case() == last.rel_type_case();
       step = inputInRun(*step)) {
    if (inputInRun(*step) == nullptr || (step != &last && planner.state.cached.has(*step))) break;
    run.push_back(step);
  }
  if (run.size() < kShortestRun) return std::nullopt;
  std::ranges::reverse(run);
  if (last.has_set_op()) return planUnionRun(planner, run);
  return ColumnRun(planner, planner.plan(run.front()->with_columns().input())).plan(run);
}

void addLevel(const Planner& planner, Frame& frame) {
  auto& statement = planner.state.statement;
  planner.context.session.engine.checkInterrupt();
  statement.plannedColumns += frame.plan->output.size();
  if (statement.plannedColumns > kMostPlannedColumns) {
    fail(ErrorCode::kLimit,
         "The steps of a DataFrame may have {} columns in all; add the columns with one select() or "
         "withColumns(), or call localCheckpoint() on the way",
         kMostPlannedColumns);
  }
  const dialect::PlanPtr before = std::exchange(statement.lastPlan, frame.plan);
  if (frame.plan == before || onlyRenames(*frame.plan, before)) return;
  statement.levels += static_cast<int>(1 + frame.plan->output.size() / kColumnsOfALevel);
  if (statement.levels < kMostLevels || !planner.readsCached || statement.readsStream ||
      frame.plan->output.empty())
    return;
  statement.levels = 0;
  // Stored rows do not say which file they came from.
  const std::string request = statement.path.front()->SerializeAsString();
  if (request.find("input_file_") != std::string::npos || request.find("_metadata") != std::string::npos)
    return;
  statement.lastPlan = frame.plan = viaStoredRows(planner.context, frame.plan);
  statement.levels = kMostLevels - kMostLaterLevels;
  statement.seeder = {};  // it would keep the rows of all parts
}

}  // namespace sandur::connect
