#include "base/error.h"
#include "session/cache.h"
#include "session/commands/ddl.h"
#include "session/commands/rename.h"
#include "session/dml/dml.h"
#include "session/files/plain_partitions.h"
#include "session/names/resolver.h"
#include "session/routines/routines.h"
#include "session/settings/session_settings.h"
#include "session/upkeep/upkeep.h"
#include "session/views/materialized_views.h"
#include "session/views/views.h"

namespace sandur::session {
namespace {

Rows textColumn(std::string name, const std::vector<std::string>& lines) {
  Rows rows{.columns = {{.name = std::move(name), .type = Type::of(TypeKind::kString)}}};
  for (const std::string& line : lines) rows.rows.push_back({Value::ofString(line)});
  return rows;
}

// Leads each kind of statement to the code that runs it.
class Dispatcher {
 public:
  explicit Dispatcher(StatementContext& context) : context_(context) {}

  template <typename Statement>
  Rows operator()(const Statement& statement) const {
    return run(context_, statement);
  }

  Rows operator()(const sql::QueryPtr& query) const {
    const auto plan = dialect::analyze(*query, context_.analysis());
    return textColumn("plan", {context_.session.engine.explain(plan)});
  }

  Rows operator()(const sql::Explain& explain) const {
    const auto& node = explain.statement->node;
    if (const auto* query = std::get_if<sql::QueryPtr>(&node)) return (*this)(*query);
    if (const auto* insert = std::get_if<sql::Insert>(&node)) return (*this)(insert->query);
    const auto* create = std::get_if<sql::CreateTable>(&node);
    if (create != nullptr && create->query) return (*this)(create->query);
    fail(ErrorCode::kUnsupported, "EXPLAIN is supported for SELECT, INSERT and CREATE TABLE AS");
  }

  // As in Spark, each is a commit of its own. So a wrong name in any of them is found before the first.
  Rows operator()(const sql::MultiInsert& statement) const {
    for (const sql::Insert& insert : statement.inserts) {
      if (!insert.directoryOptions) context_.resolver().target(insert.table);
      dialect::analyze(*insert.query, context_.analysis());
    }
    for (const sql::Insert& insert : statement.inserts) run(context_, insert);
    return {};
  }

  Rows operator()(const sql::CreateTable& create) const {
    if (!create.like.empty()) return createTableLike(context_, create);
    if (create.clone) return cloneTable(context_, create);
    return create.query ? createTableAs(context_, create) : run(context_, create);
  }

  Rows operator()(const sql::AlterTable& alter) const {
    const auto* rename = alter.changes.empty() ? nullptr : std::get_if<RenameTable>(&alter.changes.front());
    if (isViewName(context_.session, alter.table)) {
      if (rename != nullptr) return run(context_, sql::AlterView{.name = alter.table, .newName = rename->to});
      fail(ErrorCode::kAnalysis, "EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE"_class,
           "{} is a view, and ALTER TABLE needs a table", sql::formatName(alter.table));
    }
    if (rename == nullptr) return run(context_, alter);
    renameTable(context_.session, alter.table, rename->to);
    return {};
  }

  Rows operator()(const sql::DropTable& drop) const {
    if (dropTemporaryView(context_.session, drop.name)) return {};
    if (isViewName(context_.session, drop.name))
      fail(ErrorCode::kAnalysis, "WRONG_COMMAND_FOR_OBJECT_TYPE"_class,
           "{} is a view; drop it with DROP VIEW", sql::formatName(drop.name));
    context_.session.cache().releaseAllOf(drop.name);
    return run(context_, drop);
  }

  Rows operator()(const sql::Show& show) const {
    return show.kind == sql::Show::Kind::kFunctions ? showFunctions(context_.session, show)
                                                    : run(context_, show);
  }

  Rows operator()(const sql::Describe& describe) const {
    if (describe.kind == sql::Describe::Kind::kHistory) return describeHistory(context_, describe);
    if (describe.kind == sql::Describe::Kind::kDetail) return describeDetail(context_, describe);
    return run(context_, describe);
  }

  Rows operator()(const sql::Set& set) const {
    if (set.value) requireNoVariableCalled(context_, set.key);
    return run(context_.session, set);
  }

  Rows operator()(const sql::Reset& reset) const { return run(context_.session, reset); }

 private:
  StatementContext& context_;
};

}  // namespace

dialect::PlanPtr execute(StatementContext& context, const sql::Statement& statement) {
  if (const auto* query = std::get_if<sql::QueryPtr>(&statement.node))
    return dialect::analyze(**query, context.analysis());
  const auto planOf = [&](const auto& node) -> dialect::PlanPtr {
    if constexpr (requires { planOfRun(context, node); }) {
      return planOfRun(context, node);
    } else {
      const Rows rows = Dispatcher(context)(node);
      return rows.columns.empty() ? nullptr : dialect::values(rows);
    }
  };
  return std::visit(planOf, statement.node);
}

}  // namespace sandur::session
