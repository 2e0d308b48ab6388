#include "iceberg/commit/cleanup.h"

#include <algorithm>
#include <limits>
#include <mutex>
#include <set>

#include "base/error.h"
#include "base/parallel.h"
#include "iceberg/catalog/table_folder.h"
#include "iceberg/manifest/manifest_reader.h"
#include "storage/location.h"

namespace sandur::iceberg {
namespace {

using FileRoles = std::map<std::string, FileRole>;

constexpr size_t kCleanupThreads = 8;

// Gathers the files that snapshots refer to, reading each manifest once.
class FileCensus {
 public:
  // `skipped` holds manifests that are not to be counted or read.
  FileCensus(const Table& table, const std::function<bool(int64_t)>& counts, const FileRoles& skipped = {})
      : table_(table) {
    const TableMetadata& metadata = *table.metadata;
    parallelFor(
        metadata.snapshots.size(),
        [&](size_t i) {
          if (counts(metadata.snapshots[i].id)) addSnapshot(metadata.snapshots[i], skipped);
        },
        kCleanupThreads);
    for (const auto* statistics : {&metadata.statistics, &metadata.partitionStatistics}) {
      for (const StatisticsFile& file : *statistics) {
        if (counts(file.snapshotId)) files.emplace(table.resolvePath(file.path), FileRole::kStatistics);
      }
    }
  }

  void readManifestEntries() {
    parallelFor(manifests_.size(), [&](size_t i) { addLiveFiles(manifests_[i]); }, kCleanupThreads);
  }

  FileRoles files;

 private:
  void addSnapshot(const Snapshot& snapshot, const FileRoles& skipped) {
    std::vector<ManifestFile> manifests = readManifestList(table_, snapshot);
    const std::scoped_lock lock(mutex_);
    if (!snapshot.manifestList.empty())
      files.emplace(table_.resolvePath(snapshot.manifestList), FileRole::kManifestList);
    for (ManifestFile& manifest : manifests) {
      std::string location = table_.resolvePath(manifest.path);
      if (skipped.contains(location) || !files.emplace(std::move(location), FileRole::kManifest).second)
        continue;
      manifests_.push_back(std::move(manifest));
    }
  }

  void addLiveFiles(const ManifestFile& manifest) {
    const std::vector<ManifestEntry> entries = readManifest(table_, manifest, MetricsChoice::none());
    const std::scoped_lock lock(mutex_);
    for (const ManifestEntry& entry : entries) {
      if (!entry.isLive()) continue;
      const FileContent content = entry.file.content;
      files.emplace(table_.resolvePath(entry.file.path), content == FileContent::kData ? FileRole::kData
                                                         : content == FileContent::kPositionDeletes
                                                             ? FileRole::kPositionDeletes
                                                             : FileRole::kEqualityDeletes);
    }
  }

  const Table& table_;
  std::mutex mutex_;
  std::vector<ManifestFile> manifests_;
};

bool anySnapshot(int64_t /*id*/) { return true; }

// A partition's folder is not hidden, whatever its field is called.
bool isHiddenPath(std::string_view relative) {
  const std::vector<std::string> parts = split(relative, '/');
  return std::ranges::any_of(parts, [&](const std::string& part) {
    const bool isPartition = &part != &parts.back() && part.find('=') != std::string::npos;
    return !isPartition && (part.starts_with('_') || part.starts_with('.'));
  });
}

void requireTablesFolder(const Table& table, const std::string& folder) {
  const std::string dataPath = propertyOr(table.metadata->properties, "write.data.path", table.folder);
  if (storage::isWithin(table.folder, folder) || storage::isWithin(storage::normalize(dataPath), folder))
    return;
  fail(ErrorCode::kInvalidArgument,
       "{} is outside the table's folder {} and its write.data.path, so its files may be another table's",
       folder, table.folder);
}

// The files below `folder` that are old enough, and neither hidden nor in a folder of another table.
std::vector<std::string> orphanCandidates(const Table& table, const std::string& folder,
                                          int64_t olderThanMillis) {
  const std::vector<storage::ObjectInfo> listing = table.store->list(folder, {.recursive = true});
  std::set<std::string> otherTables;
  for (const storage::ObjectInfo& file : listing) {
    const std::string parent = storage::parentOf(file.location);
    if (isMetadataFileName(storage::nameOf(file.location)) && storage::nameOf(parent) == "metadata") {
      otherTables.insert(storage::parentOf(parent));
    }
  }
  otherTables.erase(table.folder);
  const size_t rootLength = storage::isWithin(table.folder, folder) ? table.folder.size() : folder.size();
  std::vector<std::string> candidates;
  for (const storage::ObjectInfo& file : listing) {
    const auto holdsFile = [&](const std::string& other) { return storage::isWithin(other, file.location); };
    if (file.modifiedMillis >= olderThanMillis ||
        isHiddenPath(std::string_view(file.location).substr(rootLength)) ||
        std::ranges::any_of(otherTables, holdsFile)) {
      continue;
    }
    candidates.push_back(file.location);
  }
  return candidates;
}

}  // namespace

FileRoles filesLeftByExpiry(const Table& before, const Table& after) {
  FileCensus kept(after, anySnapshot);
  FileCensus expired(
      before, [&](int64_t id) { return after.metadata->findSnapshot(id) == nullptr; }, kept.files);
  expired.readManifestEntries();
  if (std::ranges::any_of(expired.files,
                          [](const auto& file) { return file.second < FileRole::kManifest; })) {
    kept.readManifestEntries();
  }
  std::erase_if(expired.files, [&](const auto& file) { return kept.files.contains(file.first); });
  return std::move(expired.files);
}

std::vector<std::string> findOrphanFiles(const Table& table, const std::string& folder,
                                         int64_t olderThanMillis) {
  requireTablesFolder(table, folder);
  std::vector<std::string> orphans = orphanCandidates(table, folder, olderThanMillis);
  // Loaded after the listing, so that it knows every committed file there.
  TableFolder versions(table.store, table.folder);
  const std::optional<Table> newest = versions.loadByListing();
  const auto newestVersion =
      newest ? directoryVersionOf(storage::nameOf(newest->metadataLocation)) : std::nullopt;
  if (!newestVersion || newest->metadata->uuid != table.metadata->uuid) {
    fail(ErrorCode::kConflict,
         "The table at {} was dropped or went on in another catalog. Nothing was deleted", table.folder);
  }
  FileCensus census(*newest, anySnapshot);
  census.readManifestEntries();
  std::set<std::string> needed = {versions.hintLocation()};
  for (const MetadataLogEntry& entry : newest->metadata->metadataLog)
    needed.insert(newest->resolvePath(entry.metadataFile));
  // A link or another spelling of the store can give a file a second location, but not a second name.
  std::set<std::string> namesElsewhere;
  for (const auto& [location, role] : census.files) {
    needed.insert(location);
    if (!storage::isWithin(folder, location)) namesElsewhere.insert(storage::nameOf(location));
  }
  // Java starts at the hint and probes forward, so those versions must all stay.
  const int64_t firstVersionKept = std::min(*newestVersion, versions.readHint().value_or(*newestVersion));
  const auto versionOf = [](const std::string& file) {
    return directoryVersionOf(storage::nameOf(file)).value_or(-1);
  };

  std::erase_if(orphans, [&](const std::string& file) {
    const auto below = needed.lower_bound(file + "/");
    const bool isLinkToNeeded = below != needed.end() && storage::isWithin(file, *below);
    return needed.contains(file) || isLinkToNeeded || namesElsewhere.contains(storage::nameOf(file)) ||
           versionOf(file) >= firstVersionKept;
  });
  // Commits rely on old versions going oldest first.
  std::ranges::stable_sort(orphans, {}, versionOf);
  return orphans;
}

}  // namespace sandur::iceberg
