#include "serve/connect/plan/writes.h"

#include "serve/connect/plan/arrow_ipc.h"
#include "serve/connect/python/data_sources.h"
#include "session/dml/frame_writer.h"
#include "session/names/catalogs.h"
#include "sql/parser.h"
#include "storage/location.h"

namespace sandur::connect {
namespace {

using session::FrameWriter;

FrameWriter writerOf(const Planner& planner, const proto::Relation& input, const std::string& format,
                     Properties options, sql::Name table) {
  return {planner.context, format, std::move(options), std::move(table),
          [&](session::StatementContext& /*context*/) { return planner.plan(input).rows(); }};
}

FrameWriter::SaveMode saveModeOf(proto::WriteOperation::SaveMode mode) {
  using enum FrameWriter::SaveMode;
  switch (mode) {
    case proto::WriteOperation::SAVE_MODE_APPEND: return kAppend;
    case proto::WriteOperation::SAVE_MODE_OVERWRITE: return kOverwrite;
    case proto::WriteOperation::SAVE_MODE_IGNORE: return kIgnore;
    default: return kErrorIfExists;
  }
}

ColumnTransform transformOf(const sql::Expr& expr) {
  if (expr.kind == sql::Expr::Kind::kName) return {expr.name};
  const std::string name = expr.kind == sql::Expr::Kind::kCall ? expr.name[0] : "";
  const bool timed = name == "years" || name == "months" || name == "days" || name == "hours";
  const bool counted = (name == "bucket" || name == "truncate") && expr.args.size() == 2 &&
                       expr.args[0]->type.isIntegral() && !expr.args[0]->value.isNull();
  if ((!counted && !(timed && expr.args.size() == 1)) || expr.args.back()->kind != sql::Expr::Kind::kName) {
    fail(ErrorCode::kAnalysis,
         "partitionedBy takes columns, and years, months, days, hours or bucket of a column");
  }
  Transform transform = Transform::parse(timed ? name.substr(0, name.size() - 1)
                                               : fmt::format("{}[{}]", name, expr.args[0]->value.asInt()));
  if (transform.is(Transform::Kind::kUnknown))
    fail(ErrorCode::kUnsupported, "The transform {} is not supported", transform.name());
  return {expr.args.back()->name, std::move(transform)};
}

}  // namespace

sql::Name tableAt(session::StatementContext& context, const std::string& path) {
  if (path.find('/') == std::string::npos) return sql::parseName(path);
  const std::string location = context.session.locate(path);
  for (const std::string& catalog : context.session.catalogs().names()) {
    const std::string warehouse = context.session.catalogs().warehouseOf(catalog);
    if (location == warehouse || !storage::isWithin(warehouse, location)) continue;
    sql::Name name = split(location.substr(warehouse.size() + 1), '/');
    name.insert(name.begin(), catalog);
    return name;
  }
  fail(ErrorCode::kUnsupported,
       "Writing to {} is not supported: it lies in no catalog's warehouse, such as Files/iceberg", path);
}

void write(const Planner& planner, const proto::WriteOperation& operation) {
  using Operation = proto::WriteOperation;
  if (operation.with_schema_evolution())
    fail(ErrorCode::kUnsupported, "withSchemaEvolution is not supported");
  if (writeWithPython(planner, operation)) return;
  Properties options = optionsOf(operation.options());
  if (operation.has_path()) options["path"] = operation.path();
  const bool saves = !operation.has_table();
  if (saves && equalsIgnoreCase(operation.source(), "noop"))
    return writeIpc(planner.context, planner.plan(operation.input()).rows(),
                    [](const std::string&, int64_t) {});
  sql::Name table = saves ? sql::Name{} : sql::parseName(operation.table().table_name());
  const std::string usual = propertyOr(planner.context.session.settings, "spark.sql.sources.default", "");
  if (saves && equalsIgnoreCase(operation.source().empty() ? usual : operation.source(), "iceberg")) {
    table = tableAt(planner.context, options["path"]);
    options.erase("path");
  }
  FrameWriter writer = writerOf(planner, operation.input(), operation.source(), options, table);
  TableDefinition definition;
  for (const std::string& column : operation.partitioning_columns())
    definition.partitioning.push_back({.column = {column}});
  for (const std::string& column : operation.clustering_columns())
    definition.clustering.push_back(sql::parseName(column));
  const FrameWriter::SaveMode mode = saveModeOf(operation.mode());
  const bool inserts = operation.table().save_method() == Operation::SaveTable::TABLE_SAVE_METHOD_INSERT_INTO;
  if (const auto& sorted = operation.sort_column_names(); operation.has_bucket_by() || !sorted.empty()) {
    if (saves || inserts) fail(ErrorCode::kAnalysis, "Only saveAsTable takes bucketBy and sortBy");
    const auto& columns = operation.bucket_by().bucket_column_names();
    writer.bucketBy(operation.bucket_by().num_buckets(), {columns.begin(), columns.end()},
                    {sorted.begin(), sorted.end()});
  }
  if (inserts) {
    if (!definition.partitioning.empty())
      fail(ErrorCode::kAnalysis, "insertInto takes no partitionBy: the table has its partitioning");
    return writer.insertInto(mode == FrameWriter::SaveMode::kOverwrite);
  }
  return saves ? writer.save(mode, definition) : writer.saveAsTable(mode, definition);
}

void write(const Planner& planner, const proto::WriteOperationV2& operation) {
  using Operation = proto::WriteOperationV2;
  if (operation.with_schema_evolution())
    fail(ErrorCode::kUnsupported, "withSchemaEvolution is not supported");
  FrameWriter writer = writerOf(planner, operation.input(), operation.provider(),
                                optionsOf(operation.options()), sql::parseName(operation.table_name()));
  const Translator translator(planner.context, nullptr);
  TableDefinition definition{
      .properties = {operation.table_properties().begin(), operation.table_properties().end()}};
  for (const sql::ExprPtr& expr : translator.translate(operation.partitioning_columns()))
    definition.partitioning.push_back(transformOf(*expr));
  for (const std::string& column : operation.clustering_columns())
    definition.clustering.push_back(sql::parseName(column));
  if (auto location = definition.properties.extract("location"))
    definition.location = std::move(location.mapped());
  switch (operation.mode()) {
    case Operation::MODE_CREATE: return writer.create(sql::CreateTable::Mode::kCreate, definition);
    case Operation::MODE_REPLACE: return writer.create(sql::CreateTable::Mode::kReplace, definition);
    case Operation::MODE_CREATE_OR_REPLACE:
      return writer.create(sql::CreateTable::Mode::kCreateOrReplace, definition);
    case Operation::MODE_APPEND: return writer.append();
    case Operation::MODE_OVERWRITE_PARTITIONS: return writer.overwritePartitions();
    case Operation::MODE_OVERWRITE:
      return writer.overwriteWhere(translator.translate(operation.overwrite_condition()));
    default: fail(ErrorCode::kInvalidArgument, "The write has no mode");
  }
}

}  // namespace sandur::connect
