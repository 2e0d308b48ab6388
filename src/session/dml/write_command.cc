#include "session/dml/write_command.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "dialect/analyze/expression_text.h"
#include "dialect/functions/casts.h"
#include "session/commands/ddl.h"
#include "session/dml/assignments.h"
#include "session/dml/column_fit.h"
#include "session/dml/own_reads.h"
#include "session/dml/row_change.h"
#include "session/dml/table_writer.h"
#include "session/dml/writer_options.h"
#include "session/files/plain_tables.h"

namespace sandur::session {
namespace {

// The values that PARTITION (a = 1) gives.
std::vector<AssignedValue> staticValues(StatementContext& context, const Table& table,
                                        const std::vector<sql::PartitionValue>& partition) {
  std::vector<AssignedValue> values;
  for (const sql::PartitionValue& entry : partition) {
    const Field* column = findField(table.schema().fields, entry.column);
    if (column == nullptr || std::ranges::none_of(table.partitioning(), [&](const PartitionTerm& by) {
          return by.sourceId == column->id && by.transform.is(Transform::Kind::kIdentity);
        })) {
      fail(ErrorCode::kAnalysis, "NON_PARTITION_COLUMN"_class,
           "PARTITION names {}, which the table is not partitioned by", entry.column);
    }
    const Field& field = *column;
    if (!entry.value) continue;
    const Type type = engine::asSparkShows(field.type);
    dialect::ExprPtr given = context.constant(*entry.value);
    // As in Spark, a number counts by its text, so that 1.5 does not mean the partition 1.
    if (given->type.isNumeric())
      given = dialect::castTo(context.analysis().functions, given, Type::of(TypeKind::kString));
    Value value =
        context.session.engine.evaluate(dialect::tryCastTo(context.analysis().functions, given, type));
    if (value.isNull() && !context.session.engine.evaluate(given).isNull()) {
      fail(ErrorCode::kBadValue, "CAST_INVALID_INPUT"_class, "the value that PARTITION gives {} is no {}",
           field.name, sqlTypeName(type));
    }
    values.push_back({{&field}, dialect::literal(std::move(value), type)});
  }
  return values;
}

bool matchesByName(const WriteCommand& command) {
  return command.matching != WriteCommand::Matching::kByPosition || !command.columns.empty();
}

// Delta takes the fields of structs by name if all that SQL gives fits that way, and else by position.
bool matchesFieldsByName(const WriteCommand& command, const Table& table) {
  if (!table.manners().assignsByCast || command.matching == WriteCommand::Matching::kAsFrame)
    return matchesByName(command);
  std::vector<Field> given = dialect::outputFields(*command.rows);
  for (size_t i = 0; i < std::min(given.size(), command.columns.size()); ++i)
    given[i].name = command.columns[i];
  std::vector<Field> own = positionalColumns(table.schema(), command.partition);
  if (matchesByName(command)) {
    std::erase_if(own, [&](const Field& field) { return findField(given, field.name) == nullptr; });
  } else if (!std::ranges::equal(given | std::views::take(own.size()), own, {}, &Field::name, &Field::name)) {
    return false;
  }
  return hasAllFields(given, own);
}

ErrorClass arityMismatchOf(const WriteCommand& command, const Table& table, bool tooMany) {
  if (table.manners().assignsByCast && command.columns.empty())
    return tooMany ? "DELTA_METADATA_MISMATCH"_class : "DELTA_INSERT_COLUMN_ARITY_MISMATCH"_class;
  if (asPlain(table) != nullptr &&
      std::ranges::any_of(command.partition, [](const auto& entry) { return entry.value != nullptr; }))
    return "INSERT_PARTITION_COLUMN_ARITY_MISMATCH"_class;
  return tooMany ? "INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS"_class
                 : "INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS"_class;
}

// The rows' columns, under the names of the table's, or of those that it is to get.
std::vector<Field> givenColumns(const WriteCommand& command, const Table& table, bool fieldsByName) {
  const Schema& schema = table.schema();
  const bool byName = matchesByName(command);
  const std::vector<Field> positions =
      byName ? std::vector<Field>{} : positionalColumns(schema, command.partition);
  std::vector<std::string> names = command.columns;
  for (const Field& field : positions) names.push_back(field.name);
  std::vector<Field> given =
      namedByPosition(dialect::outputFields(*command.rows), fieldsByName ? std::vector<Field>{} : positions);
  const bool addsColumns =
      command.evolution != WriteCommand::Evolution::kNone && !byName && given.size() > names.size();
  if (command.matching == WriteCommand::Matching::kByPosition && !addsColumns &&
      names.size() != given.size()) {
    fail(arityMismatchOf(command, table, given.size() > names.size()),
         "INSERT gives {} values for the {} columns {}", given.size(), names.size(), join(names, ", "));
  }
  for (size_t i = 0; i < command.columns.size(); ++i) given[i].name = namedColumn(schema, names[i]).name;
  for (Field& field : given) {
    const Field* own = byName && !fieldsByName ? findField(schema.fields, field.name) : nullptr;
    if (own != nullptr) field = namedByPosition({field}, {*own}).front();
  }
  return given;
}

dialect::PlanPtr withoutHiddenColumns(const dialect::PlanPtr& rows) {
  std::vector<dialect::Column> columns = rows->output;
  if (std::erase_if(columns, [](const dialect::Column& column) { return column.hidden; }) == 0) return rows;
  return dialect::keep(rows, std::move(columns));
}

// The rows as RowRules::apply takes them.
dialect::PlanPtr rowsToInsert(StatementContext& context, const WriteCommand& command,
                              const std::vector<Field>& given, bool fieldsByName, const RowRules& rules) {
  const Schema& schema = rules.schema();
  const dialect::PlanPtr rows = withoutHiddenColumns(command.rows);
  const bool mayLackFields =
      command.evolution != WriteCommand::Evolution::kNone ||
      (command.matching == WriteCommand::Matching::kAsFrame && rules.table().manners().takesFramesAsTheyAre);
  std::vector<AssignedValue> values = staticValues(context, rules.table(), command.partition);
  for (size_t i = 0; i < given.size(); ++i) {
    if (findField(schema.fields, given[i].name) == nullptr) {
      fail(ErrorCode::kAnalysis,
           rules.table().manners().assignsByCast ? "DELTA_METADATA_MISMATCH"_class
                                                 : "INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS"_class,
           "the table has no column {}{}", given[i].name, didYouMean(given[i].name, schema.fields));
    }
    const Field& field = namedColumn(schema, given[i].name);
    dialect::ExprPtr value = dialect::columnRef(rows->output[i]);
    if (mayLackFields && fieldsByName)
      value = dialect::withMissingFields(value, engine::asSparkShows(field.type));
    values.push_back({{&field}, rules.assign(value, field, fieldsByName)});
  }
  std::vector<dialect::ExprPtr> row;
  std::set<int> givenIds;
  for (const Field& field : schema.fields) {
    const auto isForField = [&](const AssignedValue& value) { return value.path[0] == &field; };
    if (std::ranges::count_if(values, isForField) > 1)
      fail(ErrorCode::kAnalysis, "COLUMN_ALREADY_EXISTS"_class, "INSERT gives {} more than once", field.name);
    const auto found = std::ranges::find_if(values, isForField);
    if (found == values.end() && field.required && !rules.fills(field))
      fail(ErrorCode::kAnalysis, "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_FIND_DATA"_class,
           "INSERT leaves out the column {}, which is NOT NULL", field.name);
    if (found != values.end()) givenIds.insert(field.id);
    row.push_back(found == values.end() ? rules.defaultOf(field) : found->value);
  }
  rules.markComputed(row, [&](const Field& field) { return givenIds.contains(field.id); }, true);
  std::vector<dialect::NamedExpr> columns;
  for (dialect::ExprPtr& value : row) columns.push_back({"value", std::move(value)});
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

bool isFirstOfClaim(StatementContext& context, Write& write, const WriteCommand& command) {
  return command.claim ? write.claim(command.claim->application, command.claim->version)
                       : claimWrite(context.session, write, command.options);
}

Operation operationOf(const WriteCommand& command) {
  Operation operation = command.operation;
  if (command.options.contains("usermetadata")) operation.userMetadata = command.options.at("usermetadata");
  if (operation.name.empty() && !command.creation) operation.name = "WRITE";
  if (operation.name != "WRITE") return operation;
  operation.parameters.emplace("mode", command.mode == WriteCommand::Mode::kAppend ? "Append" : "Overwrite");
  operation.parameters.emplace("partitionBy", "[]");
  return operation;
}

int64_t commitRows(StatementContext& context, const WriteCommand& command, Write& write,
                   const dialect::PlanPtr& rows) {
  Operation operation = operationOf(command);
  const int64_t count = operation.metrics["numOutputRows"] =
      insertRows(context, write, rows, command.options).rows;
  write.describe(std::move(operation));
  write.commit();
  return count;
}

int64_t createFromRows(StatementContext& context, const WriteCommand& command) {
  TableDefinition definition = command.definition;
  definition.columns = dialect::outputFields(*command.rows);
  makeOptional(definition.columns);
  // As in Spark, a char(n) column that the query only passes on stays one.
  for (Field& column : definition.columns) {
    if (!column.type.is(TypeKind::kString) || column.type.length == 0) continue;
    definition.rules.columns[column.name].declaredType = fmt::format("char({})", column.type.length);
    column.type.length = 0;
  }
  const std::unique_ptr<Write> write = beginCreate(context.session, command.table, std::move(definition),
                                                   *command.creation, WriteKind::kInsert);
  if (!write) return 0;
  if (const TablePtr table = write->table(); asPlain(*table) != nullptr) {
    if (command.claim) asPlain(*table)->refuse("An idempotent write");
    return fillPlainTable(context.session, *write, command.rows, *command.creation);
  }
  const RowRules rules(context, write->table());
  checkWriterOptions(command.options, rules.table().manners());
  if (!isFirstOfClaim(context, *write, command)) return 0;
  requireVersionAsRead(context, *write);
  return commitRows(context, command, *write, rules.apply(*write, withoutHiddenColumns(command.rows)));
}

// Readers of the changes pass over a write that says that it only rearranges the rows.
WriteKind kindOf(const WriteCommand& command, WriteKind usual) {
  return booleanProperty(command.options, "datachange", true) ? usual : WriteKind::kCompact;
}

int64_t replaceWhere(StatementContext& context, const WriteCommand& command, RowChange& change,
                     const sql::ExprPtr& condition, const dialect::PlanPtr& rows) {
  Operation operation = operationOf(command);
  if (change.table().manners().checksReplacingRows) {
    const std::string text =
        propertyOr(command.options, "replacewhere",
                   dialect::conditionText(*condition, change.source().columns, context.analysis()));
    operation.parameters["predicate"] = text;
    if (booleanProperty(context.session.settings,
                        "spark.databricks.delta.replaceWhere.constraintCheck.enabled", true))
      change.rules().require(
          "DELTA_REPLACE_WHERE_MISMATCH"_class,
          fmt::format("the rows that replace those where {} must meet that too, which fails", text),
          condition);
  }
  change.removeWhere(condition.get(), context.analysis());
  const int64_t count = change.insert(rows, command.options);
  operation.metrics = {{"numOutputRows", count + change.counts().copied},
                       {"numDeletedRows", change.counts().removed},
                       {"numCopiedRows", change.counts().copied}};
  dependOnOwnReads(context, change.write());
  change.write().describe(std::move(operation));
  change.write().commit();
  return count;
}

int64_t insertIntoPlain(StatementContext& context, WriteCommand command, const TablePtr& table) {
  using enum WriteCommand::Mode;
  const PlainTable& plain = *asPlain(*table);
  if (command.mode == kReplaceWhere) plain.refuse("Replacing the rows that meet a condition");
  if (command.claim || command.options.contains("txnappid")) plain.refuse("An idempotent write");
  command.evolution = WriteCommand::Evolution::kNone;
  // As in Spark, the table's partitionOverwriteMode comes before the session's.
  if (command.mode == kOverwritePartitions && command.matching != WriteCommand::Matching::kAsFrame &&
      !command.options.contains("partitionoverwritemode") &&
      !overwritesFilesDynamically(plain.files().options, context.session.settings))
    command.mode = kOverwrite;
  const bool fieldsByName = matchesFieldsByName(command, *table);
  const std::vector<Field> given = givenColumns(command, *table, fieldsByName);
  if (command.matching == WriteCommand::Matching::kAsFrame) checkFrameFits(*table, given, false);
  const RowRules rules(context, table);
  return writePlainTable(context.session, plain,
                         rules.apply(rowsToInsert(context, command, given, fieldsByName, rules)),
                         command.mode == kAppend      ? FileWrite::Mode::kAppend
                         : command.mode == kOverwrite ? FileWrite::Mode::kOverwrite
                                                      : FileWrite::Mode::kOverwritePartitions,
                         staticPartition(context, *table, command.partition));
}

}  // namespace

int64_t run(StatementContext& context, const WriteCommand& command) {
  using enum WriteCommand::Mode;
  if (command.creation) return createFromRows(context, command);
  const WriteTarget target = context.resolver().target(command.table);
  const Table& table = *target.table;
  if (asPlain(table) != nullptr) return insertIntoPlain(context, command, target.table);
  checkWriterOptions(command.options, table.manners());
  const std::vector<AssignedValue> fixed = staticValues(context, table, command.partition);
  const bool fieldsByName = matchesFieldsByName(command, table);
  const std::vector<Field> given = givenColumns(command, table, fieldsByName);
  const bool evolves = command.evolution != WriteCommand::Evolution::kNone;
  if (command.matching == WriteCommand::Matching::kAsFrame) checkFrameFits(table, given, evolves);
  const SchemaMerge merge =
      evolves ? SchemaMerge{given, command.evolution == WriteCommand::Evolution::kOfFrame} : SchemaMerge{};

  const sql::ExprPtr replaced = command.mode == kOverwrite ? partitionCondition(fixed) : nullptr;
  if (const sql::ExprPtr condition = command.mode == kReplaceWhere ? command.condition : replaced) {
    RowChange change(context, {.table = command.table}, kindOf(command, WriteKind::kReplaceWhere), merge);
    if (!isFirstOfClaim(context, change.write(), command)) return 0;
    return replaceWhere(context, command, change, condition,
                        rowsToInsert(context, command, given, fieldsByName, change.rules()));
  }

  const std::unique_ptr<Write> write = table.begin({kindOf(command, WriteKind::kInsert), target.branch});
  if (!isFirstOfClaim(context, *write, command)) return 0;
  dependOnOwnReads(context, *write);
  // Unlike Iceberg, Delta empties a table without partitions also when there are no new rows.
  const bool isWhole = table.manners().overwriteKeepsDefinition && table.partitioning().empty();
  if (command.mode == kOverwrite || (command.mode == kOverwritePartitions && isWhole)) {
    write->removeAll();
  } else if (command.mode == kOverwritePartitions) {
    write->removeAddedPartitions();
  }
  mergeSchema(*write, merge);
  const RowRules rules(context, write->table());
  return commitRows(context, command, *write,
                    rules.apply(*write, rowsToInsert(context, command, given, fieldsByName, rules)));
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

std::map<std::string, Value> staticPartition(StatementContext& context, const Table& table,
                                             const std::vector<sql::PartitionValue>& partition) {
  std::map<std::string, Value> values;
  for (const auto& [path, value] : staticValues(context, table, partition)) {
    // Its folder is that of NULL, whose rows would be taken.
    if (value->type.is(TypeKind::kString) && value->value == Value::ofString(""))
      fail(ErrorCode::kAnalysis, "PARTITION cannot give {} an empty string; write NULL", path.front()->name);
    values[path.front()->name] = value->value;
  }
  return values;
}

const Field& namedColumn(const Schema& schema, const std::string& name) {
  const Field* field = findField(schema.fields, name);
  if (field == nullptr)
    fail(ErrorCode::kAnalysis, "UNRESOLVED_COLUMN.WITH_SUGGESTION"_class, "the table has no column {}{}",
         name, didYouMean(name, schema.fields));
  return *field;
}

}  // namespace sandur::session
