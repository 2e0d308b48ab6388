#pragma once

#include <optional>
#include <vector>

#include "formats/iceberg/commit/transaction.h"
#include "sql/statement.h"
#include "table/rows.h"

// The statements about namespaces and tables. One that returns no rows gives Rows without columns.
namespace sandur::session {

class Context;

Rows run(Context& context, const sql::CreateNamespace& statement);
Rows run(Context& context, const sql::DropNamespace& statement);
Rows run(Context& context, const sql::Use& statement);
// Without a query: see beginCreate.
Rows run(Context& context, const sql::CreateTable& statement);
// Of a catalog's table, not of a temporary view.
Rows run(Context& context, const sql::DropTable& statement);
Rows run(Context& context, const sql::AlterTable& statement);
// Every kind but kFunctions.
Rows run(Context& context, const sql::Show& statement);
// Every kind but kHistory.
Rows run(Context& context, const sql::Describe& statement);
// Every procedure, those of shortcuts too.
Rows run(Context& context, const sql::Call& statement);

// The uncommitted transaction that creates or replaces the table, with these columns: the statement's own,
// or its query's, which become optional. Nothing when IF NOT EXISTS finds the table.
std::optional<iceberg::Transaction> beginCreate(Context& context, const sql::CreateTable& statement,
                                                std::vector<Field> columns);

// Turns a query's fields into those of new columns: without ids or defaults, and optional but for maps' keys.
void makeOptional(std::vector<Field>& fields, bool ofMap = false);

// The type as a table stores it: tinyint and smallint become int. Throws kUnsupported, naming the column,
// for one that Iceberg lacks.
Type storedType(Type type, const std::string& column);

iceberg::ColumnTransform transformOf(const sql::Transform& transform);
// Binds the columns to `schema`.
iceberg::SortOrder sortOrderOf(const std::vector<sql::SortField>& fields, const Schema& schema);

}  // namespace sandur::session
