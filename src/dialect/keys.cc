#include "dialect/keys.h"

#include "dialect/functions/families/collections.h"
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
  if (!holdsFloating(type) || type.is(TypeKind::kMap)) return value;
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

ExprPtr withSortedMaps(const ExprPtr& value) {
  const Type& type = value->type;
  if (!holdsKind(type, TypeKind::kMap)) return value;
  return compose({value}, [&](Operands x) {
    if (type.is(TypeKind::kStruct)) {
      std::vector<ExprPtr> fields;
      for (size_t i = 0; i < type.fields.size(); ++i) fields.push_back(withSortedMaps(structField(x[0], i)));
      return unlessNull(x[0], makeStruct(std::move(fields), type));
    }
    const auto each = [](const ExprPtr& list, const std::function<ExprPtr(const ExprPtr&)>& body) {
      const ColumnId element = newColumnId();
      const ExprPtr result = body(columnRef(element, list->type.element()));
      return operation(Op::kTransform, {list, lambda({element}, result)}, Type::listOf(result->type));
    };
    if (type.is(TypeKind::kList)) return each(x[0], withSortedMaps);
    const ExprPtr entries = each(entriesOf(x[0]), withSortedMaps);
    return compose({operation(Op::kSortArray, {entries}, entries->type)}, [&](Operands sorted) {
      const auto part = [&](size_t index) {
        return each(sorted[0], [&](const ExprPtr& entry) { return structField(entry, index); });
      };
      return operation(Op::kMap, {part(0), part(1)}, type);
    });
  });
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
