#pragma once

// The Avro files that list a snapshot's files: "Manifests" and "Manifest Lists" in the specification. The
// values are here and in data_file.h; manifest_reader.h and manifest_writer.h turn them into bytes and back,
// finding fields by id (field_ids.h). What an entry inherits follows "Sequence Number Inheritance".

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/iceberg/manifest/data_file.h"

namespace sandur::iceberg {

// In place of a sequence number: the one that the commit will get.
inline constexpr int64_t kUnassignedSequence = -1;

enum class EntryStatus : uint8_t { kExisting, kAdded, kDeleted };

// An entry that was read has its inherited values filled in, so it can be written again with any status.
struct ManifestEntry {
  EntryStatus status = EntryStatus::kAdded;
  int64_t snapshotId = 0;                        // the one that added the file, or deleted it
  int64_t sequenceNumber = kUnassignedSequence;  // of the data: it decides which deletes apply
  // Of the commit that added the file. Empty until that commit, and where an old writer left it out.
  std::optional<int64_t> fileSequenceNumber;
  DataFile file;

  bool isLive() const { return status != EntryStatus::kDeleted; }

  bool operator==(const ManifestEntry& other) const = default;
};

// The values of one partition field in a manifest.
struct PartitionSummary {
  bool containsNull = false;
  std::optional<bool> containsNan;
  std::optional<std::string> lowerBound;
  std::optional<std::string> upperBound;

  bool operator==(const PartitionSummary& other) const = default;
};

enum class ManifestContent : uint8_t { kData, kDeletes };

// One row of a manifest list. Version 1 may leave the counts out.
struct ManifestFile {
  std::string path;  // as written
  int64_t length = 0;
  int specId = 0;
  ManifestContent content = ManifestContent::kData;
  int64_t sequenceNumber = 0;
  int64_t minSequenceNumber = 0;
  int64_t addedSnapshotId = 0;
  std::optional<int64_t> addedFiles;
  std::optional<int64_t> existingFiles;
  std::optional<int64_t> deletedFiles;
  std::optional<int64_t> addedRows;
  std::optional<int64_t> existingRows;
  std::optional<int64_t> deletedRows;
  std::vector<PartitionSummary> partitions;  // one for each field of the spec, or none
  std::optional<std::string> keyMetadata;
  std::optional<int64_t> firstRowId;

  bool mayHaveLiveFiles() const { return addedFiles != 0 || existingFiles != 0; }
  // Adds one entry to the counts of files and rows.
  void count(const ManifestEntry& entry);
  void resetCounts() {
    addedFiles = existingFiles = deletedFiles = addedRows = existingRows = deletedRows = 0;
  }

  bool operator==(const ManifestFile& other) const = default;
};

}  // namespace sandur::iceberg
