#pragma once

#include <vector>

#include "session/statement_context.h"
#include "table/write.h"

// A format keeps a table's rules as text. These see to it that the text has a meaning, and keeps it.
namespace sandur::session {

// What DEFAULT `text` gives the column now, and NULL for no text. Throws unless it is a constant that fits.
Value defaultValueOf(StatementContext& context, const Field& field, const std::string& text);

// Throws kAnalysis for a rule that cannot be computed from the columns.
void checkDefinition(StatementContext& context, const TableDefinition& definition);

// Write::alter, but it throws kAnalysis for a change to a column that a rule reads, and kBadValue for a
// constraint that the table's rows do not meet.
void alterChecked(StatementContext& context, Write& write, const std::vector<TableChange>& changes);

}  // namespace sandur::session
