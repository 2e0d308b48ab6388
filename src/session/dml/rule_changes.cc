#include "session/dml/rule_changes.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/batch_calls.h"
#include "dialect/functions/casts.h"
#include "dialect/walk.h"
#include "engine/catalog/relations.h"
#include "session/dml/side_queries.h"
#include "session/dml/table_writer.h"
#include "session/dml/write_command.h"
#include "sql/parser.h"

namespace sandur::session {
namespace {

// Other writers have neither the session's variables nor its SQL functions.
dialect::AnalysisContext analysisOfRules(StatementContext& context) {
  dialect::AnalysisContext analysis = context.analysis();
  analysis.routines = nullptr;
  return analysis;
}

// `what` begins a message.
dialect::ExprPtr analyzeRule(StatementContext& context, const std::string& what, const std::string& text,
                             const std::vector<dialect::ScopeColumn>& columns) {
  dialect::ExprPtr value;
  try {
    value = dialect::analyzeExpression(*sql::parseExpression(text), columns, analysisOfRules(context));
  } catch (const Error& error) {
    failReworded(error, "{} cannot be {}: {}", what, text, error.what());
  }
  if (dialect::hasSubquery(value) || !dialect::isDeterministic(value))
    fail(ErrorCode::kAnalysis, "{} cannot be {}, which has a subquery or a random value", what, text);
  if (dialect::hasBatchCall(value))
    fail(ErrorCode::kAnalysis, "{} cannot be {}, since other writers lack its Python function", what, text);
  return value;
}

dialect::ExprPtr analyzeCheck(StatementContext& context, const AddCheck& check,
                              const std::vector<dialect::ScopeColumn>& columns) {
  dialect::ExprPtr holds = analyzeRule(context, "the constraint " + check.name, check.condition, columns);
  if (!holds->type.is(TypeKind::kBoolean))
    fail(ErrorCode::kAnalysis, "DELTA_NON_BOOLEAN_CHECK_CONSTRAINT"_class,
         "the constraint {} must be boolean, not {}", check.name, sqlTypeName(holds->type));
  return holds;
}

void checkIdentity(const TableDefinition& definition, const Field& field, const Identity& identity) {
  const auto isByField = [&](const ColumnTransform& term) {
    return equalsIgnoreCase(term.column.front(), field.name);
  };
  if (!field.type.is(TypeKind::kLong))
    fail(ErrorCode::kAnalysis, "DELTA_IDENTITY_COLUMNS_UNSUPPORTED_DATA_TYPE"_class,
         "the identity column {} must be a bigint", field.name);
  if (identity.step == 0)
    fail(ErrorCode::kAnalysis, "IDENTITY_COLUMNS_ILLEGAL_STEP"_class,
         "the identity column {} cannot INCREMENT BY 0", field.name);
  if (std::ranges::any_of(definition.partitioning, isByField))
    fail(ErrorCode::kAnalysis, "DELTA_IDENTITY_COLUMNS_PARTITION_NOT_SUPPORTED"_class,
         "a table cannot be partitioned by its identity column {}", field.name);
}

// Whether the expression names the field, a field inside it, or one around it.
bool readsField(const sql::Expr& expr, const ColumnPath& path) {
  if (expr.kind == sql::Expr::Kind::kName) {
    const auto [name, part] = std::ranges::mismatch(expr.name, path, equalsIgnoreCase);
    return name == expr.name.end() || part == path.end();
  }
  return std::ranges::any_of(expr.args, [&](const sql::ExprPtr& arg) { return readsField(*arg, path); });
}

void refuseDependents(const TableRules& rules, const ColumnPath& path) {
  const auto refuse = [&](const std::string& text, const std::string& what, ErrorClass errorClass) {
    if (text.empty() || !readsField(*sql::parseExpression(text), path)) return;
    fail(errorClass, "the column {} cannot be changed, since {} ({}) reads it; drop that first",
         sql::formatName(path), what, text);
  };
  for (const auto& [name, condition] : rules.checks)
    refuse(condition, "the constraint " + name, "DELTA_CONSTRAINT_DEPENDENT_COLUMN_CHANGE"_class);
  for (const auto& [name, rule] : rules.columns)
    refuse(rule.generated, "the generated column " + name,
           "DELTA_GENERATED_COLUMNS_DEPENDENT_COLUMN_CHANGE"_class);
}

// The rows as a write checks them, and so without the padding of char(n).
dialect::Source storedRowsOf(const SessionState& session, Write& write) {
  write.dependOn({});
  const TableRead read = write.read();
  return dialect::sourceOf(rowsToChange(session, read, read.scan));
}

void checkRowsMeet(StatementContext& context, Write& write, const AddCheck& check) {
  auto [rows, columns] = storedRowsOf(context.session, write);
  std::erase_if(columns, [](const dialect::ScopeColumn& column) { return column.hidden; });
  const auto holds = analyzeCheck(context, check, columns);
  const auto fails =
      dialect::testOf(dialect::Op::kDistinct, {holds, dialect::literal(Value::ofBool(true), holds->type)});
  if (const int64_t count = countRows(context.session.engine, dialect::filter(rows, fails)); count > 0) {
    fail(ErrorCode::kBadValue, "DELTA_NEW_CHECK_CONSTRAINT_VIOLATION"_class,
         "{} row(s) of {} violate the new CHECK constraint {} ({}); change or delete them first", count,
         write.table()->name(), check.name, check.condition);
  }
}

// Moves the mark to the first value of the column's steps that no row is beyond. It never goes back.
void syncIdentity(StatementContext& context, Write& write, const Table& table, const ColumnPath& path) {
  const Field& field = namedColumn(table.schema(), join(path, "."));
  const std::optional<Identity> identity = table.rules().columns[field.name].identity;
  if (!identity)
    fail(ErrorCode::kAnalysis, "DELTA_IDENTITY_COLUMNS_ALTER_NON_IDENTITY_COLUMN"_class,
         "{} is no identity column", field.name);
  const dialect::PlanPtr rows = storedRowsOf(context.session, write).plan;
  const Value last =
      aggregateRows(context.session.engine, rows, identity->step > 0 ? dialect::Op::kMax : dialect::Op::kMin,
                    engine::fieldById(table.schema(), *rows, field.id));
  write.describe({.name = "CHANGE COLUMN"});
  const int direction = identity->step > 0 ? 1 : -1;
  const Int128 distance = last.isNull() ? -1 : (Int128{last.asInt()} - identity->start) * direction;
  if (distance < 0) return;
  const Int128 stride = Int128{identity->step} * direction;
  const Int128 mark = identity->start + (distance + stride - 1) / stride * identity->step;
  if (mark > INT64_MAX || mark < INT64_MIN)
    fail(ErrorCode::kBadValue, "the identity column {} has no values left", field.name);
  if (!identity->highWaterMark || (mark - *identity->highWaterMark) * direction > 0)
    write.setHighWaterMark(field.name, static_cast<int64_t>(mark));
}

}  // namespace

Value defaultValueOf(StatementContext& context, const Field& field, const std::string& text) {
  if (text.empty()) return {};
  ErrorClass fault = "INVALID_DEFAULT_VALUE.UNRESOLVED_EXPRESSION"_class;
  try {
    const dialect::ExprPtr value =
        dialect::analyzeExpression(*sql::parseExpression(text), {}, analysisOfRules(context));
    if (dialect::hasSubquery(value)) {
      fault = "INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION"_class;
      fail(ErrorCode::kAnalysis, "it has a subquery");
    }
    if (!dialect::isDeterministic(value) || dialect::hasBatchCall(value)) {
      fault = "INVALID_DEFAULT_VALUE.NOT_CONSTANT"_class;
      fail(ErrorCode::kAnalysis, "it has a random value or a Python function");
    }
    fault = "INVALID_DEFAULT_VALUE.DATA_TYPE"_class;
    return context.session.engine.evaluate(dialect::storeAssign(context.analysis().functions, value, field));
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    fail(error.code(), fault, "the DEFAULT of {} cannot be {}: {}", field.name, text, error.what());
  }
}

void checkDefinition(StatementContext& context, const TableDefinition& definition) {
  const auto& rules = definition.rules.columns;
  std::vector<dialect::ScopeColumn> all;
  std::vector<dialect::ScopeColumn> notGenerated;
  for (const Field& field : definition.columns) {
    all.push_back({{dialect::newColumnId(), field.name, field.type}});
    if (!rules.contains(field.name) || rules.at(field.name).generated.empty())
      notGenerated.push_back(all.back());
  }
  for (const Field& field : definition.columns) {
    if (!rules.contains(field.name)) continue;
    const ColumnRule& rule = rules.at(field.name);
    defaultValueOf(context, field, rule.defaultValue);
    if (rule.identity) checkIdentity(definition, field, *rule.identity);
    if (rule.generated.empty()) continue;
    const Type type =
        analyzeRule(context, "the generated column " + field.name, rule.generated, notGenerated)->type;
    if (!dialect::sameLayout(type, field.type)) {
      fail(ErrorCode::kAnalysis, "DELTA_GENERATED_COLUMNS_EXPR_TYPE_MISMATCH"_class,
           "the generated column {} is of type {}, but {} gives {}; add a CAST", field.name,
           sqlTypeName(field.type), rule.generated, sqlTypeName(type));
    }
  }
  for (const auto& [name, condition] : definition.rules.checks) analyzeCheck(context, {name, condition}, all);
}

void alterChecked(StatementContext& context, Write& write, const std::vector<TableChange>& changes) {
  const TablePtr table = write.table();
  const TableRules rules = table->rules();
  for (const TableChange& change : changes) {
    if (const auto* drop = std::get_if<DropColumn>(&change)) refuseDependents(rules, drop->column);
    if (const auto* rename = std::get_if<RenameColumn>(&change)) refuseDependents(rules, rename->column);
    const auto* alter = std::get_if<AlterColumn>(&change);
    if (alter != nullptr && alter->syncsIdentity) return syncIdentity(context, write, *table, alter->column);
    const Field* field = alter == nullptr ? nullptr : table->schema().find(alter->column);
    if (field == nullptr) continue;
    if (alter->defaultValue) defaultValueOf(context, *field, *alter->defaultValue);
    if (!alter->type || sameShape(*alter->type, field->type)) continue;
    refuseDependents(rules, alter->column);
    if (const auto rule = rules.columns.find(field->name);
        alter->column.size() == 1 && rule != rules.columns.end() && !rule->second.generated.empty())
      fail(ErrorCode::kAnalysis, "the generated column {} has the type of its expression", field->name);
  }
  write.alter(changes);
  for (const TableChange& change : changes) {
    if (const auto* check = std::get_if<AddCheck>(&change)) checkRowsMeet(context, write, *check);
  }
}

}  // namespace sandur::session
