#include "dialect/functions/char_padding.h"

#include <algorithm>
#include <span>

#include "base/utf8.h"
#include "dialect/functions/definition.h"

namespace sandur::dialect {
namespace {

int charLengthOf(const ExprPtr& expr) {
  return expr && expr->type.is(TypeKind::kString) ? expr->type.length : 0;
}

ExprPtr paddedTo(int length, ExprPtr text) {
  return compose({std::move(text)}, [&](Operands x) {
    const Type number = Type::of(TypeKind::kLong);
    const ExprPtr missing =
        operation(Op::kSubtract, {wholeNumber(length), operation(Op::kLength, x, number)}, number);
    const ExprPtr spaces = operation(Op::kRepeat, {stringLiteral(" "), missing}, Type::of(TypeKind::kString));
    return operation(Op::kConcat, {x[0], spaces}, spaces->type);
  });
}

// It takes the lengths that it uses off `lengths`. Gives `value` itself where there is nothing to pad.
ExprPtr paddedWithin(const ExprPtr& value, std::span<const int>& lengths) {
  const Type& type = value->type;
  if (lengths.empty() || !(type.isNested() || type.is(TypeKind::kString))) return value;
  if (type.is(TypeKind::kString)) {
    const int length = lengths.front();
    lengths = lengths.subspan(1);
    return length > 0 ? paddedTo(length, value) : value;
  }
  if (type.is(TypeKind::kStruct)) {
    std::vector<ExprPtr> fields;
    bool changed = false;
    for (size_t i = 0; i < type.fields.size(); ++i) {
      const ExprPtr field = structField(value, i);
      changed |= fields.emplace_back(paddedWithin(field, lengths)) != field;
    }
    if (!changed) return value;
    return unlessNull(value, makeStruct(std::move(fields), type));
  }
  if (type.is(TypeKind::kMap)) {
    const ExprPtr keys = operation(Op::kMapKeys, {value}, Type::listOf(type.key()));
    const ExprPtr values = operation(Op::kMapValues, {value}, Type::listOf(type.value()));
    const std::vector<ExprPtr> padded{paddedWithin(keys, lengths), paddedWithin(values, lengths)};
    return padded == std::vector{keys, values} ? value : operation(Op::kMap, padded, type);
  }
  const ExprPtr item = columnRef(newColumnId(), type.element());
  const ExprPtr padded = paddedWithin(item, lengths);
  return padded == item ? value : operation(Op::kTransform, {value, lambda({item->column}, padded)}, type);
}

bool isComparison(std::string_view function) {
  constexpr std::string_view kNames[] = {"=", "==", "!=", "<>", "<=>", "equal_null",
                                         "<", "<=", ">",  ">=", "in"};
  return std::ranges::find(kNames, function) != std::end(kNames);
}

void padComparison(const FunctionContext& context, bool isList, std::vector<ExprPtr>& args) {
  std::vector<std::optional<Value>> constants(args.size());
  int longest = 0;
  for (size_t i = 0; i < args.size(); ++i) {
    const bool isColumn = charLengthOf(args[i]) > 0 && args[i]->kind == Expr::Kind::kColumn;
    if (isList && isColumn != (i == 0)) return;
    if (isColumn) {
      longest = std::max(longest, charLengthOf(args[i]));
      continue;
    }
    // Beside any other type, even that of a bare NULL, Spark casts the column and pads nothing.
    if (!args[i] || !args[i]->type.is(TypeKind::kString) || args[i]->type.isCollated()) return;
    constants[i] = constantValue(context, args[i]);
    if (!constants[i]) return;
    if (!constants[i]->isNull())
      longest = std::max(longest, static_cast<int>(characterCount(constants[i]->asString())));
  }
  for (size_t i = 0; i < args.size(); ++i) {
    if (!constants[i]) {
      if (charLengthOf(args[i]) < longest) args[i] = paddedTo(longest, args[i]);
    } else if (!constants[i]->isNull()) {
      const std::string& text = constants[i]->asString();
      args[i] = stringLiteral(text + std::string(longest - static_cast<int>(characterCount(text)), ' '));
    }
  }
}

}  // namespace

PlanPtr withCharColumns(const PlanPtr& rows, const std::vector<std::vector<int>>& lengths) {
  std::vector<Column> columns = rows->output;
  std::vector<ExprPtr> values;
  bool changed = false;
  for (size_t i = 0; i < columns.size(); ++i) {
    const ExprPtr stored = columnRef(columns[i]);
    std::span<const int> rest;
    if (i < lengths.size()) rest = lengths[i];
    if (values.emplace_back(paddedWithin(stored, rest)) == stored) continue;
    changed = true;
    columns[i].id = newColumnId();
    if (columns[i].type.is(TypeKind::kString)) columns[i].type.length = lengths[i].front();
  }
  return changed ? project(rows, std::move(columns), std::move(values)) : rows;
}

ExprPtr withoutCharLength(ExprPtr expr) {
  if (charLengthOf(expr) == 0) return expr;
  auto plain = std::make_shared<Expr>(*expr);
  plain->type.length = 0;
  return plain;
}

void resolveCharArguments(const FunctionContext& context, std::string_view function,
                          std::vector<ExprPtr>& args) {
  if (std::ranges::all_of(args, [](const ExprPtr& arg) { return charLengthOf(arg) == 0; })) return;
  if (isComparison(function)) padComparison(context, function == "in", args);
  for (ExprPtr& arg : args) arg = withoutCharLength(std::move(arg));
}

}  // namespace sandur::dialect
