#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/iceberg/manifest/data_file.h"
#include "table/predicate.h"

namespace sandur::iceberg {

enum class Isolation : uint8_t { kSerializable, kSnapshot };

// From write.<command>.isolation-level, for "delete", "update" or "merge".
Isolation isolationOf(const TableMetadata& metadata, std::string_view command);

// What one statement does to a table's files. The snapshot that it read is the head of `branch` in the
// transaction's table. Files that were read from manifests need no metrics here.
//
// It conflicts with later commits that took away a file of `removed` or `deletedFrom`, or deleted rows from
// one. A plain append conflicts with nothing.
struct SnapshotChange {
  enum class Replaces : uint8_t {
    kNothingMore,
    kAddedPartitions,  // a dynamic overwrite; with no added file it makes no snapshot
    kEverything,
  };

  std::string branch{kMainBranch};  // one that does not exist starts from main
  // New data files, position delete files and vectors. A vector takes the place of its data file's earlier
  // vector and position deletes, so it must hold their rows.
  std::vector<DataFile> added;
  // Data and delete files. Deletes that are left with no data file to apply to go unasked.
  std::vector<DataFile> removed;
  Replaces replaces = Replaces::kNothingMore;  // besides `removed`, as of the moment of the commit
  std::vector<DataFile> deletedFrom;           // the data files that the added deletes refer to

  // The rows that the statement looked for, in the current schema. If serializable, it also conflicts with
  // later commits that added a file which may hold such a row.
  std::optional<Predicate> conflictFilter;
  Isolation isolation = Isolation::kSerializable;

  // The snapshot's; when empty, it follows from the files. "replace" promises that the rows stay the same,
  // and gives the added files the sequence number of the snapshot that was read.
  std::string operation;
  // False for files that were there before the statement, and must outlive its failure.
  bool ownsAddedFiles = true;
};

}  // namespace sandur::iceberg
