#pragma once

#include <functional>
#include <set>
#include <string_view>
#include <vector>

#include "formats/iceberg/manifest/manifest.h"
#include "formats/iceberg/model/table.h"

// All of these are thread-safe. A file that is missing, damaged or cut short is kCorrupt, and is named.
namespace sandur::iceberg {

// The columns whose metrics are read. Entries that will be written again need all.
struct MetricsChoice {
  bool everything = true;
  std::set<int> fieldIds;

  static MetricsChoice all() { return {}; }
  static MetricsChoice none() { return {.everything = false}; }
  static MetricsChoice of(std::set<int> ids) { return {.everything = false, .fieldIds = std::move(ids)}; }
};

// The snapshot's manifests, in the order of its list, which usually has the newest first. Counts that
// the list leaves out are filled in from the manifests.
std::vector<ManifestFile> readManifestList(const Table& table, const Snapshot& snapshot);

// Every entry, the deleted ones too. Delete manifests are always read with all their metrics.
std::vector<ManifestEntry> readManifest(const Table& table, const ManifestFile& manifest,
                                        const MetricsChoice& metrics = MetricsChoice::all());

// The same for many, fetched and decoded in parallel. The results are in the order of `manifests`.
std::vector<std::vector<ManifestEntry>> readManifests(const Table& table,
                                                      const std::vector<ManifestFile>& manifests,
                                                      const MetricsChoice& metrics = MetricsChoice::all());

// The two steps of readManifest. `visit` may move from the entry, which is reused for the next.
std::string fetchTableFile(const Table& table, std::string_view what, std::string_view writtenPath);
void decodeManifest(const Table& table, const ManifestFile& manifest, std::string_view bytes,
                    const MetricsChoice& metrics, const std::function<void(ManifestEntry&)>& visit);

// Runs work that fetches the table's files on as many threads as suit its store.
void forEachInParallel(const Table& table, size_t count, const std::function<void(size_t)>& work);

}  // namespace sandur::iceberg
