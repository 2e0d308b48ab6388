#include <algorithm>
#include <set>

#include "base/error.h"
#include "dialect/analyze/aggregation.h"
#include "dialect/analyze/expressions.h"
#include "dialect/analyze/queries.h"
#include "dialect/functions/casts.h"
#include "dialect/operations.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

bool isAlias(const sql::Expr& expr) { return expr.kind == sql::Expr::Kind::kAlias; }

// `expr` with first() and last() made to ignore NULLs.
sql::ExprPtr ignoringNulls(const sql::ExprPtr& expr) {
  sql::Expr copy = *expr;
  std::ranges::transform(expr->args, copy.args.begin(), ignoringNulls);
  if (copy.kind == sql::Expr::Kind::kCall) {
    const std::string& name = copy.name[0];
    copy.ignoreNulls |= name == "first" || name == "last" || name == "first_value" || name == "last_value";
  }
  return std::make_shared<const sql::Expr>(std::move(copy));
}

// The aggregates of a PIVOT over all rows, before they are repeated for each value.
struct PivotAggregates {
  std::vector<NamedExpr> results;  // over the calls' columns
  std::vector<Call> calls;
};

PivotAggregates resolveAggregates(const sql::Pivot& pivot, const Source& input,
                                  const Environment& environment, bool ignoreNulls) {
  PivotAggregates aggregates;
  Aggregation aggregation(input.columns);
  for (const sql::ExprPtr& original : pivot.aggregates) {
    const sql::ExprPtr written = ignoreNulls ? ignoringNulls(original) : original;
    Notes notes;
    const Scope scope{.environment = environment,
                      .columns = input.columns,
                      .clause = "PIVOT",
                      .aggregation = &aggregation,
                      .notes = &notes};
    const ExprPtr result = aggregation.rewrite(resolveExpr(*written, scope), written->position);
    aggregates.results.push_back(
        {isAlias(*written) ? written->name[0] : displayText(*written, notes, environment.functions()),
         result});
  }
  aggregates.calls = aggregation.apply(input.plan)->calls;
  return aggregates;
}

}  // namespace

Source resolvePivot(const sql::Pivot& pivot, sql::Position position, const Environment& environment) {
  const FunctionContext& context = environment.functions();
  const Source input = resolveRelation(*pivot.input, environment);
  std::vector<Argument> keyColumns;
  for (const std::string& name : pivot.columns) {
    keyColumns.push_back({columnRef(requireColumn(input.columns, {name}, position)), name});
  }
  const ExprPtr key =
      keyColumns.size() == 1 ? keyColumns[0].value : resolveFunction(context, "struct", keyColumns);
  requireComparable(key->type, "pivoted on", position, "INCOMPARABLE_PIVOT_COLUMN"_class);

  // Spark has two plans. With numbers and booleans only, a value without rows gives NULL, even for count().
  // The other plan turns the rows of other values into NULLs, and has first() and last() skip NULLs.
  PivotAggregates aggregates = resolveAggregates(pivot, input, environment, false);
  const bool nullWithoutRows = std::ranges::all_of(aggregates.results, [](const NamedExpr& result) {
    return result.expr->type.isNumeric() || result.expr->type.is(TypeKind::kBoolean);
  });
  if (!nullWithoutRows) aggregates = resolveAggregates(pivot, input, environment, true);

  std::set<ColumnId> consumed = freeColumns(key);
  for (Call& call : aggregates.calls)
    forEachExpr(call, [&](ExprPtr& expr) { consumed.merge(freeColumns(expr)); });
  Aggregation aggregation(input.columns);
  std::vector<NamedExpr> output;
  std::vector<sql::Name> qualifiers;
  for (const ScopeColumn& column : input.columns) {
    if (column.hidden || consumed.contains(column.id)) continue;
    requireGroupable(column.type, position);
    aggregation.addKey(columnRef(column));
    output.push_back({column.name, columnRef(column)});
    qualifiers.push_back(column.qualifier);
  }

  for (const sql::ExprPtr& written : pivot.values) {
    const ExprPtr given = resolveExpr(*written, {environment, input.columns, "PIVOT"});
    const std::optional<Value> constant = constantValue(context, given);
    if (!constant)
      sql::failAt("NON_LITERAL_PIVOT_VALUES"_class, written->position, "A value of PIVOT must be constant");
    const ExprPtr value = literal(*constant, given->type);
    if (!canCast(value->type, key->type, CastRule::kCast)) {
      sql::failAt("PIVOT_VALUE_DATA_TYPE_MISMATCH"_class, written->position,
                  fmt::format("This value of PIVOT is {}, which cannot be cast to {}",
                              sqlTypeName(value->type), sqlTypeName(key->type)));
    }
    ExprPtr matches;
    withPosition(written->position,
                 [&] { matches = callFunction(context, "<=>", {key, castTo(context, value, key->type)}); });
    // The first plan looks values up in a Scala map, where NaN equals nothing.
    if (nullWithoutRows && key->type.isFloating()) {
      const ExprPtr isNumber = callFunction(context, "not", {callFunction(context, "isnan", {key})});
      matches = callFunction(context, "and", {matches, isNumber});
    }
    std::map<ColumnId, ExprPtr> calls;
    for (Call call : aggregates.calls) {
      call.filter = call.filter ? callFunction(context, "and", {matches, call.filter}) : matches;
      calls[call.id] = aggregation.addCall(call);
    }
    const std::string name = isAlias(*written) ? written->name[0] : literalText(value, context);
    for (const NamedExpr& result : aggregates.results) {
      ExprPtr cell = replaceNodes(result.expr, [&](const ExprPtr& node) {
        return calls.contains(node->column) ? calls[node->column] : nullptr;
      });
      if (nullWithoutRows) {
        const ExprPtr rows = aggregation.addCall(countRows(matches));
        cell = caseWhen(testOf(Op::kGreater, {rows, wholeNumber(0)}), cell);
      }
      output.push_back({aggregates.results.size() == 1 ? name : name + "_" + result.name, cell});
    }
  }
  Source result = sourceOf(project(aggregation.apply(input.plan), std::move(output)));
  for (size_t i = 0; i < qualifiers.size(); ++i) result.columns[i].qualifier = qualifiers[i];
  return result;
}

Source resolveUnpivot(const sql::Unpivot& unpivot, sql::Position position, const Environment& environment) {
  const FunctionContext& context = environment.functions();
  Source input = resolveRelation(*unpivot.input, environment);
  const size_t width = unpivot.valueColumns.size();
  std::set<ColumnId> consumed;
  std::vector<std::vector<ExprPtr>> rows;
  std::vector<std::vector<Type>> types(width);
  for (const sql::Unpivot::Group& group : unpivot.groups) {
    if (group.columns.size() != width) {
      sql::failAt("UNPIVOT_VALUE_SIZE_MISMATCH"_class, position,
                  fmt::format("Each group of this UNPIVOT must have {} columns", width));
    }
    std::vector<ExprPtr>& row = rows.emplace_back(1);
    std::vector<std::string> names;
    for (const sql::Name& name : group.columns) {
      row.push_back(resolveName(*sql::makeName(name, position), {environment, input.columns}));
      consumed.insert(row.back()->column);
      types[names.size()].push_back(row.back()->type);
      names.push_back(name.back());
    }
    row[0] = literal(Value::ofString(group.alias.empty() ? join(names, "_") : group.alias),
                     Type::of(TypeKind::kString));
  }

  std::vector<Field> fields{{.name = unpivot.nameColumn, .type = Type::of(TypeKind::kString)}};
  for (size_t i = 0; i < width; ++i) {
    const std::optional<Type> type = widerType(context.modes, types[i], false);
    if (!type) {
      sql::failAt(
          "UNPIVOT_VALUE_DATA_TYPE_MISMATCH"_class, position,
          fmt::format("The columns that UNPIVOT puts into {} have no common type", unpivot.valueColumns[i]));
    }
    fields.push_back({.name = unpivot.valueColumns[i], .type = *type});
  }
  std::vector<ExprPtr> structs;
  for (std::vector<ExprPtr>& row : rows) {
    for (size_t i = 1; i <= width; ++i) row[i] = castTo(context, row[i], fields[i].type);
    structs.push_back(makeStruct(std::move(row), Type::structOf(fields)));
  }
  std::erase_if(input.columns,
                [&](const ScopeColumn& column) { return column.hidden || consumed.contains(column.id); });
  Source result =
      generate(std::move(input), generatorOf(callFunction(context, "array", std::move(structs))), "");
  if (unpivot.includeNulls) return result;
  std::vector<ExprPtr> present;
  for (const ScopeColumn& column : std::span(result.columns).last(width)) {
    present.push_back(callFunction(context, "isnotnull", {columnRef(column)}));
  }
  result.plan = filter(result.plan, width == 1 ? present[0] : callFunction(context, "or", present));
  return result;
}

}  // namespace sandur::dialect
