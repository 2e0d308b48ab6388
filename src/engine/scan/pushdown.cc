#include "engine/scan/pushdown.h"

#include <duckdb/planner/expression/list.hpp>

#include "base/ids.h"
#include "engine/duck_types.h"
#include "table/value_text.h"

namespace sandur::engine {
namespace {

using duckdb::Expression;
using duckdb::ExpressionClass;
using duckdb::ExpressionType;
using FilterOp = Predicate::Op;

const duckdb::Value* constantIn(const Expression& expr) {
  if (expr.GetExpressionClass() != ExpressionClass::BOUND_CONSTANT) return nullptr;
  return &expr.Cast<duckdb::BoundConstantExpression>().value;
}

class PredicateBuilder {
 public:
  PredicateBuilder(const ScanRelation& relation, const duckdb::vector<duckdb::column_t>& columnIds)
      : fields_(relation.scan->schema().fields), columnIds_(columnIds) {}

  // Whatever it does not understand may be true.
  Predicate build(const Expression& expr) const {
    switch (expr.GetExpressionClass()) {
      case ExpressionClass::BOUND_CONJUNCTION: {
        std::vector<Predicate> parts;
        for (const auto& child : expr.Cast<duckdb::BoundConjunctionExpression>().children)
          parts.push_back(build(*child));
        return expr.GetExpressionType() == ExpressionType::CONJUNCTION_AND
                   ? Predicate::allOf(std::move(parts))
                   : Predicate::anyOf(std::move(parts));
      }
      case ExpressionClass::BOUND_COMPARISON: {
        const auto& comparison = expr.Cast<duckdb::BoundComparisonExpression>();
        const ExpressionType type = comparison.GetExpressionType();
        return constantIn(*comparison.left) == nullptr
                   ? compare(type, *comparison.left, *comparison.right)
                   : compare(duckdb::FlipComparisonExpression(type), *comparison.right, *comparison.left);
      }
      case ExpressionClass::BOUND_BETWEEN: {
        const auto& between = expr.Cast<duckdb::BoundBetweenExpression>();
        return Predicate::allOf({compare(between.LowerComparisonType(), *between.input, *between.lower),
                                 compare(between.UpperComparisonType(), *between.input, *between.upper)});
      }
      case ExpressionClass::BOUND_OPERATOR:
        return buildOperator(expr.Cast<duckdb::BoundOperatorExpression>());
      default: break;
    }
    if (const Field* flag = fieldOf(expr); flag != nullptr && flag->type.is(TypeKind::kBoolean)) {
      return {.op = FilterOp::kIn, .fieldId = flag->id, .values = {Value::ofBool(true)}};
    }
    return buildPrefix(expr);
  }

 private:
  const Field* fieldOf(const Expression& expr) const {
    if (expr.GetExpressionClass() == ExpressionClass::BOUND_COLUMN_REF) {
      const auto column = columnIds_.at(expr.Cast<duckdb::BoundColumnRefExpression>().binding.column_index);
      return column < fields_.size() ? &fields_[column] : nullptr;
    }
    if (expr.GetExpressionClass() != ExpressionClass::BOUND_FUNCTION) return nullptr;
    const auto& call = expr.Cast<duckdb::BoundFunctionExpression>();
    if (call.function.name != "struct_extract" && call.function.name != "struct_extract_at") return nullptr;
    const Field* parent = fieldOf(*call.children[0]);
    const duckdb::Value* key = constantIn(*call.children[1]);
    if (parent == nullptr || key == nullptr || !parent->type.is(TypeKind::kStruct)) return nullptr;
    return &parent->type.fields.at(
        key->type().IsIntegral()
            ? key->GetValue<int64_t>() - 1
            : duckdb::StructType::GetChildIndexUnsafe(call.children[0]->return_type, key->ToString()));
  }

  const Field* primitiveOf(const Expression& expr) const {
    const Field* field = fieldOf(expr);
    return field == nullptr || field->type.isNested() || field->type.is(TypeKind::kVariant) ? nullptr : field;
  }

  Predicate withValues(FilterOp op, const Expression& column,
                       const std::vector<const Expression*>& operands) const {
    const Field* field = primitiveOf(column);
    if (field == nullptr) return {};
    Predicate predicate{.op = op, .fieldId = field->id};
    for (const Expression* operand : operands) {
      const duckdb::Value* constant = constantIn(*operand);
      if (constant == nullptr || constant->IsNull()) return {};
      if (constant->type() == toDuckType(field->type)) {
        predicate.values.push_back(fromDuckValue(*constant, field->type));
      } else if (auto uuid = parseUuid(constant->ToString());
                 uuid && op == FilterOp::kIn && field->type.is(TypeKind::kUuid)) {
        predicate.values.push_back(Value::ofString(std::move(*uuid)));
      } else {
        return {};
      }
    }
    return predicate;
  }

  Predicate compare(ExpressionType type, const Expression& column, const Expression& operand) const {
    switch (type) {
      case ExpressionType::COMPARE_NOT_DISTINCT_FROM:
      case ExpressionType::COMPARE_EQUAL: return withValues(FilterOp::kIn, column, {&operand});
      case ExpressionType::COMPARE_NOTEQUAL: return withValues(FilterOp::kNotEq, column, {&operand});
      case ExpressionType::COMPARE_LESSTHAN: return withValues(FilterOp::kLt, column, {&operand});
      case ExpressionType::COMPARE_LESSTHANOREQUALTO: return withValues(FilterOp::kLtEq, column, {&operand});
      case ExpressionType::COMPARE_GREATERTHAN: return withValues(FilterOp::kGt, column, {&operand});
      case ExpressionType::COMPARE_GREATERTHANOREQUALTO:
        return withValues(FilterOp::kGtEq, column, {&operand});
      default: return {};
    }
  }

  Predicate buildOperator(const duckdb::BoundOperatorExpression& expr) const {
    const ExpressionType type = expr.GetExpressionType();
    if (type == ExpressionType::COMPARE_IN) {
      std::vector<const Expression*> candidates;
      for (size_t i = 1; i < expr.children.size(); ++i) candidates.push_back(expr.children[i].get());
      return withValues(FilterOp::kIn, *expr.children[0], candidates);
    }
    if (type != ExpressionType::OPERATOR_IS_NULL && type != ExpressionType::OPERATOR_IS_NOT_NULL) return {};
    const Field* field = primitiveOf(*expr.children[0]);
    if (field == nullptr) return {};
    return {.op = type == ExpressionType::OPERATOR_IS_NULL ? FilterOp::kIsNull : FilterOp::kNotNull,
            .fieldId = field->id};
  }

  // LIKE 'abc%' holds from "abc" up to "abd".
  Predicate buildPrefix(const Expression& expr) const {
    if (expr.GetExpressionClass() != ExpressionClass::BOUND_FUNCTION) return {};
    const auto& call = expr.Cast<duckdb::BoundFunctionExpression>();
    if (call.function.name != "prefix" && call.function.name != "starts_with") return {};
    Predicate from = withValues(FilterOp::kGtEq, *call.children[0], {call.children[1].get()});
    if (from.op != FilterOp::kGtEq) return {};
    std::string end = from.values.front().asString();
    if (end.empty() || static_cast<unsigned char>(end.back()) >= 0x7F) return from;
    ++end.back();
    Predicate to{.op = FilterOp::kLt, .fieldId = from.fieldId, .values = {Value::ofString(std::move(end))}};
    return Predicate::allOf({std::move(from), std::move(to)});
  }

  const std::vector<Field>& fields_;
  const duckdb::vector<duckdb::column_t>& columnIds_;
};

}  // namespace

Predicate toPredicate(const Expression& filter, const ScanRelation& relation,
                      const duckdb::vector<duckdb::column_t>& columnIds) {
  return PredicateBuilder(relation, columnIds).build(filter);
}

}  // namespace sandur::engine
