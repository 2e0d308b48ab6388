#include "dialect/keys.h"

#include "dialect/functions/functions.h"
#include "dialect/functions/types.h"
#include "dialect/operations.h"

namespace sandur::dialect {
namespace {

bool holdsFloating(const Type& type) {
  return holdsKind(type, TypeKind::kFloat) || holdsKind(type, TypeKind::kDouble);
}

ExprPtr withoutNegativeZero(const ExprPtr& value) {
  const Type& type = value->type;
  if (!holdsFloating(type)) return value;
  if (type.isFloating()) return operation(Op::kAdd, {value, literal(Value::ofDouble(0), type)}, type);
  if (type.is(TypeKind::kList)) {
    const ColumnId element = newColumnId();
    return operation(Op::kTransform,
                     {value, lambda({element}, withoutNegativeZero(columnRef(element, type.element())))},
                     type);
  }
  std::vector<ExprPtr> fields;
  for (size_t i = 0; i < type.fields.size(); ++i)
    fields.push_back(withoutNegativeZero(structField(value, i)));
  return unlessNull(value, makeStruct(std::move(fields), type));
}

}  // namespace

ExprPtr sortableValue(const ExprPtr& value) {
  return value->type.isNested() || value->type.isCollated() ? orderingKey({}, value)
                                                            : withoutNegativeZero(value);
}

PlanPtr withoutNegativeZeros(PlanPtr groups, size_t keys) {
  std::vector<ExprPtr> exprs;
  bool changes = false;
  for (const Column& column : groups->output) {
    const bool affected = exprs.size() < keys && holdsFloating(column.type);
    exprs.push_back(affected ? withoutNegativeZero(columnRef(column)) : columnRef(column));
    changes |= affected;
  }
  return changes ? project(groups, groups->output, std::move(exprs)) : groups;
}

}  // namespace sandur::dialect
