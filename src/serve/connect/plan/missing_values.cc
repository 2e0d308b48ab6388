#include <algorithm>

#include "dialect/functions/casts.h"
#include "serve/connect/plan/calls.h"
#include "serve/connect/plan/literals.h"
#include "serve/connect/plan/planner.h"
#include "sql/parser.h"

// df.na
namespace sandur::connect {
namespace {

using Names = google::protobuf::RepeatedPtrField<std::string>;

dialect::ScopeColumn columnCalled(const Frame& frame, const std::string& name) {
  return frame.column(name.starts_with('`') ? sql::parseName(name)[0] : name);
}

// All for no names.
Columns columnsCalled(const Frame& frame, const Names& names) {
  if (names.empty() || names[0] == "*") return frame.visible();
  Columns columns;
  for (const std::string& name : names) columns.push_back(columnCalled(frame, name));
  return columns;
}

bool suits(const Type& value, const Type& column) {
  return value.isNumeric() ? column.isNumeric() : value.kind == column.kind;
}

sql::ExprPtr withoutNan(const dialect::ScopeColumn& column) {
  return column.type.isFloating() ? sql::makeCall("nanvl", {reference(column), nullLiteral(column.type)})
                                  : reference(column);
}

// A client sends fillna({name: value}), which casts the value, just as fillna(value, name), which passes over
// a column of another type.
void requireNoFill(session::StatementContext& context, const sql::ExprPtr& value,
                   const dialect::ScopeColumn& column) {
  const bool isText = value->type.is(TypeKind::kString);
  const bool casts = !column.type.isNested() && (isText || !column.type.is(TypeKind::kDate)) &&
                     !column.type.is(TypeKind::kBinary);
  const dialect::FunctionContext lenient = dialect::withAnsi(context.analysis().functions, false);
  if (!casts ||
      context.session.engine.evaluate(dialect::castTo(lenient, context.constant(*value), column.type))
          .isNull())
    return;
  fail(ErrorCode::kUnsupported,
       "fillna of the one {} column {} with a value of type {} is not supported; use coalesce() and lit()",
       sqlTypeName(column.type), column.name, sqlTypeName(value->type));
}

Frame withValues(session::StatementContext& context, const Frame& input,
                 const std::map<dialect::ColumnId, sql::ExprPtr>& values) {
  std::vector<sql::ExprPtr> items;
  for (const auto& column : input.visible()) {
    items.push_back(values.contains(column.id) ? sql::makeAlias(values.at(column.id), column.name)
                                               : item(column));
  }
  return select(context, input, std::move(items));
}

}  // namespace

Frame planStep(const Planner& planner, const proto::NAFill& fill) {
  const Frame input = planner.plan(fill.input());
  const Columns columns = columnsCalled(input, fill.cols());
  const bool oneForAll = fill.values_size() == 1;
  if (!oneForAll && fill.values_size() != std::ssize(columns))
    fail(ErrorCode::kInvalidArgument, "fillna needs one value, or one for each column");
  std::map<dialect::ColumnId, sql::ExprPtr> values;
  for (int i = 0; i < std::ssize(columns); ++i) {
    const sql::ExprPtr value = literalOf(fill.values(oneForAll ? 0 : i));
    if (oneForAll && !suits(value->type, columns[i].type)) {
      if (fill.cols_size() == 1 && fill.cols(0) != "*") requireNoFill(planner.context, value, columns[i]);
      continue;
    }
    values[columns[i].id] =
        sql::makeCall("coalesce", {withoutNan(columns[i]), sql::makeCast(value, columns[i].type)});
  }
  return withValues(planner.context, input, values);
}

Frame planStep(const Planner& planner, const proto::NADrop& drop) {
  const Frame input = planner.plan(drop.input());
  std::vector<sql::ExprPtr> present{intLiteral(0)};
  for (const auto& column : columnsCalled(input, drop.cols())) {
    present.push_back(
        sql::makeCast(sql::makeCall("isnotnull", {withoutNan(column)}), Type::of(TypeKind::kInt)));
  }
  const auto least = intLiteral(drop.has_min_non_nulls() ? drop.min_non_nulls() : std::ssize(present) - 1);
  return where(planner.context, input, *sql::makeCall(">=", {chain("+", present), least}));
}

Frame planStep(const Planner& planner, const proto::NAReplace& replace) {
  const Frame input = planner.plan(replace.input());
  std::map<dialect::ColumnId, sql::ExprPtr> values;
  for (const auto& column :
       replace.replacements().empty() ? Columns{} : columnsCalled(input, replace.cols())) {
    if (!suits(literalOf(replace.replacements(0).old_value())->type, column.type)) continue;
    std::vector<sql::ExprPtr> branches;
    for (const auto& replacement : replace.replacements()) {
      branches.push_back(sql::makeCall("=", {reference(column), literalOf(replacement.old_value())}));
      branches.push_back(sql::makeCast(literalOf(replacement.new_value()), column.type));
    }
    branches.push_back(reference(column));
    values[column.id] = callOf("when", std::move(branches));
  }
  return withValues(planner.context, input, values);
}

}  // namespace sandur::connect
