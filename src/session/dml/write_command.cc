#include "session/dml/write_command.h"

#include <algorithm>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "dialect/functions/casts.h"
#include "session/commands/ddl.h"
#include "session/dml/assignments.h"
#include "session/dml/row_change.h"
#include "session/dml/store_assignment.h"
#include "session/dml/table_writer.h"

namespace sandur::session {
namespace {

// The values that PARTITION (a = 1) gives.
std::vector<AssignedValue> staticValues(StatementContext& context, const Table& table,
                                        const std::vector<sql::PartitionValue>& partition) {
  std::vector<AssignedValue> values;
  for (const sql::PartitionValue& entry : partition) {
    const Field& field = namedColumn(table.schema(), entry.column);
    if (std::ranges::none_of(table.partitioning(), [&](const PartitionTerm& by) {
          return by.sourceId == field.id && by.transform.is(Transform::Kind::kIdentity);
        })) {
      fail(ErrorCode::kAnalysis, "PARTITION names {}, which the table is not partitioned by", field.name);
    }
    if (!entry.value) continue;
    const Type type = engine::asSparkShows(field.type);
    const auto given = context.constant(*entry.value);
    Value value =
        context.session.engine.evaluate(dialect::tryCastTo(context.analysis().functions, given, type));
    if (value.isNull() && !given->value.isNull()) {
      fail(ErrorCode::kBadValue, "the value that PARTITION gives {} is no {}", field.name, sqlTypeName(type));
    }
    values.push_back({{&field}, dialect::literal(std::move(value), type)});
  }
  return values;
}

bool matchesByName(const WriteCommand& command) {
  return command.matching == WriteCommand::Matching::kByName || !command.columns.empty();
}

// The rows' columns, under the names of the table's, or of those that it is to get.
std::vector<Field> givenColumns(const WriteCommand& command, const Schema& schema) {
  const bool byName = matchesByName(command);
  const std::vector<Field> positions =
      byName ? std::vector<Field>{} : positionalColumns(schema, command.partition);
  std::vector<std::string> names = command.columns;
  for (const Field& field : positions) names.push_back(field.name);
  std::vector<Field> given = namedByPosition(dialect::outputFields(*command.rows), positions);
  const bool addsColumns =
      command.evolution != WriteCommand::Evolution::kNone && !byName && given.size() > names.size();
  if (command.matching != WriteCommand::Matching::kByName && !addsColumns && names.size() != given.size()) {
    fail(ErrorCode::kAnalysis, "INSERT gives {} values for the {} columns {}", given.size(), names.size(),
         join(names, ", "));
  }
  for (size_t i = 0; i < command.columns.size(); ++i) given[i].name = namedColumn(schema, names[i]).name;
  return given;
}

dialect::PlanPtr withoutHiddenColumns(const dialect::PlanPtr& rows) {
  std::vector<dialect::Column> columns = rows->output;
  if (std::erase_if(columns, [](const dialect::Column& column) { return column.hidden; }) == 0) return rows;
  return dialect::keep(rows, std::move(columns));
}

// The rows with a column for each of the table's.
dialect::PlanPtr rowsToInsert(StatementContext& context, const WriteCommand& command,
                              const std::vector<Field>& given, const Table& table) {
  const Schema& schema = table.schema();
  const dialect::PlanPtr rows = withoutHiddenColumns(command.rows);
  const dialect::FunctionContext functions = context.analysis().functions;
  const bool byName = matchesByName(command);
  std::vector<AssignedValue> values = staticValues(context, table, command.partition);
  for (size_t i = 0; i < given.size(); ++i) {
    const Field& field = namedColumn(schema, given[i].name);
    Field shown = field;
    shown.type = engine::asSparkShows(shown.type);
    dialect::ExprPtr value = dialect::columnRef(rows->output[i]);
    if (command.evolution != WriteCommand::Evolution::kNone && byName)
      value = dialect::withMissingFields(value, shown.type);
    values.push_back({{&field}, assignByPolicy(functions, value, shown, byName)});
  }

  std::vector<dialect::NamedExpr> columns;
  for (const Field& field : schema.fields) {
    const auto isForField = [&](const AssignedValue& value) { return value.path[0] == &field; };
    if (std::ranges::count_if(values, isForField) > 1)
      fail(ErrorCode::kAnalysis, "INSERT gives {} more than once", field.name);
    const auto found = std::ranges::find_if(values, isForField);
    if (found == values.end() && field.required && field.writeDefault.isNull()) {
      fail(ErrorCode::kAnalysis, "INSERT leaves out the column {}, which is NOT NULL", field.name);
    }
    columns.push_back({field.name, found == values.end() ? defaultValueOf(field) : found->value});
  }
  return dialect::project(rows, std::move(columns));
}

sql::ExprPtr partitionCondition(const std::vector<AssignedValue>& values) {
  sql::ExprPtr all;
  for (const auto& [path, value] : values) {
    const auto column = sql::makeName({path[0]->name});
    const auto equal = value->value.isNull()
                           ? sql::makeCall("isnull", {column})
                           : sql::makeCall("=", {column, sql::makeLiteral(value->value, value->type)});
    all = all ? sql::makeCall("and", {all, equal}) : equal;
  }
  return all;
}

int64_t commitRows(StatementContext& context, Write& write, const dialect::PlanPtr& rows) {
  const int64_t count = writeRows(context, write, rows).rows;
  write.commit();
  return count;
}

int64_t createFromRows(StatementContext& context, const WriteCommand& command) {
  TableDefinition definition = command.definition;
  definition.columns = dialect::outputFields(*command.rows);
  makeOptional(definition.columns);
  const std::unique_ptr<Write> write = beginCreate(context.session, command.table, std::move(definition),
                                                   *command.creation, WriteKind::kInsert);
  return write ? commitRows(context, *write, withoutHiddenColumns(command.rows)) : 0;
}

}  // namespace

int64_t run(StatementContext& context, const WriteCommand& command) {
  using enum WriteCommand::Mode;
  if (command.creation) return createFromRows(context, command);
  const WriteTarget target = context.resolver().target(command.table);
  const std::vector<AssignedValue> fixed = staticValues(context, *target.table, command.partition);
  const std::vector<Field> given = givenColumns(command, target.table->schema());
  const SchemaMerge merge =
      command.evolution == WriteCommand::Evolution::kNone
          ? SchemaMerge{}
          : SchemaMerge{given, command.evolution == WriteCommand::Evolution::kAddAndWidenColumns};

  const sql::ExprPtr replaced = command.mode == kOverwrite ? partitionCondition(fixed) : nullptr;
  if (const sql::ExprPtr condition = command.mode == kReplaceWhere ? command.condition : replaced) {
    RowChange change(context, {.table = command.table}, WriteKind::kReplaceWhere, merge);
    const auto rows = rowsToInsert(context, command, given, change.table());
    change.removeWhere(condition.get(), context.analysis());
    return commitRows(context, change.write(), rows);
  }
  const std::unique_ptr<Write> write = target.table->begin({WriteKind::kInsert, target.branch});
  if (command.mode == kOverwrite) write->removeAll();
  if (command.mode == kOverwritePartitions) write->removeAddedPartitions();
  mergeSchema(*write, merge);
  return commitRows(context, *write, rowsToInsert(context, command, given, *write->table()));
}

bool overwritesDynamically(const Properties& settings) {
  constexpr std::string_view kKey = "spark.sql.sources.partitionOverwriteMode";
  const std::string mode = toLower(trim(propertyOr(settings, kKey, "static")));
  if (mode != "static" && mode != "dynamic")
    fail(ErrorCode::kInvalidArgument, "{} must be static or dynamic, not '{}'", kKey, mode);
  return mode == "dynamic";
}

bool mergesSchemaInInsert(const Properties& settings) {
  return mergesSchemaInMerge(settings) || booleanProperty(settings, "spark.sql.iceberg.merge-schema", false);
}

std::vector<Field> positionalColumns(const Schema& schema,
                                     const std::vector<sql::PartitionValue>& partition) {
  std::vector<Field> columns;
  for (const Field& field : schema.fields) {
    const auto isFixed = [&](const sql::PartitionValue& entry) {
      return entry.value && findField(schema.fields, entry.column) == &field;
    };
    if (std::ranges::none_of(partition, isFixed)) columns.push_back(field);
  }
  return columns;
}

const Field& namedColumn(const Schema& schema, const std::string& name) {
  const Field* field = findField(schema.fields, name);
  if (field == nullptr)
    fail(ErrorCode::kAnalysis, "the table has no column {}{}", name, didYouMean(name, schema.fields));
  return *field;
}

}  // namespace sandur::session
