#include "shortcut/to_delta/snapshot_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "base/parallel.h"
#include "storage/location.h"

namespace sandur::shortcut {
namespace {

using iceberg::ManifestEntry;
using iceberg::ManifestFile;

constexpr size_t kFilesInBatch = 1024;
constexpr size_t kManifestsInFlight = 16;

struct ManifestChanges {
  std::vector<ManifestFile> gone;
  std::vector<ManifestFile> fresh;
  std::vector<bool> isKept;  // for each of the later list
};

ManifestChanges compareLists(const std::vector<ManifestFile>& before,
                             const std::vector<ManifestFile>& after) {
  // After an append, which is the usual change, one list is the start of the other.
  const auto rest = std::ranges::mismatch(before, after, {}, &ManifestFile::path, &ManifestFile::path);
  const std::span earlier(rest.in1, before.end());
  const std::span later(rest.in2, after.end());
  std::unordered_map<std::string_view, int> unmatched(earlier.size());
  for (const ManifestFile& manifest : earlier) ++unmatched[manifest.path];
  ManifestChanges changes{.isKept = std::vector<bool>(after.size() - later.size(), true)};
  for (const ManifestFile& manifest : later) {
    changes.isKept.push_back(unmatched[manifest.path]-- > 0);
    if (!changes.isKept.back()) changes.fresh.push_back(manifest);
  }
  for (const ManifestFile& manifest : earlier) {
    if (unmatched[manifest.path]-- > 0) changes.gone.push_back(manifest);
  }
  return changes;
}

bool sameDeletes(const std::vector<iceberg::DeleteFile>& a, const std::vector<iceberg::DeleteFile>& b) {
  if (a == b) return true;
  if (a.size() != b.size()) return false;
  std::set<std::string> identities;
  for (const iceberg::DeleteFile& entry : a) identities.insert(entry->file.identity());
  return identities.size() == a.size() && std::ranges::all_of(b, [&](const auto& entry) {
           return identities.erase(entry->file.identity()) > 0;
         });
}

}  // namespace

SnapshotFiles::SnapshotFiles(iceberg::Table table, const iceberg::Snapshot* snapshot)
    : table_(std::move(table)) {
  if (snapshot == nullptr) return;
  data_ = iceberg::readManifestList(table_, *snapshot);
  for (const ManifestFile& manifest : data_) {
    if (!manifest.mayHaveLiveFiles() || manifest.content == iceberg::ManifestContent::kData) continue;
    newestDelete_ = std::max(newestDelete_, manifest.sequenceNumber);
    deletes_.push_back(manifest);
  }
  std::erase_if(data_, [](const ManifestFile& manifest) {
    return !manifest.mayHaveLiveFiles() || manifest.content != iceberg::ManifestContent::kData;
  });
  std::ranges::reverse(data_);
}

void SnapshotFiles::forEachBatch(const iceberg::MetricsChoice& metrics,
                                 const std::function<void(std::vector<iceberg::ScanTask>&)>& visit) {
  std::vector<iceberg::ScanTask> batch;
  forEachLive(data_, metrics, [&](ManifestEntry& entry) {
    std::vector<iceberg::DeleteFile> deletes = deletesFor(entry);
    batch.push_back({std::move(entry), std::move(deletes)});
    if (batch.size() < kFilesInBatch) return;
    visit(batch);
    batch.clear();
  });
  if (!batch.empty()) visit(batch);
}

FileChanges SnapshotFiles::changesSince(SnapshotFiles& before, const iceberg::MetricsChoice& metrics) {
  const ManifestChanges manifests = compareLists(before.data_, data_);
  const bool deletesDiffer = takeDeletesFrom(before);

  // A file that comes back with another sequence number is subject to other deletes, so it is another file.
  const auto keyOf = [](const ManifestEntry& entry) {
    return fmt::format("{} {}", entry.sequenceNumber, entry.file.path);
  };
  std::unordered_multiset<std::string> gone;
  forEachLive(manifests.gone, iceberg::MetricsChoice::none(),
              [&](ManifestEntry& entry) { gone.insert(keyOf(entry)); });

  FileChanges changes;
  const auto checkDeletes = [&](ManifestEntry& entry) {
    std::vector<iceberg::DeleteFile> deletes = deletesFor(entry);
    if (sameDeletes(deletes, before.deletesFor(entry))) return;
    changes.redeleted.push_back({std::move(entry), std::move(deletes)});
  };
  forEachLive(manifests.fresh, metrics, [&](ManifestEntry& entry) {
    if (const auto carried = gone.empty() ? gone.end() : gone.find(keyOf(entry)); carried != gone.end()) {
      gone.erase(carried);
      if (deletesDiffer) checkDeletes(entry);
      return;
    }
    std::vector<iceberg::DeleteFile> deletes = deletesFor(entry);
    changes.added.push_back({std::move(entry), std::move(deletes)});
  });
  if (deletesDiffer) {
    Manifests kept;
    for (size_t i = 0; i < data_.size(); ++i) {
      if (manifests.isKept[i]) kept.push_back(data_[i]);
    }
    forEachLive(kept, metrics, checkDeletes);
  }
  for (const std::string_view key : gone)
    changes.removed.push_back(table_.resolvePath(key.substr(key.find(' ') + 1)));
  std::ranges::sort(changes.removed);
  return changes;
}

std::optional<ManifestEntry> SnapshotFiles::sample(bool newest) const {
  std::optional<ManifestEntry> found;
  for (size_t i = 0; i < data_.size() && !found; ++i) {
    forEachLive({data_[newest ? data_.size() - 1 - i : i]}, iceberg::MetricsChoice::all(),
                [&](ManifestEntry& entry) {
                  if (!found && entry.file.recordCount > 0) found = std::move(entry);
                });
  }
  return found;
}

void SnapshotFiles::forEachLive(const Manifests& manifests, const iceberg::MetricsChoice& metrics,
                                const std::function<void(ManifestEntry&)>& visit) const {
  const size_t inFlight = storage::isLocal(table_.folder) ? 1 : kManifestsInFlight;
  for (size_t first = 0; first < manifests.size(); first += inFlight) {
    std::vector<std::string> bytes(std::min(inFlight, manifests.size() - first));
    parallelFor(
        bytes.size(),
        [&](size_t i) { bytes[i] = iceberg::fetchTableFile(table_, "manifest", manifests[first + i].path); },
        inFlight);
    for (size_t i = 0; i < bytes.size(); ++i) {
      iceberg::decodeManifest(table_, manifests[first + i], bytes[i], metrics, [&](ManifestEntry& entry) {
        if (entry.isLive()) visit(entry);
      });
    }
  }
}

void SnapshotFiles::addDeletes(iceberg::DeleteIndex& index, const Manifests& manifests) const {
  forEachLive(manifests, iceberg::MetricsChoice::all(),
              [&](ManifestEntry& entry) { index.add(std::make_shared<ManifestEntry>(std::move(entry))); });
}

std::vector<iceberg::DeleteFile> SnapshotFiles::deletesFor(const ManifestEntry& entry) {
  if (entry.sequenceNumber > newestDelete_) return {};
  if (!index_) {
    iceberg::DeleteIndex index(table_);
    addDeletes(index, deletes_);
    index_ = std::move(index);
  }
  return index_->deletesFor(entry);
}

// Returns whether the delete manifests differ. Where some were only added, the others are not read again.
bool SnapshotFiles::takeDeletesFrom(const SnapshotFiles& before) {
  const ManifestChanges manifests = compareLists(before.deletes_, deletes_);
  if (before.index_ && !index_ && manifests.gone.empty()) {
    iceberg::DeleteIndex index = *before.index_;
    addDeletes(index, manifests.fresh);
    index_ = std::move(index);
  }
  return !manifests.gone.empty() || !manifests.fresh.empty();
}

}  // namespace sandur::shortcut
