#include "dialect/functions/char_padding.h"

#include <algorithm>
#include <span>

#include "dialect/functions/definition.h"

namespace sandur::dialect {
namespace {

int charLengthOf(const ExprPtr& expr) {
  return expr && expr->type.is(TypeKind::kString) ? expr->type.length : 0;
}

int characterCount(std::string_view text) {
  return static_cast<int>(std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

ExprPtr paddedTo(int length, ExprPtr text) {
  return native(fmt::format("$1 || repeat(' ', {} - length($1))", length), {std::move(text)},
                Type::of(TypeKind::kString));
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
    return native("CASE WHEN $1 IS NOT NULL THEN $2 END", {value, makeStruct(std::move(fields), type)}, type);
  }
  if (type.is(TypeKind::kMap)) {
    const ExprPtr keys = native("map_keys($1)", {value}, Type::listOf(type.key()));
    const ExprPtr values = native("map_values($1)", {value}, Type::listOf(type.value()));
    const std::vector<ExprPtr> padded{paddedWithin(keys, lengths), paddedWithin(values, lengths)};
    return padded == std::vector{keys, values} ? value : native("map($1, $2)", padded, type);
  }
  const ExprPtr item = columnRef(newColumnId(), type.element());
  const ExprPtr padded = paddedWithin(item, lengths);
  return padded == item ? value
                        : native("list_transform($1, $2)", {value, lambda({item->column}, padded)}, type);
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
    if (!args[i] || !args[i]->type.is(TypeKind::kString)) return;
    constants[i] = constantValue(context, args[i]);
    if (!constants[i]) return;
    if (!constants[i]->isNull()) longest = std::max(longest, characterCount(constants[i]->asString()));
  }
  for (size_t i = 0; i < args.size(); ++i) {
    if (!constants[i]) {
      if (charLengthOf(args[i]) < longest) args[i] = paddedTo(longest, args[i]);
    } else if (!constants[i]->isNull()) {
      const std::string& text = constants[i]->asString();
      args[i] = stringLiteral(text + std::string(longest - characterCount(text), ' '));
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
