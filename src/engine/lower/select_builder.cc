#include "engine/lower/select_builder.h"

#include <algorithm>
#include <duckdb/parser/expression/columnref_expression.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>

#include "base/error.h"

namespace sandur::engine {

using duckdb::make_uniq;

ColumnIds idsOf(const std::vector<dialect::Column>& columns) {
  ColumnIds ids;
  for (const dialect::Column& column : columns) ids.push_back(column.id);
  return ids;
}

std::string positionalName(size_t position) { return fmt::format("c{}", position); }

DuckSelect statementOf(duckdb::unique_ptr<duckdb::QueryNode> node) {
  auto statement = make_uniq<duckdb::SelectStatement>();
  statement->node = std::move(node);
  return statement;
}

DuckExpr SelectBuilder::reference(dialect::ColumnId id) {
  const auto found = names_.find(id);
  if (found == names_.end()) fail(ErrorCode::kInternal, "The plan reads a column that it does not have");
  return make_uniq<duckdb::ColumnRefExpression>(found->second);
}

void SelectBuilder::alias(dialect::ColumnId id, dialect::ColumnId source) { names_[id] = names_.at(source); }

OpenSelect SelectBuilder::named(DuckTable table, const ColumnIds& ids) {
  table->alias = fmt::format("#t{}", ++tables_);
  for (size_t i = 0; i < ids.size(); ++i) names_[ids[i]] = {table->alias, positionalName(i)};
  return {.from = std::move(table)};
}

OpenSelect SelectBuilder::nested(duckdb::unique_ptr<duckdb::QueryNode> node, const ColumnIds& ids) {
  return named(make_uniq<duckdb::SubqueryRef>(statementOf(std::move(node))), ids);
}

DuckSelectNode SelectBuilder::select(OpenSelect& input, const ColumnIds& ids, Computed computed) {
  auto node = make_uniq<duckdb::SelectNode>();
  node->from_table = std::move(input.from);
  node->where_clause = std::move(input.where);
  for (const dialect::ColumnId id : ids) {
    const auto found = computed.find(id);
    node->select_list.push_back(found == computed.end() ? reference(id) : std::move(found->second));
    node->select_list.back()->SetAlias(positionalName(node->select_list.size() - 1));
  }
  if (ids.empty()) node->select_list.push_back(duckConstant(duckdb::Value::BOOLEAN(true)));
  if (!input.sorted) {
    auto order = make_uniq<duckdb::OrderModifier>();
    for (const dialect::SortKey& key : input.order)
      order->orders.push_back(duckOrder(key, expressions_.lower(key.expr)));
    node->modifiers.push_back(std::move(order));
  }
  return node;
}

OpenSelect SelectBuilder::close(OpenSelect input, ColumnIds ids, Computed computed,
                                const std::function<void(duckdb::SelectNode&)>& modify) {
  for (const dialect::SortKey& key : input.order) {
    if (std::ranges::find(ids, key.expr->column) == ids.end()) ids.push_back(key.expr->column);
  }
  auto node = select(input, ids, std::move(computed));
  if (modify) modify(*node);
  OpenSelect result = nested(std::move(node), ids);
  result.order = std::move(input.order);
  return result;
}

}  // namespace sandur::engine
