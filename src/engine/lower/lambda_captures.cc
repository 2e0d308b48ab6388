#include "engine/lower/lambda_captures.h"

#include <fmt/format.h>

#include <duckdb/parser/expression/columnref_expression.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/expression/lambda_expression.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>

namespace sandur::engine {
namespace {

using duckdb::ExpressionClass;
using duckdb::make_uniq;

bool isLambda(const DuckExpr& tree) { return tree->GetExpressionClass() == ExpressionClass::LAMBDA; }

// Parameters and variables have names of one part, and columns of two.
void collectColumns(DuckExpr& tree, std::vector<DuckExpr*>& columns) {
  if (tree->GetExpressionClass() == ExpressionClass::COLUMN_REF &&
      tree->Cast<duckdb::ColumnRefExpression>().IsQualified()) {
    columns.push_back(&tree);
  }
  duckdb::ParsedExpressionIterator::EnumerateChildren(
      *tree, [&](DuckExpr& child) { collectColumns(child, columns); });
}

}  // namespace

DuckExpr namedField(DuckExpr value, size_t index) {
  value->SetAlias(fmt::format("f{}", index));
  return value;
}

DuckExpr fieldOf(DuckExpr input, size_t index) {
  return duckCall("struct_extract", std::move(input), duckConstant(fmt::format("f{}", index)));
}

DuckExpr withVariable(const std::string& variable, duckdb::vector<DuckExpr> values, DuckExpr body) {
  auto list = duckCall("list_value", make_uniq<duckdb::FunctionExpression>("struct_pack", std::move(values)));
  auto function = make_uniq<duckdb::LambdaExpression>(duckdb::vector<std::string>{variable}, std::move(body));
  return duckCall("list_extract", duckCall("list_transform", std::move(list), std::move(function)),
                  duckConstant(duckdb::Value::BIGINT(1)));
}

void passColumnsToLambdas(DuckExpr& tree, size_t& variables) {
  std::vector<DuckExpr*> passed;
  std::vector<DuckExpr*> arguments;
  duckdb::ParsedExpressionIterator::EnumerateChildren(*tree, [&](DuckExpr& child) {
    if (isLambda(child)) return collectColumns(child, passed);
    passColumnsToLambdas(child, variables);
    arguments.push_back(&child);
  });
  if (passed.empty()) return;
  passed.insert(passed.end(), arguments.begin(), arguments.end());
  const std::string variable = fmt::format("#v{}", ++variables);
  duckdb::vector<DuckExpr> values;
  for (DuckExpr* place : passed) {
    DuckExpr field = fieldOf(make_uniq<duckdb::ColumnRefExpression>(variable), values.size());
    field->SetAlias((*place)->GetAlias());
    values.push_back(namedField(std::exchange(*place, std::move(field)), values.size()));
  }
  std::string name = tree->GetAlias();
  tree->ClearAlias();
  tree = withVariable(variable, std::move(values), std::move(tree));
  tree->SetAlias(std::move(name));
}

}  // namespace sandur::engine
