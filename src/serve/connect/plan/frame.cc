#include "serve/connect/plan/frame.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/analyze/input_files.h"
#include "dialect/analyze/queries.h"
#include "engine/catalog/deferred_relation.h"
#include "serve/connect/plan/nullability.h"
#include "serve/connect/plan/window_order.h"

namespace sandur::connect {
namespace {

// It begins with a character that no name holds.
std::string handleOf(int64_t id) { return fmt::format("{}{}", '\0', id); }

sql::Name qualifierOf(const dialect::ScopeColumn& column) {
  sql::Name qualifier{handleOf(column.id)};
  qualifier.insert(qualifier.end(), column.qualifier.begin(), column.qualifier.end());
  return qualifier;
}

class InputTables final : public dialect::TableResolver {
 public:
  InputTables(session::StatementContext& context, std::vector<const Frame*> inputs)
      : analysis_(context.analysis()),
        others_(*std::exchange(analysis_.tables, this)),
        inputs_(std::move(inputs)) {
    analysis_.functions.modes.groupsByOrdinal = true;  // that is how a step names its keys
  }

  const dialect::AnalysisContext& analysis() const { return analysis_; }

  dialect::ResolvedTable resolve(const dialect::TableRequest& request) override {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (request.ref.name == sql::Name{handleOf(i)})
        return {dialect::Source{inputs_[i]->plan, scopeOf(*inputs_[i])}};
    }
    return others_.resolve(request);
  }

 private:
  dialect::AnalysisContext analysis_;
  dialect::TableResolver& others_;
  std::vector<const Frame*> inputs_;
};

bool holds(const auto& columns, dialect::ColumnId id) {
  return std::ranges::find(columns, id, &dialect::Column::id) != columns.end();
}

// However many casts a column or an alias goes through, it keeps its name.
sql::ExprPtr namedThroughCasts(const sql::ExprPtr& item) {
  using Kind = sql::Expr::Kind;
  const sql::Expr* inner = item.get();
  int casts = 0;
  for (; inner->kind == Kind::kCast || inner->kind == Kind::kTryCast; ++casts) inner = inner->args[0].get();
  const bool named = (casts > 0 && inner->kind == Kind::kAlias) || (casts > 1 && inner->kind == Kind::kName);
  return named ? sql::makeAlias(item, inner->name.back()) : item;
}

bool mentions(const sql::Expr& expr, const std::string& handle) {
  return (!expr.name.empty() && expr.name[0] == handle) ||
         std::ranges::any_of(expr.args, [&](const sql::ExprPtr& arg) { return mentions(*arg, handle); });
}

// The key of one side of a join on names can be taken from its DataFrame even after a projection. Nothing
// unless an item does.
std::optional<Frame> withMentionedKeys(const Frame& input, const std::vector<sql::ExprPtr>& items) {
  std::optional<Frame> wider;
  for (const dialect::ScopeColumn& column : input.dropped) {
    const auto needs = [&](const sql::ExprPtr& item) { return mentions(*item, handleOf(column.id)); };
    if (!column.joinKey || std::ranges::none_of(items, needs)) continue;
    if (!wider) wider = input;
    wider->columns.push_back(column);
  }
  return wider;
}

// Gives the columns that a projection only passes on their old ids back, and lets the others ride along.
// In a long loop, those that were dropped long ago go.
void keepIdentities(const Frame& input, Frame& frame) {
  constexpr size_t kMostDropped = 1000;
  constexpr int kMostShadowed = 24;
  int shadowed = 0;
  const dialect::PlanPtr below = frame.plan->inputs[0];
  std::vector<dialect::ExprPtr> exprs = frame.plan->exprs;
  for (size_t i = 0; i < exprs.size(); ++i) {
    dialect::ScopeColumn& column = frame.columns[i];
    if (exprs[i]->kind == dialect::Expr::Kind::kLiteral && !exprs[i]->value.isNull())
      frame.neverNull.insert(column.id);
    if (exprs[i]->kind != dialect::Expr::Kind::kColumn) continue;
    const auto source = std::ranges::find(input.columns, exprs[i]->column, &dialect::Column::id);
    if (source == input.columns.end()) continue;
    if (equalsIgnoreCase(source->name, column.name) && !holds(frame.columns, source->id)) {
      column.id = source->id;
      column.qualifier = source->qualifier;
      column.repeated = source->repeated;
    } else if (input.neverNull.contains(source->id)) {
      frame.neverNull.insert(column.id);
    }
  }
  std::vector<dialect::Column> output(frame.columns.begin(), frame.columns.end());
  for (const Columns* columns : {&input.columns, &input.dropped}) {
    for (dialect::ScopeColumn column : *columns) {
      if (columns == &input.dropped && frame.dropped.size() >= kMostDropped) break;
      if (holds(output, column.id) || !holds(below->output, column.id)) continue;
      // The nearest of several with one name is the one that the name means.
      const auto sameName = [&](const auto& other) { return equalsIgnoreCase(other.name, column.name); };
      if (std::ranges::any_of(frame.dropped, sameName)) column.name = handleOf(column.id);
      if (column.name.starts_with('\0') && ++shadowed > kMostShadowed && columns == &input.dropped) continue;
      column.hidden = true;
      output.push_back(column);
      exprs.push_back(dialect::columnRef(column));
      frame.dropped.push_back(std::move(column));
    }
  }
  frame.plan = dialect::project(below, std::move(output), std::move(exprs));
}

}  // namespace

Columns Frame::visible() const {
  Columns shown = columns;
  std::erase_if(shown, [](const auto& column) { return column.hidden; });
  return shown;
}

std::vector<dialect::Column> Frame::carried() const {
  std::vector<dialect::Column> all(columns.begin(), columns.end());
  all.insert(all.end(), dropped.begin(), dropped.end());
  return all;
}

dialect::PlanPtr Frame::rows() const {
  const Columns shown = visible();
  return dialect::keep(plan, {shown.begin(), shown.end()});
}

Type Frame::schema() const {
  std::vector<Field> fields;
  for (const auto& column : visible()) {
    fields.push_back({.name = column.name,
                      .type = column.type,
                      .required = neverNull.contains(column.id),
                      .doc = column.doc,
                      .metadata = column.metadata});
  }
  return Type::structOf(std::move(fields));
}

dialect::ScopeColumn Frame::column(const std::string& name) const {
  return dialect::requireColumn(columns, {name}, {});
}

Frame frameOf(dialect::Source source) {
  Frame frame{std::move(source.plan), std::move(source.columns)};
  if (frame.plan->kind == dialect::Plan::Kind::kRange) frame.neverNull.insert(frame.plan->output[0].id);
  for (size_t i = 0; frame.plan->relation && i < frame.plan->relation->columns.size(); ++i) {
    if (frame.plan->relation->columns[i].required) frame.neverNull.insert(frame.plan->output[i].id);
  }
  return frame;
}

Frame frameOf(dialect::PlanPtr plan) { return frameOf(dialect::sourceOf(std::move(plan))); }

Frame movedTo(Frame frame, dialect::PlanPtr plan) {
  std::map<dialect::ColumnId, dialect::ColumnId> ids;
  std::set<dialect::ColumnId> neverNull;
  auto next = plan->output.begin();
  for (Columns* columns : {&frame.columns, &frame.dropped}) {
    for (dialect::ScopeColumn& column : *columns) {
      const dialect::ColumnId id = next++->id;
      if (frame.neverNull.contains(column.id)) neverNull.insert(id);
      ids[std::exchange(column.id, id)] = id;
    }
  }
  for (Frame::Origin& origin : frame.origins) {
    Columns columns = *origin.columns;
    for (dialect::ScopeColumn& column : columns) {
      if (ids.contains(column.id)) column.id = ids.at(column.id);
    }
    origin.columns = std::make_shared<const Columns>(std::move(columns));
  }
  frame.plan = std::move(plan);
  frame.neverNull = std::move(neverNull);
  frame.partitions = {};
  return frame;
}

dialect::PlanPtr noRowsOf(std::vector<dialect::Column> columns) {
  return std::make_shared<const dialect::Plan>(
      dialect::Plan{.kind = dialect::Plan::Kind::kValues, .output = std::move(columns)});
}

dialect::RelationPtr storedLater(session::StatementContext& context, dialect::PlanPtr plan) {
  auto relation = std::make_shared<engine::DeferredRelation>();
  relation->columns = dialect::outputFields(*plan);
  relation->store = [&engine = context.session.engine, plan = std::move(plan)] {
    return engine.materialize(plan);
  };
  return relation;
}

Columns scopeOf(const Frame& frame, bool withDropped) {
  Columns columns = frame.columns;
  if (withDropped) columns.insert(columns.end(), frame.dropped.begin(), frame.dropped.end());
  for (dialect::ScopeColumn& column : columns) column.qualifier = qualifierOf(column);
  return columns;
}

sql::ExprPtr reference(const dialect::ScopeColumn& column, const sql::Name& fields) {
  sql::Name name = qualifierOf(column);
  name.push_back(column.name);
  name.insert(name.end(), fields.begin(), fields.end());
  return sql::makeName(std::move(name));
}

sql::ExprPtr item(const dialect::ScopeColumn& column) { return sql::makeStar(qualifierOf(column)); }

sql::RelationPtr inputRelation(size_t number) {
  return sql::makeRelation({.node = sql::TableRef{.name = {handleOf(number)}}});
}

Frame select(session::StatementContext& context, const Frame& input, std::vector<sql::ExprPtr> items,
             std::optional<sql::GroupBy> groupBy) {
  const bool addsNulls = groupBy && !groupBy->sets.empty();
  const Frame::Partitions partitions = groupBy ? Frame::Partitions{} : input.partitions;
  std::ranges::transform(items, items.begin(), namedThroughCasts);
  const std::optional<Frame> wider = withMentionedKeys(input, items);
  InputTables tables(context, {wider ? &*wider : &input});
  const sql::Query query{
      .body = sql::Select{.items = items, .from = inputRelation(), .groupBy = std::move(groupBy)}};
  Frame frame =
      frameOf(items.empty() ? dialect::keep(input.plan, {}) : dialect::analyze(query, tables.analysis()));
  frame.origins = input.origins;
  frame.partitions = partitions;
  for (const dialect::Column& column : input.carried()) {
    if (input.neverNull.contains(column.id)) frame.neverNull.insert(column.id);
  }
  if (frame.plan->kind == dialect::Plan::Kind::kProject) keepIdentities(input, frame);
  if (addsNulls) frame.neverNull.clear();
  const Columns scope = addsNulls || input.neverNull.empty() ? Columns{} : scopeOf(input);
  // Past the last star or generator, items and columns pair up from the end.
  for (size_t i = 1; i <= items.size(); ++i) {
    const sql::Expr& item = *items[items.size() - i];
    const sql::Expr& value = item.kind == sql::Expr::Kind::kAlias ? *item.args[0] : item;
    const bool isStar = value.kind == sql::Expr::Kind::kStar;
    if (isStar && !value.name.empty() && value.name[0].starts_with('\0')) continue;  // of one column
    if (isStar || dialect::isGenerator(value)) break;
    if (isNeverNull(value, scope, input.neverNull))
      frame.neverNull.insert(frame.columns[frame.columns.size() - i].id);
  }
  return frame;
}

Frame relate(session::StatementContext& context, const sql::Relation& relation,
             const std::vector<const Frame*>& inputs) {
  InputTables tables(context, inputs);
  Frame frame = frameOf(dialect::analyzeRelation(relation, tables.analysis()));
  for (dialect::ScopeColumn& column : frame.columns) {
    if (!column.qualifier.empty() && column.qualifier[0].starts_with('\0'))
      column.qualifier.erase(column.qualifier.begin());
  }
  for (const Frame* input : inputs)
    frame.origins.insert(frame.origins.end(), input->origins.begin(), input->origins.end());
  return frame;
}

Frame where(session::StatementContext& context, Frame input, const sql::Expr& condition) {
  Columns scope = scopeOf(input, true);
  dialect::addInputFiles(input.plan, scope, {std::make_shared<const sql::Expr>(condition)});
  input.plan = dialect::filter(input.plan, dialect::analyzeCondition(condition, scope, context.analysis()));
  return input;
}

Frame renamed(session::StatementContext& context, const Frame& input, const std::vector<std::string>& names) {
  const Columns columns = input.visible();
  if (columns.size() != names.size())
    fail(ErrorCode::kAnalysis, "{} names were given for {} columns", names.size(), columns.size());
  Frame distinct = input;
  for (dialect::ScopeColumn& column : distinct.columns) column.repeated = false;
  std::vector<sql::ExprPtr> items;
  for (const auto& column : columns) items.push_back(sql::makeAlias(reference(column), names[items.size()]));
  return select(context, distinct, std::move(items));
}

std::vector<Value::Items> collect(session::StatementContext& context, const Frame& frame,
                                  std::optional<int64_t> most) {
  const dialect::PlanPtr rows = inOrderOfLastWindow(frame.rows());
  return context.session.engine.collect(most ? dialect::limit(rows, most) : rows);
}

}  // namespace sandur::connect
