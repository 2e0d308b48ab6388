#include "shortcut/to_iceberg/data_files.h"

#include <algorithm>
#include <exception>

#include "base/error.h"
#include "base/parallel.h"
#include "formats/delta/delta_scan.h"
#include "formats/iceberg/model/metadata_json.h"
#include "formats/iceberg/scan/deletion_vector.h"
#include "formats/iceberg/table/delete_writer.h"
#include "shortcut/digest.h"
#include "shortcut/to_iceberg/fit.h"
#include "shortcut/to_iceberg/manifests.h"
#include "storage/location.h"

namespace sandur::shortcut::to_iceberg {
namespace {

std::vector<Value> partitionValuesAt(const Definition& definition, const std::vector<size_t>& positions,
                                     const ScanFile& file) {
  std::vector<Value> values;
  for (const size_t position : positions)
    values.push_back(file.constants.at(definition.source.schema.fields[position].id));
  return values;
}

// One file's footer, or why it cannot be read.
struct FooterReading {
  ParquetFooter footer;
  std::exception_ptr failure;
};

}  // namespace

DataFiles::DataFiles(const Services& services, const Shortcut& shortcut, Draft& draft, FieldIds& ids,
                     const std::set<std::string>& copies)
    : services_(services), shortcut_(shortcut), draft_(draft), ids_(ids), log_(shortcut.log(services)) {
  for (const std::string& location : copies) {
    const std::string name = storage::nameOf(location);
    copies_[name.substr(0, name.rfind('_'))] = location;
  }
}

void DataFiles::inParallel(size_t count, const std::function<void(size_t)>& work) const {
  constexpr size_t kRequestsInFlight = 16;
  parallelFor(count, work, storage::isLocal(log_.table()) ? 0 : kRequestsInFlight);
}

std::vector<SourceFile> DataFiles::locate(const std::shared_ptr<const delta::Snapshot>& snapshot) {
  const delta::DeltaScan scan(log_, snapshot, services_.instantsIn(shortcut_.record.timeZone));
  matching_ = scan.matching();
  std::vector<SourceFile> files;
  std::vector<std::pair<const std::string, std::optional<storage::ObjectInfo>>*> unknown;
  auto add = snapshot->files().begin();
  for (ScanFile& file : scan.files({})) {
    if (const auto [entry, isNew] = found_.try_emplace(file.path); isNew) unknown.push_back(&*entry);
    std::string key = fileKey(log_.table(), file.path);
    files.push_back({.add = &*add++, .scan = std::move(file), .key = std::move(key)});
  }
  inParallel(unknown.size(),
             [&](size_t i) { unknown[i]->second = services_.store->stat(unknown[i]->first); });
  // Of those that VACUUM took, the newest rules out the most versions.
  for (auto file = files.rbegin(); file != files.rend(); ++file) {
    const std::optional<storage::ObjectInfo>& info = found_.at(file->scan.path);
    if (!info) {
      culprit = file->add->path;
      fail(ErrorCode::kNotFound, "The data file {} is missing.", file->scan.path);
    }
    file->scan.sizeInBytes = info->size;
    file->modifiedMillis = info->modifiedMillis;
  }
  return files;
}

std::vector<std::optional<iceberg::DataFile>> DataFiles::admit(const Definition& definition,
                                                               const std::vector<const SourceFile*>& files) {
  constexpr size_t kFootersAtOnce = 256;
  const MetricsTranslator metrics(definition);
  std::vector<std::optional<iceberg::DataFile>> entries;
  std::vector<FooterReading> readings;
  std::optional<ParquetFooter> judged;  // most files of a version have the same columns
  std::optional<std::string_view> verdict;
  for (size_t i = 0; i < files.size(); ++i) {
    services_.checkInterrupt();
    if (i % kFootersAtOnce == 0) {
      readings.assign(std::min(kFootersAtOnce, files.size() - i), {});
      inParallel(readings.size(), [&](size_t next) {
        try {
          readings[next].footer = services_.parquet->readFooter(files[i + next]->scan.path);
        } catch (const Error&) {
          readings[next].failure = std::current_exception();
        }
      });
    }
    const SourceFile& file = *files[i];
    const auto& [footer, failure] = readings[i % kFootersAtOnce];
    culprit = file.add->path;
    if (failure) std::rethrow_exception(failure);
    std::optional<iceberg::DataFile>& entry = entries.emplace_back();
    if (footer.rowCount == 0) continue;

    if (!judged || judged->columns != footer.columns || judged->uncommon != footer.uncommon ||
        judged->annotatedIntegers != footer.annotatedIntegers) {
      verdict = misfitOfColumns(definition, footer, ids_);
      judged = footer;
    }
    const std::map<int, ColumnStats> stats = metrics.read(*file.add, footer.rowCount);
    const std::optional<std::string_view> reason =
        verdict ? verdict
                : misfitOfValues(*services_.parquet, definition, matching_, file.scan, footer, stats,
                                 draft_.metadata->formatVersion >= 3);
    const storage::ObjectInfo shown =
        reason ? copy(definition, file, *reason) : storage::ObjectInfo{file.scan.path, file.scan.sizeInBytes};
    const bool isRough = hasRoundedPartition(definition, file.scan);
    const std::vector<size_t>& by = isRough ? definition.roughSpecColumns : definition.specColumns;
    entry = iceberg::DataFile{.path = storage::recordedForm(shown.location),
                              .specId = isRough ? definition.roughSpecId : definition.specId,
                              .partition = partitionValuesAt(definition, by, file.scan),
                              .recordCount = footer.rowCount,
                              .sizeInBytes = shown.size,
                              .metrics = metrics.translate(stats)};
    draft_.state.newestFileMillis = std::max(draft_.state.newestFileMillis, file.modifiedMillis);
  }
  culprit.clear();
  return entries;
}

// Its name is KEY_SHAPE_UUID.parquet, where SHAPE stands for all else that its contents depend on.
storage::ObjectInfo DataFiles::copy(const Definition& definition, const SourceFile& file,
                                    std::string_view reason) {
  if (!shortcut_.record.options.copy) {
    fail(ErrorCode::kUnsupported,
         "The data file {} needs a copy, because {}, and the shortcut may make none. Create it without "
         "--no-copy.",
         file.scan.path, reason);
  }
  const Schema stored{.fields = definition.storedColumns()};
  const std::string partition =
      iceberg::partitionKey(0, partitionValuesAt(definition, definition.partitionColumns, file.scan));
  const std::string stem =
      fmt::format("{}_{}", file.key,
                  digestOf(iceberg::toJson(stored) + partition + std::to_string(file.scan.sizeInBytes)));
  if (const auto earlier = copies_.find(stem); earlier != copies_.end()) {
    if (std::optional<storage::ObjectInfo> info = services_.store->stat(earlier->second))
      return std::move(*info);
  }

  const std::string location =
      storage::child(shortcut_.copiesFolder(), fmt::format("{}_{}.parquet", stem, draft_.newUuid()));
  ScanFile whole = file.scan;
  whole.deletedRows = nullptr;
  whole.rowCount.reset();
  draft_.written.push_back(location);
  const WrittenFile written = services_.parquet->copyRows(
      std::make_shared<FileListScan>(log_.table(), definition.source.schema, matching_, std::vector{whole}),
      stored.fields, location);
  copies_[stem] = location;
  draft_.copies[reason].files += 1;
  draft_.copies[reason].bytes += written.sizeInBytes;
  return {location, written.sizeInBytes};
}

std::vector<iceberg::DataFile> DataFiles::writeDeletes(
    const std::vector<std::pair<const SourceFile*, const iceberg::DataFile*>>& files) {
  const auto newLocation = [&](std::string_view ending) {
    return storage::recordedForm(draft_.written.emplace_back(
        storage::child(shortcut_.deletesFolder(), draft_.newUuid() + std::string(ending))));
  };
  std::vector<iceberg::NewVector> vectors;
  for (const auto& [file, entry] : files) {
    if (!file->scan.deletedRows) continue;
    culprit = file->add->path;
    if (Bitmap rows = file->scan.deletedRows(); !rows.isEmpty()) vectors.push_back({entry, std::move(rows)});
  }
  culprit.clear();
  if (vectors.empty()) return {};
  if (draft_.metadata->formatVersion >= 3)
    return iceberg::writeDeletionVectors(*services_.store, newLocation(".puffin"), vectors);
  return iceberg::writePositionDeletes(*services_.parquet, vectors,
                                       [&](const iceberg::DataFile&) { return newLocation(".parquet"); });
}

}  // namespace sandur::shortcut::to_iceberg
