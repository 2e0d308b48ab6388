#pragma once

#include "session/files/file_writer.h"
#include "session/names/catalogs.h"
#include "sql/statement.h"
#include "table/plain_table.h"

// The rows of tables of plain files. Each statement lists the folder anew.
namespace sandur::session {

// Decides whether a new table, whose location is absolute, is one of plain files. If so, it gets the columns
// and the partitioning of the files that are there, unless it has its own. Throws kAnalysis and kUnsupported.
void definePlainFiles(SessionState& session, const TableName& name, TableDefinition& definition,
                      WriteKind kind);

// Writes the first rows of the table that `naming` creates, and commits that. Returns their number.
int64_t fillPlainTable(SessionState& session, Write& naming, dialect::PlanPtr rows,
                       sql::CreateTable::Mode mode);

dialect::PlanPtr readPlainTable(SessionState& session, const PlainTable& table);

// `rows` have the table's columns, in their order. `partition` is as in FileWrite.
int64_t writePlainTable(SessionState& session, const PlainTable& table, const dialect::PlanPtr& rows,
                        FileWrite::Mode mode, std::map<std::string, Value> partition);

// Of the partitions that have these values, which are all for none.
void removePlainFiles(SessionState& session, const PlainTable& table, std::map<std::string, Value> partition);

}  // namespace sandur::session
