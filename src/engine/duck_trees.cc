#include "engine/duck_trees.h"

#include <fmt/format.h>

#include <duckdb/parser/expression/columnref_expression.hpp>
#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/expression/star_expression.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>

namespace sandur::engine {

DuckExpr duckColumn(const std::string& name) { return duckdb::make_uniq<duckdb::ColumnRefExpression>(name); }

DuckExpr duckConstant(duckdb::Value value) {
  return duckdb::make_uniq<duckdb::ConstantExpression>(std::move(value));
}

DuckExpr duckAlias(DuckExpr expr, std::string alias) {
  expr->SetAlias(std::move(alias));
  return expr;
}

DuckExpr duckCall(const std::string& function, duckdb::vector<DuckExpr> arguments) {
  return duckdb::make_uniq<duckdb::FunctionExpression>(function, std::move(arguments));
}

duckdb::unique_ptr<duckdb::TableRef> duckFrom(DuckSelect select) {
  return duckdb::make_uniq<duckdb::SubqueryRef>(std::move(select), "input");
}

duckdb::unique_ptr<duckdb::TableRef> duckFrom(DuckExpr tableFunction) {
  auto ref = duckdb::make_uniq<duckdb::TableFunctionRef>();
  ref->function = std::move(tableFunction);
  return ref;
}

DuckSelect duckSelect(duckdb::vector<DuckExpr> columns, duckdb::unique_ptr<duckdb::TableRef> from) {
  for (size_t i = 0; i < columns.size(); ++i) columns[i]->SetAlias(fmt::format("c{}", i));
  auto node = duckdb::make_uniq<duckdb::SelectNode>();
  node->select_list = std::move(columns);
  node->from_table = std::move(from);
  auto select = duckdb::make_uniq<duckdb::SelectStatement>();
  select->node = std::move(node);
  return select;
}

DuckSelect duckSelect(DuckExpr column, duckdb::unique_ptr<duckdb::TableRef> from) {
  duckdb::vector<DuckExpr> columns;
  columns.push_back(std::move(column));
  return duckSelect(std::move(columns), std::move(from));
}

DuckSelect duckSelectAll(duckdb::unique_ptr<duckdb::TableRef> from) {
  auto select = duckSelect(duckdb::vector<DuckExpr>{}, std::move(from));
  select->node->Cast<duckdb::SelectNode>().select_list.push_back(duckdb::make_uniq<duckdb::StarExpression>());
  return select;
}

}  // namespace sandur::engine
