#include "base/error.h"
#include "formats/iceberg/avro/container.h"
#include "formats/iceberg/manifest/field_ids.h"
#include "formats/iceberg/manifest/manifest_reader.h"

namespace sandur::iceberg {
namespace {

PartitionSummary readSummary(avro::Decoder& in, const avro::Schema& record) {
  PartitionSummary summary{.containsNull = true};
  in.forEachField(record, [&](int id, const avro::Schema& type) {
    switch (id) {
      case field_id::kContainsNull: summary.containsNull = in.boolean(type); break;
      case field_id::kContainsNan: summary.containsNan = in.boolean(type); break;
      case field_id::kLowerBound: summary.lowerBound = in.bytes(type); break;
      case field_id::kUpperBound: summary.upperBound = in.bytes(type); break;
      default: in.skip(type);
    }
  });
  return summary;
}

ManifestContent manifestContentOf(int64_t number) {
  if (number != 0 && number != 1) fail(ErrorCode::kCorrupt, "a manifest has the unknown content {}", number);
  return static_cast<ManifestContent>(number);
}

ManifestFile readManifestFile(avro::Decoder& in, const avro::Schema& record, const Snapshot& snapshot) {
  ManifestFile manifest{.addedSnapshotId = snapshot.id};
  in.forEachField(record, [&](int id, const avro::Schema& type) {
    switch (id) {
      case field_id::kManifestPath: manifest.path = in.bytes(type); break;
      case field_id::kManifestLength: manifest.length = in.integer(type); break;
      case field_id::kSpecId: manifest.specId = in.smallInteger(type); break;
      case field_id::kManifestContent: manifest.content = manifestContentOf(in.integer(type)); break;
      case field_id::kManifestSequenceNumber: manifest.sequenceNumber = in.integer(type); break;
      case field_id::kMinSequenceNumber: manifest.minSequenceNumber = in.integer(type); break;
      case field_id::kAddedSnapshotId: manifest.addedSnapshotId = in.integer(type); break;
      case field_id::kAddedFiles: manifest.addedFiles = in.smallInteger(type); break;
      case field_id::kExistingFiles: manifest.existingFiles = in.smallInteger(type); break;
      case field_id::kDeletedFiles: manifest.deletedFiles = in.smallInteger(type); break;
      case field_id::kAddedRows: manifest.addedRows = in.integer(type); break;
      case field_id::kExistingRows: manifest.existingRows = in.integer(type); break;
      case field_id::kDeletedRows: manifest.deletedRows = in.integer(type); break;
      case field_id::kPartitions:
        in.forEachItem(
            type, [&](const avro::Schema& item) { manifest.partitions.push_back(readSummary(in, item)); });
        break;
      case field_id::kManifestKeyMetadata: manifest.keyMetadata = in.bytes(type); break;
      case field_id::kManifestFirstRowId: manifest.firstRowId = in.integer(type); break;
      default: in.skip(type);
    }
  });
  if (manifest.path.empty()) fail(ErrorCode::kCorrupt, "a manifest lacks its path");
  return manifest;
}

// A list that is cut at the end of a block is valid Avro, and only the snapshot's totals can tell. Writers
// have got those wrong, so they count only where the list has no block, or ends in one that is full.
void checkListComplete(const std::vector<ManifestFile>& manifests, const Snapshot& snapshot,
                       size_t lastBlockSize) {
  constexpr size_t kSmallestFullBlock = 16'000;
  if (!manifests.empty() && lastBlockSize < kSmallestFullBlock) return;
  int64_t listed = 0;
  for (const ManifestFile& manifest : manifests) {
    if (!manifest.addedFiles || !manifest.existingFiles) return;
    listed += *manifest.addedFiles + *manifest.existingFiles;
  }
  const auto total = [&](std::string_view key) -> int64_t {
    return parseNumber<int>(propertyOr(snapshot.summary, key, "")).value_or(0);
  };
  if (const int64_t files = total("total-data-files") + total("total-delete-files"); listed < files) {
    fail(ErrorCode::kCorrupt, "it is cut short, with {} of the snapshot's {} files", listed, files);
  }
}

std::vector<ManifestFile> readListFile(const Table& table, const Snapshot& snapshot) {
  const std::string bytes = fetchTableFile(table, "manifest list", snapshot.manifestList);
  try {
    avro::FileReader file(bytes);
    std::vector<ManifestFile> manifests;
    while (avro::Decoder* in = file.next()) {
      ManifestFile& manifest = manifests.emplace_back(readManifestFile(*in, file.schema(), snapshot));
      if (manifest.partitions.size() != table.metadata->spec(manifest.specId).fields.size()) {
        manifest.partitions.clear();
      }
    }
    checkListComplete(manifests, snapshot, file.blockSize());
    return manifests;
  } catch (const Error& error) {
    failReworded(error, "Cannot read the manifest list {}: {}.", table.resolvePath(snapshot.manifestList),
                 error.what());
  }
}

// Works out from the manifest itself what a list of version 1 leaves out, or what there is no list for.
void completeFromManifest(const Table& table, ManifestFile& manifest, bool isListed) {
  const std::string bytes = fetchTableFile(table, "manifest", manifest.path);
  if (!isListed) {
    manifest.length = std::ssize(bytes);
    try {
      manifest.specId = parseNumber<int>(avro::FileReader(bytes).header("partition-spec-id")).value_or(0);
    } catch (const Error& error) {
      failReworded(error, "Cannot read the manifest {}: {}.", table.resolvePath(manifest.path), error.what());
    }
  }
  ManifestFile completed = manifest;
  completed.resetCounts();
  decodeManifest(table, manifest, bytes, MetricsChoice::none(), [&](const ManifestEntry& entry) {
    completed.count(entry);
    if (!isListed && entry.status != EntryStatus::kExisting) completed.addedSnapshotId = entry.snapshotId;
  });
  manifest = std::move(completed);
}

}  // namespace

std::vector<ManifestFile> readManifestList(const Table& table, const Snapshot& snapshot) {
  requireUnencrypted(table);
  const bool isListed = !snapshot.manifestList.empty();
  std::vector<ManifestFile> manifests;
  if (isListed) manifests = readListFile(table, snapshot);
  for (const std::string& path : snapshot.manifests)
    manifests.push_back({.path = path, .addedSnapshotId = snapshot.id});

  std::vector<ManifestFile*> incomplete;
  for (ManifestFile& m : manifests) {
    if (!m.addedFiles || !m.existingFiles || !m.deletedFiles || !m.addedRows || !m.existingRows ||
        !m.deletedRows) {
      incomplete.push_back(&m);
    }
  }
  forEachInParallel(table, incomplete.size(),
                    [&](size_t i) { completeFromManifest(table, *incomplete[i], isListed); });
  return manifests;
}

}  // namespace sandur::iceberg
