#include "session/dml/frame_writer.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "session/names/resolver.h"

namespace sandur::session {
namespace {

constexpr std::array kOverwriteModeOptions{"overwrite-mode", "partitionoverwritemode"};

void checkWriterOption(const std::string& key, const std::string& value) {
  if (std::ranges::count(kOverwriteModeOptions, key) > 0) {
    if (equalsIgnoreCase(value, "static") || equalsIgnoreCase(value, "dynamic")) return;
    fail(ErrorCode::kInvalidArgument, "The writer option {} must be static or dynamic, not '{}'", key, value);
  }
  constexpr std::array kKnown{"overwriteschema",   "mergeschema",    "merge-schema",     "fanout-enabled",
                              "distribution-mode", "check-ordering", "check-nullability"};
  if (std::ranges::count(kKnown, key) == 0 && (key != "write-format" || value != "parquet"))
    fail(ErrorCode::kUnsupported, "The writer option {} is not supported", key);
}

}  // namespace

FrameWriter::FrameWriter(StatementContext& context, const std::string& format, Properties options,
                         sql::Name table, const RowPlanner& rows)
    : context_(context), options_(std::move(options)), table_(std::move(table)) {
  if (!format.empty() && !equalsIgnoreCase(format, "iceberg")) {
    fail(ErrorCode::kUnsupported,
         "Writing the format {} is not supported; write iceberg, and make a shortcut for Delta readers",
         format);
  }
  for (const auto& [key, value] : options_) checkWriterOption(key, value);
  rows_ = rows(context);
}

void FrameWriter::insertInto(bool overwrite) {
  using enum WriteCommand::Mode;
  // As in Spark, the session's mode holds only for a partitioned table, and no option makes it static.
  const bool dynamic =
      dynamicOption() == true || (isPartitioned() && overwritesDynamically(context_.session.settings));
  run(context_, insertion(!overwrite ? kAppend : dynamic ? kOverwritePartitions : kOverwrite));
}

void FrameWriter::create(sql::CreateTable::Mode mode, std::vector<ColumnTransform> partitioning,
                         Properties properties) {
  run(context_, WriteCommand{.table = table_,
                             .rows = rows_,
                             .creation = mode,
                             .definition = {.partitioning = std::move(partitioning),
                                            .properties = std::move(properties)}});
}

void FrameWriter::overwriteWhere(sql::ExprPtr condition) {
  if (dynamicOption() == true && isPartitioned()) {
    fail(ErrorCode::kUnsupported,
         "overwrite(condition) cannot be dynamic. To replace only the partitions that are written, use "
         "overwritePartitions()");
  }
  insertByName(WriteCommand::Mode::kReplaceWhere, std::move(condition));
}

void FrameWriter::saveBy(SaveMode mode, const std::vector<ColumnTransform>& partitioning, bool replaces) {
  using enum sql::CreateTable::Mode;
  const auto exists = [&] { return context_.session.catalogs().resolveTable(table_).exists(); };
  if (mode == SaveMode::kOverwrite && exists()) return overwriteTable(partitioning, replaces);
  if (mode == SaveMode::kAppend && exists()) {
    checkPartitioning(partitioning);
    return append();
  }
  create(mode == SaveMode::kOverwrite ? kCreateOrReplace
         : mode == SaveMode::kIgnore  ? kIfNotExists
                                      : kCreate,
         partitioning);
}

// As on Delta, it keeps the partitions that it has no rows for if the option, or else the session, says
// "dynamic". `replaces` is whether it otherwise redefines the table.
void FrameWriter::overwriteTable(const std::vector<ColumnTransform>& partitioning, bool replaces) {
  const bool dynamic = dynamicOption().value_or(overwritesDynamically(context_.session.settings));
  const bool overwritesSchema = booleanProperty(options_, "overwriteschema", false);
  // Without partitionBy, overwriteSchema makes an unpartitioned table.
  if (overwritesSchema && dynamic && (!partitioning.empty() || dynamicOption()) && isPartitioned()) {
    fail(
        ErrorCode::kInvalidArgument,
        "overwriteSchema would take the partitions of {} that a dynamic overwrite keeps. Use mergeSchema, or "
        "set the option partitionOverwriteMode to static",
        sql::formatName(table_));
  }
  const bool byPartition = dynamic && (isPartitioned() || !partitioning.empty());
  if (overwritesSchema || (replaces && !byPartition && !mergesSchema()))
    return create(sql::CreateTable::Mode::kCreateOrReplace, partitioning);
  checkPartitioning(partitioning);
  insertByName(byPartition ? WriteCommand::Mode::kOverwritePartitions : WriteCommand::Mode::kOverwrite);
}

void FrameWriter::insertByName(WriteCommand::Mode mode, sql::ExprPtr condition) {
  const TablePtr table = target();
  const std::vector<Field> given = dialect::outputFields(*rows_);
  for (const Field& field : table->schema().fields) {
    if (findField(given, field.name) != nullptr || mergesSchema()) continue;
    fail(ErrorCode::kAnalysis,
         "The DataFrame lacks the column {} of {}. With the option mergeSchema it is NULL", field.name,
         sql::formatName(table_));
  }
  WriteCommand command = insertion(mode);
  command.matching = WriteCommand::Matching::kByName;
  command.condition = std::move(condition);
  run(context_, command);
}

// As in Iceberg's union of schemas, a DataFrame's wider type wins.
WriteCommand FrameWriter::insertion(WriteCommand::Mode mode) const {
  using enum WriteCommand::Evolution;
  return {.table = table_,
          .rows = rows_,
          .mode = mode,
          .evolution = mergesSchema() ? kAddAndWidenColumns : kNone};
}

TablePtr FrameWriter::target() const { return context_.resolver().target(table_).table; }

bool FrameWriter::isPartitioned() const {
  return std::ranges::any_of(target()->partitioning(), [](const PartitionTerm& term) {
    return !term.transform.is(Transform::Kind::kVoid);
  });
}

void FrameWriter::checkPartitioning(const std::vector<ColumnTransform>& given) const {
  const TablePtr table = target();
  const auto same = [&](const ColumnTransform& wanted, const PartitionTerm& term) {
    const Field* column = table->schema().find(wanted.column);
    return column != nullptr && column->id == term.sourceId && term.transform.is(Transform::Kind::kIdentity);
  };
  if (!given.empty() && !std::ranges::equal(given, table->partitioning(), same)) {
    fail(ErrorCode::kInvalidArgument, "partitionBy does not match the partitioning of {}; leave it out",
         sql::formatName(table_));
  }
}

std::optional<bool> FrameWriter::dynamicOption() const {
  for (const char* key : kOverwriteModeOptions) {
    if (options_.contains(key)) return equalsIgnoreCase(options_.at(key), "dynamic");
  }
  return std::nullopt;
}

bool FrameWriter::mergesSchema() const {
  return booleanProperty(
      options_, "mergeschema",
      booleanProperty(options_, "merge-schema", mergesSchemaInInsert(context_.session.settings)));
}

}  // namespace sandur::session
