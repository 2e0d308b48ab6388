#include <algorithm>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "dialect/functions/casts.h"
#include "session/ddl.h"
#include "session/dml/assignments.h"
#include "session/dml/dml.h"
#include "session/dml/row_change.h"
#include "session/dml/store_assignment.h"
#include "session/table_writer.h"

namespace sandur::session {
namespace {

using Replaces = iceberg::SnapshotChange::Replaces;

const Field& namedColumn(const Schema& schema, const std::string& name) {
  const Field* field = findField(schema.fields, name);
  if (field == nullptr)
    fail(ErrorCode::kAnalysis, "the table has no column {}{}", name, didYouMean(name, schema.fields));
  return *field;
}

// The values that PARTITION (a = 1) gives.
std::vector<AssignedValue> staticValues(Context& context, const iceberg::TableMetadata& metadata,
                                        const std::vector<sql::PartitionValue>& partition) {
  std::vector<AssignedValue> values;
  for (const sql::PartitionValue& entry : partition) {
    const Field& field = namedColumn(metadata.schema(), entry.column);
    if (std::ranges::none_of(metadata.defaultSpec().fields, [&](const iceberg::PartitionField& by) {
          return by.sourceId == field.id && by.transform.is(Transform::Kind::kIdentity);
        })) {
      fail(ErrorCode::kAnalysis, "PARTITION names {}, which the table is not partitioned by", field.name);
    }
    if (!entry.value) continue;
    const Type type = engine::asSparkShows(field.type);
    const auto given = context.constant(*entry.value);
    Value value = context.engine.evaluate(dialect::tryCastTo(context.analysis().functions, given, type));
    if (value.isNull() && !given->value.isNull()) {
      fail(ErrorCode::kBadValue, "the value that PARTITION gives {} is no {}", field.name, sqlTypeName(type));
    }
    values.push_back({{&field}, dialect::literal(std::move(value), type)});
  }
  return values;
}

// The query, with the default of the column `names[i]` for each DEFAULT in column i of its VALUES.
sql::Query withDefaults(sql::Query query, const Schema& schema, const std::vector<std::string>& names) {
  auto* values = std::get_if<sql::Values>(&query.body);
  if (values == nullptr) return query;
  for (std::vector<sql::ExprPtr>& row : values->rows) {
    for (size_t i = 0; i < std::min(row.size(), names.size()); ++i) {
      if (!meansDefault(*row[i], {})) continue;
      const dialect::ExprPtr value = defaultValueOf(namedColumn(schema, names[i]));
      row[i] = sql::makeLiteral(value->value, value->value.isNull() ? Type{} : value->type);
    }
  }
  return query;
}

// The rows that an INSERT gives, and what they are for.
struct GivenRows {
  dialect::PlanPtr plan;
  std::vector<Field> columns;  // under the names of the table's columns, or of those that it is to get
  bool byName = false;  // Spark pairs the fields of structs by name whenever it does so with the columns
  bool merges = false;
};

GivenRows givenRows(Context& context, const sql::Insert& insert, const Schema& schema,
                    const std::vector<AssignedValue>& fixed) {
  const bool byName = insert.byName || !insert.columns.empty();
  std::vector<Field> positions;
  std::vector<std::string> names = insert.columns;
  for (const Field& field : schema.fields) {
    if (byName || std::ranges::any_of(fixed, [&](const auto& value) { return value.path[0] == &field; }))
      continue;
    positions.push_back(field);
    names.push_back(field.name);
  }
  GivenRows given{.plan = dialect::analyze(withDefaults(*insert.query, schema, names), context.analysis()),
                  .byName = byName,
                  .merges = insert.mergeSchema.value_or(mergesSchemaInInsert(context.settings))};
  given.columns = namedByPosition(dialect::outputFields(*given.plan), positions);
  const bool addsColumns = given.merges && !byName && given.columns.size() > names.size();
  if (!insert.byName && !addsColumns && names.size() != given.columns.size()) {
    fail(ErrorCode::kAnalysis, "INSERT gives {} values for the {} columns {}", given.columns.size(),
         names.size(), join(names, ", "));
  }
  for (size_t i = 0; i < insert.columns.size(); ++i)
    given.columns[i].name = namedColumn(schema, names[i]).name;
  return given;
}

// The rows with a column for each of the table's.
dialect::PlanPtr rowsToInsert(Context& context, const sql::Insert& insert, const GivenRows& rows,
                              const iceberg::TableMetadata& metadata) {
  const Schema& schema = metadata.schema();
  const dialect::FunctionContext functions = context.analysis().functions;
  std::vector<AssignedValue> values = staticValues(context, metadata, insert.partition);
  for (size_t i = 0; i < rows.columns.size(); ++i) {
    const Field& field = namedColumn(schema, rows.columns[i].name);
    Field shown = field;
    shown.type = engine::asSparkShows(shown.type);
    dialect::ExprPtr value = dialect::columnRef(rows.plan->output[i]);
    if (rows.merges && rows.byName) value = dialect::withMissingFields(value, shown.type);
    values.push_back({{&field}, assignByPolicy(functions, value, shown, rows.byName)});
  }

  std::vector<dialect::NamedExpr> columns;
  for (const Field& field : schema.fields) {
    const auto isForField = [&](const AssignedValue& value) { return value.path[0] == &field; };
    if (std::ranges::count_if(values, isForField) > 1)
      fail(ErrorCode::kAnalysis, "INSERT gives {} more than once", field.name);
    const auto given = std::ranges::find_if(values, isForField);
    if (given == values.end() && field.required && field.writeDefault.isNull()) {
      fail(ErrorCode::kAnalysis, "INSERT leaves out the column {}, which is NOT NULL", field.name);
    }
    columns.push_back({field.name, given == values.end() ? defaultValueOf(field) : given->value});
  }
  return dialect::project(rows.plan, std::move(columns));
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

void commitRows(Context& context, iceberg::Transaction& transaction, iceberg::SnapshotChange change,
                const dialect::PlanPtr& rows) {
  if (rows) change.added = writeDataFiles(context, transaction.table(), rows);
  transaction.write(std::move(change));
  context.engine.checkInterrupt();
  context.committed(transaction.commit());
}

}  // namespace

bool overwritesDynamically(const Properties& settings) {
  constexpr std::string_view kKey = "spark.sql.sources.partitionOverwriteMode";
  const std::string mode = toLower(trim(propertyOr(settings, kKey, "static")));
  if (mode != "static" && mode != "dynamic")
    fail(ErrorCode::kInvalidArgument, "{} must be static or dynamic, not '{}'", kKey, mode);
  return mode == "dynamic";
}

Rows createTableAs(Context& context, const sql::CreateTable& statement) {
  const auto rows = dialect::analyze(*statement.query, context.analysis());
  auto transaction = beginCreate(context, statement, dialect::outputFields(*rows));
  if (!transaction) return {};
  // Spark would stage the rows but publish the new, empty table.
  if (booleanProperty(transaction->table().metadata->properties, "write.wap.enabled", false) &&
      (context.settings.contains("spark.wap.branch") || context.settings.contains("spark.wap.id"))) {
    fail(ErrorCode::kUnsupported,
         "staging CREATE or REPLACE TABLE ... AS by spark.wap.branch or spark.wap.id is not supported; use "
         "INSERT OVERWRITE");
  }
  commitRows(context, *transaction, {}, rows);
  return {};
}

Rows run(Context& context, const sql::Insert& statement) {
  const WriteTarget target = context.resolver().target(statement.table);
  const iceberg::TableMetadata& metadata = *target.table.metadata;
  const std::vector<AssignedValue> fixed = staticValues(context, metadata, statement.partition);
  const GivenRows given = givenRows(context, statement, metadata.schema(), fixed);
  // As in Iceberg's union of schemas, a DataFrame's wider type wins. A literal in SQL is no reason to widen.
  const SchemaMerge merge =
      given.merges ? SchemaMerge{given.columns, statement.mergeSchema.has_value()} : SchemaMerge{};
  const bool dynamic =
      statement.overwrite && statement.dynamic.value_or(overwritesDynamically(context.settings));

  const sql::ExprPtr replaced = statement.overwrite && !dynamic ? partitionCondition(fixed) : nullptr;
  if (const sql::ExprPtr condition = statement.replaceWhere ? statement.replaceWhere : replaced) {
    RowChange change(context, {.table = statement.table}, "delete", merge);
    const auto rows = rowsToInsert(context, statement, given, *change.table().metadata);
    change.removeWhere(condition.get(), context.analysis());
    change.append(rows);
    change.commit();
    return {};
  }
  iceberg::SnapshotChange change{.branch = target.branch};
  if (statement.overwrite) change.replaces = dynamic ? Replaces::kAddedPartitions : Replaces::kEverything;
  iceberg::Transaction transaction(target.name.catalog, target.name.id, target.table);
  mergeSchema(transaction, merge);
  commitRows(context, transaction, std::move(change),
             rowsToInsert(context, statement, given, *transaction.table().metadata));
  return {};
}

Rows run(Context& context, const sql::Truncate& statement) {
  if (!statement.partition.empty()) {
    fail(ErrorCode::kUnsupported,
         "TRUNCATE TABLE with PARTITION is not supported for Iceberg tables; use DELETE FROM");
  }
  return run(context, sql::Delete{.target = {.table = statement.table}});
}

}  // namespace sandur::session
