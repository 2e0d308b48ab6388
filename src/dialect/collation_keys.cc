#include "dialect/collation_keys.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "dialect/functions/functions.h"
#include "dialect/functions/kernel.h"
#include "dialect/functions/types.h"
#include "dialect/functions/values/collator.h"
#include "dialect/row_order.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

Type collationKeyType(Type type) {
  if (type.isCollated()) {
    Collator::of(type);
    return Type::of(TypeKind::kBinary);
  }
  for (Field& field : type.fields) field.type = collationKeyType(std::move(field.type));
  return type;
}

bool isCollatedValue(const ExprPtr& value) { return holdsCollation(value->type); }

std::vector<ExprPtr> referencesTo(const std::vector<Column>& columns) {
  std::vector<ExprPtr> references;
  for (const Column& column : columns) references.push_back(columnRef(column));
  return references;
}

std::vector<ExprPtr> comparedKeys(std::vector<ExprPtr> operands) {
  const Type type = (*std::ranges::find_if(operands, isCollatedValue))->type;
  for (ExprPtr& operand : operands) {
    if (!isCollatedValue(operand) && sameLayout(operand->type, type)) operand = recollated(operand, type);
    if (operand->type.isCollated() && operand->type.collation != type.collation) {
      fail("COLLATION_MISMATCH.IMPLICIT"_class,
           "Cannot compare {} with {}. Give them one collation with COLLATE", sqlTypeName(type),
           sqlTypeName(operand->type));
    }
    operand = collationKey(std::move(operand));
  }
  return operands;
}

ExprPtr mapValueOverKeys(Operands operands, const Type& type) {
  return compose(operands, [&](Operands x) {
    const Type& map = x[0]->type;
    const ExprPtr keys = collationKey(operation(Op::kMapKeys, {x[0]}, Type::listOf(map.key())));
    const ExprPtr values = operation(Op::kMapValues, {x[0]}, Type::listOf(map.value()));
    const ExprPtr keyed = operation(Op::kMap, {keys, values}, Type::mapOf(keys->type.element(), map.value()));
    return operation(Op::kMapValue, {keyed, collationKey(recollated(x[1], map.key()))}, type);
  });
}

PlanPtr groupsOverKeys(Plan step) {
  const std::vector<Column> output = step.output;
  std::vector<ExprPtr> results = referencesTo(output);
  std::map<ColumnId, ExprPtr> keys;
  for (size_t i = 0; i < step.keys.size(); ++i) {
    const Column& column = output[i];
    if (!holdsCollation(column.type)) continue;
    const ExprPtr key = collationKey(columnRef(column));
    step.output[i] = {newColumnId(), "", key->type};
    step.keys[i] = step.output[i].id;
    step.inputs[0] = extend(step.inputs[0], {step.output[i]}, {key});
    keys[column.id] = columnRef(step.output[i]);
    step.output.push_back({newColumnId(), "", column.type});
    step.calls.push_back(
        {.id = step.output.back().id, .expr = operation(Op::kFirst, {columnRef(column)}, column.type)});
    // A grouping set may lack the key.
    results[i] = unlessNull(keys[column.id], columnRef(step.output.back()));
  }
  for (Call& call : step.calls) {
    if (!call.expr->is(Op::kGrouping)) continue;
    call.expr = replaceNodes(call.expr, [&](const ExprPtr& node) {
      return keys.contains(node->column) ? keys[node->column] : nullptr;
    });
  }
  return project(std::make_shared<const Plan>(std::move(step)), output, std::move(results));
}

PlanPtr distinctOverKeys(const PlanPtr& rows) {
  Plan step{.kind = Plan::Kind::kAggregate, .output = rows->output, .inputs = {rows}};
  for (const Column& column : rows->output) step.keys.push_back(column.id);
  return groupsOverKeys(std::move(step));
}

// Adds a column that counts equal rows, and gives each of them the values of the first.
PlanPtr withCopiesNumbered(PlanPtr rows) {
  const std::vector<ExprPtr> values = referencesTo(rows->output);
  const Window equals{.partition = values, .order = {{numberRows(rows, {})}}};
  const ExprPtr copy = numberRows(rows, equals);
  Plan step{.kind = Plan::Kind::kWindow, .output = rows->output, .inputs = {rows}};
  std::vector<NamedExpr> columns;
  for (const ExprPtr& value : values) {
    step.output.push_back({newColumnId(), "", value->type});
    step.calls.push_back({.id = step.output.back().id,
                          .expr = operation(Op::kFirstValue, {value}, value->type),
                          .window = equals});
    columns.push_back({"", columnRef(step.output.back())});
  }
  columns.push_back({"", copy});
  return project(std::make_shared<const Plan>(std::move(step)), std::move(columns));
}

// A set operation's inputs may be one plan twice, which a join's may not.
PlanPtr underNewIds(const PlanPtr& rows) {
  std::vector<NamedExpr> columns;
  for (const Column& column : rows->output) columns.push_back({"", columnRef(column)});
  return project(rows, std::move(columns));
}

PlanPtr setOverKeys(const Plan& step) {
  if (step.set == SetKind::kUnion) return distinctOverKeys(unionAll(step.inputs));
  const auto side = [&](const PlanPtr& input) {
    return step.all ? withCopiesNumbered(input) : underNewIds(input);
  };
  PlanPtr rows = side(step.inputs[0]);
  for (size_t next = 1; next < step.inputs.size(); ++next) {
    const PlanPtr other = side(step.inputs[next]);
    std::vector<ExprPtr> equal;
    for (size_t i = 0; i < rows->output.size(); ++i)
      equal.push_back(testOf(Op::kNotDistinct, {columnRef(rows->output[i]), columnRef(other->output[i])}));
    rows = joinPlans(step.set == SetKind::kIntersect ? JoinKind::kSemi : JoinKind::kAnti, rows, other,
                     testOf(Op::kAnd, std::move(equal)));
  }
  return step.all ? rows : distinctOverKeys(rows);
}

}  // namespace

ExprPtr collationKey(ExprPtr value) {
  if (!isCollatedValue(value)) return value;
  Type type = collationKeyType(value->type);
  return kernelCall({}, "_collation_key", {std::move(value)}, std::move(type));
}

ExprPtr recollated(ExprPtr value, const Type& type) {
  if (sameShape(value->type, type)) return value;
  return value->kind == Expr::Kind::kLiteral ? literal(value->value, type)
                                             : plainCast(std::move(value), type);
}

ExprPtr operationOverKeys(Op op, const std::vector<ExprPtr>& operands, const Type& type) {
  using enum Op;
  if (std::ranges::none_of(operands, isCollatedValue)) return nullptr;
  switch (op) {
    case kEqual:
    case kNotEqual:
    case kLess:
    case kLessOrEqual:
    case kGreater:
    case kGreaterOrEqual:
    case kDistinct:
    case kNotDistinct:
    case kIn: return operation(op, comparedKeys(operands), type);
    case kMin:
    case kMax:
      return operation(op == kMin ? kMinBy : kMaxBy, {operands[0], orderingKey({}, operands[0])}, type);
    case kMinBy:
    case kMaxBy:
      return isCollatedValue(operands[1]) ? operation(op, {operands[0], orderingKey({}, operands[1])}, type)
                                          : nullptr;
    case kMapValue:
      return holdsCollation(operands[0]->type.key()) ? mapValueOverKeys(operands, type) : nullptr;
    case kSortArray: return callFunction({}, "sort_array", operands);
    case kGreatest:
    case kLeast:
    case kReplace:
    case kContains:
    case kStartsWith:
    case kEndsWith:
    case kPosition:
    case kLike:
    case kSplit:
    case kPartitionValue:
    case kCollectDistinct:
    case kMode:
      fail(ErrorCode::kUnsupported, "This is not supported for {}. Cast it to a string without a collation",
           sqlTypeName((*std::ranges::find_if(operands, isCollatedValue))->type));
    default: return nullptr;
  }
}

ExprPtr inSubqueryOverKeys(const Expr& node) {
  if (node.kind != Expr::Kind::kInSubquery || std::ranges::none_of(node.args, isCollatedValue))
    return nullptr;
  Expr keyed = node;
  std::vector<NamedExpr> candidates;
  for (size_t i = 0; i < node.args.size(); ++i) {
    keyed.args[i] = collationKey(node.args[i]);
    candidates.push_back({"", collationKey(columnRef(node.subquery->output[i]))});
  }
  keyed.subquery = project(node.subquery, std::move(candidates));
  return std::make_shared<const Expr>(std::move(keyed));
}

PlanPtr stepOverKeys(const Plan& step) {
  const bool comparesRows = step.kind == Plan::Kind::kDistinct ||
                            (step.kind == Plan::Kind::kSet && !(step.set == SetKind::kUnion && step.all));
  const auto compared = std::span(step.output).first(comparesRows ? step.output.size() : step.keys.size());
  if (std::ranges::none_of(compared, holdsCollation, &Column::type)) return nullptr;
  if (!comparesRows) return groupsOverKeys(step);
  if (step.kind == Plan::Kind::kDistinct) return distinctOverKeys(step.inputs[0]);
  const PlanPtr rows = setOverKeys(step);
  std::vector<ExprPtr> values = referencesTo(rows->output);
  values.resize(step.output.size());
  return project(rows, step.output, std::move(values));
}

}  // namespace sandur::dialect
