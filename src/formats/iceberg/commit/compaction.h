#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/iceberg/commit/update.h"
#include "formats/iceberg/scan/scan_task.h"
#include "table/predicate.h"

namespace sandur::iceberg {

// The options of rewrite_data_files and rewrite_position_delete_files that decide what is rewritten, and into
// what.
struct CompactionOptions {
  // Throws kInvalidArgument for an option that Spark lacks, or a value that it refuses.
  CompactionOptions(const TableMetadata& metadata, const Properties& options);

  int64_t targetFileBytes;
  int64_t minFileBytes;
  int64_t maxFileBytes;
  int64_t minInputFiles;
  int64_t deleteFileThreshold;
  double deleteRatioThreshold;
  int64_t maxFiles;
  bool rewriteAll;
  int outputSpecId;
};

// The files that are worth rewriting, by Spark's rules: those of a poor size or with many deletes, where a
// partition has enough of them.
std::vector<ScanTask> chooseFilesToCompact(std::vector<ScanTask> tasks, const CompactionOptions& options);

struct DeleteRewrite {
  std::vector<DataFile> deleteFiles;
  std::vector<ScanTask> tasks;  // every data file that one of those applies to
};

// The position delete files and vectors of the partitions that have enough of them and may meet `filter`.
// `tasks` must be all those of the current snapshot.
DeleteRewrite chooseDeletesToCompact(const Table& table, std::vector<ScanTask> tasks, const Predicate& filter,
                                     const CompactionOptions& options);

struct ManifestRewrite {
  int64_t rewritten = 0;
  int64_t added = 0;
  Updates updates;
};

// Packs the current snapshot's manifests of one spec into few, ordered by partition. The files that it
// writes are added to `written`.
ManifestRewrite rewriteManifests(const Table& table, int specId, std::vector<std::string>& written);

}  // namespace sandur::iceberg
