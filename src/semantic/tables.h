#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/delta/log.h"
#include "session/context.h"
#include "table/rows.h"

// Reading the Delta tables behind datasets, with queries that are built as trees.
namespace sandur::semantic {

// Throws, naming the nearest table, unless `source` is a Delta table's path. Tables/NAME also stands for the
// table of that name in a schema.
delta::Log openSource(session::Context& context, const std::string& source);
// The paths of the tables in Tables/ and of in-place shortcuts, by NAME or SCHEMA.NAME.
Properties listSources(session::Context& context);

sql::RelationPtr scanOf(const delta::Log& log, const std::string& alias, std::optional<int64_t> version = {});
sql::RelationPtr subqueryOf(sql::QueryPtr query, const std::string& alias);
sql::ExprPtr textLiteral(std::string text);
sql::ExprPtr longLiteral(int64_t number);
sql::ExprPtr countRows();
// Either may be null.
sql::ExprPtr both(sql::ExprPtr a, sql::ExprPtr b);

// Each of these is a statement of its own.
std::vector<Field> columnsOf(session::Context& context, const sql::Query& query);
Rows rowsOf(session::Context& context, const sql::Query& query);

}  // namespace sandur::semantic
