#include "formats/iceberg/scan/iceberg_scan.h"

#include <algorithm>
#include <mutex>

#include "formats/iceberg/scan/delete_index.h"
#include "formats/iceberg/scan/file_filter.h"
#include "formats/iceberg/scan/former_types.h"
#include "storage/location.h"

namespace sandur::iceberg {

// Finds the tasks of a snapshot. It decodes the data manifests for each filter with just the metrics which
// that one needs. Remote ones are kept meanwhile as bytes, a small part of their decoded size.
class IcebergScan::Planner {
 public:
  explicit Planner(const IcebergScan& scan) : scan_(scan), table_(scan.table_) {}

  // Makes an item of each task, oldest first, on the threads that decode the manifests.
  template <typename Item, typename Make>
  std::vector<Item> plan(const Predicate& predicate, MetricsChoice metrics, Make make) {
    const std::scoped_lock lock(mutex_);
    const FileFilter filter(*table_.metadata, scan_.schema_, predicate);
    metrics.fieldIds.merge(predicate.fieldIds());
    const DeleteIndex deletes = indexDeletes(filter, metrics);

    const std::vector<Manifest*> manifests = matching(filter, ManifestContent::kData);
    std::vector<std::vector<std::pair<int64_t, Item>>> found(manifests.size());
    forEachInParallel(table_, manifests.size(), [&](size_t i) {
      Manifest& manifest = *manifests[i];
      if (!manifest.bytes) manifest.bytes = fetchTableFile(table_, "manifest", manifest.file.path);
      decodeManifest(table_, manifest.file, *manifest.bytes, metrics, [&](ManifestEntry& entry) {
        if (!entry.isLive() || !filter.mayMatch(entry.file)) return;
        const int64_t age = entry.sequenceNumber;
        found[i].emplace_back(age, make(entry, deletes.deletesFor(entry)));
      });
      found[i].shrink_to_fit();
      if (storage::isLocal(table_.folder)) manifest.bytes.reset();
    });
    return oldestFirst(found);
  }

 private:
  struct Manifest {
    ManifestFile file;
    std::optional<std::string> bytes;                // of a data manifest
    std::optional<std::vector<DeleteFile>> deletes;  // the live ones of a delete manifest
  };

  // In the reverse order of the list, which in version 1 is all that tells their age.
  std::vector<Manifest*> matching(const FileFilter& filter, ManifestContent content) {
    if (!manifests_) {
      std::vector<Manifest> manifests;
      for (ManifestFile& file : readManifestList(table_, *scan_.snapshot_))
        manifests.push_back({std::move(file)});
      std::ranges::reverse(manifests);
      manifests_ = std::move(manifests);
    }
    std::vector<Manifest*> result;
    for (Manifest& manifest : *manifests_) {
      const ManifestFile& file = manifest.file;
      if (file.content == content && file.mayHaveLiveFiles() && filter.mayMatch(file))
        result.push_back(&manifest);
    }
    return result;
  }

  // Also asks for the metrics of the columns that equality deletes go by.
  DeleteIndex indexDeletes(const FileFilter& filter, MetricsChoice& metrics) {
    const std::vector<Manifest*> manifests = matching(filter, ManifestContent::kDeletes);
    forEachInParallel(table_, manifests.size(), [&](size_t i) {
      if (manifests[i]->deletes) return;
      std::vector<DeleteFile> live;
      for (ManifestEntry& entry : readManifest(table_, manifests[i]->file)) {
        if (entry.isLive()) live.push_back(std::make_shared<const ManifestEntry>(std::move(entry)));
      }
      manifests[i]->deletes = std::move(live);
    });
    DeleteIndex index(table_);
    for (const Manifest* manifest : manifests) {
      for (const DeleteFile& deletes : *manifest->deletes) {
        if (!filter.partitionMayMatch(deletes->file)) continue;
        metrics.fieldIds.insert(deletes->file.equalityIds.begin(), deletes->file.equalityIds.end());
        index.add(deletes);
      }
    }
    return index;
  }

  template <typename Item>
  static std::vector<Item> oldestFirst(std::vector<std::vector<std::pair<int64_t, Item>>>& groups) {
    std::vector<std::pair<int64_t, Item*>> order;
    for (auto& group : groups) {
      for (auto& [age, item] : group) order.emplace_back(age, &item);
    }
    std::ranges::stable_sort(order, {}, &std::pair<int64_t, Item*>::first);
    std::vector<Item> items;
    items.reserve(order.size());
    for (const auto& [age, item] : order) items.push_back(std::move(*item));
    return items;
  }

  const IcebergScan& scan_;
  const Table& table_;
  std::mutex mutex_;
  std::optional<std::vector<Manifest>> manifests_;
};

namespace {

std::optional<int64_t> summaryTotal(const Snapshot* snapshot, std::string_view key) {
  if (snapshot == nullptr) return 0;
  const auto total = parseNumber<int64_t>(propertyOr(snapshot->summary, key, ""));
  return total >= 0 ? total : std::nullopt;
}

}  // namespace

IcebergScan::IcebergScan(Table table, const Snapshot* snapshot, Schema schema,
                         std::shared_ptr<ParquetIo> parquet, std::string name)
    : table_(withFormerTypes(std::move(table), schema)),
      snapshot_(snapshot),
      schema_(std::move(schema)),
      name_(name.empty() ? table_.folder : std::move(name)),
      matching_{.mapping = table_.metadata->nameMapping()},
      loader_(std::make_shared<DeleteLoader>(table_, std::move(parquet))),
      planner_(std::make_unique<Planner>(*this)) {
  requireUnencrypted(table_);
}

IcebergScan::~IcebergScan() = default;

std::optional<int64_t> IcebergScan::estimatedRows() const { return summaryTotal(snapshot_, "total-records"); }
std::optional<int64_t> IcebergScan::totalFiles() const { return summaryTotal(snapshot_, "total-data-files"); }

std::vector<ScanTask> IcebergScan::tasks(const Predicate& filter, const MetricsChoice& metrics) const {
  if (snapshot_ == nullptr) return {};
  return planner_->plan<ScanTask>(filter, metrics, [](ManifestEntry& entry, std::vector<DeleteFile> deletes) {
    return ScanTask{std::move(entry), std::move(deletes)};
  });
}

std::vector<ScanFile> IcebergScan::files(const Predicate& filter) const {
  if (snapshot_ == nullptr) return {};
  return planner_->plan<ScanFile>(filter, MetricsChoice::none(),
                                  [&](ManifestEntry& entry, std::vector<DeleteFile> deletes) {
                                    return deletes.empty() ? scanFileOf(table_, schema_, entry)
                                                           : fileOf({std::move(entry), std::move(deletes)});
                                  });
}

ScanFile IcebergScan::fileOf(const ScanTask& task) const {
  ScanFile file = scanFileOf(table_, schema_, task.data);
  if (!task.deletes.empty()) {
    file.deletedRows = [loader = loader_, kept = std::make_shared<const ScanTask>(task)] {
      return loader->deletedRows(*kept);
    };
  }
  return file;
}

}  // namespace sandur::iceberg
