#include "formats/iceberg/commit/cleanup.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <unordered_set>

#include "base/error.h"
#include "base/ids.h"
#include "base/parallel.h"
#include "formats/iceberg/catalog/table_folder.h"
#include "formats/iceberg/manifest/manifest_reader.h"
#include "storage/location.h"
#include "storage/temporary.h"
#include "table/value_text.h"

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

// A partition's folder is not hidden, whatever its field is called, nor is what a killed writer left.
bool isHiddenPath(std::string_view relative) {
  const std::vector<std::string> parts = split(relative, '/');
  return std::ranges::any_of(parts, [&](const std::string& part) {
    const bool isShown =
        &part == &parts.back() ? storage::isTemporaryName(part) : part.find('=') != std::string::npos;
    return !isShown && (part.starts_with('_') || part.starts_with('.'));
  });
}

// The table's folder or its write.data.path, whichever holds `folder`.
std::string rootHolding(const Table& table, const std::string& folder) {
  for (const std::string& root : {table.folder, table.dataFolder().value_or(table.folder)}) {
    if (storage::isWithin(root, folder)) return root;
  }
  fail(ErrorCode::kInvalidArgument,
       "{} is outside the table's folder {} and its write.data.path, so its files may be another table's",
       folder, table.folder);
}

// The folders of other tables, Iceberg's or Delta's, that these files show.
std::set<std::string> otherTablesIn(const std::vector<storage::ObjectInfo>& listing, const Table& table) {
  std::set<std::string> folders;
  for (const storage::ObjectInfo& file : listing) {
    const std::string parent = storage::parentOf(file.location);
    if (storage::nameOf(parent) == "_delta_log" ||
        (storage::nameOf(parent) == "metadata" && isMetadataFileName(storage::nameOf(file.location)))) {
      folders.insert(storage::parentOf(parent));
    }
  }
  folders.erase(table.folder);
  return folders;
}

// Sandur's names begin with a UUID, and those of Java and PyIceberg with two numbers and then one.
bool hasWritersName(const std::string& location) {
  constexpr size_t kUuidLength = 36;
  const std::string name = storage::nameOf(location);
  const std::vector<std::string> parts = split(name, '-');
  const bool numbered = parts.size() > 2 && parseNumber<int64_t>(parts[0]) && parseNumber<int64_t>(parts[1]);
  return parseUuid(name.substr(0, kUuidLength)) ||
         (numbered && parseUuid(name.substr(parts[0].size() + parts[1].size() + 2, kUuidLength)));
}

}  // namespace

// Users keep files of their own beside a table's in a write.data.path, and link to them from its folder. Once
// files were added, which sets the name mapping, some in `data` may be theirs too.
bool isOwnFile(const Table& table, const std::string& location) {
  const auto liesIn = [&](const std::string& folder) { return storage::isWithin(folder, location); };
  const bool hasImports = table.metadata->properties.contains(kNameMappingProperty);
  return (!hasImports && liesIn(storage::child(table.folder, "data"))) ||
         liesIn(storage::child(table.folder, "metadata")) ||
         ((liesIn(table.folder) || liesIn(table.dataFolder().value_or(table.folder))) &&
          (hasWritersName(location) || storage::isTemporaryName(storage::nameOf(location))));
}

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
  const std::string root = rootHolding(table, folder);
  const auto listing = table.store->list(root, {.recursive = true, .unfinished = true});
  const std::set<std::string> otherTables = otherTablesIn(listing, table);
  std::unordered_set<std::string_view> listed;
  std::vector<std::string> orphans;
  for (const storage::ObjectInfo& file : listing) {
    listed.insert(file.location);
    const auto holdsFile = [&](const std::string& other) { return storage::isWithin(other, file.location); };
    if (holdsFile(folder) && file.modifiedMillis < olderThanMillis &&
        !isHiddenPath(std::string_view(file.location).substr(root.size())) &&
        std::ranges::none_of(otherTables, holdsFile)) {
      orphans.push_back(file.location);
    }
  }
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
    if (!listed.contains(location)) namesElsewhere.insert(storage::nameOf(location));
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
  return orphans;
}

}  // namespace sandur::iceberg
