#pragma once

#include "session/statement_context.h"

namespace sandur::session {

// SHOW TABLE EXTENDED, laid out as in Spark's session catalog. dbt learns from it which tables exist, and
// some of its releases take any error for "none" and then replace them. So a table that cannot be read is
// listed too.
Rows showTablesExtended(StatementContext& context, const sql::Show& statement);

}  // namespace sandur::session
