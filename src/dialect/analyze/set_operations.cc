#include "dialect/analyze/set_operations.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/analyze/queries.h"
#include "dialect/functions/casts.h"
#include "dialect/keys.h"

namespace sandur::dialect {
namespace {

constexpr size_t kLongestUnbalancedUnion = 64;  // the parser's

std::vector<Type> columnTypes(const Plan& plan) {
  std::vector<Type> types;
  for (const Column& column : plan.output) types.push_back(column.type);
  return types;
}

// The parser balances a long chain of UNIONs. Only in that is a union on the right one that was not written
// in parentheses, which widen their types first.
void collectOperands(const sql::SetOperation& operation, std::vector<const sql::Query*>& operands,
                     bool balanced) {
  for (const sql::Query* side : {operation.left.get(), operation.right.get()}) {
    const auto* inner = std::get_if<sql::SetOperation>(&side->body);
    const bool bare =
        side->with.empty() && side->orderBy.empty() && !side->limit && !side->offset && !side->limitAll;
    if (inner && bare && operation.kind == sql::SetOperation::Kind::kUnion && inner->kind == operation.kind &&
        inner->all == operation.all && (balanced || side == operation.left.get())) {
      collectOperands(*inner, operands, balanced);
    } else {
      operands.push_back(side);
    }
  }
}

std::vector<Type> widerColumns(const sql::Modes& modes, const Plan& left, const Plan& right,
                               sql::Position position) {
  requireSameWidth(left, right, position);
  std::vector<Type> types = columnTypes(left);
  for (size_t i = 0; i < types.size(); ++i) {
    if (sameButForNames(types[i], right.output[i].type)) continue;
    const std::optional<Type> type = widerType(modes, {types[i], right.output[i].type});
    if (!type) {
      sql::failAt("INCOMPATIBLE_COLUMN_TYPE"_class, position,
                  fmt::format("Column {} is {} on one side of a set operation and {} on the other", i + 1,
                              sqlTypeName(types[i]), sqlTypeName(right.output[i].type)));
    }
    types[i] = *type;
  }
  return types;
}

// A column that the first input selects twice does not make its name ambiguous.
PlanPtr withRepeatsOf(const Plan& first, const PlanPtr& rows) {
  if (std::ranges::none_of(first.output, &Column::repeated)) return rows;
  Plan plan = *rows;
  for (size_t i = 0; i < plan.output.size(); ++i) plan.output[i].repeated = first.output[i].repeated;
  return std::make_shared<const Plan>(std::move(plan));
}

}  // namespace

bool sameButForNames(const Type& a, const Type& b) {
  if (!a.isNested()) return sameShape(a, b);
  return a.kind == b.kind &&
         std::ranges::equal(a.fields, b.fields, sameButForNames, &Field::type, &Field::type);
}

void requireSameWidth(const Plan& left, const Plan& right, sql::Position position) {
  if (left.output.size() == right.output.size()) return;
  sql::failAt("NUM_COLUMNS_MISMATCH"_class, position,
              fmt::format("The two sides of a set operation have {} and {} columns", left.output.size(),
                          right.output.size()));
}

PlanPtr castColumns(PlanPtr plan, const std::vector<Type>& types, const FunctionContext& context) {
  if (std::ranges::equal(types, columnTypes(*plan), sameShape)) return plan;
  std::vector<NamedExpr> columns;
  for (const Column& column : plan->output) {
    columns.push_back({column.name, castTo(context, columnRef(column), types[columns.size()])});
  }
  return project(std::move(plan), std::move(columns));
}

// Types widen from left to right, so 1 UNION 2.5 UNION 'a' has '1.0'.
PlanPtr combineRows(const sql::SetOperation& operation, const std::vector<PlanPtr>& inputs,
                    const std::vector<const sql::Query*>& operands, const FunctionContext& context) {
  const bool compares = operation.kind != sql::SetOperation::Kind::kUnion || !operation.all;
  const auto combine = [&](std::vector<PlanPtr> parts) {
    if (parts.size() == 1) return parts[0];
    const PlanPtr rows = setOperation(static_cast<SetKind>(operation.kind), operation.all, std::move(parts));
    return withoutNegativeZeros(rows, compares ? rows->output.size() : 0);
  };
  std::vector<PlanPtr> parts{inputs[0]};
  for (size_t i = 1; i < inputs.size(); ++i) {
    const sql::Position position = operands[i]->position;
    const std::vector<Type> types = widerColumns(context.modes, *parts[0], *inputs[i], position);
    if (compares) {
      for (const Type& type : types) requireDistinguishable(type, "compared in a set operation", position);
    }
    if (!std::ranges::equal(types, columnTypes(*parts[0]), sameShape))
      parts = {castColumns(combine(std::move(parts)), types, context)};
    parts.push_back(castColumns(inputs[i], types, context));
  }
  return withRepeatsOf(*inputs[0], combine(std::move(parts)));
}

PlanPtr resolveSetOperation(const sql::SetOperation& operation, const Environment& environment) {
  std::vector<const sql::Query*> operands;
  collectOperands(operation, operands, true);
  if (operands.size() <= kLongestUnbalancedUnion) {
    operands.clear();
    collectOperands(operation, operands, false);
  }
  std::vector<PlanPtr> inputs;
  for (const sql::Query* operand : operands) inputs.push_back(resolveQuery(*operand, environment));
  return combineRows(operation, inputs, operands, environment.functions());
}

}  // namespace sandur::dialect
