#include "shortcut/to_delta/file_translator.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/ids.h"
#include "base/parallel.h"
#include "formats/delta/paths.h"
#include "formats/iceberg/manifest/bounds.h"
#include "formats/iceberg/scan/deletion_vector.h"
#include "formats/iceberg/scan/former_types.h"
#include "formats/iceberg/scan/iceberg_scan.h"
#include "shortcut/digest.h"
#include "shortcut/to_delta/shown_files.h"
#include "shortcut/to_delta/statistics.h"
#include "storage/location.h"
#include "table/value_text.h"

namespace sandur::shortcut {
namespace {

constexpr size_t kRequestsInFlight = 16;

// Metrics come from a file's footer, so a column that has some is stored in the file.
bool storesPartitionColumns(const ScanFile& file, const iceberg::DataFile& data) {
  return std::ranges::all_of(file.constants, [&](const auto& constant) {
    const iceberg::ColumnMetrics* metrics = data.metricsOf(constant.first);
    return constant.second.isNull() || (metrics != nullptr && metrics->sizeInBytes > 0);
  });
}

std::string digestOfIds(const std::vector<Field>& footer) {
  std::string ids;
  forEachField(footer, [&](const Field& field) { ids += fmt::format("{},", field.id); });
  return digestOf(ids);
}

}  // namespace

Source::Source(const Services& services, const Shortcut& shortcut, iceberg::Table table)
    : services(services),
      shortcut(shortcut),
      table(std::move(table)),
      matching{.mapping = this->table.metadata->nameMapping()},
      paths(services.store, shortcut.record.options.layout, shortcut.folder, this->table.folder),
      deletes(this->table, services.parquet) {}

ParquetFooter Source::readFooter(const std::string& location, bool& mapped) const {
  ParquetFooter footer = services.parquet->readFooter(location);
  mapped = !hasFieldIds(footer.columns);
  if (mapped) footer.columns = withMappedIds(std::move(footer.columns), matching.mapping);
  return footer;
}

FileTranslator::FileTranslator(Source& source, const Schema& schema, bool stable, Draft& draft)
    : source_(source),
      schema_(schema),
      table_(iceberg::withFormerTypes(source.table, schema)),
      stable_(stable),
      draft_(draft),
      columns_(storedColumns(draft.cursor.translation, schema)),
      fit_{draft.cursor.translation, schema, columns_},
      vectors_(std::string(vectorsFolder(source.shortcut.record.options.layout)),
               derivedFileUuid(draft.cursor.version)) {
  for (const Field& column : columns_) {
    if (std::ranges::count(draft.cursor.translation.statsIds, column.id) > 0) statsColumns_.push_back(column);
  }
}

iceberg::MetricsChoice FileTranslator::metrics() const {
  // Those of identifier fields rule out equality deletes.
  std::set<int> ids(schema_.identifierFieldIds.begin(), schema_.identifierFieldIds.end());
  for (const Field& column : statsColumns_) ids.insert(column.id);
  for (const iceberg::PartitionSpec& spec : source_.table.metadata->specs) {
    for (const iceberg::PartitionField& field : spec.fields) ids.insert(field.sourceId);
  }
  return iceberg::MetricsChoice::of(std::move(ids));
}

std::vector<Candidate> FileTranslator::locate(std::vector<iceberg::ScanTask>& tasks) {
  std::vector<Candidate> files(tasks.size());
  const auto find = [&](size_t i) {
    Candidate& file = files[i];
    file.task = std::move(tasks[i]);
    file.location = source_.table.resolvePath(file.task.data.file.path);
    file.key = source_.paths.uriOf(file.location);
    std::optional<storage::ObjectInfo> found = source_.paths.reach(file.location);
    if (!found) {
      fail(ErrorCode::kCorrupt,
           "The data file {} is missing. Restore it, or roll the table back to before it.", file.location);
    }
    file.found = std::move(*found);
  };
  parallelFor(files.size(), find, storage::isLocal(source_.table.folder) ? 1 : kRequestsInFlight);
  return files;
}

std::vector<delta::AddFile> FileTranslator::translate(const std::vector<Candidate>& files) {
  std::vector<delta::AddFile> adds(files.size());
  // One footer of each commit is always read, in case its writer has habits that the history does not show.
  std::set<int64_t> commits;
  std::vector<size_t> probes;
  std::vector<size_t> others;
  for (size_t i = 0; i < files.size(); ++i) {
    (commits.insert(files[i].task.data.snapshotId).second ? probes : others).push_back(i);
  }
  const auto translateAll = [&](const std::vector<size_t>& chosen, bool probe) {
    parallelFor(
        chosen.size(), [&](size_t i) { adds[chosen[i]] = translate(files[chosen[i]], probe); },
        storage::isLocal(source_.table.folder) ? 0 : kRequestsInFlight);
  };
  translateAll(probes, true);
  translateAll(others, false);
  return adds;
}

bool FileTranslator::finish() {
  if (vectors_.empty()) return false;
  draft_.written.push_back(storage::child(source_.shortcut.folder, vectors_.relativePath()));
  vectors_.write(*source_.services.store, source_.shortcut.folder);
  return true;
}

delta::AddFile FileTranslator::translate(const Candidate& candidate, bool probe) {
  const iceberg::DataFile& data = candidate.task.data.file;
  ScanFile file = iceberg::scanFileOf(table_, schema_, candidate.task.data);
  // A file that was replaced is not what its manifest describes.
  if (data.sizeInBytes != candidate.found.size) file.rowCount.reset();
  file.sizeInBytes = candidate.found.size;

  const bool trusted = stable_ && file.rowCount && storesPartitionColumns(file, data);
  const bool elsewhere = !source_.paths.canName(candidate.location);
  const Inspection inspection =
      inspect(file, probe || !trusted || elsewhere || draft_.cursor.readsAllFooters);
  if (probe && trusted && inspection.misfit) {
    const std::lock_guard lock(mutex_);
    draft_.cursor.readsAllFooters = true;
  }

  Bitmap deleted = candidate.task.deletes.empty() ? Bitmap() : source_.deletes.deletedRows(candidate.task);
  const std::string deletedDigest = deleted.isEmpty() ? "" : digestOf(encodeVectorPayload(deleted));
  const delta::AddFile* before = candidate.before;
  const bool sameRows = before != nullptr && tagOf(*before, kDeletedTag) == deletedDigest;
  const bool rewrites = source_.shortcut.record.options.deletes == DeleteForm::kRewrite;

  std::optional<CopyReason> reason = inspection.misfit;
  if (!reason && elsewhere) reason = CopyReason::kElsewhere;
  if (!reason && candidate.repeated) reason = CopyReason::kListedTwice;
  if (!reason && rewrites && !deleted.isEmpty()) reason = CopyReason::kDeletes;

  delta::AddFile add;
  int64_t rowCount = data.recordCount;
  if (!reason) {
    add = original(candidate, file, rowCount);
  } else if (before != nullptr && (sameRows || !rewrites) && stillServes(*before, inspection, file)) {
    add = {.path = before->path,
           .size = before->size,
           .modificationTime = before->modificationTime,
           .stats = before->stats};
  } else {
    if (rewrites && !deleted.isEmpty()) file.deletedRows = [deleted] { return deleted; };
    add = writeCopy(candidate, file, *reason);
  }
  if (reason) add.tags[kSourceTag] = candidate.key;
  if (reason && inspection.mapped) add.tags[kMappedTag] = digestOfIds(inspection.footer);
  if (!deleted.isEmpty()) add.tags[kDeletedTag] = deletedDigest;

  if (!rewrites && sameRows) {
    add.deletionVector = before->deletionVector;
  } else if (!rewrites && !deleted.isEmpty()) {
    // Readers subtract a vector's cardinality from the row count, so it may hold no position past the end.
    if (file.rowCount || !reason) deleted.removeRangeClosed(static_cast<uint64_t>(rowCount), UINT64_MAX);
    const std::lock_guard lock(mutex_);
    if (!deleted.isEmpty()) add.deletionVector = vectors_.add(deleted);
  }
  add.stats = withVector(std::move(add.stats), add.deletionVector.has_value());
  add.dataChange = !sameRows;
  return add;
}

FileTranslator::Inspection FileTranslator::inspect(const ScanFile& file, bool readFooter) const {
  Inspection inspection;
  if (!readFooter) return inspection;
  ParquetFooter footer = source_.readFooter(file.path, inspection.mapped);
  inspection.footer = std::move(footer.columns);
  inspection.misfit = fit_.misfit(inspection.footer, inspection.mapped, file.constants);
  if (!inspection.misfit && footer.shredded) inspection.misfit = CopyReason::kShredded;
  return inspection;
}

delta::AddFile FileTranslator::original(const Candidate& candidate, const ScanFile& file,
                                        int64_t& rowCount) const {
  delta::AddFile add{.path = candidate.key,
                     .size = candidate.found.size,
                     .modificationTime = candidate.found.modifiedMillis};
  if (!storage::isWithin(source_.table.folder, file.path) && !source_.paths.locationOf(add.path)) {
    add.tags[kLocationTag] = file.path;
  }
  const auto isDoubtful = [&](const Field& column) {
    return iceberg::mayBeInAnotherUnit(column.type, candidate.task.data.file.statsOf(column));
  };
  if (!file.rowCount ||
      (!source_.matching.mapping.empty() && std::ranges::any_of(statsColumns_, isDoubtful))) {
    const WrittenFile measured = source_.services.parquet->measure(scanOf(file));
    rowCount = measured.rowCount;
    add.stats = statisticsOf(measured);
    return add;
  }
  add.stats = delta::formatStatistics(rowCount, statsColumns_, [&](const Field& column) {
    const auto constant = file.constants.find(column.id);
    if (constant == file.constants.end()) return candidate.task.data.file.statsOf(column);
    ColumnStats stats = ColumnStats::ofConstant(constant->second);
    stats.nullCount = constant->second.isNull() ? rowCount : 0;
    return stats;
  });
  return add;
}

// A copy was made for an earlier schema, and lacks the columns that this one did not have.
bool FileTranslator::stillServes(const delta::AddFile& copy, const Inspection& inspection,
                                 const ScanFile& file) const {
  if (!isCopy(copy) || copy.stats.empty()) return false;
  if (tagOf(copy, kMappedTag) != (inspection.mapped ? digestOfIds(inspection.footer) : "")) return false;
  const Schema copied{.fields = source_.services.parquet->readColumns(
                          delta::resolvePath(source_.shortcut.folder, copy.path))};
  bool complete = true;
  forEachField(inspection.footer, [&](const Field& field) {
    complete = complete && (schema_.find(field.id) == nullptr || copied.find(field.id) != nullptr);
  });
  return complete && !fit_.misfit(copied.fields, false, file.constants);
}

delta::AddFile FileTranslator::writeCopy(const Candidate& candidate, ScanFile file, CopyReason reason) {
  if (!source_.shortcut.record.options.copy && reason == CopyReason::kElsewhere) {
    fail(ErrorCode::kUnsupported,
         "{} lies outside the shortcut's folder. Create the shortcut without --no-copy to have it copied "
         "there, "
         "or with --layout absolute or in-place.",
         file.path);
  }
  if (!source_.shortcut.record.options.copy) {
    fail(ErrorCode::kUnsupported,
         "Delta readers would get wrong rows from {}, because {}. Rewrite the file, or create the shortcut "
         "without --no-copy to have a corrected copy made.",
         file.path, describe(reason));
  }
  const std::string path = storage::child(copiesFolder(source_.shortcut.record.options.layout),
                                          formatUuid(derivedFileUuid(draft_.cursor.version)) + ".parquet");
  // One at a time, since each holds a row group in memory.
  const std::lock_guard lock(mutex_);
  draft_.written.push_back(storage::child(source_.shortcut.folder, path));
  const WrittenFile copy =
      source_.services.parquet->copyRows(scanOf(std::move(file)), columns_, draft_.written.back());
  ++draft_.copies[reason].files;
  draft_.copies[reason].bytes += copy.sizeInBytes;
  return {.path = path,
          .size = copy.sizeInBytes,
          .modificationTime = candidate.found.modifiedMillis,
          .stats = statisticsOf(copy)};
}

std::shared_ptr<const TableScan> FileTranslator::scanOf(ScanFile file) const {
  return std::make_shared<FileListScan>(source_.table.folder, schema_, source_.matching,
                                        std::vector<ScanFile>{std::move(file)});
}

std::string FileTranslator::statisticsOf(const WrittenFile& file) const {
  return delta::formatStatistics(file.rowCount, statsColumns_, [&](const Field& column) {
    const auto stats = file.stats.find(column.id);
    return stats == file.stats.end() ? ColumnStats{} : stats->second;
  });
}

}  // namespace sandur::shortcut
