#include "session/procedures.h"

#include <algorithm>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "session/context.h"
#include "session/ddl.h"
#include "session/shortcut_procedures.h"
#include "sql/parser.h"

namespace sandur::session {
namespace {

std::vector<Procedure> allProcedures() {
  std::vector<Procedure> all = {addFilesProcedure(), maintainProcedure()};
  for (const auto& group :
       {snapshotProcedures(), cleanupProcedures(), rewriteProcedures(), shortcutProcedures()})
    all.insert(all.end(), group.begin(), group.end());
  return all;
}

// Spark converts an argument only where nothing can be lost, so a number is no timestamp.
bool passesAs(const Type& given, const Type& wanted) {
  if (given.is(TypeKind::kNull)) return true;
  if (wanted.isNested()) {
    return given.is(wanted.kind) &&
           std::ranges::equal(given.fields, wanted.fields, passesAs, &Field::type, &Field::type);
  }
  if (wanted.is(TypeKind::kString)) return !given.isNested();
  if (wanted.is(TypeKind::kTimestampTz) && (given.is(TypeKind::kDate) || given.is(TypeKind::kTimestampNtz)))
    return true;
  return given.is(wanted.kind) || (given.isIntegral() && wanted.isIntegral() && given.kind < wanted.kind);
}

const Field& parameterFor(const Procedure& procedure, const std::string& name, size_t position) {
  const std::vector<Field>& parameters = procedure.parameters;
  if (name.empty() && position < parameters.size()) return parameters[position];
  if (const Field* named = findField(parameters, name)) return *named;
  std::vector<std::string> names;
  for (const Field& parameter : parameters) names.push_back(parameter.name);
  fail(ErrorCode::kAnalysis, "{} has no parameter {}. It takes: {}", procedure.name,
       name.empty() ? std::to_string(position + 1) : name, join(names, ", "));
}

std::map<std::string, Value, std::less<>> bindArguments(Context& context, const Procedure& procedure,
                                                        const std::vector<sql::Call::Argument>& arguments) {
  std::map<std::string, Value, std::less<>> values;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const sql::Expr& expr = *arguments[i].value;
    const Field& parameter = parameterFor(procedure, arguments[i].name, i);
    const Type given = context.constant(expr)->type;
    if (!passesAs(given, parameter.type)) {
      sql::failAt(ErrorCode::kAnalysis, expr.position,
                  fmt::format("Argument {} must be of type {}, not {}", parameter.name,
                              sqlTypeName(parameter.type), sqlTypeName(given)));
    }
    if (!values.emplace(parameter.name, context.constantAs(expr, parameter.type)).second) {
      sql::failAt(ErrorCode::kAnalysis, expr.position,
                  fmt::format("Argument {} is given twice", parameter.name));
    }
  }
  std::erase_if(values, [](const auto& value) { return value.second.isNull(); });
  for (const Field& parameter : procedure.parameters) {
    if (parameter.required && !values.contains(parameter.name)) {
      fail(ErrorCode::kAnalysis, "{} needs the argument {}, of type {}", procedure.name, parameter.name,
           sqlTypeName(parameter.type));
    }
  }
  return values;
}

}  // namespace

Procedure findProcedure(const sql::Name& name) {
  for (Procedure& procedure : allProcedures()) {
    if (name.size() == 2 && equalsIgnoreCase(name[0], "system") && equalsIgnoreCase(name[1], procedure.name))
      return std::move(procedure);
  }
  const std::vector<std::string> known = procedureNames();
  fail(ErrorCode::kUnsupported, "Procedure {} is not supported{}. Those in `system` are: {}",
       sql::formatName(name), didYouMean(name.back(), known), join(known, ", "));
}

std::vector<std::string> procedureNames() {
  std::vector<std::string> names;
  for (const Procedure& procedure : allProcedures()) names.push_back(procedure.name);
  std::ranges::sort(names);
  return names;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second.asString());
}

std::optional<int64_t> Arguments::integer(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second.asInt());
}

std::optional<bool> Arguments::flag(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second.asBool());
}

Value::Items Arguments::items(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return {};
  if (std::ranges::any_of(found->second.items(), &Value::isNull)) {
    fail(ErrorCode::kInvalidArgument, "Argument {} cannot hold NULL", name);
  }
  return found->second.items();
}

Properties Arguments::properties(std::string_view name) const {
  const Value::Items entries = items(name);
  Properties properties;
  for (size_t i = 0; i + 1 < entries.size(); i += 2)
    properties[entries[i].asString()] = entries[i + 1].asString();
  return properties;
}

TableName Arguments::table(Context& context, std::string_view name) const {
  return context.catalogs().resolveTable(sql::parseName(text(name).value_or("")), home_);
}

Field requiredField(std::string name, std::string_view type) {
  return {.name = std::move(name), .type = sql::parseType(type), .required = true};
}

Field optionalField(std::string name, std::string_view type) {
  return {.name = std::move(name), .type = sql::parseType(type)};
}

Rows run(Context& context, const sql::Call& statement) {
  Catalogs& catalogs = context.catalogs();
  sql::Name name = statement.procedure;
  sql::Name home = catalogs.current();
  if (name.size() > 2) {
    NamespaceName root = catalogs.rootOf(name.front());
    root.space = catalogs.defaultNamespace(root.catalogName);
    if (root.catalogName != home.front()) home = root.parts();
    name.erase(name.begin());
  }
  const Procedure procedure = findProcedure(name);
  return procedure.run(context,
                       Arguments(bindArguments(context, procedure, statement.arguments), std::move(home)));
}

}  // namespace sandur::session
