#include "dialect/operations.h"

#include "dialect/collation_keys.h"

namespace sandur::dialect {

ExprPtr operation(Op op, std::vector<ExprPtr> operands, Type type) {
  if (ExprPtr keyed = operationOverKeys(op, operands, type)) return keyed;
  return std::make_shared<const Expr>(
      Expr{.kind = Expr::Kind::kOperation, .type = std::move(type), .args = std::move(operands), .op = op});
}

ExprPtr testOf(Op op, std::vector<ExprPtr> operands) {
  return operation(op, std::move(operands), Type::of(TypeKind::kBoolean));
}

ExprPtr caseWhen(ExprPtr condition, ExprPtr then, ExprPtr otherwise) {
  std::vector<ExprPtr> operands{std::move(condition), std::move(then)};
  if (otherwise) operands.push_back(std::move(otherwise));
  Type type = operands.back()->type;
  return operation(Op::kCase, std::move(operands), std::move(type));
}

ExprPtr unlessNull(ExprPtr guard, ExprPtr value) {
  return compose({std::move(guard), std::move(value)},
                 [](Operands x) { return caseWhen(testOf(Op::kIsNotNull, {x[0]}), x[1]); });
}

ExprPtr wholeNumber(int64_t value) {
  const bool fits = value == static_cast<int32_t>(value);
  return literal(Value::ofInt(value), Type::of(fits ? TypeKind::kInt : TypeKind::kLong));
}

ExprPtr compose(std::vector<ExprPtr> operands, const std::function<ExprPtr(Operands)>& body) {
  Expr node{.kind = Expr::Kind::kComposition, .args = std::move(operands)};
  std::vector<ExprPtr> standIns;
  for (const ExprPtr& operand : node.args)
    standIns.push_back(columnRef(node.parameters.emplace_back(newColumnId()), operand->type));
  node.type = node.args.emplace_back(body(standIns))->type;
  return std::make_shared<const Expr>(std::move(node));
}

bool readsManyRows(const Expr& node) {
  return node.kind == Expr::Kind::kOperation && node.op >= Op::kCountRows;
}

}  // namespace sandur::dialect
