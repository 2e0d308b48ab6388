#include "dialect/analyze/queries.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/analyze/common_tables.h"
#include "dialect/analyze/expressions.h"
#include "dialect/analyze/remembered_tables.h"
#include "dialect/analyze/set_operations.h"
#include "dialect/functions/casts.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

constexpr ErrorClass kCellIsNotConstant =
    "INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE"_class;

void refuseSubqueryInCell(const sql::Expr& written) {
  if (written.kind == sql::Expr::Kind::kScalarSubquery) {
    sql::failAt("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.SCALAR_SUBQUERY_IN_VALUES"_class, written.position,
                "VALUES takes no subquery. Write a SELECT instead");
  }
  for (const sql::ExprPtr& arg : written.args) refuseSubqueryInCell(*arg);
}

ExprPtr resolveCell(const sql::Expr& written, const Environment& environment) {
  refuseSubqueryInCell(written);
  ExprPtr cell = resolveExpr(
      written, {.environment = environment, .clause = "VALUES", .ifAggregate = kCellIsNotConstant});
  if (cell->kind != Expr::Kind::kLiteral && (!isDeterministic(cell) || !freeColumns(cell).empty())) {
    sql::failAt(kCellIsNotConstant, written.position,
                "VALUES takes no random value and no column. Write a SELECT instead");
  }
  return cell;
}

PlanPtr resolveValues(const sql::Values& written, sql::Position position, const Environment& environment) {
  std::vector<std::vector<ExprPtr>> rows;
  for (const auto& row : written.rows) {
    auto& cells = rows.emplace_back();
    for (const sql::ExprPtr& cell : row) cells.push_back(resolveCell(*cell, environment));
  }
  std::vector<Field> columns;
  for (size_t i = 0; i < rows[0].size(); ++i) {
    std::vector<Type> types;
    for (const auto& row : rows) {
      if (std::ranges::find(types, row[i]->type) == types.end()) types.push_back(row[i]->type);
    }
    const std::optional<Type> type = widerType(environment.functions().modes, types, false);
    if (!type) {
      std::vector<std::string> names;
      for (const Type& each : types) names.push_back(sqlTypeName(each));
      sql::failAt(
          "INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE"_class, position,
          fmt::format("Column {} of VALUES mixes the types {}. Cast them to one", i + 1, join(names, ", ")));
    }
    for (auto& row : rows) row[i] = castTo(environment.functions(), row[i], *type);
    const sql::Expr& first = *written.rows[0][i];
    columns.push_back(
        {.name = first.kind == sql::Expr::Kind::kAlias ? first.name[0] : fmt::format("col{}", i + 1),
         .type = *type});
  }
  return values(columns, std::move(rows));
}

Source resolveBody(const sql::Query& query, const Environment& environment, bool piped) {
  if (const auto* select = std::get_if<sql::Select>(&query.body))
    return resolveSelect(*select, query, environment, piped);
  Source source;
  if (const auto* operation = std::get_if<sql::SetOperation>(&query.body)) {
    source = sourceOf(resolveSetOperation(*operation, environment));
  } else if (const auto* written = std::get_if<sql::Values>(&query.body)) {
    source = sourceOf(resolveValues(*written, query.position, environment));
  } else {
    source = resolveRows(*std::get<sql::QueryPtr>(query.body), environment, piped);
  }
  std::vector<SelectItem> items;
  for (const Column& column : source.plan->output) {
    if (!column.hidden) items.push_back({column, columnRef(column)});
  }
  source.plan = sort(source.plan, resolveOrder(query, {environment, source.columns, "this ORDER BY", &items,
                                                       Scope::ItemRule::kOrderBy}));
  return source;
}

int64_t rowCount(const sql::Expr& expr, std::string_view clause, const Environment& environment) {
  const ExprPtr count = resolveExpr(expr, {.environment = environment, .clause = clause});
  std::optional<Value> value;
  withPosition(expr.position, [&] { value = constantValue(environment.functions(), count); });
  const auto refuse = [&](ErrorClass errorClass, std::string_view what) {
    sql::failAt(errorClass, expr.position, fmt::format("{} must be {}", clause, what));
  };
  if (!value) refuse("INVALID_LIMIT_LIKE_EXPRESSION.IS_UNFOLDABLE"_class, "constant");
  if (!count->type.is(TypeKind::kInt) && !(count->type.isIntegral() && expr.position.line == 0))
    refuse("INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE"_class, "an int, not " + sqlTypeName(count->type));
  if (value->isNull()) refuse("INVALID_LIMIT_LIKE_EXPRESSION.IS_NULL"_class, "an int, not NULL");
  if (value->asInt() < 0)
    refuse("INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE"_class, "an int that is not negative");
  return value->asInt();
}

int64_t limitOf(const sql::Expr& expr, std::string_view clause, const Environment& environment) {
  try {
    return rowCount(expr, clause, environment);
  } catch (const Error& error) {
    if (!error.errorClass().starts_with("UNRESOLVED_COLUMN")) throw;
    sql::failAt("INVALID_LIMIT_LIKE_EXPRESSION.IS_UNFOLDABLE"_class, expr.position,
                fmt::format("{} must be constant, and reads no column", clause));
  }
}

// Where an item has no such part as the key asks of it, the key means the input's columns.
ExprPtr resolveSortKey(const sql::Expr& key, const Scope& scope) {
  try {
    return resolveExpr(key, scope);
  } catch (const Error& error) {
    if (!error.errorClass().starts_with("INVALID_EXTRACT") && error.errorClass() != "FIELD_NOT_FOUND") throw;
    Scope input = scope;
    input.items = nullptr;
    try {
      return resolveExpr(key, input);
    } catch (const Error&) {
      throw Error(error);
    }
  }
}

}  // namespace

const SelectItem* itemAtPosition(const sql::Expr& key, const std::vector<SelectItem>& items,
                                 ErrorClass outOfRange) {
  if (key.kind != sql::Expr::Kind::kLiteral || !key.type.is(TypeKind::kInt) || key.value.isNull())
    return nullptr;
  const int64_t position = key.value.asInt();
  if (position < 1 || position > std::ssize(items)) {
    sql::failAt(
        outOfRange, key.position,
        fmt::format("Position {} is not in the select list, which has {} items", position, items.size()));
  }
  return &items[position - 1];
}

bool meansAll(const sql::Expr& key, const Scope& scope) {
  const auto isAll = [](const Column& column) { return equalsIgnoreCase(column.name, "all"); };
  return key.kind == sql::Expr::Kind::kName && key.name.size() == 1 && equalsIgnoreCase(key.name[0], "all") &&
         std::ranges::none_of(scope.columns, isAll) &&
         (scope.items == nullptr || std::ranges::none_of(*scope.items, isAll, &SelectItem::column));
}

std::vector<SortKey> resolveOrder(const sql::Query& query, const Scope& scope) {
  for (const sql::ExprPtr& key : query.distributeBy) resolveExpr(*key, scope);
  std::vector<SortKey> order;
  for (const sql::SortItem& key : query.orderBy) {
    const auto add = [&](ExprPtr expr) {
      requireComparable(expr->type, "sorted", key.expr->position);
      // A constant decides nothing, and a sort by it alone would lose the order that the rows have.
      if (expr->kind != Expr::Kind::kLiteral)
        order.push_back({std::move(expr), key.descending, key.nullsFirst});
    };
    if (query.orderBy.size() == 1 && meansAll(*key.expr, scope)) {
      for (const SelectItem& item : *scope.items) add(columnRef(item.column));
      break;
    }
    const bool counts = scope.functions().modes.ordersByOrdinal || key.expr->position.line == 0;
    const SelectItem* item =
        counts ? itemAtPosition(*key.expr, *scope.items, "ORDER_BY_POS_OUT_OF_RANGE"_class) : nullptr;
    add(item ? columnRef(item->column) : resolveSortKey(*key.expr, scope));
  }
  return order;
}

Source resolveRows(const sql::Query& query, const Environment& around, bool piped) {
  return resolveWith(query.with, around.deeper(query.position), [&](const Environment& environment) {
    Source source = resolveBody(query, environment, piped);
    if (!query.limit && !query.offset && !query.limitAll) return source;
    source.plan = limit(
        source.plan, query.limit ? std::optional(limitOf(*query.limit, "LIMIT", environment)) : std::nullopt,
        query.offset ? limitOf(*query.offset, "OFFSET", environment) : 0);
    return source;
  });
}

PlanPtr resolveQuery(const sql::Query& query, const Environment& environment) {
  return resolveRows(query, environment, false).plan;
}

PlanPtr analyze(const sql::Query& query, const AnalysisContext& context) {
  RememberedTables tables(context.tables);
  AnalysisContext remembering = context;
  if (context.tables) remembering.tables = &tables;
  return resolveQuery(query, {remembering});
}

}  // namespace sandur::dialect
