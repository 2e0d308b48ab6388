#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/iceberg/manifest/manifest_reader.h"
#include "formats/iceberg/scan/delete_index.h"

namespace sandur::shortcut {

struct FileChanges {
  std::vector<iceberg::ScanTask> added;
  std::vector<iceberg::ScanTask> redeleted;  // files that stay, with other deletes than before
  std::vector<std::string> removed;          // locations
};

// The data files of one snapshot, read from its manifests as far as they are asked for.
class SnapshotFiles {
 public:
  // Reads the manifest list. A null snapshot has no files.
  SnapshotFiles(iceberg::Table table, const iceberg::Snapshot* snapshot);

  // Every file with its deletes, oldest first, a batch at a time.
  void forEachBatch(const iceberg::MetricsChoice& metrics,
                    const std::function<void(std::vector<iceberg::ScanTask>&)>& visit);

  // What differs from any other snapshot. Manifests that both have are read only if the deletes differ.
  FileChanges changesSince(SnapshotFiles& before, const iceberg::MetricsChoice& metrics);

  // A file from the newest or the oldest manifest, with all its metrics.
  std::optional<iceberg::ManifestEntry> sample(bool newest) const;

 private:
  using Manifests = std::vector<iceberg::ManifestFile>;

  void forEachLive(const Manifests& manifests, const iceberg::MetricsChoice& metrics,
                   const std::function<void(iceberg::ManifestEntry&)>& visit) const;
  void addDeletes(iceberg::DeleteIndex& index, const Manifests& manifests) const;
  std::vector<iceberg::DeleteFile> deletesFor(const iceberg::ManifestEntry& entry);
  bool takeDeletesFrom(const SnapshotFiles& before);

  iceberg::Table table_;
  Manifests data_;  // oldest first
  Manifests deletes_;
  int64_t newestDelete_ = -1;  // a sequence number
  std::optional<iceberg::DeleteIndex> index_;
};

}  // namespace sandur::shortcut
