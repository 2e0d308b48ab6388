#include "dialect/analyze/scope.h"

#include <algorithm>

#include "base/edit_distance.h"
#include "base/error.h"
#include "dialect/analyze/aggregation.h"
#include "dialect/analyze/routines.h"
#include "dialect/functions/functions.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

constexpr int kMaxAnalysisDepth = 1000;
constexpr size_t kSuggestedNames = 5;

// What the first `parts` of a name stand for. The others are fields.
struct NameMatch {
  ExprPtr value;
  size_t parts = 1;
  bool lateral = false;
};

bool qualifies(std::span<const std::string> written, const sql::Name& qualifier) {
  return written.size() <= qualifier.size() &&
         std::equal(written.rbegin(), written.rend(), qualifier.rbegin(), equalsIgnoreCase);
}

std::string fullName(const ScopeColumn& column) {
  if (column.qualifier.empty()) return sql::formatName({column.name});
  return sql::formatName({column.qualifier.back(), column.name});
}

const ScopeColumn* columnNamed(std::span<const ScopeColumn> columns, std::span<const std::string> name,
                               bool hidden, sql::Position position) {
  const ScopeColumn* found = nullptr;
  for (const ScopeColumn& column : columns) {
    if (column.hidden != hidden || column.repeated || !equalsIgnoreCase(column.name, name.back()) ||
        !qualifies(name.first(name.size() - 1), column.qualifier)) {
      continue;
    }
    if (found) {
      sql::failAt(
          ErrorCode::kAnalysis, position,
          fmt::format("The column {} is ambiguous: it could be {} or {}",
                      sql::formatName({name.begin(), name.end()}), fullName(*found), fullName(column)));
    }
    found = &column;
  }
  return found;
}

NameMatch matchColumn(const sql::Expr& name, const Scope& scope) {
  for (const bool hidden : {false, true}) {
    for (size_t parts = name.name.size(); parts > 0; --parts) {
      const auto* column =
          columnNamed(scope.columns, std::span(name.name).first(parts), hidden, name.position);
      if (column) return {columnRef(*column), parts};
    }
  }
  return {};
}

NameMatch matchItem(const sql::Expr& name, const Scope& scope) {
  const bool lateral = scope.itemRule == Scope::ItemRule::kLateral;
  const SelectItem* found = nullptr;
  for (const SelectItem& item : *scope.items) {
    if ((lateral && !item.aliased) || !equalsIgnoreCase(item.column.name, name.name[0])) continue;
    if (scope.itemRule == Scope::ItemRule::kGroupBy) return {item.expr};
    if (found && !sameExpr(found->expr, item.expr)) {
      if (scope.itemRule == Scope::ItemRule::kOrderBy && matchColumn(name, scope).value) return {};
      sql::failAt(ErrorCode::kAnalysis, name.position,
                  fmt::format("The name {} is ambiguous: the select list has it twice", item.column.name));
    }
    if (!found) found = &item;
  }
  return found ? NameMatch{columnRef(found->column), 1, lateral} : NameMatch{};
}

NameMatch matchInScope(const sql::Expr& name, const Scope& scope, bool fromSubquery) {
  for (auto it = scope.lambdaParameters.rbegin(); it != scope.lambdaParameters.rend(); ++it) {
    if (equalsIgnoreCase(it->name, name.name[0])) return {it->expr};
  }
  if (!scope.items || (fromSubquery && scope.itemRule == Scope::ItemRule::kLateral)) {
    return matchColumn(name, scope);
  }
  // A table's name comes before a key's or an item's, unless that has fields.
  const auto fits = [&](const NameMatch& match) {
    return match.value && (match.parts == name.name.size() || match.value->type.isNested());
  };
  if (scope.itemRule == Scope::ItemRule::kHaving) {
    std::vector<ScopeColumn> grouped;
    std::ranges::copy_if(scope.columns, std::back_inserter(grouped), [&](const ScopeColumn& column) {
      return equalsIgnoreCase(column.name, name.name[0]) && scope.aggregation->groupsBy(columnRef(column));
    });
    if (NameMatch key = matchColumn(name, {scope.environment, grouped}); fits(key)) return key;
  }
  if (scope.itemRule == Scope::ItemRule::kHaving || scope.itemRule == Scope::ItemRule::kOrderBy) {
    if (NameMatch item = matchItem(name, scope); fits(item)) return item;
  }
  const NameMatch column = matchColumn(name, scope);
  return column.value ? column : matchItem(name, scope);
}

[[noreturn]] void failUnknownColumn(std::span<const ScopeColumn> columns, const sql::Name& name,
                                    sql::Position position) {
  std::multimap<size_t, std::string> ranked;
  for (const ScopeColumn& column : columns) {
    if (column.hidden) continue;
    ranked.emplace(editDistance(name.back(), column.name),
                   name.size() > 1 ? fullName(column) : sql::formatName({column.name}));
  }
  std::vector<std::string> nearest;
  for (const auto& [distance, candidate] : ranked) {
    if (nearest.size() < kSuggestedNames) nearest.push_back(candidate);
  }
  throw errorOfClass("UNRESOLVED_COLUMN.WITH_SUGGESTION"_class,
                     fmt::format("There is no column {}{}{}", sql::formatName(name),
                                 nearest.empty() ? "" : ". The nearest names are ", join(nearest, ", ")))
      .at(position);
}

// These need no parentheses, where no column has their name.
ExprPtr bareFunction(const sql::Expr& name, const Scope& scope) {
  const std::string function = name.name.size() == 1 ? toLower(name.name[0]) : "";
  if (function == "grouping__id" && scope.aggregation)
    return scope.aggregation->addGrouping({}, true, name.position);
  if (function != "current_date" && function != "current_timestamp" && function != "current_user" &&
      function != "user") {
    if (ExprPtr variable = tryVariable(name, scope)) return variable;
    failUnknownColumn(scope.columns, name.name, name.position);
  }
  if (scope.notes) (*scope.notes)[&name].text = (function == "user" ? "current_user" : function) + "()";
  return callFunction(scope.functions(), function, {});
}

}  // namespace

Environment Environment::deeper(sql::Position position) const {
  if (depth >= kMaxAnalysisDepth) {
    sql::failAt(ErrorCode::kLimit, position, "The query is nested too deeply, or a view refers to itself");
  }
  return {context, commonTables, outer, depth + 1, inPredicate};
}

bool Scope::hasColumn(ColumnId id) const {
  return std::ranges::find(columns, id, &Column::id) != columns.end();
}

Environment Scope::inner() const {
  return {environment.context, environment.commonTables, this, environment.depth};
}

ExprPtr resolveName(const sql::Expr& name, const Scope& scope) {
  NameMatch match;
  for (const Scope* around = &scope; around && !match.value; around = around->environment.outer) {
    match = matchInScope(name, *around, around != &scope);
  }
  if (!match.value) return bareFunction(name, scope);
  if (scope.notes) {
    std::string text = join({name.name.begin() + match.parts - 1, name.name.end()}, ".");
    const bool isParameter = std::ranges::count(scope.lambdaParameters, match.value, &NamedExpr::expr) > 0;
    if (isParameter) text.replace(0, name.name[0].size(), "namedlambdavariable()");
    (*scope.notes)[&name].text = match.lateral ? fmt::format("lateralAliasReference({})", text) : text;
  }
  for (size_t part = match.parts; part < name.name.size(); ++part) {
    const ExprPtr field = literal(Value::ofString(name.name[part]), Type::of(TypeKind::kString));
    withPosition(name.position,
                 [&] { match.value = callFunction(scope.functions(), "[]", {match.value, field}); });
  }
  return match.value;
}

const ScopeColumn* findColumn(std::span<const ScopeColumn> columns, const sql::Name& name,
                              sql::Position position) {
  return columnNamed(columns, name, false, position);
}

ScopeColumn requireColumn(std::span<const ScopeColumn> columns, const sql::Name& name,
                          sql::Position position) {
  const ScopeColumn* column = findColumn(columns, name, position);
  if (!column) failUnknownColumn(columns, name, position);
  return *column;
}

namespace {

std::vector<NamedExpr> wholeStar(const sql::Expr& star, const Scope& scope) {
  std::vector<NamedExpr> expanded;
  for (const ScopeColumn& column : scope.columns) {
    if (column.joinKey && !star.name.empty() && qualifies(star.name, column.qualifier)) {
      expanded.push_back({column.name, columnRef(column)});
    }
  }
  for (const ScopeColumn& column : scope.columns) {
    if (!column.hidden && qualifies(star.name, column.qualifier))
      expanded.push_back({column.name, columnRef(column)});
  }
  if (!expanded.empty() || star.name.empty()) return expanded;

  const sql::ExprPtr name = sql::makeName(star.name, star.position);
  const ExprPtr value = resolveName(*name, {.environment = scope.environment, .columns = scope.columns});
  if (!value->type.is(TypeKind::kStruct)) {
    sql::failAt(ErrorCode::kAnalysis, star.position,
                fmt::format("{}.* needs a table or a struct, not {}", sql::formatName(star.name),
                            sqlTypeName(value->type)));
  }
  for (const Field& field : value->type.fields)
    expanded.push_back({field.name, structField(value, expanded.size())});
  return expanded;
}

}  // namespace

std::vector<NamedExpr> expandStar(const sql::Expr& star, const Scope& scope) {
  std::vector<NamedExpr> expanded = wholeStar(star, scope);
  for (const sql::ExprPtr& left : star.args) {
    const sql::Name& name = left->name;
    const ScopeColumn* qualified =
        name.size() > 1 ? findColumn(scope.columns, name, left->position) : nullptr;
    const auto isMeant = [&](const NamedExpr& item) {
      if (name.size() == 1) return equalsIgnoreCase(item.name, name[0]);
      return qualified != nullptr && item.expr->kind == Expr::Kind::kColumn &&
             item.expr->column == qualified->id;
    };
    if (std::erase_if(expanded, isMeant) != 1 || expanded.empty()) {
      sql::failAt(ErrorCode::kAnalysis, left->position,
                  fmt::format("{} in * EXCEPT must name one whole column of the star, and leave another",
                              sql::formatName(name)));
    }
  }
  return expanded;
}

void withPosition(sql::Position position, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    throw error.at(position);
  }
}

void requireComparable(const Type& type, std::string_view use, sql::Position position) {
  if (type.is(TypeKind::kMap) || type.is(TypeKind::kCalendarInterval) || type.is(TypeKind::kVariant)) {
    sql::failAt(ErrorCode::kAnalysis, position,
                fmt::format("Values of the type {} cannot be {}", sqlTypeName(type), use));
  }
  for (const Field& field : type.fields) requireComparable(field.type, use, position);
}

}  // namespace sandur::dialect
