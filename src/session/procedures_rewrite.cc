#include <set>

#include "base/error.h"
#include "formats/iceberg/commit/compaction.h"
#include "formats/iceberg/scan/deletion_vector.h"
#include "formats/iceberg/scan/iceberg_scan.h"
#include "session/context.h"
#include "session/ddl.h"
#include "session/dml/exact_predicate.h"
#include "session/dml/position_delete_writer.h"
#include "session/procedures.h"
#include "session/table_writer.h"
#include "session/writable_table.h"
#include "sql/parser.h"

namespace sandur::session {
namespace {

// Nothing leaves the order to the table.
std::optional<iceberg::SortOrder> compactionOrder(const Arguments& arguments,
                                                  const iceberg::TableMetadata& metadata) {
  const std::optional<std::string> order = arguments.text("sort_order");
  const std::string strategy = toLower(arguments.text("strategy").value_or(order ? "sort" : "binpack"));
  if (strategy != "sort" && (strategy != "binpack" || order)) {
    fail(ErrorCode::kInvalidArgument,
         "The strategy cannot be '{}'. Use 'sort', or 'binpack' without a sort_order", strategy);
  }
  if (order && toLower(*order).find("zorder(") != std::string::npos) {
    fail(ErrorCode::kUnsupported, "zorder is not supported. Give sort_order a list of columns");
  }
  if (order) return sortOrderOf(sql::parseSortOrder(*order), metadata.schema());
  if (strategy == "sort" && metadata.sortOrder().fields.empty()) {
    fail(ErrorCode::kInvalidArgument, "The table has no write order to sort by. Give a sort_order");
  }
  return std::nullopt;
}

// The argument `where`.
class CompactionFilter {
 public:
  CompactionFilter(Context& context, const Arguments& arguments,
                   std::shared_ptr<const iceberg::IcebergScan> scan)
      : context_(context), scan_(std::move(scan)), text_(arguments.text("where").value_or("true")) {
    const sql::ExprPtr condition = sql::parseExpression(text_);
    const dialect::Source source = dialect::sourceOf(dialect::scan(engine::tableRelation(scan_)));
    const dialect::AnalysisContext analysis = context.analysis();
    const auto rows =
        dialect::filter(source.plan, dialect::analyzeCondition(*condition, source.columns, analysis));
    const dialect::Column& file = rows->output.at(scan_->schema().fields.size());
    filesWithMatches_ = dialect::distinct(dialect::project(rows, {{"file", dialect::columnRef(file)}}));
    if (!arguments.text("where")) {
      predicate_.emplace();
    } else if (auto split = exactPredicate(*condition, scan_->schema(), source.columns, analysis)) {
      predicate_ = std::move(split->holds);
    }
  }

  const Predicate& predicate() const {
    if (predicate_) return *predicate_;
    fail(ErrorCode::kUnsupported,
         "where => '{}' is not supported. It can compare top-level columns with constants", text_);
  }

  // The files that may hold a matching row. Where statistics cannot tell, the rows are searched.
  std::vector<iceberg::ScanTask> tasks() const {
    if (predicate_) return scan_->tasks(*predicate_);
    std::set<std::string> files;
    const auto stream = context_.engine.run(filesWithMatches_);
    for (Value::Items row; stream->next(row);) files.insert(row.front().asString());
    std::vector<iceberg::ScanTask> tasks = scan_->tasks();
    std::erase_if(tasks, [&](const auto& task) {
      return !files.contains(scan_->table().resolvePath(task.data.file.path));
    });
    return tasks;
  }

 private:
  Context& context_;
  std::shared_ptr<const iceberg::IcebergScan> scan_;
  std::string text_;
  std::optional<Predicate> predicate_;
  dialect::PlanPtr filesWithMatches_;
};

Value bytesOf(const std::vector<iceberg::DataFile>& files) {
  int64_t bytes = 0;
  for (const iceberg::DataFile& file : files) bytes += file.contentSize.value_or(file.sizeInBytes);
  return Value::ofInt(bytes);
}

Rows callRewriteDataFiles(Context& context, const Arguments& arguments) {
  const TableName name = arguments.table(context);
  const iceberg::Table table = writableTable(context, name);
  const iceberg::TableMetadata& metadata = *table.metadata;
  iceberg::Transaction transaction(name.catalog, name.id, table);
  const iceberg::CompactionOptions options(metadata, arguments.properties("options"));
  const DataWriteOptions writing{.specId = options.outputSpecId,
                                 .sortOrder = compactionOrder(arguments, metadata),
                                 .targetFileBytes = options.targetFileBytes};
  const auto scan = std::make_shared<iceberg::IcebergScan>(
      table, metadata.currentSnapshot(), metadata.schema(), context.engine.deleteReader(), name.toString());

  iceberg::SnapshotChange change{.operation = "replace"};
  std::vector<ScanFile> files;
  for (const iceberg::ScanTask& task :
       chooseFilesToCompact(CompactionFilter(context, arguments, scan).tasks(), options)) {
    files.push_back(scan->fileOf(task));
    change.removed.push_back(task.data.file);
  }
  int64_t removedDeletes = 0;
  if (!files.empty()) {
    change.added = rewriteDataFiles(
        context, table,
        std::make_shared<FileListScan>(scan->name(), scan->schema(), scan->matching(), std::move(files)),
        writing);
    transaction.write(change);
    const iceberg::Table committed = transaction.commit();
    context.committed(committed);
    removedDeletes =
        integerProperty(committed.metadata->currentSnapshot()->summary, "removed-delete-files", 0);
  }
  return {{requiredField("rewritten_data_files_count", "int"), requiredField("added_data_files_count", "int"),
           requiredField("rewritten_bytes_count", "bigint"), requiredField("failed_data_files_count", "int"),
           requiredField("removed_delete_files_count", "int")},
          {{Value::ofInt(std::ssize(change.removed)), Value::ofInt(std::ssize(change.added)),
            bytesOf(change.removed), Value::ofInt(0), Value::ofInt(removedDeletes)}}};
}

// One vector, or before version 3 one file, for each task: with all that is deleted from it by position.
std::vector<iceberg::DataFile> joinedDeletes(Context& context, const iceberg::IcebergScan& scan,
                                             const std::vector<iceberg::ScanTask>& tasks) {
  const iceberg::TableMetadata& metadata = *scan.table().metadata;
  std::vector<iceberg::NewVector> vectors;
  std::vector<iceberg::DataFile> dataFiles;
  std::vector<ScanFile> deletedRowsAlone;
  for (const iceberg::ScanTask& task : tasks) {
    context.engine.checkInterrupt();
    Bitmap deleted = scan.deleteLoader().deletedByPosition(task);
    if (deleted.isEmpty()) continue;
    Bitmap live = deleted;
    live.flip(0, task.data.file.recordCount);
    deletedRowsAlone.emplace_back(scan.fileOf(task)).deletedRows = [live = std::move(live)] { return live; };
    dataFiles.push_back(task.data.file);
    vectors.push_back({&task.data.file, std::move(deleted)});
  }
  if (vectors.empty()) return {};
  if (metadata.formatVersion >= 3) {
    return iceberg::writeDeletionVectors(
        *context.store, newDataPath(metadata, metadata.defaultSpecId, {}, "-deletes.puffin"), vectors);
  }
  const auto rows = dialect::scan(engine::tableRelation(std::make_shared<FileListScan>(
      scan.name(), scan.schema(), scan.matching(), std::move(deletedRowsAlone))));
  const size_t file = scan.schema().fields.size();
  const auto positions = dialect::project(rows, {{"file", dialect::columnRef(rows->output[file])},
                                                 {"position", dialect::columnRef(rows->output[file + 1])}});
  return writePositionDeletes(context, scan.table(), dataFiles, positions);
}

Rows callRewritePositionDeletes(Context& context, const Arguments& arguments) {
  const TableName name = arguments.table(context);
  const iceberg::Table table = writableTable(context, name);
  const iceberg::TableMetadata& metadata = *table.metadata;
  iceberg::Transaction transaction(name.catalog, name.id, table);
  const iceberg::CompactionOptions options(metadata, arguments.properties("options"));
  const auto scan = std::make_shared<iceberg::IcebergScan>(
      table, metadata.currentSnapshot(), metadata.schema(), context.engine.deleteReader(), name.toString());
  const iceberg::DeleteRewrite rewrite = chooseDeletesToCompact(
      table, scan->tasks(), CompactionFilter(context, arguments, scan).predicate(), options);

  iceberg::SnapshotChange change{.added = joinedDeletes(context, *scan, rewrite.tasks),
                                 .removed = rewrite.deleteFiles,
                                 .operation = "replace"};
  for (const iceberg::ScanTask& task : rewrite.tasks) change.deletedFrom.push_back(task.data.file);
  if (!change.removed.empty()) {
    transaction.write(change);
    context.committed(transaction.commit());
  }
  return {
      {requiredField("rewritten_delete_files_count", "int"), requiredField("added_delete_files_count", "int"),
       requiredField("rewritten_bytes_count", "bigint"), requiredField("added_bytes_count", "bigint")},
      {{Value::ofInt(std::ssize(change.removed)), Value::ofInt(std::ssize(change.added)),
        bytesOf(change.removed), bytesOf(change.added)}}};
}

Rows callRewriteManifests(Context& context, const Arguments& arguments) {
  const TableName name = arguments.table(context);
  iceberg::Transaction transaction(name.catalog, name.id, writableTable(context, name));
  iceberg::ManifestRewrite rewrite;
  transaction.apply([&](const iceberg::Table& table, std::vector<std::string>& written) {
    const auto specId =
        static_cast<int>(arguments.integer("spec_id").value_or(table.metadata->defaultSpecId));
    if (table.metadata->findSpec(specId) == nullptr) {
      fail(ErrorCode::kInvalidArgument, "The table has no partition spec {}", specId);
    }
    rewrite = iceberg::rewriteManifests(table, specId, written);
    return rewrite.updates;
  });
  context.committed(transaction.commit());
  return {{requiredField("rewritten_manifests_count", "int"), requiredField("added_manifests_count", "int")},
          {{Value::ofInt(rewrite.rewritten), Value::ofInt(rewrite.added)}}};
}

}  // namespace

std::vector<Procedure> rewriteProcedures() {
  const Field table = requiredField("table", "string");
  return {
      {"rewrite_data_files",
       {table, optionalField("strategy", "string"), optionalField("sort_order", "string"),
        optionalField("options", "map<string,string>"), optionalField("where", "string")},
       callRewriteDataFiles},
      {"rewrite_position_delete_files",
       {table, optionalField("options", "map<string,string>"), optionalField("where", "string")},
       callRewritePositionDeletes},
      {"rewrite_manifests",
       {table, optionalField("use_caching", "boolean"), optionalField("spec_id", "int")},
       callRewriteManifests},
  };
}

}  // namespace sandur::session
