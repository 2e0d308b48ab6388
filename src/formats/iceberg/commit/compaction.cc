#include "formats/iceberg/commit/compaction.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "base/error.h"
#include "formats/iceberg/commit/snapshot_draft.h"
#include "formats/iceberg/commit/summary.h"
#include "formats/iceberg/manifest/manifest_reader.h"
#include "formats/iceberg/scan/file_filter.h"

namespace sandur::iceberg {
namespace {

constexpr int64_t kNoCompactionLimit = std::numeric_limits<int64_t>::max();

// Those after "max-files-to-rewrite" tune how Spark runs the job, and have no effect.
constexpr std::string_view kCompactionOptions[] = {"target-file-size-bytes",
                                                   "min-file-size-bytes",
                                                   "min-input-files",
                                                   "delete-file-threshold",
                                                   "delete-ratio-threshold",
                                                   "rewrite-all",
                                                   "output-spec-id",
                                                   "max-file-size-bytes",
                                                   "max-files-to-rewrite",
                                                   "max-concurrent-file-group-rewrites",
                                                   "max-file-group-size-bytes",
                                                   "partial-progress.enabled",
                                                   "partial-progress.max-commits",
                                                   "partial-progress.max-failed-commits",
                                                   "use-starting-sequence-number",
                                                   "rewrite-job-order",
                                                   "remove-dangling-deletes",
                                                   "compression-factor",
                                                   "shuffle-partitions-per-file"};

void requireOption(bool holds, std::string_view rule) {
  if (!holds) fail(ErrorCode::kInvalidArgument, "In the options, {}", rule);
}

bool hasManyDeletes(const ScanTask& task, const CompactionOptions& options) {
  double deletedRows = 0;
  for (const DeleteFile& deletes : task.deletes) {
    if (deletes->file.onlyDataFile()) deletedRows += static_cast<double>(deletes->file.recordCount);
  }
  return std::ssize(task.deletes) >= options.deleteFileThreshold ||
         (deletedRows > 0 &&
          deletedRows / static_cast<double>(task.data.file.recordCount) >= options.deleteRatioThreshold);
}

bool isWorthRewriting(const std::vector<ScanTask>& group, const CompactionOptions& options) {
  Int128 bytes = 0;
  for (const ScanTask& task : group) {
    if (hasManyDeletes(task, options)) return true;
    bytes += task.data.file.sizeInBytes;
  }
  return bytes > options.maxFileBytes || (group.size() > 1 && (std::ssize(group) >= options.minInputFiles ||
                                                               bytes > options.targetFileBytes));
}

}  // namespace

CompactionOptions::CompactionOptions(const TableMetadata& metadata, const Properties& options) {
  for (const auto& [key, value] : options) {
    requireOption(std::ranges::count(kCompactionOptions, key) > 0, fmt::format("'{}' is not supported", key));
  }
  targetFileBytes =
      integerProperty(options, "target-file-size-bytes",
                      integerProperty(metadata.properties, "write.target-file-size-bytes", 512 << 20));
  requireOption(targetFileBytes > 0 && targetFileBytes < kNoCompactionLimit / 16,
                "target-file-size-bytes is out of range");
  minFileBytes = integerProperty(options, "min-file-size-bytes", targetFileBytes * 3 / 4);
  maxFileBytes = integerProperty(options, "max-file-size-bytes", targetFileBytes * 9 / 5);
  minInputFiles = integerProperty(options, "min-input-files", 5);
  deleteFileThreshold = integerProperty(options, "delete-file-threshold", kNoCompactionLimit);
  deleteRatioThreshold =
      parseNumber<double>(propertyOr(options, "delete-ratio-threshold", "0.3")).value_or(0);
  maxFiles = integerProperty(options, "max-files-to-rewrite", kNoCompactionLimit);
  rewriteAll = booleanProperty(options, "rewrite-all", false);
  const int64_t specId = integerProperty(options, "output-spec-id", metadata.defaultSpecId);
  outputSpecId = static_cast<int>(specId);

  requireOption(minFileBytes >= 0 && minFileBytes < targetFileBytes && targetFileBytes < maxFileBytes,
                "target-file-size-bytes must lie between min-file-size-bytes and max-file-size-bytes");
  requireOption(minInputFiles > 0 && maxFiles > 0,
                "min-input-files and max-files-to-rewrite must be at least 1");
  requireOption(deleteFileThreshold >= 0, "delete-file-threshold cannot be negative");
  requireOption(deleteRatioThreshold > 0 && deleteRatioThreshold <= 1,
                "delete-ratio-threshold must be above 0, up to 1");
  requireOption(specId == outputSpecId && metadata.findSpec(outputSpecId) != nullptr,
                "output-spec-id must be one of the table's partition specs");
}

std::vector<ScanTask> chooseFilesToCompact(std::vector<ScanTask> tasks, const CompactionOptions& options) {
  // Files of other specs may hold rows of any partition, so they form one group.
  std::map<std::string, std::vector<ScanTask>> groups;
  for (ScanTask& task : tasks) {
    const DataFile& file = task.data.file;
    const bool wellSized =
        file.sizeInBytes >= options.minFileBytes && file.sizeInBytes <= options.maxFileBytes;
    if (!options.rewriteAll && wellSized && !hasManyDeletes(task, options)) continue;
    auto& group =
        groups[file.specId == options.outputSpecId ? partitionKey(file.specId, file.partition) : ""];
    group.push_back(std::move(task));
  }
  std::vector<ScanTask> chosen;
  for (auto& [partition, group] : groups) {
    if (options.rewriteAll || isWorthRewriting(group, options))
      std::ranges::move(group, std::back_inserter(chosen));
  }
  if (std::ssize(chosen) > options.maxFiles) chosen.resize(options.maxFiles);
  return chosen;
}

DeleteRewrite chooseDeletesToCompact(const Table& table, std::vector<ScanTask> tasks, const Predicate& filter,
                                     const CompactionOptions& options) {
  const TableMetadata& metadata = *table.metadata;
  if (metadata.currentSnapshot() == nullptr) return {};
  std::vector<ManifestFile> manifests = readManifestList(table, *metadata.currentSnapshot());
  std::erase_if(manifests, [](const ManifestFile& each) { return each.content == ManifestContent::kData; });
  const FileFilter partitions(metadata, metadata.schema(), filter);
  std::map<std::string, std::vector<DataFile>> groups;
  for (std::vector<ManifestEntry>& entries : readManifests(table, manifests)) {
    for (ManifestEntry& entry : entries) {
      DataFile& file = entry.file;
      if (!entry.isLive() || file.content != FileContent::kPositionDeletes) continue;
      if (!partitions.partitionMayMatch(file)) continue;
      groups[partitionKey(file.specId, file.partition)].push_back(std::move(file));
    }
  }

  DeleteRewrite rewrite;
  std::set<std::string> chosen;
  for (auto& [partition, files] : groups) {
    // A data file has one vector at most, so there is nothing to join.
    const bool isWorthIt = std::ssize(files) >= std::max<int64_t>(options.minInputFiles, 2) &&
                           !std::ranges::all_of(files, &DataFile::isDeletionVector);
    if (!options.rewriteAll && !isWorthIt) continue;
    for (DataFile& file : files) {
      chosen.insert(file.identity());
      rewrite.deleteFiles.push_back(std::move(file));
    }
  }
  const auto isChosen = [&](const DeleteFile& deletes) { return chosen.contains(deletes->file.identity()); };
  for (ScanTask& task : tasks) {
    if (std::ranges::any_of(task.deletes, isChosen)) rewrite.tasks.push_back(std::move(task));
  }
  return rewrite;
}

ManifestRewrite rewriteManifests(const Table& table, int specId, std::vector<std::string>& written) {
  SnapshotDraft draft(table, std::string(kMainBranch), written);
  if (draft.parent() == nullptr) return {};
  const std::vector<ManifestFile> manifests = readManifestList(table, *draft.parent());
  ManifestRewrite result;
  int64_t entryCount = 0;
  for (const ManifestContent content : {ManifestContent::kData, ManifestContent::kDeletes}) {
    std::vector<ManifestFile> chosen;
    std::vector<ManifestFile> kept;
    for (const ManifestFile& manifest : manifests) {
      if (manifest.content == content) (manifest.specId == specId ? chosen : kept).push_back(manifest);
    }
    if (chosen.size() == 1 && chosen.front().length <= draft.targetBytes()) {
      draft.keep(chosen.front());
    } else {
      std::vector<ManifestEntry> entries = draft.carriedEntries(chosen);
      std::ranges::stable_sort(
          entries, [](const auto& a, const auto& b) { return a.file.partition < b.file.partition; });
      entryCount += std::ssize(entries);
      result.rewritten += std::ssize(chosen);
      result.added += static_cast<int64_t>(draft.add(std::move(entries)));
    }
    for (ManifestFile& manifest : kept) draft.keep(std::move(manifest));
  }
  if (result.rewritten == 0) return {};
  Properties summary = SummaryBuilder().build(table, draft.parent(), "replace");
  summary["manifests-created"] = std::to_string(result.added);
  summary["manifests-replaced"] = std::to_string(result.rewritten);
  summary["manifests-kept"] = std::to_string(std::ssize(manifests) - result.rewritten);
  summary["entries-processed"] = std::to_string(entryCount);
  result.updates = draft.finish(std::move(summary));
  return result;
}

}  // namespace sandur::iceberg
