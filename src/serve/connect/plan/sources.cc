#include <algorithm>

#include "dialect/functions/casts.h"
#include "dialect/functions/functions.h"
#include "serve/connect/plan/arrow_ipc.h"
#include "serve/connect/plan/literals.h"
#include "serve/connect/plan/local_rows.h"
#include "serve/connect/plan/nullability.h"
#include "serve/connect/plan/planner.h"
#include "serve/connect/plan/types.h"
#include "sql/parser.h"

// Rows that come from the client, a range or SQL.
namespace sandur::connect {
namespace {

// A loop may use one DataFrame, or make a small one, thousands of times. A table of the engine's for each
// would take too much time and memory.
dialect::PlanPtr localRows(const Planner& planner, const std::vector<std::string_view>& data,
                           const std::vector<Field>& columns) {
  constexpr size_t kFewTables = 16;
  if (data.size() > 1) return dialect::scan(readIpc(planner.context, data));
  auto& tables = planner.state.statement.localTables;
  if (const auto found = tables.find(data.at(0)); found != tables.end()) return dialect::scan(found->second);
  if (const auto rows = tables.size() < kFewTables ? std::nullopt : fewPlainRows(data[0], columns))
    return dialect::values(*rows);
  return dialect::scan(tables.emplace(data[0], readIpc(planner.context, data)).first->second);
}

Frame localFrame(const Planner& planner, const std::vector<std::string_view>& data,
                 std::optional<std::string_view> schemaText) {
  session::StatementContext& context = planner.context;
  if (!schemaText)
    return frameOf(data.empty() ? dialect::scan(readIpc(context, data)) : localRows(planner, data, {}));
  Type schema = parseSchema(*schemaText);
  if (!schema.is(TypeKind::kStruct)) schema = Type::structOf({{.name = "value", .type = schema}});
  if (schema.fields.empty()) {
    const auto count = sql::makeCall("range", {intLiteral(countIpcRows(data))});
    return select(context, relate(context, {.node = sql::TableFunction{count}}, {}), {});
  }
  const auto rows =
      data.empty() ? dialect::values(Rows{schema.fields}) : localRows(planner, data, schema.fields);
  if (rows->output.size() != schema.fields.size()) {
    fail(ErrorCode::kAnalysis, "The data has {} columns, and the schema {}", rows->output.size(),
         schema.fields.size());
  }
  const dialect::FunctionContext functions = dialect::withAnsi(context.analysis().functions, false);
  std::vector<dialect::NamedExpr> columns;
  for (const Field& field : schema.fields) {
    dialect::ExprPtr value =
        dialect::castTo(functions, dialect::columnRef(rows->output[columns.size()]), field.type);
    if (dialect::holdsKind(field.type, TypeKind::kGeometry) ||
        dialect::holdsKind(field.type, TypeKind::kGeography))
      value = dialect::callFunction(functions, "_checked_srids", {value});
    columns.push_back({field.name, std::move(value)});
  }
  Frame frame = frameOf(dialect::project(rows, std::move(columns)));
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    frame.columns[i].type = schema.fields[i].type;
    frame.columns[i].doc = schema.fields[i].doc;
    frame.columns[i].metadata = schema.fields[i].metadata;
    if (schema.fields[i].required) frame.neverNull.insert(frame.columns[i].id);
  }
  return frame;
}

// The name by which the columns of a query can still be qualified, if it only passes on those of one table.
sql::Name qualifierOfResult(const sql::Query& query) {
  const auto* select = std::get_if<sql::Select>(&query.body);
  const auto isPassedOn = [](const sql::ExprPtr& item) {
    return item->kind == sql::Expr::Kind::kStar || item->kind == sql::Expr::Kind::kName;
  };
  if (select == nullptr || !select->from || !std::ranges::all_of(select->items, isPassedOn)) return {};
  if (!select->from->alias.empty()) return {select->from->alias};
  const auto* table = std::get_if<sql::TableRef>(&select->from->node);
  return table != nullptr ? table->name : sql::Name{};
}

Frame frameOfQuery(const sql::Query& query, const dialect::AnalysisContext& analysis) {
  Frame frame = frameOf(dialect::sourceOf(dialect::analyze(query, analysis), qualifierOfResult(query)));
  for (const dialect::Column& column : frame.columns) {
    if (nullabilityOf(*frame.plan, column.id) == Nullability::kNeverNull) frame.neverNull.insert(column.id);
  }
  return frame;
}

std::string_view uploaded(const Planner& planner, const std::string& hash) {
  const auto found = planner.state.artifacts.find("cache/" + hash);
  if (found == planner.state.artifacts.end())
    fail(ErrorCode::kNotFound, "The data of this DataFrame went with its session; create it again");
  return found->second;
}

}  // namespace

Frame planStep(const Planner& planner, const proto::LocalRelation& local) {
  return localFrame(
      planner,
      local.has_data() ? std::vector<std::string_view>{local.data()} : std::vector<std::string_view>{},
      local.has_schema() ? std::optional<std::string_view>(local.schema()) : std::nullopt);
}

Frame planStep(const Planner& planner, const proto::CachedLocalRelation& cached) {
  proto::LocalRelation local;
  parseMessage(uploaded(planner, cached.hash()), local);
  return planStep(planner, local);
}

Frame planStep(const Planner& planner, const proto::ChunkedCachedLocalRelation& cached) {
  std::vector<std::string_view> data;
  for (const std::string& hash : cached.datahashes()) data.push_back(uploaded(planner, hash));
  return localFrame(
      planner, data,
      cached.has_schemahash() ? std::optional(uploaded(planner, cached.schemahash())) : std::nullopt);
}

Frame planStep(const Planner& planner, const proto::Range& range) {
  const auto call =
      sql::makeCall("range", {intLiteral(range.start()), intLiteral(range.end()), intLiteral(range.step())});
  return relate(planner.context, {.node = sql::TableFunction{call}}, {});
}

sql::Statement statementOf(session::StatementContext& context, const proto::SQL& sql) {
  const auto constant = [&](const sql::ExprPtr& written) {
    sql::ExprPtr value = context.literalOf(*written);
    if (!value) fail("INVALID_SQL_ARG"_class, "The value of a parameter must be constant");
    return value;
  };
  const Translator translator(context, nullptr);
  sql::Bindings bindings = context.bindings();
  for (const auto& [name, value] : sql.args()) bindings.named[name] = constant(literalOf(value));
  for (const auto& [name, value] : sql.named_arguments())
    bindings.named[name] = constant(translator.translate(value));
  for (const auto& value : sql.pos_args()) bindings.positional.push_back(constant(literalOf(value)));
  for (const auto& value : sql.pos_arguments())
    bindings.positional.push_back(constant(translator.translate(value)));
  return sql::parseStatement(sql.query(), context.session.settings, bindings);
}

Frame planStep(const Planner& planner, const proto::SQL& sql) {
  if (planner.state.statement.isOfOtherSession && sql.query().find("${") != std::string::npos) {
    fail(ErrorCode::kUnsupported,
         "This global view reads a ${{variable}} of the session that made it. Make it there with CREATE "
         "GLOBAL "
         "TEMPORARY VIEW, which keeps the value");
  }
  const sql::Statement statement = statementOf(planner.context, sql);
  const auto* query = std::get_if<sql::QueryPtr>(&statement.node);
  if (query == nullptr)
    fail(ErrorCode::kUnsupported, "Only a query can be a part of a DataFrame; run other SQL as a command");
  return frameOfQuery(**query, planner.context.analysis());
}

void addReferences(const Planner& planner, const proto::WithRelations& with, PassingViews& views) {
  for (const proto::Relation& reference : with.references()) {
    if (with.root().has_sql() && reference.has_subquery_alias())
      views.add(planner.viewOf(reference.subquery_alias().alias(), reference));
  }
}

Frame planStep(const Planner& planner, const proto::WithRelations& with) {
  PassingViews views(planner.context);
  addReferences(planner, with, views);
  return planner.plan(with.root());
}

}  // namespace sandur::connect
