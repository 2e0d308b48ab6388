#include "base/error.h"
#include "dialect/analyze/expressions.h"
#include "dialect/analyze/queries.h"
#include "dialect/operations.h"

namespace sandur::dialect {

bool isGenerator(const sql::Expr& expr) {
  return expr.kind == sql::Expr::Kind::kCall && expr.name.size() == 1 && !expr.window &&
         functionKind(expr.name[0]) == FunctionKind::kGenerator;
}

Generator generatorOf(ExprPtr rows) {
  Generator generator{rows, {newColumnId(), "", rows->type.element()}};
  for (const Field& field : generator.row.type.fields) {
    generator.columns.push_back(
        {field.name, structField(columnRef(generator.row), generator.columns.size())});
  }
  return generator;
}

Generator resolveGenerator(const sql::Expr& call, bool outer, const std::vector<std::string>& names,
                           const Scope& scope) {
  if (!isGenerator(call)) {
    sql::failAt("UNRESOLVABLE_TABLE_VALUED_FUNCTION"_class, call.position,
                fmt::format("{} is not supported as a function that gives rows", sql::formatName(call.name)));
  }
  ExprPtr rows;
  withPosition(call.position, [&] {
    rows = resolveFunction(scope.functions(), call.name[0], resolveArguments(call, scope));
  });
  if (outer || call.name[0].ends_with("_outer")) {
    const ExprPtr nullRow = literal(Value::ofItems({Value{}}), rows->type);
    rows = compose({rows}, [&](Operands x) {
      const ExprPtr size = operation(Op::kArraySize, x, Type::of(TypeKind::kLong));
      return caseWhen(testOf(Op::kGreater, {size, wholeNumber(0)}), x[0], nullRow);
    });
  }
  Generator generator = generatorOf(rows);
  if (!names.empty() && names.size() != generator.columns.size()) {
    sql::failAt("UDTF_ALIAS_NUMBER_MISMATCH"_class, call.position,
                fmt::format("{}() gives {} columns, but {} names were given", call.name[0],
                            generator.columns.size(), names.size()));
  }
  for (size_t i = 0; i < names.size(); ++i) generator.columns[i].name = names[i];
  return generator;
}

PlanPtr unnest(PlanPtr input, const Generator& generator) {
  Plan plan{
      .kind = Plan::Kind::kUnnest, .output = input->output, .inputs = {input}, .exprs = {generator.rows}};
  plan.output.push_back(generator.row);
  return std::make_shared<const Plan>(std::move(plan));
}

Source generate(Source input, const Generator& generator, const std::string& qualifier) {
  std::vector<Column> columns;
  std::vector<ExprPtr> exprs;
  for (const NamedExpr& column : generator.columns) {
    columns.push_back({newColumnId(), column.name, column.expr->type});
    exprs.push_back(column.expr);
    input.columns.push_back({columns.back(), qualifier.empty() ? sql::Name{} : sql::Name{qualifier}});
  }
  input.plan = extend(unnest(std::move(input.plan), generator), columns, exprs);
  return input;
}

}  // namespace sandur::dialect
