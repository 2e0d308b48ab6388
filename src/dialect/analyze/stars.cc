// What a star stands for: `*`, `table.*` and `struct.*`, with EXCEPT, and a pattern of column names.
#include <algorithm>
#include <map>

#include "base/error.h"
#include "dialect/analyze/expressions.h"

namespace sandur::dialect {
namespace {

using FieldPath = std::span<const std::string>;

std::vector<NamedExpr> columnsOfTable(const sql::Name& table, const Scope& scope) {
  std::vector<NamedExpr> expanded;
  for (const ScopeColumn& column : scope.columns) {
    if (column.joinKey && !table.empty() && qualifies(table, column.qualifier))
      expanded.push_back({column.name, columnRef(column)});
  }
  for (const ScopeColumn& column : scope.columns) {
    if (!column.hidden && qualifies(table, column.qualifier))
      expanded.push_back({column.name, columnRef(column)});
  }
  return expanded;
}

std::vector<NamedExpr> fieldsOfStruct(const ExprPtr& value) {
  std::vector<NamedExpr> fields;
  for (const Field& field : value->type.fields)
    fields.push_back({field.name, structField(value, fields.size())});
  return fields;
}

bool startsWithColumn(const sql::Name& name, const Scope& scope) {
  return std::ranges::any_of(scope.columns, [&](const ScopeColumn& column) {
    return std::ranges::any_of(name, [&](const auto& part) { return equalsIgnoreCase(part, column.name); });
  });
}

std::vector<NamedExpr> wholeStar(const sql::Expr& star, const Scope& scope) {
  for (const Scope* around = &scope; around != nullptr; around = around->environment.outer) {
    std::vector<NamedExpr> expanded = columnsOfTable(star.name, *around);
    if (!expanded.empty() || star.name.empty()) return expanded;
    if (startsWithColumn(star.name, *around)) break;
  }
  ExprPtr value;
  try {
    value = resolveName(*sql::makeName(star.name, star.position),
                        {.environment = scope.environment, .columns = scope.columns});
  } catch (const Error& error) {
    if (!error.errorClass().starts_with("UNRESOLVED_COLUMN")) throw;
    sql::failAt("CANNOT_RESOLVE_STAR_EXPAND"_class, star.position,
                fmt::format("There is no table or struct {0} for {0}.*", sql::formatName(star.name)));
  }
  if (!value->type.is(TypeKind::kStruct)) {
    sql::failAt(ErrorCode::kAnalysis, star.position,
                fmt::format("{}.* needs a table or a struct, not {}", sql::formatName(star.name),
                            sqlTypeName(value->type)));
  }
  return fieldsOfStruct(value);
}

// `paths` lead into `value`. As in Spark, a struct that is NULL comes out as one of NULLs.
ExprPtr withoutFields(const ExprPtr& value, const std::vector<FieldPath>& paths, sql::Position position);

// By the place of a column, the paths into it that go. An empty one is the column itself.
using Exceptions = std::map<size_t, std::vector<FieldPath>>;

std::vector<NamedExpr> without(std::vector<NamedExpr> columns, const Exceptions& exceptions,
                               sql::Position position) {
  for (const auto& [place, paths] : exceptions) {
    const bool whole = std::ranges::any_of(paths, [](FieldPath path) { return path.empty(); });
    if (whole && paths.size() > 1) {
      sql::failAt("EXCEPT_OVERLAPPING_COLUMNS"_class, position,
                  fmt::format("{} is left out twice, whole or in part", columns[place].name));
    }
    columns[place].expr = whole ? nullptr : withoutFields(columns[place].expr, paths, position);
  }
  std::erase_if(columns, [](const NamedExpr& column) { return !column.expr; });
  return columns;
}

ExprPtr withoutFields(const ExprPtr& value, const std::vector<FieldPath>& paths, sql::Position position) {
  const Type& type = value->type;
  if (!type.is(TypeKind::kStruct)) {
    sql::failAt("EXCEPT_NESTED_COLUMN_INVALID_TYPE"_class, position,
                fmt::format("EXCEPT can leave out the fields of a struct, but not of {}", sqlTypeName(type)));
  }
  Exceptions exceptions;
  for (const FieldPath path : paths) {
    const Field* field = findField(type.fields, path[0]);
    if (field == nullptr) {
      sql::failAt("FIELD_NOT_FOUND"_class, position,
                  fmt::format("{} has no field named {}", sqlTypeName(type), path[0]));
    }
    exceptions[field - type.fields.data()].push_back(path.subspan(1));
  }
  std::vector<Field> fields;
  std::vector<ExprPtr> values;
  for (const NamedExpr& field : without(fieldsOfStruct(value), exceptions, position)) {
    fields.push_back({.name = field.name, .type = field.expr->type});
    values.push_back(field.expr);
  }
  if (fields.empty()) {
    sql::failAt(ErrorCode::kUnsupported, position,
                "A struct without fields is not supported. Leave out the whole struct");
  }
  return makeStruct(std::move(values), Type::structOf(std::move(fields)));
}

// The places in `expanded` of the column that the first `parts` of `name` mean. Its copies have places too.
std::vector<size_t> placesOf(const sql::Expr& name, const std::vector<NamedExpr>& expanded,
                             const Scope& scope, size_t& parts) {
  std::vector<ScopeColumn> columns;
  for (const NamedExpr& column : expanded) {
    const auto source = std::ranges::find(scope.columns, column.expr->column, &Column::id);
    columns.push_back(source == scope.columns.end() ? ScopeColumn{} : *source);
    columns.back().name = column.name;
    columns.back().hidden = false;
  }
  for (parts = name.name.size(); parts > 0; --parts) {
    const sql::Name start(name.name.begin(), name.name.begin() + static_cast<ptrdiff_t>(parts));
    const ScopeColumn* found = findColumn(columns, start, name.position);
    if (found == nullptr) continue;
    std::vector<size_t> places;
    for (const ScopeColumn& column : columns) {
      if (&column == found || (column.repeated && equalsIgnoreCase(column.name, found->name)))
        places.push_back(&column - columns.data());
    }
    return places;
  }
  failUnknownColumn(columns, name.name, name.position);
}

std::vector<NamedExpr> columnsLike(const sql::Name& name, const Scope& scope, sql::Position position) {
  const FunctionContext& context = scope.functions();
  const auto text = [](std::string value) {
    return literal(Value::ofString(std::move(value)), Type::of(TypeKind::kString));
  };
  const ExprPtr pattern = text(fmt::format("(?i)^(?:{})$", name.back()));
  std::vector<NamedExpr> columns = columnsOfTable({name.begin(), name.end() - 1}, scope);
  withPosition(position, [&] {
    std::erase_if(columns, [&](const NamedExpr& column) {
      return constantValue(context, callFunction(context, "rlike", {text(column.name), pattern})) !=
             Value::ofBool(true);
    });
  });
  return columns;
}

}  // namespace

bool isStar(const sql::Expr& expr, const FunctionContext& context) {
  if (expr.kind == sql::Expr::Kind::kStar) return true;
  if (!context.modes.regexColumnNames || expr.kind != sql::Expr::Kind::kName || expr.position.line == 0)
    return false;
  return std::ranges::any_of(expr.name.back(), [](char c) {
    return static_cast<unsigned char>(c) < 0x80 && !isAsciiLetter(c) && !isAsciiDigit(c) && c != '_';
  });
}

std::vector<NamedExpr> expandStar(const sql::Expr& star, const Scope& scope) {
  if (star.kind == sql::Expr::Kind::kName) return columnsLike(star.name, scope, star.position);
  std::vector<NamedExpr> expanded = wholeStar(star, scope);
  Exceptions exceptions;
  for (const sql::ExprPtr& arg : star.args) {
    size_t parts = 0;
    for (const size_t place : placesOf(*arg, expanded, scope, parts)) {
      if (arg->kind == sql::Expr::Kind::kAlias) {
        expanded[place] = {arg->name[0], resolveExpr(*arg->args[0], scope)};
      } else {
        exceptions[place].push_back(std::span(arg->name).subspan(parts));
      }
    }
  }
  return without(std::move(expanded), exceptions, star.position);
}

}  // namespace sandur::dialect
