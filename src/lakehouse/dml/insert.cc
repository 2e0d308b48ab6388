#include <algorithm>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "engine/dialect/functions/casts.h"
#include "lakehouse/ddl.h"
#include "lakehouse/dml/assignments.h"
#include "lakehouse/dml/dml.h"
#include "lakehouse/dml/row_change.h"
#include "lakehouse/table_writer.h"

namespace sandur::lakehouse {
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
          return by.sourceId == field.id && by.transform.is(iceberg::Transform::Kind::kIdentity);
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

// The query's rows with a column for each of the table's.
dialect::PlanPtr rowsToInsert(Context& context, const sql::Insert& insert, const Schema& schema,
                              std::vector<AssignedValue> values) {
  const dialect::AnalysisContext analysis = context.analysis();
  const auto isGiven = [&](const Field& field) {
    return std::ranges::any_of(values, [&](const AssignedValue& value) { return value.path[0] == &field; });
  };
  std::vector<std::string> names = insert.columns;
  if (names.empty() && !insert.byName) {
    for (const Field& field : schema.fields) {
      if (!isGiven(field)) names.push_back(field.name);
    }
  }
  const auto query = dialect::analyze(withDefaults(*insert.query, schema, names), analysis);
  if (insert.byName) {
    for (const dialect::Column& column : query->output) names.push_back(column.name);
  }
  if (names.size() != query->output.size()) {
    fail(ErrorCode::kAnalysis, "INSERT gives {} values for the {} columns {}", query->output.size(),
         names.size(), join(names, ", "));
  }
  // Spark pairs the fields of structs by name whenever it does so with the columns.
  const bool byName = insert.byName || !insert.columns.empty();
  for (size_t i = 0; i < names.size(); ++i) {
    Field shown = namedColumn(schema, names[i]);
    shown.type = engine::asSparkShows(shown.type);
    const auto value =
        dialect::storeAssign(analysis.functions, dialect::columnRef(query->output[i]), shown, byName);
    values.push_back({{&namedColumn(schema, names[i])}, value});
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
  return dialect::project(query, std::move(columns));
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

bool overwritesDynamically(const Properties& settings) {
  constexpr std::string_view kKey = "spark.sql.sources.partitionOverwriteMode";
  const std::string mode = toLower(propertyOr(settings, kKey, "static"));
  if (mode != "static" && mode != "dynamic")
    fail(ErrorCode::kInvalidArgument, "{} must be static or dynamic, not '{}'", kKey, mode);
  return mode == "dynamic";
}

void commitRows(Context& context, iceberg::Transaction& transaction, iceberg::SnapshotChange change,
                const dialect::PlanPtr& rows) {
  if (rows) change.added = writeDataFiles(context, transaction.table(), rows);
  transaction.write(std::move(change));
  context.engine.checkInterrupt();
  context.committed(transaction.commit());
}

}  // namespace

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
  const auto rows = rowsToInsert(context, statement, metadata.schema(), fixed);
  const bool dynamic = statement.overwrite && overwritesDynamically(context.settings);

  const sql::ExprPtr replaced = statement.overwrite && !dynamic ? partitionCondition(fixed) : nullptr;
  if (const sql::ExprPtr condition = statement.replaceWhere ? statement.replaceWhere : replaced) {
    RowChange change(context, {.table = statement.table}, "delete");
    change.removeWhere(condition.get(), context.analysis());
    change.append(rows);
    change.commit();
    return {};
  }
  iceberg::SnapshotChange change{.branch = target.branch};
  if (statement.overwrite) change.replaces = dynamic ? Replaces::kAddedPartitions : Replaces::kEverything;
  iceberg::Transaction transaction(target.name.catalog, target.name.id, target.table);
  commitRows(context, transaction, std::move(change), rows);
  return {};
}

Rows run(Context& context, const sql::Truncate& statement) {
  if (!statement.partition.empty()) {
    fail(ErrorCode::kUnsupported,
         "TRUNCATE TABLE with PARTITION is not supported for Iceberg tables; use DELETE FROM");
  }
  return run(context, sql::Delete{.target = {.table = statement.table}});
}

}  // namespace sandur::lakehouse
