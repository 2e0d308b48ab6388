#pragma once

#include <duckdb/parser/statement/select_statement.hpp>
#include <string>

// Builds DuckDB's statements as trees.
namespace sandur::engine {

using DuckExpr = duckdb::unique_ptr<duckdb::ParsedExpression>;
using DuckSelect = duckdb::unique_ptr<duckdb::SelectStatement>;

DuckExpr duckColumn(const std::string& name);
DuckExpr duckConstant(duckdb::Value value);
DuckExpr duckAlias(DuckExpr expr, std::string alias);
DuckExpr duckCall(const std::string& function, duckdb::vector<DuckExpr> arguments);

template <typename... Rest>
DuckExpr duckCall(const std::string& function, DuckExpr first, Rest... rest) {
  duckdb::vector<DuckExpr> arguments;
  arguments.push_back(std::move(first));
  (arguments.push_back(std::move(rest)), ...);
  return duckCall(function, std::move(arguments));
}

duckdb::unique_ptr<duckdb::TableRef> duckFrom(DuckSelect select);
duckdb::unique_ptr<duckdb::TableRef> duckFrom(DuckExpr tableFunction);
// The columns are named c0, c1...
DuckSelect duckSelect(duckdb::vector<DuckExpr> columns, duckdb::unique_ptr<duckdb::TableRef> from);
DuckSelect duckSelect(DuckExpr column, duckdb::unique_ptr<duckdb::TableRef> from);
// The columns keep their names.
DuckSelect duckSelectAll(duckdb::unique_ptr<duckdb::TableRef> from);

}  // namespace sandur::engine
