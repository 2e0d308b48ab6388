#include "formats/delta/upkeep/delta_upkeep.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "formats/delta/delta_table.h"
#include "formats/delta/table_details.h"
#include "formats/delta/upkeep/copied_version.h"
#include "formats/delta/upkeep/file_survey.h"
#include "formats/delta/write/features.h"
#include "formats/delta/write/ownership.h"
#include "formats/delta/write/properties.h"
#include "formats/delta/write/statistics_columns.h"
#include "formats/delta/write/transaction.h"

namespace sandur::delta {
namespace {

void requireZOrderColumn(const OpenTable& table, const ColumnPath& column) {
  const Snapshot& snapshot = table.outline();
  const TableSchema schema = snapshot.readSchema(table.name());
  if (!clusteringOf(snapshot, schema).empty()) {
    fail(ErrorCode::kAnalysis, "DELTA_CLUSTERING_WITH_ZORDER_BY"_class,
         "{} is clustered, so OPTIMIZE orders it by those columns. Leave out ZORDER BY, or ALTER TABLE ... "
         "CLUSTER BY",
         table.name());
  }
  if (isPartitionColumn(snapshot.metadata(), column.front())) {
    fail(ErrorCode::kAnalysis, "DELTA_ZORDERING_ON_PARTITION_COLUMN"_class,
         "{} is a partition column. Z-ordering can only be performed on data columns", column.front());
  }
  const std::set<int> indexed = indexedFields(snapshot.metadata(), schema);
  const Field& field = *schema.schema.find(column);
  // Spark counts an array among the columns that have statistics, for its NULLs.
  if (field.type.isNested() || indexed.contains(field.id) ||
      !booleanProperty(table.services().settings,
                       "spark.databricks.delta.optimize.zorder.checkStatsCollection.enabled", true))
    return;
  fail(ErrorCode::kAnalysis, "DELTA_ZORDERING_ON_COLUMN_WITHOUT_STATS"_class,
       "Z-ordering by {} would skip no file, since it has no statistics. Name it in {}", join(column, "."),
       kStatsColumnsKey);
}

class DeltaUpkeep final : public Upkeep {
 public:
  explicit DeltaUpkeep(OpenTable table) : table_(std::move(table)) {}

  TableSummary summarize() const override {
    const Snapshot& snapshot = *table_.snapshot();
    const Metadata& metadata = snapshot.metadata();
    const Features features = featuresOf(snapshot.protocol());
    const auto commit = table_.log().store()->stat(table_.log().commitLocation(snapshot.version()));
    TableSummary summary{.id = metadata.id,
                         .name = metadata.name,
                         .createdMillis = metadata.createdTime,
                         .modifiedMillis = commit ? commit->modifiedMillis : metadata.createdTime.value_or(0),
                         .data = {std::ssize(snapshot.files())},
                         .properties = metadata.configuration,
                         .readerVersion = snapshot.protocol().minReaderVersion,
                         .writerVersion = snapshot.protocol().minWriterVersion,
                         .features = {features.begin(), features.end()}};
    for (const AddFile& file : snapshot.files()) summary.data.bytes += file.size;
    return summary;
  }

  std::vector<CommitDescription> describeCommits(std::optional<int64_t> limit) const override {
    std::vector<CommitDescription> commits;
    for (const auto& [version, millis, info] : table_.log().history(limit)) {
      commits.push_back({version,
                         millis,
                         info.operation,
                         {},
                         info.operationMetrics,
                         info.readVersion,
                         info.isBlindAppend,
                         info.extra});
      for (const auto& [key, value] : info.operationParameters)
        commits.back().parameters[key] =
            info.operationParameters.isNull(key) ? std::nullopt : std::optional(value);
      std::erase_if(commits.back().more, [&](const auto& entry) { return info.extra.isNull(entry.first); });
    }
    return commits;
  }

  std::vector<std::string> filesInUse() const override {
    std::vector<std::string> files;
    for (const AddFile& file : table_.snapshot()->files())
      std::ranges::move(locationsOf(table_.log().table(), file.path, file.deletionVector),
                        std::back_inserter(files));
    return files;
  }

  Retention retention() const override {
    return {deletedFileRetention(table_.outline().metadata().configuration)};
  }

  Properties optimizeOptions(const OptimizeRequest& request) const override {
    for (const std::string& column : request.filterColumns) {
      if (isPartitionColumn(table_.outline().metadata(), column)) continue;
      fail(ErrorCode::kAnalysis, "DELTA_NON_PARTITION_COLUMN_REFERENCE"_class,
           "WHERE can only name partition columns here, and {} is none of {}", column, table_.name());
    }
    for (const ColumnPath& column : request.zOrder) requireZOrderColumn(table_, column);
    return request.full ? Properties{{"rewrite-all", "true"}} : Properties{};
  }

  Restoration restore(const Version& version, const std::string& branch) override {
    if (!branch.empty())
      fail(ErrorCode::kUnsupported, "{} has no branch {}: a Delta table has no branches", table_.name(),
           branch);
    return restoreVersion(table_, version);
  }

  int64_t adopt(const FileAdoption& /*adoption*/) override {
    fail(
        ErrorCode::kUnsupported,
        "add_files is not supported for the Delta table {}. Use INSERT ... SELECT, or CONVERT TO DELTA for a "
        "table of those files",
        table_.name());
  }

  // A file has one vector, and checkpoints are written as they fall due. So nothing is left for these two.
  FileRewrite compactDeletes(const Predicate& /*filter*/, const Properties& /*options*/) override {
    requireWritable(table_);
    return {};
  }
  FileRewrite compactMetadata(std::optional<int64_t> /*partitioningId*/) override {
    requireWritable(table_);
    return {};
  }

  bool mayDeleteFiles() const override { return true; }

  // The log goes on listing the versions, until its own retention has passed.
  Expiry expire(const ExpiryRequest& request) override {
    if (request.retainLast || !request.versionIds.empty()) {
      fail(ErrorCode::kUnsupported,
           "retain_last and snapshot_ids are not supported for the Delta table {}. Give older_than, or use "
           "VACUUM",
           table_.name());
    }
    const int64_t millis = request.olderThanMillis.value_or(nowMillis() - retention().ofVersions);
    return {asTable(table_), 0, [found = survey(), millis] { return found->expired(millis); }};
  }

  std::vector<std::string> findOrphans(const OrphanSearch& search) const override {
    return survey()->orphans(search);
  }

  void recordVacuum(const VacuumRecord& record, const std::function<void()>& deleteFiles) override {
    // Delta's default leaves out S3, where Spark's writers cannot commit side by side.
    if (!booleanProperty(table_.services().settings, "spark.databricks.delta.vacuum.logging.enabled",
                         !table_.log().table().starts_with("s3:"))) {
      deleteFiles();
      return;
    }
    Operation start{"VACUUM START",
                    {{"retentionCheckEnabled", record.checksRetention ? "true" : "false"},
                     {"defaultRetentionMillis", std::to_string(retention().ofVersions)}},
                    {{"numFilesToDelete", std::ssize(record.files)}, {"sizeOfDataToDelete", 0}}};
    if (record.retainedMillis)
      start.parameters["specifiedRetentionMillis"] = std::to_string(*record.retainedMillis);
    for (const std::string& file : record.files)
      start.metrics["sizeOfDataToDelete"] += survey()->sizeOf(file);
    commitNote(start);
    try {
      deleteFiles();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCancelled) commitNote({"VACUUM END", {{"status", "FAILED"}}});
      throw;
    }
    commitNote({"VACUUM END",
                {{"status", "COMPLETED"}},
                {{"numDeletedFiles", std::ssize(record.files)},
                 {"numVacuumedDirectories", survey()->folderCount()}}});
  }

 private:
  const std::shared_ptr<const FileSurvey>& survey() const {
    if (!survey_) survey_ = std::make_shared<const FileSurvey>(table_);
    return survey_;
  }

  // It follows whatever others have committed meanwhile.
  void commitNote(const Operation& operation) const {
    Transaction(table_.at(table_.log().latestVersion().value_or(0))).commit({}, operation);
  }

  OpenTable table_;
  mutable std::shared_ptr<const FileSurvey> survey_;
};

}  // namespace

std::unique_ptr<Upkeep> upkeepOf(const OpenTable& table) { return std::make_unique<DeltaUpkeep>(table); }

}  // namespace sandur::delta
