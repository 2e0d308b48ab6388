// How the Resolver finds views, and plans their rows.
#include <algorithm>

#include "base/error.h"
#include "dialect/functions/casts.h"
#include "session/cache.h"
#include "session/commands/table_text.h"
#include "session/dml/store_assignment.h"
#include "session/names/resolver.h"
#include "session/views/global_views.h"
#include "session/views/view_records.h"
#include "session/views/view_settings.h"
#include "session/views/views.h"

namespace sandur::session {
namespace {

constexpr int kMaxViewDepth = 100;

// As in Spark, a view keeps its types by ANSI casts, whatever its settings.
dialect::ExprPtr withTypeOf(const View& view, const Field& field, dialect::ExprPtr value,
                            const dialect::FunctionContext& functions) {
  if (view.evolves() || typeDeclaration(value->type) == typeDeclaration(field.type)) return value;
  if (view.schemaMode == sql::ViewSchemaMode::kBinding && !canUpCast(value->type, field.type)) {
    fail("CANNOT_UP_CAST_DATATYPE"_class,
         "the column {} of the view {} was {} and is now {}; create the view again, or give it another mode "
         "with ALTER VIEW ... WITH SCHEMA",
         field.name, view.name, sqlTypeName(field.type), sqlTypeName(value->type));
  }
  return dialect::castTo(dialect::withAnsi(functions, true), std::move(value), field.type);
}

// The columns that the view had when it was made, although `*` may stand for others by now.
dialect::PlanPtr keepViewColumns(StatementContext& context, const View& view, dialect::PlanPtr rows) {
  if (view.schemaMode == sql::ViewSchemaMode::kEvolution) {
    requireDistinctColumns(view, dialect::outputFields(*rows));
    return rows;
  }
  if (view.sourceColumns.empty()) return rows;
  const dialect::FunctionContext functions = context.analysis().functions;
  std::vector<dialect::Column> unused = rows->output;
  std::erase_if(unused, [](const dialect::Column& column) { return column.hidden; });
  std::vector<dialect::NamedExpr> columns;
  for (const std::string& name : view.sourceColumns) {
    auto found = std::ranges::find(unused, name, &dialect::Column::name);
    if (found == unused.end())
      found = std::ranges::find_if(unused, [&](const auto& c) { return equalsIgnoreCase(c.name, name); });
    if (found == unused.end()) {
      fail("INCOMPATIBLE_VIEW_SCHEMA_CHANGE"_class,
           "the view {} has lost its column {}; create the view again", view.name, name);
    }
    dialect::ExprPtr value = dialect::columnRef(*found);
    if (std::holds_alternative<sql::QueryPtr>(view.rows) && !view.fields.empty())
      value = withTypeOf(view, view.fields.at(columns.size()), std::move(value), functions);
    columns.push_back({name, std::move(value)});
    unused.erase(found);
  }
  return dialect::project(std::move(rows), std::move(columns));
}

bool isSameView(const View& a, const View& b) {
  return a.source == b.source && a.pinned == b.pinned &&
         (!a.source.empty() || equalsIgnoreCase(a.name, b.name));
}

// The lakehouse where the names and paths of the view's query start.
std::string baseOfView(SessionState& session, const View& view) {
  if (!view.isStored()) return session.root;
  if (view.lakehouse.empty()) return view.root;
  std::optional<std::string> root = session.catalogs().lakehouseCalled(view.lakehouse);
  if (root) return std::move(*root);
  fail(ErrorCode::kNotFound,
       "it was made with {0} as the default lakehouse. Attach that with spark.sandur.attach.{0}",
       view.lakehouse);
}

}  // namespace

dialect::PlanPtr rowsOfView(StatementContext& context, const View& view) {
  const auto* query = std::get_if<sql::QueryPtr>(&view.rows);
  return query != nullptr ? dialect::analyze(**query, context.analysis())
                          : std::get<RowPlanner>(view.rows)(context);
}

dialect::PlanPtr Resolver::expand(const View& view) {
  if (std::ranges::any_of(expanding_, [&](const View* outer) { return isSameView(*outer, view); }))
    fail(ErrorCode::kAnalysis, "RECURSIVE_VIEW"_class, "the view {} refers to itself", view.name);
  // One without a name only pins the names of a DataFrame.
  if (std::ranges::count_if(expanding_, [](const View* outer) { return !outer->name.empty(); }) >=
      kMaxViewDepth)
    fail(ErrorCode::kLimit, "VIEW_EXCEED_MAX_NESTED_DEPTH"_class, "views nest more than {} deep",
         kMaxViewDepth);
  if (view.owner != 0 && view.owner != session_.id) {
    fail(ErrorCode::kUnsupported,
         "{}.{} reads what only the session that made it has, such as a cached view or a view of files. Save "
         "its rows as a table there",
         kGlobalNamespace, view.name);
  }
  session_.cache().noteSource(view.source);
  const std::string base = baseOfView(session_, view);
  expanding_.push_back(&view);
  const auto leave = [outer = session_.catalogs().setBase(base)](Resolver* self) {
    self->expanding_.pop_back();
    self->session_.catalogs().setBase(outer);
  };
  const std::unique_ptr<Resolver, decltype(leave)> guard(this, leave);
  return keepViewColumns(context_, view, rowsOfView(context_, view));
}

void Resolver::adaptToView(dialect::AnalysisContext& analysis) const {
  const auto keeping = std::find_if(expanding_.rbegin(), expanding_.rend(),
                                    [](const View* outer) { return !outer->settings.empty(); });
  if (keeping == expanding_.rend()) return;
  applyViewSettings((*keeping)->settings, analysis.functions);
  if (!(*keeping)->isStored()) return;
  analysis.functions.userFunctions = nullptr;
}

const View* Resolver::findTemporaryView(const sql::Name& name) {
  const bool isGlobal = isGlobalViewName(name);
  if (name.size() != 1 && !isGlobal) return nullptr;
  const std::string key = isGlobal ? globalViewKey(name[1]) : toLower(name[0]);
  if (!expanding_.empty() && expanding_.back()->temporaries && !expanding_.back()->temporaries->contains(key))
    return nullptr;
  const auto in = [&](const Views& views) {
    const auto found = views.find(key);
    return found == views.end() ? nullptr : &found->second;
  };
  const auto pinning = std::find_if(expanding_.rbegin(), expanding_.rend(),
                                    [](const View* outer) { return outer->pinned != nullptr; });
  if (pinning != expanding_.rend()) {
    const View* kept = in(*(*pinning)->pinned);
    if (kept != nullptr || !isGlobal) return kept;
  }

  const View* view = isGlobal ? in(usedViews_) : in(session_.views);
  std::shared_ptr<const View> shared;
  if (view == nullptr && isGlobal) {
    shared = session_.globalViews->find(name[1]);
    view = shared && shared->owner == session_.id ? in(session_.unsharedGlobalViews) : shared.get();
  }
  if (view == nullptr) return nullptr;
  const View& used = usedViews_.try_emplace(key, *view).first->second;
  return isGlobal ? &used : view;
}

const View* Resolver::findStored(const sql::Name& name) {
  if (isSurelyPath(session_, name)) return nullptr;
  const TableName whole = session_.catalogs().resolveTable(name, home());
  const std::string key = whole.toString();
  if (!storedViews_.contains(key)) storedViews_[key] = findStoredView(session_, whole);
  const std::optional<View>& view = storedViews_.at(key);
  return view ? &*view : nullptr;
}

const View* Resolver::findView(const sql::Name& name) {
  if (const View* view = findTemporaryView(name)) return view;
  return find(name) ? nullptr : findStored(name);
}

dialect::ResolvedTable Resolver::resolveStored(const View& view, const sql::Name& name) {
  sql::Name qualifier = session_.catalogs().resolveTable(name, home()).parts();
  const bool isOutermost = std::ranges::none_of(expanding_, &View::isStored);
  try {
    const bool keepsNames = view.schemaMode != sql::ViewSchemaMode::kEvolution;
    return {expand(view), std::move(qualifier), keepsNames ? view.columns : std::vector<std::string>{}};
  } catch (const Error& error) {
    if (!isOutermost || error.code() == ErrorCode::kCancelled) throw;
    // Its position is one in the view's text.
    throw Error(error.code(), fmt::format("in the view {}: {}", sql::formatName(name), error.what()),
                error.errorClass(), std::nullopt);
  }
}

}  // namespace sandur::session
