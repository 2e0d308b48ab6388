#include "session/dml/assignments.h"

#include <algorithm>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "engine/catalog/relations.h"

namespace sandur::session {
namespace {

// The name may begin with the last parts of the table's own, or with its alias.
const Field* assignedField(const sql::Name& name, const Schema& schema, const sql::Name& qualifier) {
  for (size_t parts = std::min(qualifier.size(), name.size() - 1) + 1; parts-- > 0;) {
    if (!std::equal(name.begin(), name.begin() + parts, qualifier.end() - parts, equalsIgnoreCase)) continue;
    if (const Field* field = schema.find(sql::Name(name.begin() + parts, name.end()))) return field;
  }
  return nullptr;
}

dialect::ExprPtr valueOfField(const Field& field, size_t depth, dialect::ExprPtr current,
                              const std::vector<AssignedValue>& values, const RowRules& rules) {
  std::vector<const AssignedValue*> here;
  for (const AssignedValue& value : values) {
    if (value.path.size() > depth && value.path[depth] == &field) here.push_back(&value);
  }
  if (here.empty()) return current;
  if (std::ranges::any_of(here,
                          [&](const AssignedValue* value) { return value->path.size() == depth + 1; })) {
    if (here.size() > 1)
      fail(ErrorCode::kAnalysis, "DELTA_CONFLICT_SET_COLUMN"_class, "{} is assigned more than once",
           field.name);
    return rules.assign(here.front()->value, field, true);
  }
  if (!field.type.is(TypeKind::kStruct)) {
    fail(ErrorCode::kAnalysis, "{} is no struct, so it can only be assigned as a whole", field.name);
  }
  std::vector<dialect::ExprPtr> parts;
  for (const Field& part : field.type.fields) {
    parts.push_back(
        valueOfField(part, depth + 1, dialect::structField(current, parts.size()), values, rules));
  }
  return dialect::makeStruct(std::move(parts), engine::asSparkShows(field.type));
}

}  // namespace

bool meansDefault(const sql::Expr& value, const std::vector<dialect::ScopeColumn>& scope) {
  const auto isDefault = [](const std::string& name) { return equalsIgnoreCase(name, "default"); };
  return value.kind == sql::Expr::Kind::kName && value.name.size() == 1 && isDefault(value.name[0]) &&
         std::ranges::none_of(scope, isDefault, &dialect::ScopeColumn::name);
}

std::vector<AssignedValue> analyzeAssignments(const std::vector<sql::Assignment>& assignments,
                                              const RowRules& rules,
                                              const std::vector<dialect::ScopeColumn>& targets,
                                              const std::vector<dialect::ScopeColumn>& scope,
                                              const dialect::AnalysisContext& analysis) {
  const Schema& schema = rules.schema();
  std::vector<AssignedValue> values;
  for (const sql::Assignment& assignment : assignments) {
    const Field* field = assignedField(assignment.column, schema, targets.front().qualifier);
    if (field == nullptr) {
      sql::failAt("UNRESOLVED_COLUMN.WITH_SUGGESTION"_class, assignment.position,
                  fmt::format("the table has no column {}{}", sql::formatName(assignment.column),
                              didYouMean(assignment.column.back(), schema.fields)));
    }
    values.push_back(
        {schema.pathTo(field->id), meansDefault(*assignment.value, scope)
                                       ? rules.defaultOf(*field)
                                       : dialect::analyzeExpression(*assignment.value, scope, analysis)});
  }
  return values;
}

std::vector<dialect::ExprPtr> assignedRow(const RowRules& rules, const std::vector<AssignedValue>& values,
                                          const std::vector<dialect::ExprPtr>& current) {
  std::vector<dialect::ExprPtr> row;
  for (const Field& field : rules.schema().fields)
    row.push_back(valueOfField(field, 0, current.empty() ? rules.defaultOf(field) : current.at(row.size()),
                               values, rules));
  const auto isGiven = [&](const Field& field) {
    return std::ranges::any_of(values, [&](const AssignedValue& value) { return value.path[0] == &field; });
  };
  rules.markComputed(row, isGiven, current.empty());
  return row;
}

}  // namespace sandur::session
