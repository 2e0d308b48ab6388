#include "session/views/views.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/ids.h"
#include "base/letter_case.h"
#include "session/cache.h"
#include "session/files/file_view.h"
#include "session/names/resolver.h"
#include "session/views/global_views.h"
#include "session/views/view_records.h"
#include "session/views/view_settings.h"
#include "sql/lexer.h"

namespace sandur::session {
namespace {

std::string sourceOfGlobalView(std::string_view name) {
  return fmt::format("{}:{}", kGlobalNamespace, formatHex(toLower(name)));
}

[[noreturn]] void failViewExists(const std::string& name, bool isStored = false) {
  fail(ErrorCode::kAlreadyExists,
       isStored ? "TABLE_OR_VIEW_ALREADY_EXISTS"_class : "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS"_class,
       "the view {} exists already; use CREATE OR REPLACE", name);
}

[[noreturn]] void failNoView(const TableName& name,
                             ErrorClass ifTable = "EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE"_class) {
  if (name.exists())
    fail(ErrorCode::kAnalysis, ifTable, "{} is a table, and this statement needs a view", name.toString());
  fail("TABLE_OR_VIEW_NOT_FOUND"_class, "view not found: {}; SHOW VIEWS lists those that exist",
       name.toString());
}

sql::ViewSchemaMode schemaModeOf(const SessionState& session, std::optional<sql::ViewSchemaMode> given) {
  using enum sql::ViewSchemaMode;
  constexpr std::string_view kKey = "spark.sql.legacy.viewSchemaBindingMode";
  if (given && !booleanProperty(session.settings, kKey, true))
    fail(ErrorCode::kSyntax, "FEATURE_NOT_ENABLED"_class, "WITH SCHEMA needs {}=true", kKey);
  const bool compensates = booleanProperty(session.settings, "spark.sql.legacy.viewSchemaCompensation", true);
  return given.value_or(compensates ? kCompensation : kBinding);
}

void refuseRegisteredFunctions(const SessionState& session, const View& view) {
  const std::vector<sql::Token> tokens = sql::Lexer::tokensOfAnyText(view.text);
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const std::string name = toLower(tokens[i].isIdentifier() ? tokens[i].unquoted() : "");
    const dialect::UserFunctions& own = session.userFunctions;
    const bool isOwn = own.registered.contains(name) || own.registeredTables.contains(name) ||
                       session.temporaryFunctions.contains(name);
    if (isOwn && tokens[i + 1].text == "(" && (i == 0 || tokens[i - 1].text != ".")) {
      fail(ErrorCode::kAnalysis, "INVALID_TEMP_OBJ_REFERENCE"_class,
           "{} outlasts the session, so it cannot call the session's function {}", view.name, name);
    }
  }
}

// Gives the view its columns, with the names and comments of `given` if there are any.
void fixViewColumns(StatementContext& context, View& view, const std::vector<Field>& given) {
  view.fields = dialect::outputFields(*admitView(context, view));
  if (!given.empty() && given.size() != view.fields.size()) {
    fail(given.size() > view.fields.size() ? "CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS"_class
                                           : "CREATE_VIEW_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS"_class,
         "the view {} names {} columns, but its query gives {}", view.name, given.size(), view.fields.size());
  }
  for (size_t i = 0; i < view.fields.size(); ++i) {
    Field& field = view.fields[i];
    view.sourceColumns.push_back(field.name);
    if (!given.empty()) {
      field.name = view.columns.emplace_back(given[i].name);
      if (!given[i].doc.empty()) field.doc = given[i].doc;
    }
  }
  if (view.isStored()) requireDistinctColumns(view, view.fields);
  forEachField(view.fields, collationEntriesOf);  // which refuses an indeterminate one
}

// The view keeps the columns that it has now.
void changeSchemaMode(StatementContext& context, View& view, sql::ViewSchemaMode mode) {
  using enum sql::ViewSchemaMode;
  if (view.evolves() && view.schemaMode != mode) {
    const std::vector<Field> now = dialect::outputFields(*context.resolver().expand(view));
    if (view.schemaMode == kEvolution) {
      view.fields = now;
      view.sourceColumns.clear();
      for (const Field& field : now) view.sourceColumns.push_back(field.name);
    }
    for (size_t i = 0; i < now.size(); ++i) view.fields.at(i).type = now[i].type;
  }
  view.schemaMode = mode;
}

void createTemporaryView(StatementContext& context, const sql::CreateView& create) {
  SessionState& session = context.session;
  const std::string& name = create.name.back();
  const bool isGlobal = create.kind == sql::ViewKind::kGlobal;
  if (!isGlobal && !create.replace && session.views.contains(toLower(name))) failViewExists(name);
  View view = viewOfQuery(context, name, create.query, create.text, "");
  view.comment = create.comment;
  view.setCollation(create.collation);
  view.schemaMode = schemaModeOf(session, std::nullopt);
  if (isGlobal) view.source = sourceOfGlobalView(name);
  if (!create.format.empty()) view.rows = fileViewRows(session, create.format, create.options, create.schema);
  fixViewColumns(context, view, create.columns);
  if (isGlobal) return addGlobalView(session, std::move(view), create.replace, create.format.empty());
  session.views[toLower(name)] = std::move(view);
  if (create.cached) session.cache().cacheTable(context, {name}, false);
}

ViewFile fileOfNewView(SessionState& session, const TableName& name) {
  std::optional<ViewFile> file = isGlobalNamespace(name.id.space) ? std::nullopt : viewFileOf(session, name);
  if (file) return std::move(*file);
  fail(ErrorCode::kUnsupported, "REQUIRES_SINGLE_PART_NAMESPACE"_class,
       "{} cannot name a stored view, which is VIEW, SCHEMA.VIEW or LAKEHOUSE.SCHEMA.VIEW in {}, with names "
       "that "
       "a table could have. spark.sandur.attach.NAME attaches another lakehouse",
       name.toString(), kSessionCatalog);
}

// As a table does, a view makes its schema.
void storeView(StatementContext& context, const TableName& name, const View& view, bool replace) {
  sql::Name space = name.parts();
  space.pop_back();
  if (!name.catalog->namespaceExists(name.id.space))
    execute(context, {sql::CreateNamespace{.name = std::move(space), .ifNotExists = true}});
  if (!writeStoredView(context.session, view, replace)) failViewExists(name.toString(), true);
}

void createStoredView(StatementContext& context, const sql::CreateView& create) {
  SessionState& session = context.session;
  const TableName name = session.catalogs().resolveTable(create.name);
  const ViewFile file = fileOfNewView(session, name);
  View view = viewOfQuery(context, name.id.name, create.query, create.text, file.root);
  view.comment = create.comment;
  view.properties = create.properties;
  view.setCollation(create.collation);
  view.schemaMode = schemaModeOf(session, create.schemaMode);
  if (view.schemaMode == sql::ViewSchemaMode::kEvolution && !create.columns.empty())
    view.schemaMode = sql::ViewSchemaMode::kTypeEvolution;
  // Only a view that takes the place of another can close a cycle.
  if (create.replace) view.source = file.location;
  fixViewColumns(context, view, create.columns);
  view.source = file.location;
  try {
    if (name.exists()) {
      fail(ErrorCode::kAlreadyExists,
           create.replace ? "EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE"_class
                          : "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
           "{} is a table, which no view can replace. Drop it or use another name", name.toString());
    }
    storeView(context, name, view, create.replace);
  } catch (const Error& error) {
    if (!create.ifNotExists || error.code() != ErrorCode::kAlreadyExists) throw;
  }
}

void renameTemporaryView(SessionState& session, const sql::Name& from, const sql::Name& to, View view) {
  const bool isGlobal = isGlobalViewName(from);
  if (to.size() != 1 && !(isGlobal && isGlobalViewName(to)))
    fail(ErrorCode::kAnalysis, "The name of a temporary view has one part, unlike {}", sql::formatName(to));
  view.name = to.back();
  if (isGlobal) {
    if (view.owner != 0 && view.owner != session.id)
      fail(ErrorCode::kUnsupported, "Only the session that made {} can rename it", sql::formatName(from));
    const bool isShareable = view.owner == 0;
    addGlobalView(session, std::move(view), false, isShareable);
  } else if (!session.views.try_emplace(toLower(to.back()), std::move(view)).second) {
    failViewExists(to.back());
  }
  dropTemporaryView(session, from);
}

// The new record comes first, so an interrupted renaming loses nothing.
void renameStoredView(StatementContext& context, const TableName& from, const sql::Name& to, View view) {
  SessionState& session = context.session;
  sql::Name home = from.parts();
  home.pop_back();
  const TableName target = session.catalogs().resolveTable(to, home);
  const ViewFile file = fileOfNewView(session, target);
  if (file.root != view.root)
    fail(ErrorCode::kUnsupported, "{} cannot move to another lakehouse. Create it there", from.toString());
  if (target.exists())
    fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
         "Table {} already exists. Use another name", target.toString());
  if (hasStoredView(session, target)) failViewExists(target.toString(), true);
  view.name = target.id.name;
  view.source = file.location;
  storeView(context, target, view, false);
  removeStoredView(session, from);
}

}  // namespace

View viewOfQuery(StatementContext& context, std::string name, sql::QueryPtr query, std::string text,
                 std::string root) {
  Catalogs& catalogs = context.session.catalogs();
  View view{.name = std::move(name),
            .rows = std::move(query),
            .home = catalogs.current(),
            .text = std::move(text),
            .settings = viewSettingsOf(context.session.functions()),
            .root = std::move(root)};
  if (view.isStored() && view.root != context.session.root) {
    view.lakehouse = catalogs.lakehouseName();
    catalogs.keepNameOf(context.session.root);
  }
  return view;
}

void requireDistinctColumns(const View& view, const std::vector<Field>& columns) {
  std::set<std::string> names;
  for (const Field& column : columns) {
    if (!names.insert(foldCase(column.name)).second)
      fail("COLUMN_ALREADY_EXISTS"_class, "the view {} has two columns called {}; rename one", view.name,
           column.name);
  }
}

dialect::PlanPtr admitView(StatementContext& context, View& view) {
  if (view.isStored()) refuseRegisteredFunctions(context.session, view);
  dialect::PlanPtr rows = context.resolver().expand(view);
  view.temporaries.emplace();
  for (const auto& [key, used] : context.resolver().usedViews()) {
    if (view.isStored()) {
      fail(ErrorCode::kAnalysis, "INVALID_TEMP_OBJ_REFERENCE"_class,
           "{} outlasts the session, so it cannot read the temporary view {}. Store that one too", view.name,
           used.name);
    }
    view.temporaries->insert(key);
  }
  return rows;
}

void addGlobalView(SessionState& session, View view, bool replace, bool isShareable) {
  view.source = sourceOfGlobalView(view.name);
  view.revision = randomId();
  view.owner = isShareable ? 0 : session.id;
  if (!session.globalViews->add(isShareable ? view : View{.name = view.name, .owner = session.id}, replace))
    failViewExists(fmt::format("{}.{}", kGlobalNamespace, view.name));
  session.cache().refresh(view.source);
  const std::string key = globalViewKey(view.name);
  session.unsharedGlobalViews.erase(key);
  if (!isShareable) session.unsharedGlobalViews.emplace(key, std::move(view));
}

bool dropTemporaryView(SessionState& session, const sql::Name& name) {
  if (!isGlobalViewName(name)) return name.size() == 1 && session.views.erase(toLower(name[0])) > 0;
  session.unsharedGlobalViews.erase(globalViewKey(name[1]));
  session.cache().refresh(sourceOfGlobalView(name[1]));
  return session.globalViews->remove(name[1]);
}

bool isViewName(SessionState& session, const sql::Name& name) {
  if (name.size() == 1 && session.views.contains(toLower(name[0]))) return true;
  if (isGlobalViewName(name) && session.globalViews->find(name[1])) return true;
  if (isSurelyPath(session, name)) return false;
  const TableName whole = session.catalogs().resolveTable(name);
  return hasStoredView(session, whole) && !whole.exists();
}

void requireNoViewCalled(SessionState& session, const TableName& name) {
  if (name.catalogName == kSessionCatalog && isGlobalNamespace(name.id.space)) {
    fail(ErrorCode::kAnalysis, "{} holds only global temporary views. Create {} in another schema",
         kGlobalNamespace, name.id.name);
  }
  if (hasStoredView(session, name) && !name.exists()) {
    fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
         "{} already exists, as a view. Drop it with DROP VIEW, or use another name", name.toString());
  }
}

Rows run(StatementContext& context, const sql::CreateView& statement) {
  (statement.kind == sql::ViewKind::kStored ? createStoredView : createTemporaryView)(context, statement);
  return {};
}

Rows run(StatementContext& context, const sql::AlterView& statement) {
  SessionState& session = context.session;
  const sql::Name& name = statement.name;
  const bool isGlobal = isGlobalViewName(name);
  const std::shared_ptr<const View> global = isGlobal ? session.globalViews->find(name[1]) : nullptr;
  if (isGlobal ? global != nullptr : name.size() == 1 && session.views.contains(toLower(name[0]))) {
    if (statement.query) {
      const std::string collation = (isGlobal ? *global : session.views.at(toLower(name[0]))).collation();
      createTemporaryView(context, {.kind = isGlobal ? sql::ViewKind::kGlobal : sql::ViewKind::kLocal,
                                    .name = {name.back()},
                                    .replace = true,
                                    .query = statement.query,
                                    .text = statement.text,
                                    .collation = collation});
    } else if (!statement.newName.empty()) {
      const View* view = context.resolver().findView(name);
      if (view == nullptr) failNoView(session.catalogs().resolveTable(name));
      renameTemporaryView(session, name, statement.newName, *view);
    } else {
      fail(ErrorCode::kAnalysis, "EXPECT_PERMANENT_VIEW_NOT_TEMP"_class,
           "{} is a temporary view, which has no properties or mode", sql::formatName(name));
    }
    return {};
  }
  const TableName whole = session.catalogs().resolveTable(name);
  std::optional<View> view = findStoredView(session, whole);
  if (!view) failNoView(whole);
  if (statement.query) {
    View changed = viewOfQuery(context, view->name, statement.query, statement.text, view->root);
    changed.comment = view->comment;
    changed.properties = view->properties;
    changed.setCollation(view->collation());
    changed.source = view->source;
    changed.schemaMode = view->schemaMode;
    fixViewColumns(context, changed, {});
    view = std::move(changed);
  } else if (!statement.newName.empty()) {
    renameStoredView(context, whole, statement.newName, std::move(*view));
    return {};
  } else if (statement.schemaMode) {
    changeSchemaMode(context, *view, schemaModeOf(session, statement.schemaMode));
  }
  for (const auto& [key, value] : statement.set)
    (key == "comment" ? view->comment : view->properties[key]) = value;
  for (const std::string& key : statement.unset) {
    if (key == "comment") view->comment.clear();
    view->properties.erase(key);
  }
  writeStoredView(session, *view, true);
  return {};
}

Rows run(StatementContext& context, const sql::DropView& statement) {
  if (dropTemporaryView(context.session, statement.name)) return {};
  const TableName name = context.session.catalogs().resolveTable(statement.name);
  if (!removeStoredView(context.session, name) && (!statement.ifExists || name.exists()))
    failNoView(name, "WRONG_COMMAND_FOR_OBJECT_TYPE"_class);
  return {};
}

}  // namespace sandur::session
