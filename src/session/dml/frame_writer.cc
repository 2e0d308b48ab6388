#include "session/dml/frame_writer.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/json_string.h"
#include "dialect/functions/functions.h"
#include "dialect/functions/types.h"
#include "session/commands/ddl.h"
#include "session/dml/writer_options.h"
#include "session/files/plain_tables.h"
#include "session/names/resolver.h"
#include "sql/parser.h"

namespace sandur::session {
namespace {

Operation savingOperation(FrameWriter::SaveMode mode, const std::vector<ColumnTransform>& partitioning) {
  constexpr std::array kModes{"ErrorIfExists", "Ignore", "Append", "Overwrite"};
  std::vector<std::string> columns;
  for (const ColumnTransform& term : partitioning) columns.push_back(quoteJson(join(term.column, ".")));
  return {"WRITE",
          {{"mode", kModes.at(static_cast<size_t>(mode))}, {"partitionBy", "[" + join(columns, ",") + "]"}}};
}

// overwriteSchema replaces the columns and the partitioning of a Delta table, and nothing else.
TableDefinition withRestOf(const Table& table, TableDefinition definition, const Schema& columns) {
  if (definition.partitioning.empty() && definition.clustering.empty()) {
    definition.clustering = table.details().clustering;
    std::erase_if(definition.clustering,
                  [&](const ColumnPath& column) { return columns.find(column) == nullptr; });
  }
  definition.properties = table.properties();
  return definition;
}

}  // namespace

FrameWriter::FrameWriter(StatementContext& context, const std::string& format, Properties options,
                         sql::Name table, const RowPlanner& rows)
    : context_(context), format_(toLower(format)), options_(std::move(options)), table_(std::move(table)) {
  if (table_.empty()) format_ = formatAtPath();
  if (!format_.empty() && context.session.findFormat(format_) == nullptr)
    format_ = writtenFileFormat(format_);
  if (!table_.empty() && isWrittenFileFormat(format_)) {
    // USING parquet may have made an Iceberg table.
    const TableName name = context.resolver().nameOf(table_);
    const std::string inSql = context.session.catalogs().formatOfNew(name, format_);
    if (name.entry().value_or(TableEntry{}).format == inSql) format_ = inSql;
  }
  if (table_.empty()) {
    const auto path = options_.extract("path");
    if (!path || path.mapped().empty()) fail(ErrorCode::kInvalidArgument, "save() needs a path");
    table_ = {format_, context.session.locate(path.mapped())};
  }
  rows_ = rows(context);
}

void FrameWriter::save(SaveMode mode, const TableDefinition& definition) {
  if (isWrittenFileFormat(format_)) return saveFiles(mode, definition);
  operation_ = savingOperation(mode, definition.partitioning);
  saveBy(mode, definition, false);
}

void FrameWriter::saveFiles(SaveMode mode, const TableDefinition& definition) {
  using enum FileWrite::Mode;
  if (!definition.clustering.empty()) fail(ErrorCode::kAnalysis, "Plain files take no clusterBy");
  constexpr std::array kModes{kErrorIfExists, kIgnore, kAppend, kOverwrite};
  FileWrite write{format_, table_.back(), rows_, options_, {}, kModes.at(static_cast<size_t>(mode))};
  for (const ColumnTransform& term : definition.partitioning)
    write.partitioning.push_back(term.column.front());
  if (write.mode == kOverwrite && overwritesFilesDynamically(options_, context_.session.settings))
    write.mode = kOverwritePartitions;
  writePlainFiles(context_.session, write);
}

void FrameWriter::bucketBy(int64_t buckets, const std::vector<std::string>& columns,
                           const std::vector<std::string>& sortColumns) {
  constexpr int64_t kMostBuckets = 100'000;
  if (columns.empty()) fail(ErrorCode::kAnalysis, "sortBy must be used together with bucketBy");
  if (buckets < 1 || buckets > kMostBuckets)
    fail(ErrorCode::kAnalysis, "The number of buckets must be from 1 to {}, not {}", kMostBuckets, buckets);
  if (format_.empty()) {
    const std::optional<TableEntry> entry = context_.resolver().nameOf(table_).entry();
    format_ = entry ? entry->format : "parquet";
  }
  if (!isWrittenFileFormat(format_)) {
    fail(ErrorCode::kAnalysis,
         "bucketBy is not supported for {} tables. Leave it out, or write format(\"parquet\")", format_);
  }
  for (const std::string& name : columns) columnNamed(*rows_, name, "Bucket");
  std::vector<dialect::SortKey> order;
  for (const std::string& name : sortColumns) {
    const dialect::ExprPtr column = dialect::columnRef(columnNamed(*rows_, name, "Sort"));
    dialect::checkOrderable(column->type, "sortBy");
    order.push_back({dialect::orderingKey(context_.analysis().functions, column)});
  }
  if (!order.empty()) rows_ = dialect::sort(rows_, std::move(order));
}

void FrameWriter::saveAsTable(SaveMode mode, const TableDefinition& definition) {
  const bool adds = mode == SaveMode::kAppend || mode == SaveMode::kOverwrite;
  if (adds && options_.contains("path") && !isWrittenFileFormat(formatAtPath()) &&
      !context_.resolver().targetExists(table_)) {
    // The files of an external table outlive its name, and are then written to as they are.
    FrameWriter atPath(context_, format_, options_, {}, [&](StatementContext& /*context*/) { return rows_; });
    if (context_.resolver().targetExists(atPath.table_)) {
      atPath.saveBy(mode, definition, true);
      run(context_,
          sql::CreateTable{.name = table_, .provider = atPath.format_, .location = options_.at("path")});
      return;
    }
  }
  saveBy(mode, definition, true);
}

void FrameWriter::insertInto(bool overwrite) {
  using enum WriteCommand::Mode;
  // As in Spark, the session's mode holds only for a partitioned table, and no option makes it static.
  const bool dynamic = dynamicOption(options_) == true ||
                       (isPartitioned() && overwritesDynamically(context_.session.settings));
  run(context_, insertion(!overwrite ? kAppend : dynamic ? kOverwritePartitions : kOverwrite));
}

void FrameWriter::create(sql::CreateTable::Mode mode, TableDefinition definition) {
  definition.provider = format_;
  definition.options = options_;
  definition.plainFiles = isWrittenFileFormat(format_);
  if (options_.contains("path")) definition.location = options_.at("path");
  for (const auto& [key, value] : options_) {
    const auto isKey = [&](const auto& property) { return equalsIgnoreCase(property.first, key); };
    if (key.starts_with("delta.") && std::ranges::none_of(definition.properties, isKey))
      definition.properties[key] = value;
  }
  run(context_, WriteCommand{.table = table_,
                             .rows = rows_,
                             .options = options_,
                             .operation = operation_,
                             .claim = claim_,
                             .creation = mode,
                             .definition = std::move(definition)});
}

void FrameWriter::overwriteWhere(sql::ExprPtr condition) {
  if (dynamicOption(options_) == true && isPartitioned()) {
    fail(ErrorCode::kUnsupported,
         "overwrite(condition) cannot be dynamic. To replace only the partitions that are written, use "
         "overwritePartitions()");
  }
  if (options_.contains("replacewhere"))
    fail(ErrorCode::kInvalidArgument, "overwrite(condition) takes no replaceWhere");
  insertByName(WriteCommand::Mode::kReplaceWhere, std::move(condition));
}

void FrameWriter::createForStream(const TableDefinition& definition) {
  if (context_.resolver().targetExists(table_)) return checkLayout(definition);
  operation_ = {"CREATE TABLE"};
  saveAsTable(SaveMode::kAppend, definition);
}

void FrameWriter::writeBatch(bool overwrites, const TableDefinition& definition, Operation operation,
                             WriteCommand::Claim claim) {
  operation_ = std::move(operation);
  claim_ = std::move(claim);
  saveBy(overwrites ? SaveMode::kOverwrite : SaveMode::kAppend, definition, false);
}

void FrameWriter::saveBy(SaveMode mode, const TableDefinition& definition, bool replaces) {
  using enum sql::CreateTable::Mode;
  const auto exists = [&] { return context_.resolver().targetExists(table_); };
  if (mode == SaveMode::kOverwrite && exists()) return overwriteTable(definition, replaces);
  if (mode == SaveMode::kAppend && exists()) {
    checkLayout(definition);
    return append();
  }
  create(mode == SaveMode::kOverwrite ? kCreateOrReplace
         : mode == SaveMode::kIgnore  ? kIfNotExists
                                      : kCreate,
         definition);
}

// It keeps the partitions that it has no rows for if the option, or else the session, says "dynamic".
// `replaces` is whether Spark would otherwise redefine the table.
void FrameWriter::overwriteTable(const TableDefinition& definition, bool replaces) {
  if (const TablePtr old = context_.resolver().target(table_).table; asPlain(*old) != nullptr) {
    // As in Spark, such a table is made anew. Without a format it stays what it is.
    if (format_.empty()) {
      format_ = old->format();
      options_.insert(asPlain(*old)->files().options.begin(), asPlain(*old)->files().options.end());
    }
    return create(sql::CreateTable::Mode::kCreateOrReplace, definition);
  }
  const TablePtr table = target();
  const bool keeps = table->manners().overwriteKeepsDefinition;
  const bool inPart = options_.contains("replacewhere");
  const bool partitions = !definition.partitioning.empty();
  const bool dynamic = dynamicOption(options_).value_or(overwritesDynamically(context_.session.settings));
  const bool overwritesSchema = !inPart && booleanProperty(options_, "overwriteschema", false);
  // Without partitionBy, overwriteSchema makes an unpartitioned table.
  if (overwritesSchema && dynamic && (partitions || dynamicOption(options_)) && isPartitioned()) {
    fail(
        ErrorCode::kInvalidArgument, "DELTA_OVERWRITE_SCHEMA_WITH_DYNAMIC_PARTITION_OVERWRITE"_class,
        "overwriteSchema would take the partitions of {} that a dynamic overwrite keeps. Use mergeSchema, or "
        "set the option partitionOverwriteMode to static",
        sql::formatName(table_));
  }
  const bool byPartition = dynamic && (isPartitioned() || partitions);
  if (overwritesSchema || (replaces && !keeps && !byPartition && !mergesSchema()))
    return create(
        sql::CreateTable::Mode::kCreateOrReplace,
        keeps ? withRestOf(*table, definition, {.fields = dialect::outputFields(*rows_)}) : definition);
  checkLayout(definition);
  if (replaces && !inPart) operation_.name = "CREATE OR REPLACE TABLE AS SELECT";
  insertByName(byPartition ? WriteCommand::Mode::kOverwritePartitions : WriteCommand::Mode::kOverwrite);
}

void FrameWriter::insertByName(WriteCommand::Mode mode, sql::ExprPtr condition) {
  WriteCommand command = insertion(mode);
  command.matching = WriteCommand::Matching::kAsFrame;
  if (condition) command.condition = std::move(condition);
  run(context_, command);
}

WriteCommand FrameWriter::insertion(WriteCommand::Mode mode) const {
  using enum WriteCommand::Evolution;
  if (const TablePtr table = target(); asPlain(*table) == nullptr)
    checkWriterOptions(options_, table->manners());
  WriteCommand command{.table = table_,
                       .rows = rows_,
                       .options = options_,
                       .operation = operation_,
                       .claim = claim_,
                       .mode = mode,
                       .evolution = mergesSchema() ? kOfFrame : kNone};
  if (mode == WriteCommand::Mode::kAppend || !options_.contains("replacewhere")) return command;
  if (dynamicOption(options_) == true && isPartitioned())
    fail(ErrorCode::kInvalidArgument, "DELTA_REPLACE_WHERE_WITH_DYNAMIC_PARTITION_OVERWRITE"_class,
         "A write takes replaceWhere or partitionOverwriteMode=dynamic, but not both");
  command.mode = WriteCommand::Mode::kReplaceWhere;
  command.condition = sql::parseExpression(options_.at("replacewhere"));
  return command;
}

std::string FrameWriter::formatAtPath() const {
  return format_.empty() ? toLower(propertyOr(context_.session.settings, "spark.sql.sources.default",
                                              context_.session.tablesFormat().name()))
                         : format_;
}

TablePtr FrameWriter::target() const {
  TablePtr table = context_.resolver().target(table_).table;
  if (!format_.empty() && format_ != table->format()) {
    fail(ErrorCode::kAnalysis, "{} is in the format {}, not {}. Leave out format(), or drop the table first",
         table->name(), table->format(), format_);
  }
  if (options_.contains("path") && context_.session.locate(options_.at("path")) != table->folder())
    fail(ErrorCode::kAnalysis, "{} lies at {}, not at {}. Leave out the path", table->name(), table->folder(),
         options_.at("path"));
  return table;
}

bool FrameWriter::isPartitioned() const {
  return std::ranges::any_of(target()->partitioning(), [](const PartitionTerm& term) {
    return !term.transform.is(Transform::Kind::kVoid);
  });
}

void FrameWriter::checkLayout(const TableDefinition& given) const {
  const TablePtr table = target();
  const Schema& schema = table->schema();
  const auto same = [&](const ColumnTransform& wanted, const PartitionTerm& term) {
    const Field* column = schema.find(wanted.column);
    return column != nullptr && column->id == term.sourceId && term.transform.is(Transform::Kind::kIdentity);
  };
  if (!given.partitioning.empty() && !std::ranges::equal(given.partitioning, table->partitioning(), same)) {
    fail(ErrorCode::kInvalidArgument, "partitionBy does not match the partitioning of {}; leave it out",
         sql::formatName(table_));
  }
  const auto sameColumn = [&](const ColumnPath& a, const ColumnPath& b) {
    return schema.find(a) == schema.find(b);
  };
  if (!given.clustering.empty() &&
      !std::ranges::equal(given.clustering, table->details().clustering, sameColumn)) {
    fail(ErrorCode::kInvalidArgument,
         "clusterBy does not match the clustering of {}; use ALTER TABLE ... CLUSTER BY",
         sql::formatName(table_));
  }
}

bool FrameWriter::mergesSchema() const {
  return booleanProperty(
      options_, "mergeschema",
      booleanProperty(options_, "merge-schema", mergesSchemaInInsert(context_.session.settings)));
}

}  // namespace sandur::session
