#pragma once

#include <unordered_map>

#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/tableref.hpp>

#include "engine/lower/expression_lowering.h"

namespace sandur::engine {

using DuckTable = duckdb::unique_ptr<duckdb::TableRef>;
using DuckSelectNode = duckdb::unique_ptr<duckdb::SelectNode>;
using ColumnIds = std::vector<dialect::ColumnId>;
using Computed = std::unordered_map<dialect::ColumnId, DuckExpr>;

// A SELECT that has no select list yet. All its columns are columns of `from`.
struct OpenSelect {
  DuckTable from;
  DuckExpr where;
  // The order that the rows are to have, by columns that are carried along even if the plan drops them.
  std::vector<dialect::SortKey> order;
  bool sorted = true;  // whether they have it already
};

ColumnIds idsOf(const std::vector<dialect::Column>& columns);
std::string positionalName(size_t position);
DuckSelect statementOf(duckdb::unique_ptr<duckdb::QueryNode> node);

// Stacks the SELECTs of one statement, and knows what each column is called in them.
class SelectBuilder {
 public:
  explicit SelectBuilder(ExpressionLowering& expressions) : expressions_(expressions) {}

  DuckExpr reference(dialect::ColumnId id);
  // From here on, `id` is another name of `source`.
  void alias(dialect::ColumnId id, dialect::ColumnId source);
  // From here on, `ids` are the columns c0, c1... of `table`.
  OpenSelect named(DuckTable table, const ColumnIds& ids);
  OpenSelect nested(duckdb::unique_ptr<duckdb::QueryNode> node, const ColumnIds& ids);
  // Uses up the clauses of `input`.
  DuckSelectNode select(OpenSelect& input, const ColumnIds& ids, Computed computed = {});
  // Closes `input` into a subquery that keeps its order.
  OpenSelect close(OpenSelect input, ColumnIds ids, Computed computed = {},
                   const std::function<void(duckdb::SelectNode&)>& modify = nullptr);

 private:
  ExpressionLowering& expressions_;
  // The table and the name that each column has in the part of the query that was lowered last.
  std::unordered_map<dialect::ColumnId, duckdb::vector<std::string>> names_;
  size_t tables_ = 0;
};

}  // namespace sandur::engine
