#pragma once

#include <optional>
#include <string>
#include <vector>

#include "session/names/catalogs.h"
#include "session/statement_context.h"

// This folder makes, changes and describes views. A View (session/view.h) is temporary, global
// (global_views.h) or stored (view_records.h), and names/view_expansion.cc plans the rows of all three. A
// materialized lake view is a Delta table: see materialized_views.h.
namespace sandur::session {

Rows run(StatementContext& context, const sql::CreateView& statement);
Rows run(StatementContext& context, const sql::AlterView& statement);
Rows run(StatementContext& context, const sql::DropView& statement);

// A view of the query under the session's present namespace and settings. `root` is the lakehouse that is to
// hold it, and empty for a temporary one.
View viewOfQuery(StatementContext& context, std::string name, sql::QueryPtr query, std::string text,
                 std::string root);
// The rows of such a view. Throws kAnalysis if one of a lakehouse reads a temporary view, and for a cycle.
dialect::PlanPtr admitView(StatementContext& context, View& view);

// Throws kAnalysis.
void requireDistinctColumns(const View& view, const std::vector<Field>& columns);

// Sets its `source` and `revision`. Unless `isShareable`, it refers to the session, and no other can read it.
// Throws kAlreadyExists.
void addGlobalView(SessionState& session, View view, bool replace, bool isShareable);
// A session's own or a global one. False when there is none.
bool dropTemporaryView(SessionState& session, const sql::Name& name);
// Whether the name means a view of any kind, also one that cannot be read.
bool isViewName(SessionState& session, const sql::Name& name);
// Throws unless a new table may have the name, as far as views go.
void requireNoViewCalled(SessionState& session, const TableName& name);

// In view_descriptions.cc.

struct ListedView {
  sql::ViewKind kind = sql::ViewKind::kLocal;
  Namespace space;
  std::string name;
};
// Those of the namespace, which may be global_temp, and then the session's own.
std::vector<ListedView> viewsShownIn(SessionState& session, const NamespaceName& space);
// The rows that DESCRIBE EXTENDED adds for a stored view.
void describeStoredView(Rows& rows, const TableName& name, const View& view);
std::string createViewText(const TableName& name, const View& view);

}  // namespace sandur::session
