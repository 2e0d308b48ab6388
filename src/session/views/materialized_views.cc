#include "session/views/materialized_views.h"

#include <algorithm>

#include "base/error.h"
#include "base/letter_case.h"
#include "dialect/operations.h"
#include "session/commands/describe.h"
#include "session/commands/rename.h"
#include "session/commands/table_text.h"
#include "session/dml/side_queries.h"
#include "session/dml/write_command.h"
#include "session/names/resolver.h"
#include "session/views/view_records.h"
#include "session/views/view_settings.h"
#include "session/views/views.h"
#include "sql/parser.h"

namespace sandur::session {
namespace {

struct MaterializedView {
  View view;
  std::vector<sql::ViewConstraint> constraints;
};

std::string recordOfMaterialized(const MaterializedView& materialized) {
  JsonWriter json;
  writeViewQuery(json.beginObject(), materialized.view);
  json.key("constraints").array(materialized.constraints, [&](const sql::ViewConstraint& constraint) {
    json.beginObject().key("name").string(constraint.name).key("check").string(constraint.condition);
    json.key("drops").boolean(constraint.drops).endObject();
  });
  return json.endObject().take();
}

MaterializedView materializedViewIn(SessionState& session, const TableName& name, const Table& table) {
  try {
    const std::string text = table.properties().at(kMaterializedViewProperty);
    const JsonDocument document(text);
    MaterializedView materialized{readViewQuery(document.root())};
    materialized.view.name = name.id.name;
    materialized.view.root = session.catalogs().lakehouseOf(name);
    materialized.view.source = table.folder();
    for (const JsonValue& each : document.root().at("constraints").items()) {
      materialized.constraints.push_back({std::string(each.at("name").asString()),
                                          std::string(each.at("check").asString()),
                                          each.at("drops").asBool()});
    }
    return materialized;
  } catch (const Error& error) {
    fail(error.code() == ErrorCode::kUnsupported ? ErrorCode::kUnsupported : ErrorCode::kCorrupt,
         "The definition of {} cannot be read: {}. CREATE OR REPLACE gives it a new one", name.toString(),
         error.what());
  }
}

void requireMaterialized(const TableName& name, const Table& table) {
  if (isMaterializedView(table)) return;
  fail(ErrorCode::kAnalysis, "{} is a table, and no materialized lake view", name.toString());
}

// As in a Delta table's CHECK, NULL does not meet a constraint. One that fails also sees the rows that
// another drops.
dialect::PlanPtr rowsMeetingConstraints(StatementContext& context, const MaterializedView& materialized,
                                        dialect::PlanPtr rows) {
  engine::Engine& engine = context.session.engine;
  dialect::AnalysisContext analysis = context.analysis();
  applyViewSettings(materialized.view.settings, analysis.functions);
  analysis.tables = nullptr;
  if (!std::ranges::all_of(materialized.constraints, &sql::ViewConstraint::drops))
    rows = keptRows(engine, rows);
  const dialect::Source source = dialect::sourceOf(rows);
  for (const auto& [name, text, drops] : materialized.constraints) {
    dialect::ExprPtr condition;
    try {
      condition = dialect::analyzeCondition(*sql::parseExpression(text), source.columns, analysis);
    } catch (const Error& error) {
      failReworded(error, "in the constraint {}: {}", name, error.what());
    }
    if (drops) {
      rows = dialect::filter(rows, condition);
      continue;
    }
    const auto no = dialect::literal(Value::ofBool(false), Type::of(TypeKind::kBoolean));
    const auto fails =
        dialect::testOf(dialect::Op::kNot, {dialect::testOf(dialect::Op::kCoalesce, {condition, no})});
    if (const int64_t count = countRows(engine, dialect::filter(source.plan, fails)); count > 0) {
      fail(ErrorCode::kBadValue,
           "The constraint {} of {}, CHECK ({}), fails for {} of its rows. Nothing was changed; ON MISMATCH "
           "DROP "
           "would leave them out",
           name, materialized.view.name, text, count);
    }
  }
  return rows;
}

void writeMaterialized(StatementContext& context, const TableName& name, const MaterializedView& materialized,
                       const dialect::PlanPtr& rows, TableDefinition definition,
                       sql::CreateTable::Mode mode) {
  definition.provider = context.session.tablesFormat().name();
  run(context, WriteCommand{.table = name.parts(),
                            .rows = rowsMeetingConstraints(context, materialized, rows),
                            .creation = mode,
                            .definition = std::move(definition)});
}

void refreshMaterialized(StatementContext& context, const TableName& name, const Table& table) {
  const MaterializedView materialized = materializedViewIn(context.session, name, table);
  TableDefinition definition{.properties = table.properties()};
  for (const PartitionTerm& term : table.partitioning())
    definition.partitioning.push_back({{table.schema().find(term.sourceId)->name}});
  definition.clustering = table.details().clustering;
  writeMaterialized(context, name, materialized, context.resolver().expand(materialized.view),
                    std::move(definition), sql::CreateTable::Mode::kReplace);
}

std::string createMaterializedText(SessionState& session, const TableName& name, const Table& table) {
  const auto [view, constraints] = materializedViewIn(session, name, table);
  const sql::Name parts = name.parts();
  std::string text =
      "CREATE MATERIALIZED LAKE VIEW " + sql::formatName({parts.begin() + 1, parts.end()}) + "\n";
  std::vector<std::string> items;
  for (const auto& [called, condition, drops] : constraints) {
    items.push_back(fmt::format("CONSTRAINT {} CHECK ({}) ON MISMATCH {}", sql::quoteIdentifier(called),
                                condition, drops ? "DROP" : "FAIL"));
  }
  if (!items.empty()) text += fmt::format("(\n  {}\n)\n", join(items, ",\n  "));
  items.clear();
  for (const PartitionTerm& term : table.partitioning()) items.push_back(partitionText(table.schema(), term));
  if (!items.empty()) text += fmt::format("PARTITIONED BY ({})\n", join(items, ", "));
  if (const std::string comment = propertyOr(table.properties(), "comment", ""); !comment.empty())
    text += "COMMENT " + quotedText(comment) + "\n";
  Properties properties = table.details().portable;
  std::erase_if(properties, [stored = table.properties()](const auto& property) {
    return property.first == kMaterializedViewProperty || !stored.contains(property.first);
  });
  return text + propertiesClause(properties) + "AS " + view.text + "\n";
}

Rows listMaterialized(StatementContext& context, const sql::Name& schema) {
  const NamespaceName space = context.session.catalogs().resolveNamespace(schema);
  Rows rows = textRows({"name"});
  if (isImplicit(context, space)) return rows;
  for (const TableIdentifier& id : space.catalog->listTables(space.space)) {
    try {
      const TablePtr table = space.catalog->find(id);
      if (table && isMaterializedView(*table)) addTextRow(rows, {id.name});
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCorrupt && error.code() != ErrorCode::kUnsupported) throw;
      context.session.notice(fmt::format("{} is left out: {}", id.name, error.what()));
    }
  }
  return rows;
}

// Fabric keeps such a name in lower case.
sql::Name withLowerLastPart(sql::Name name) {
  name.back() = toLower(name.back());
  return name;
}

}  // namespace

bool isMaterializedView(const Table& table) {
  return !propertyOr(table.properties(), kMaterializedViewProperty, "").empty();
}

Rows run(StatementContext& context, const sql::CreateMaterializedView& statement) {
  using Mode = sql::CreateTable::Mode;
  SessionState& session = context.session;
  const TableName name = session.catalogs().resolveTable(withLowerLastPart(statement.name));
  const TablePtr existing = name.find();
  if (existing) {
    requireMaterialized(name, *existing);
    if (statement.ifNotExists) return {};
    if (!statement.replace) {
      fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
           "the materialized lake view {} exists already; use CREATE OR REPLACE", name.toString());
    }
  }
  requireNoViewCalled(session, name);
  MaterializedView materialized{viewOfQuery(context, name.id.name, statement.query, statement.text,
                                            session.catalogs().lakehouseOf(name)),
                                statement.constraints};
  materialized.view.source = name.toString();
  const dialect::PlanPtr rows = admitView(context, materialized.view);
  if (existing && context.resolver().hasRead(*existing))
    fail(ErrorCode::kAnalysis, "the materialized lake view {} refers to itself", name.toString());

  TableDefinition definition{.properties = statement.properties};
  definition.properties[kMaterializedViewProperty] = recordOfMaterialized(materialized);
  for (const std::string& column : statement.partitioning) definition.partitioning.push_back({{column}});
  writeMaterialized(context, name, materialized, rows, std::move(definition),
                    statement.replace       ? Mode::kCreateOrReplace
                    : statement.ifNotExists ? Mode::kIfNotExists
                                            : Mode::kCreate);
  return {};
}

Rows run(StatementContext& context, const sql::MaterializedViewCommand& statement) {
  using Action = sql::MaterializedViewCommand::Action;
  SessionState& session = context.session;
  if (statement.action == Action::kList) return listMaterialized(context, statement.name);
  const TableName name = session.catalogs().resolveTable(statement.name);
  if (statement.ifExists && !name.exists()) return {};
  const TablePtr table = name.load();
  requireMaterialized(name, *table);
  Rows rows;
  switch (statement.action) {
    case Action::kRefresh: refreshMaterialized(context, name, *table); break;
    case Action::kRename: renameTable(session, name.parts(), withLowerLastPart(statement.newName)); break;
    case Action::kDrop: execute(context, {sql::DropTable{name.parts()}}); break;
    case Action::kShowCreate:
      rows = textRows({"createtab_stmt"});
      addTextRow(rows, {createMaterializedText(session, name, *table)});
      break;
    case Action::kList: break;
  }
  return rows;
}

}  // namespace sandur::session
