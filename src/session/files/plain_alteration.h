#pragma once

#include <vector>

#include "session/statement_context.h"
#include "table/plain_table.h"

namespace sandur::session {

// ALTER TABLE, which changes no file. It takes what Spark does for such a table: new columns, comments,
// defaults, collations and properties. Throws kUnsupported for the rest, and kAnalysis.
void alterPlainTable(StatementContext& context, const PlainTable& table,
                     const std::vector<TableChange>& changes);

}  // namespace sandur::session
