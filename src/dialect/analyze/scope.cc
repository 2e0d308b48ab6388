#include "dialect/analyze/scope.h"

#include <algorithm>

#include "base/edit_distance.h"
#include "base/error.h"
#include "dialect/analyze/aggregation.h"
#include "dialect/analyze/routines.h"
#include "dialect/functions/functions.h"
#include "dialect/functions/types.h"

namespace sandur::dialect {
namespace {

constexpr int kMaxAnalysisDepth = 1000;
constexpr size_t kSuggestedNames = 5;

// What the first `parts` of a name stand for. The others are fields.
struct NameMatch {
  ExprPtr value;
  size_t parts = 1;
  bool lateral = false;
  const ScopeColumn* column = nullptr;
};

std::string fullName(const ScopeColumn& column) {
  // That with a NUL is the server's own, for a column of a DataFrame.
  if (column.qualifier.empty() || column.qualifier.back().starts_with('\0'))
    return sql::formatName({column.name});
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
          "AMBIGUOUS_REFERENCE"_class, position,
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
      if (column) return {columnRef(*column), parts, false, column};
    }
  }
  return {};
}

ExprPtr withFieldsOf(const NameMatch& match, const sql::Expr& name, const Scope& scope) {
  ExprPtr value = match.value;
  for (size_t part = match.parts; part < name.name.size(); ++part) {
    const ExprPtr field = literal(Value::ofString(name.name[part]), Type::of(TypeKind::kString));
    withPosition(name.position, [&] { value = callFunction(scope.functions(), "[]", {value, field}); });
  }
  return value;
}

bool hasFieldsOf(const NameMatch& match, const sql::Expr& name, const Scope& scope) {
  try {
    return match.value && withFieldsOf(match, name, scope);
  } catch (const Error&) {
    return false;
  }
}

NameMatch matchItem(const sql::Expr& name, const Scope& scope) {
  using enum Scope::ItemRule;
  const bool lateral = scope.itemRule == kLateral || scope.itemRule == kInCall;
  const SelectItem* found = nullptr;
  for (const SelectItem& item : *scope.items) {
    if ((lateral && !item.aliased) || item.column.repeated ||
        !equalsIgnoreCase(item.column.name, name.name[0]))
      continue;
    if (scope.itemRule == kGroupBy) return name.name.size() == 1 ? NameMatch{item.expr} : NameMatch{};
    if (found) {
      if (scope.itemRule == kOrderBy && matchColumn(name, scope).value) return {};
      sql::failAt(lateral ? "AMBIGUOUS_LATERAL_COLUMN_ALIAS"_class : "AMBIGUOUS_REFERENCE"_class,
                  name.position,
                  fmt::format("The name {} is ambiguous: the select list has it twice", item.column.name));
    }
    found = &item;
  }
  if (found && scope.itemRule == kInCall) {
    sql::failAt(scope.windows ? "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_WINDOW"_class
                              : "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC"_class,
                name.position,
                fmt::format("There is no column {}, and {} cannot read the item of that name", name.name[0],
                            scope.clause));
  }
  return found ? NameMatch{columnRef(found->column), 1, lateral} : NameMatch{};
}

// The column, or the field of one, that is grouped by and has all of the name's parts.
NameMatch matchKey(const sql::Expr& name, const Scope& scope) {
  try {
    NameMatch column = matchColumn(name, scope);
    if (!column.value) return {};
    const ExprPtr whole = withFieldsOf(column, name, scope);
    return scope.aggregation->groupsBy(column.value) || scope.aggregation->groupsBy(whole) ? column
                                                                                           : NameMatch{};
  } catch (const Error&) {
    return {};  // an item may yet fit
  }
}

NameMatch matchInScope(const sql::Expr& name, const Scope& scope, bool fromSubquery) {
  using enum Scope::ItemRule;
  for (auto it = scope.lambdaParameters.rbegin(); it != scope.lambdaParameters.rend(); ++it) {
    if (equalsIgnoreCase(it->name, name.name[0])) return {it->expr};
  }
  if (!scope.items || (fromSubquery && (scope.itemRule == kLateral || scope.itemRule == kInCall)))
    return matchColumn(name, scope);
  if (scope.itemRule == kHaving) {
    if (NameMatch key = matchKey(name, scope); key.value) return key;
  }
  if (scope.itemRule == kHaving || scope.itemRule == kOrderBy) {
    if (NameMatch item = matchItem(name, scope); hasFieldsOf(item, name, scope)) return item;
  }
  const NameMatch column = matchColumn(name, scope);
  return column.value ? column : matchItem(name, scope);
}

std::string backQuoted(const sql::Name& name) {
  sql::Name parts;
  for (const std::string& part : name) parts.push_back("`" + join(split(part, '`'), "``") + "`");
  return join(parts, ".");
}

// As it stands in an automatic column name.
std::string textOf(const NameMatch& match, const sql::Expr& name, const Scope& scope, bool isOuter) {
  std::string text = join({name.name.begin() + match.parts - 1, name.name.end()}, ".");
  if (match.lateral) return fmt::format("lateralAliasReference({})", text);
  const size_t length = name.name[match.parts - 1].size();
  if (std::ranges::count(scope.lambdaParameters, match.value, &NamedExpr::expr) > 0)
    return text.replace(0, length, "namedlambdavariable()");
  if (!isOuter || match.column == nullptr) return text;
  sql::Name full = match.column->qualifier;
  std::erase_if(full,
                [](const std::string& part) { return part.starts_with('\0'); });  // a DataFrame's handle
  full.push_back(name.name[match.parts - 1]);
  return text.replace(0, length, fmt::format("outer({})", join(full, ".")));
}

// These need no parentheses, where no column has their name.
ExprPtr bareFunction(const sql::Expr& name, const Scope& scope) {
  const std::string function = name.name.size() == 1 ? toLower(name.name[0]) : "";
  if (function == "grouping__id" && scope.aggregation)
    return scope.aggregation->addGrouping({}, true, name.position);
  if (function != "current_date" && function != "current_time" && function != "current_timestamp" &&
      function != "current_user" && function != "user") {
    if (ExprPtr variable = tryVariable(name, scope)) return variable;
    failUnknownColumn(scope.columns, name.name, name.position);
  }
  if (scope.notes) {
    (*scope.notes)[&name].text =
        (function == "user" ? "current_user" : function) + (function == "current_time" ? "(6)" : "()");
  }
  return callFunction(scope.functions(), function, {});
}

}  // namespace

Environment Environment::deeper(sql::Position position) const {
  if (depth >= kMaxAnalysisDepth) {
    sql::failAt(ErrorCode::kLimit, position, "The query is nested too deeply, or a view refers to itself");
  }
  Environment inside = *this;
  ++inside.depth;
  return inside;
}

bool Scope::hasColumn(ColumnId id) const {
  return std::ranges::find(columns, id, &Column::id) != columns.end();
}

Environment Scope::inner() const {
  Environment inside = environment;
  inside.outer = this;
  inside.inPredicate = false;
  inside.place = {environment.place.nesting + 1, environment.place.leastSeen, true};
  return inside;
}

ExprPtr resolveName(const sql::Expr& name, const Scope& scope) {
  NameMatch match;
  const Scope* owner = nullptr;
  for (const Scope* around = &scope; around && !match.value; around = around->environment.outer) {
    match = matchInScope(name, *around, around != &scope);
    owner = around;
  }
  if (!match.value) return bareFunction(name, scope);
  if (scope.notes) (*scope.notes)[&name].text = textOf(match, name, scope, owner != &scope);
  if (owner != &scope && owner->readFromInside) owner->readFromInside->push_back(match.value->column);
  return withFieldsOf(match, name, scope);
}

bool qualifies(std::span<const std::string> written, const sql::Name& qualifier) {
  return written.size() <= qualifier.size() &&
         std::equal(written.rbegin(), written.rend(), qualifier.rbegin(), equalsIgnoreCase);
}

void failUnknownColumn(std::span<const ScopeColumn> columns, const sql::Name& name, sql::Position position) {
  std::multimap<size_t, const ScopeColumn*> ranked;
  for (const ScopeColumn& column : columns) {
    if (!column.hidden) ranked.emplace(editDistance(name.back(), column.name), &column);
  }
  std::vector<std::string> nearest;
  std::vector<std::string> proposal;
  for (const auto& [distance, column] : ranked) {
    if (nearest.size() == kSuggestedNames) break;
    nearest.push_back(name.size() > 1 ? fullName(*column) : sql::formatName({column->name}));
    proposal.push_back(backQuoted({column->name}));
  }
  const std::string missing = "There is no column " + sql::formatName(name);
  if (nearest.empty()) {
    throw errorOfClass("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION"_class, missing)
        .withParameters({{"objectName", backQuoted(name)}})
        .at(position);
  }
  throw errorOfClass("UNRESOLVED_COLUMN.WITH_SUGGESTION"_class,
                     fmt::format("{}. The nearest names are {}", missing, join(nearest, ", ")))
      .withParameters({{"objectName", backQuoted(name)}, {"proposal", join(proposal, ", ")}})
      .at(position);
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

void withPosition(sql::Position position, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    throw error.at(position);
  }
}

void requireComparable(const Type& type, std::string_view use, sql::Position position,
                       ErrorClass errorClass) {
  if (type.is(TypeKind::kMap) || type.is(TypeKind::kCalendarInterval) || type.is(TypeKind::kVariant))
    sql::failAt(errorClass, position,
                fmt::format("Values of the type {} cannot be {}", sqlTypeName(type), use));
  for (const Field& field : type.fields) requireComparable(field.type, use, position, errorClass);
}

void requireDistinguishable(const Type& type, std::string_view use, sql::Position position) {
  requireComparable(type, use, position,
                    holdsKind(type, TypeKind::kMap) ? "UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE"_class
                    : holdsKind(type, TypeKind::kVariant)
                        ? "UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE"_class
                        : "EXPRESSION_TYPE_IS_NOT_ORDERABLE"_class);
}

}  // namespace sandur::dialect
