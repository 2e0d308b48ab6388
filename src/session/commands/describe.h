#pragma once

#include <string>
#include <vector>

#include "session/names/catalogs.h"
#include "session/statement_context.h"

// What DESCRIBE and SHOW share.
namespace sandur::session {

// No rows yet, and columns of text.
Rows textRows(const std::vector<std::string>& columns);
void addTextRow(Rows& rows, const std::vector<std::string>& cells);

// The default namespace exists before its folder does.
bool isImplicit(StatementContext& context, const NamespaceName& name);

// Of a table, a view or plain files.
std::vector<Field> describedColumns(StatementContext& context, const sql::Name& name);
// Whether it is an Iceberg table, of which Spark always shows the location and the metadata columns.
bool isInWarehouse(StatementContext& context, const Table& table);
// `table` is what `name` stands for.
bool isExternal(StatementContext& context, const sql::Name& name, const Table& table);

// DESCRIBE EXTENDED ... AS JSON. `table` is null for a view, and `partition` is a folder or empty.
Rows describeAsJson(StatementContext& context, const sql::Name& name, const std::vector<Field>& columns,
                    const Table* table, const std::string& partition);

}  // namespace sandur::session
